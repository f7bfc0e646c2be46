"""Commands: build."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kwspot.cli.common import Encoding, Seed, StudyFolder, counted, show_progress

if TYPE_CHECKING:
    from kwspot.study.build import Built

app = typer.Typer()

_CLOSENESS = {"easy": 0.0, "medium": 0.5, "hard": 1.0}
_LINES = 12  # of notes, and of causes


def _closeness(level: str) -> float:
    try:
        return float(_CLOSENESS.get(level.lower(), level))
    except ValueError:
        raise typer.BadParameter("Give easy, medium, hard, or a number from 0 to 1.") from None


@app.command()
def build(
    study: StudyFolder,
    media: Annotated[
        list[Path], typer.Argument(metavar="MEDIA...", help="Recordings, or folders of them.")
    ],
    language: Annotated[
        str | None,
        typer.Option(help="The spoken language. Default: from the file name or validated.tsv."),
    ] = None,
    seed: Seed = 0,
    options: Annotated[int, typer.Option(help='Words in a task, besides "None of above".')] = 4,
    none_share: Annotated[float, typer.Option(help="The share of tasks with no keyword.")] = 0.5,
    tasks_per_utterance: Annotated[int, typer.Option(help="Tasks on each clip.")] = 1,
    closeness: Annotated[
        float | None,
        typer.Option(
            parser=_closeness,
            metavar="LEVEL",
            help="How much distractors sound like the clip's words: easy, medium, hard, or 0 to 1.",
        ),
    ] = None,
    keywords: Annotated[
        Path | None,
        typer.Option(help="Words or phrases to look for, one a line, in their own script."),
    ] = None,
    search_share: Annotated[
        float,
        typer.Option(help="For --keywords without text: keep this share of tasks, the likeliest."),
    ] = 1.0,
    asr: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="For audio without text: a Whisper model's hub name or folder, or auto.",
        ),
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(help="A text or word list to use as the corpus.")
    ] = None,
    align: Annotated[
        bool, typer.Option(help="Check the text against the audio, and correct its timing.")
    ] = True,
    encoding: Encoding = None,
    cores: Annotated[
        int | None, typer.Option(min=1, help="Processes to use. Default: all.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")
    ] = None,
) -> None:
    """Make tasks from recordings and their text, or add more to a study."""
    from kwspot.study.build import build

    with show_progress() as progress:
        built = build(
            study,
            media,
            language=language,
            seed=seed,
            options=options,
            none_share=none_share,
            tasks_per_utterance=tasks_per_utterance,
            closeness=closeness,
            keywords=keywords,
            search_share=search_share,
            asr=asr,
            corpus=corpus,
            align=align,
            encoding=encoding,
            cores=cores,
            scheduler=scheduler,
            progress=progress,
        )
    _print(built, study)


def _print(built: "Built", study: Path) -> None:
    from kwspot.languages import language_name
    from kwspot.study.built import SKIPPED
    from kwspot.tasks.skips import summarize

    for note in built.notes[:_LINES]:
        typer.echo(note)
    if built.notes[_LINES:]:
        typer.echo(f"... and {len(built.notes) - _LINES:,} more notes")
    if built.skipped:
        typer.echo(f"Skipped {len(built.skipped):,}, all listed in {study / SKIPPED}:", err=True)
        for line in summarize(built.skipped, limit=_LINES):
            typer.echo(f"  {line}", err=True)
    if built.present:
        typer.echo(
            f"Left unchanged: {counted(built.present, 'recording')} already in the study. "
            "Tasks are never remade; for other settings or keywords, build into a new folder."
        )
    added = f"{counted(built.tasks, 'task')} from {counted(built.recordings, 'recording')}"
    typer.echo(f"Added {added} to {study}.")
    for code, counts in built.languages.items():
        keyed = f"{counts.keyword:,} with a keyword, {counts.none:,} without"
        kinds = [keyed] if counts.keyword + counts.none else []
        kinds += [f"{counts.unknown:,} with no text, so no key"] if counts.unknown else []
        typer.echo(f"  {language_name(code)}: {', '.join(kinds)}")
