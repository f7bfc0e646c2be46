"""Commands: init, ingest, gold, aggregate and status."""

from pathlib import Path
from typing import Annotated

import typer

from kwspot.cli.common import Encoding, StudyFolder, show_progress
from kwspot.terms import KeywordMethod, Unit

app = typer.Typer()

TimeUnit = Annotated[Unit, typer.Option(help="The unit of start and end; samples are at 16 kHz.")]


@app.command()
def init(
    study: StudyFolder,
    table: Annotated[Path, typer.Argument(help="Columns task, language, duration, options.")],
    encoding: Encoding = None,
) -> None:
    """Make a study from tasks that were made elsewhere."""
    from kwspot.study.init import init

    with show_progress() as progress:
        done = init(study, table, encoding=encoding, progress=progress)
    known = f"; it had {done.known:,} already" if done.known else ""
    typer.echo(f"Tasks added to {study}: {done.added:,}{known}.")
    if missing := done.missing_audio:
        typer.echo(
            f"Recordings not found: {len(missing):,}, such as {missing[0]}. "
            "Before serving, put them there and run this again.",
            err=True,
        )


@app.command()
def ingest(
    study: StudyFolder,
    files: Annotated[
        list[Path], typer.Argument(help="Tables, Label Studio exports, TextGrids or their folders.")
    ],
    unit: TimeUnit = "s",
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OURS=THEIRS",
            help="The heading of task, worker, word, start, end, position or languages, "
            "as in word=Answer.choice. Repeat it for each.",
        ),
    ] = None,
    worker: Annotated[
        str | None, typer.Option(help="Who marked the TextGrids. Default: their folder's name.")
    ] = None,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Keep the good rows and write out the rest.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Take in answers that were collected elsewhere."""
    if any("=" not in pair for pair in column or []):
        raise typer.BadParameter("write it as in word=Answer.choice", param_hint="--column")
    from kwspot.crowd.ingest import ingest

    with show_progress() as progress:
        done = ingest(
            study,
            files,
            unit=unit,
            columns=dict(pair.split("=", 1) for pair in column or []),
            worker=worker,
            skip_invalid=skip_invalid,
            encoding=encoding,
            progress=progress,
        )
    kind = "Simulated answers" if any(file.simulated for file in done) else "Answers"
    typer.echo(f"{kind} added: {sum(file.added for file in done):,}.")
    if known := sum(file.known for file in done):
        typer.echo(f"Already in the study: {known:,}.")
    if discarded := sum(file.discarded for file in done):
        typer.echo(f"Left out as rejected, skipped or from an erased worker: {discarded:,}.")
    for file in done:
        if file.rejected:
            typer.echo(f"Invalid rows in {file.path}: {file.invalid:,}. See {file.rejected}")


@app.command()
def gold(
    study: StudyFolder,
    path: Annotated[Path, typer.Argument(help="A gold table, or a folder of TextGrids.")],
    unit: TimeUnit = "s",
    encoding: Encoding = None,
) -> None:
    """Keep an expert's labels in the study, for scoring alone."""
    from kwspot.study.gold import hold_gold

    typer.echo(f"Tasks with gold: {hold_gold(study, path, unit=unit, encoding=encoding):,}.")


@app.command()
def aggregate(
    study: StudyFolder,
    method: Annotated[KeywordMethod, typer.Option(help="The model of the crowd.")] = "auto",
    blind: Annotated[
        bool, typer.Option("--blind", help="Use neither the keys nor the aligner's spans.")
    ] = False,
) -> None:
    """Turn the answers into one result for each task."""
    from kwspot.study.results import aggregate

    with show_progress() as progress:
        results = aggregate(study, method=method, blind=blind, progress=progress)
    tasks, kind = results.tasks, "simulated answers" if results.simulated else "answers"
    typer.echo(f"Aggregated {results.answers:,} {kind} with {method}{', blind' * blind}.")
    typer.echo(
        f"A keyword is in {(tasks['choice'] >= 0).sum():,} of {len(tasks):,} tasks; "
        f"mean confidence {tasks['confidence'].mean():.2f}."
    )
    if results.left_out:
        typer.echo(f"Left out, as their workers know the language: {results.left_out:,}.")


@app.command()
def status(study: StudyFolder) -> None:
    """Count a study's tasks, answers and results."""
    from kwspot.study.status import CONFIDENT, status

    found = status(study)
    table = found.languages
    table.loc["all"] = table.sum()
    headings = {
        "keyword": "key: word",
        "none": "key: none",
        "no_key": "no key",
        "left_out": "left out",
        "found": "keywords found",
        "confident": f"confidence {CONFIDENT}+",
    }
    table = table.rename(columns=headings).rename(columns="  {}".format).rename_axis(None)
    typer.echo(table.map("{:,}".format).to_string())
    typer.echo(f"\nWorkers: {found.workers:,}.")
    if found.simulated:
        typer.echo("The answers are simulated. The first real one will replace them.")
    if found.languages["left_out"].any():
        typer.echo("Answers are left out where the worker knows the language.")
    if found.without_audio:
        typer.echo(f"Tasks without audio: {found.without_audio:,}.")
    if found.gold:
        typer.echo(f"Tasks with gold: {found.gold:,}.")
    if found.method is None:
        typer.echo("Results: none yet.")
    else:
        typer.echo(f"Results: by {found.method}, {'out of date' if found.stale else 'up to date'}.")
