"""The review pages: a plot of each task, least certain first, with its clip to play."""

import base64
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kwspot.aggregation.records import Ints
from kwspot.errors import InputError, StrPath
from kwspot.languages import language_code, language_name
from kwspot.report import plots
from kwspot.report.pages import write_page
from kwspot.study.cases import Case, has_answers, read_case
from kwspot.study.destinations import output_folder
from kwspot.study.gold import read_gold
from kwspot.study.results import Results, current_results
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks
from kwspot.terms import Progress, no_progress

PAGE = 100  # tasks


@dataclass(frozen=True)
class Review:
    """What was written."""

    page: Path  # the first one
    shown: int
    tasks: int  # how many could have been shown
    simulated: bool
    faults: list[str]  # one for each clip that could not be read


def write_review(
    study: StrPath,
    output: StrPath | None = None,
    *,
    gold: StrPath | None = None,
    encoding: str | None = None,
    language: str | None = None,
    limit: int = 500,
    progress: Progress = no_progress,
) -> Review:
    """Write pages for the `limit` least certain tasks (0: all) to `output`, or STUDY/review."""
    folder = Path(study, "review") if output is None else Path(output)
    faults: list[str] = []
    with Study.open(study) as opened, output_folder(opened, folder, "review") as draft:
        labels = None if gold is None else read_gold(opened, gold, encoding=encoding)
        results = current_results(opened)
        ranked = least_certain_first(opened, results, language)
        shown = ranked[: limit or None]
        starts = range(0, max(len(shown), 1), PAGE)
        pages = [f"page-{first // PAGE + 1}.html" if first else "index.html" for first in starts]
        (draft / "tasks").mkdir()
        for first, page in zip(starts, pages, strict=True):
            cases = {}
            for rank, task in enumerate(shown[first : first + PAGE], first + 1):
                case = read_case(opened, task, results, gold=labels)
                cases[rank] = _write_task(case, draft / "tasks" / f"{rank:06d}", faults)
                progress("Plotting", rank, len(shown))
            write_page(
                draft / page,
                "review.html",
                study=opened.folder.resolve().name,
                simulated=results.simulated,
                results=results,
                cases=cases,
                shown=len(shown),
                tasks=len(ranked),
                page=page,
                pages=pages,
                plots=plots,
            )
    return Review(folder / "index.html", len(shown), len(ranked), results.simulated, faults)


def least_certain_first(study: Study, results: Results, language: str | None = None) -> Ints:
    """Task ids. Those that nobody has answered come last: they have nothing to review."""
    confidence = results.tasks["confidence"].to_numpy()
    ranked = np.lexsort((confidence, ~has_answers(study)[: len(confidence)]))
    if language is None:
        return ranked
    code = language_code(language)
    own = read_tasks(study, "language")["language"].to_numpy() == code
    if not own.any():
        raise InputError(study.folder, f"no task is in {language_name(code)}. Check --language.")
    return ranked[own[ranked]]


def _write_task(case: Case, stem: Path, faults: list[str]) -> Case:
    """Write the plot and the sound; return the case as it was drawn."""
    try:
        stem.with_suffix(".png").write_bytes(plots.plot_case(case))
    except InputError as error:
        faults.append(str(error))
        return _write_task(replace(case, clip=None), stem, faults)
    if case.clip:
        # A page opened from disk may load a script, but may not fetch a sound file to cut it.
        sound = base64.b64encode(case.clip.read_bytes()).decode()
        stem.with_suffix(".js").write_text(f'clipLoaded("{stem.name}", "{sound}");\n')
    return case
