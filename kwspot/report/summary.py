"""The study's report: one self-contained page, with its figures as JSON and CSV beside it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.aggregation.fano import EXPLANATIONS
from kwspot.errors import StrPath
from kwspot.files.tables import write_table
from kwspot.report import figures as make
from kwspot.report.evidence import KEYED, Evidence, gather
from kwspot.report.pages import write_page
from kwspot.study.destinations import output_folder
from kwspot.study.gold import read_gold
from kwspot.study.store import Study
from kwspot.study.tables import results_table, workers_table
from kwspot.terms import Progress, no_progress

_LISTED = 50  # rows of a list on the page; its CSV has them all
_SAMPLE = 12  # keywords shown for a language
_SURE = 0.9  # the least confidence of those
_MOST_DOTS = 1000  # beyond this many workers, near neighbours share a dot


@dataclass(frozen=True)
class Report:
    """What was written."""

    page: Path
    figures: make.Figures  # as in report.json


def write_report(
    study: StrPath,
    output: StrPath | None = None,
    *,
    gold: StrPath | None = None,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Report:
    """Write index.html, report.json and CSV tables to `output`, or STUDY/report.

    Methods are scored against `gold`; without it, against the first of these that there is: a
    rehearsal's truth, the gold that the study holds, the keys, the results.
    """
    folder = Path(study, "report") if output is None else Path(output)
    with Study.open(study) as opened, output_folder(opened, folder, "report") as draft:
        labels = read_gold(opened, gold, encoding=encoding)
        evidence = gather(opened, labels, gold_first=gold is not None, progress=progress)
        figures = make.all_figures(evidence)
        text = json.dumps(figures, indent=2, allow_nan=False)
        (draft / "report.json").write_text(f"{text}\n")
        tables = {
            "languages": make.languages_table(figures),
            "accuracy": make.accuracy_table(figures),
            "overruled": make.overruled_table(evidence),
            "results": results_table(opened, evidence.results),
            "workers": workers_table(opened, evidence.results),
        }
        source = {"source": "simulated"} if figures["simulated"] else {}
        for name, table in tables.items():
            write_table(table.round(6).assign(**source), draft / f"{name}.csv")

        results = tables["results"]
        surest = results[results["start"].notna() & (results["confidence"] >= _SURE)].sort_values(
            "confidence", ascending=False, kind="stable"
        )
        sample = surest.drop_duplicates(["language", "native"]).groupby("language").head(_SAMPLE)
        write_page(
            draft / "index.html",
            "report.html",
            **figures,
            study=opened.folder.resolve().name,
            dots={code: _dots(evidence, code) for code in [None, *figures["languages"]]},
            sample=sample.to_dict("records"),
            overruled=tables["overruled"].head(_LISTED).to_dict("records"),
            decided=results[results["review"] != ""].head(_LISTED).to_dict("records"),
            tables=list(tables),
            keys=KEYED in evidence.methods,
            explanations=EXPLANATIONS,
            spammer=make.SPAMMER,
        )
    return Report(folder / "index.html", figures)


def _dots(evidence: Evidence, language: str | None) -> list[tuple[float, float, float]]:
    """(spam, bias, radius) for the plot of a language's workers, or of all."""
    own = (evidence.tasks["language"] == language).to_numpy() | (language is None)
    workers: pd.DataFrame = make.workers_of(evidence, own)[["spam", "bias"]].dropna()
    if len(workers) <= _MOST_DOTS:
        return [(spam, bias, 3.5) for spam, bias in workers.round(3).to_numpy().tolist()]
    places, counts = np.unique((workers * 30).round() / 30, axis=0, return_counts=True)
    radii = 0.6 + 5 * np.sqrt(counts / counts.max())
    return [(a, b, c) for a, b, c in np.column_stack([places, radii]).round(3).tolist()]
