"""Commands: align."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kwspot.cli.common import Encoding, counted, show_progress

app = typer.Typer()


@app.command()
def align(
    media: Annotated[
        list[Path], typer.Argument(metavar="MEDIA...", help="Recordings, or folders of them.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the TextGrids.")],
    language: Annotated[
        str | None,
        typer.Option(help="The spoken language. Default: from the file name or validated.tsv."),
    ] = None,
    aligner: Annotated[
        Literal["dtw", "ctc"], typer.Option(help="ctc needs the 'models' extra and a download.")
    ] = "dtw",
    model: Annotated[str | None, typer.Option(help="A CTC model's hub name or folder.")] = None,
    encoding: Encoding = None,
) -> None:
    """Find when each word of the text is said, and write a TextGrid for each recording."""
    from kwspot.tasks.skips import summarize
    from kwspot.tasks.word_times import align

    with show_progress() as progress:
        aligned = align(
            media,
            output,
            language=language,
            aligner=aligner,
            model=model,
            encoding=encoding,
            progress=progress,
        )
    for note in aligned.notes:
        typer.echo(note)
    for line in summarize(aligned.skipped, limit=12):
        typer.echo(f"Skipped {line}", err=True)
    words = counted(sum(map(len, aligned.textgrids.values())), "word")
    typer.echo(f"Aligned {words} in {counted(len(aligned.textgrids), 'recording')}: {output}")
