"""Commands: report, review and export."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from kwspot.cli.common import Encoding, Gold, StudyFolder, counted, show_progress
from kwspot.export.names import Format, KeywordFormat

app = typer.Typer()


@app.command()
def review(
    study: StudyFolder,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder. Default: STUDY/review.")
    ] = None,
    gold: Gold = None,
    encoding: Encoding = None,
    language: Annotated[str | None, typer.Option(help="Only this language's tasks.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many tasks to show; 0 for all.")] = 500,
) -> None:
    """Plot and play the least certain results."""
    from kwspot.report.review import write_review

    with show_progress() as progress:
        done = write_review(
            study,
            output,
            gold=gold,
            encoding=encoding,
            language=language,
            limit=limit,
            progress=progress,
        )
    if done.faults:
        typer.echo(f"Tasks shown without sound: {len(done.faults):,}. {done.faults[0]}", err=True)
    which = f"the {done.shown:,} least certain of" if done.shown < done.tasks else "all"
    print(f"Plotted {which} {done.tasks:,} tasks{_source(done.simulated)}. Open {done.page}")


@app.command()
def report(
    study: StudyFolder,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder. Default: STUDY/report.")
    ] = None,
    gold: Gold = None,
    encoding: Encoding = None,
) -> None:
    """Write the report: a page, JSON and CSV tables."""
    from kwspot.report.summary import write_report

    with show_progress() as progress:
        done = write_report(study, output, gold=gold, encoding=encoding, progress=progress)
    figures = done.figures
    counts = f"{figures['overall']['tasks']:,} tasks and {figures['overall']['answers']:,} answers"
    print(f"Reported on {counts}{' (simulated)' if figures['simulated'] else ''}. Open {done.page}")


@app.command()
def export(
    study: StudyFolder,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="What to write.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A file for a table or a CTM; else a folder.")
    ],
    min_confidence: Annotated[
        float, typer.Option(help="Leave out keywords less likely than this to be right.")
    ] = 0.0,
    marks: Annotated[
        bool, typer.Option("--marks", help="Add a tier for each worker (textgrid, elan).")
    ] = False,
    audio_url: Annotated[
        str | None, typer.Option(help="Where Label Studio finds the study's folder.")
    ] = None,
) -> None:
    """Write tables, TextGrids or training data."""
    from kwspot.export.formats import write_export

    with show_progress() as progress:
        done = write_export(
            study,
            output,
            format=format,
            min_confidence=min_confidence,
            marks=marks,
            audio_url=audio_url,
            progress=progress,
        )
    what = counted(done.count, "keyword" if format in get_args(KeywordFormat) else "row")
    print(f"Wrote {what}{_source(done.simulated)} to {done.path}")
    if done.method:
        print(f"Aggregated with {done.method}. For the default, run `kwspot aggregate` again.")
    if done.unheard:
        print(f"Heard by nobody, so from the text and the aligner alone: {done.unheard:,} of them.")
    if done.doubtful:
        print(f"Below the confidence threshold: {done.doubtful:,} more.")
    if done.unlocated:
        print(f"Present, but never located and so without a span: {done.unlocated:,} more.")


def _source(simulated: bool) -> str:
    return " from simulated answers" if simulated else ""
