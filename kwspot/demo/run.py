"""The demo: the ordinary calls, one after another."""

from collections.abc import Callable
from pathlib import Path

from kwspot.crowd.rehearsal import simulate
from kwspot.demo.recordings import write_recordings
from kwspot.errors import InputError, StrPath
from kwspot.export.formats import write_export
from kwspot.report.review import write_review
from kwspot.report.summary import write_report
from kwspot.study.build import build
from kwspot.study.results import aggregate
from kwspot.terms import Progress, no_progress

_PARTS = ("recordings", "gold", "study", "textgrids", "review", "report")


def run_demo(
    folder: StrPath = "kwspot-demo",
    *,
    tell: Callable[[str], object] = lambda line: None,
    progress: Progress = no_progress,
) -> Path:
    """Run a study with a simulated crowd in `folder`, and return the report's page.

    `tell` gets a line about each step as it ends.
    """
    folder = Path(folder)
    recordings, gold, study, textgrids, review, report = parts = [folder / name for name in _PARTS]
    mark = folder / ".kwspot-demo"
    if not mark.exists() and (taken := next(filter(Path.exists, parts), None)):
        raise InputError(taken, "the demo would write here. Give it an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()

    write_recordings(recordings, gold)
    tell(f"Spoke Arabic, German, Hindi and Russian with eSpeak NG: {recordings}")
    build(study, recordings, progress=progress)
    tell(f"Built tasks from the recordings and their subtitles: {study}")
    # Ten answers for every task, so that the report compares the methods on equal terms.
    crowd = simulate(study, gold=gold, allocation="even", progress=progress)
    tell(f"Simulated {crowd.answers} answers to {crowd.tasks} tasks, by {crowd.workers} workers.")
    results = aggregate(study).tasks
    tell(f"Aggregated them, and found {(results['choice'] >= 0).sum()} keywords.")
    write_export(study, textgrids, format="textgrid", marks=True)
    tell(f"Exported TextGrids: {textgrids}")
    tell(f"Plotted each task: {write_review(study, review, gold=gold, progress=progress).page}")
    return write_report(study, report, gold=gold, progress=progress).page
