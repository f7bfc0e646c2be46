"""Commands: romanize."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kwspot.cli.common import Encoding

app = typer.Typer()


@app.command()
def romanize(
    language: Annotated[str, typer.Option(help="The words' language, such as ru.")],
    file: Annotated[
        Path | None, typer.Argument(help="A word a line. Default: standard input.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Spell words as they sound. Prints word<TAB>spelling; an unreadable word's is empty."""
    from kwspot.files.text import decode, read_text
    from kwspot.languages import language_code
    from kwspot.tasks.spelling.hebrew import can_add_points
    from kwspot.tasks.spelling.romanize import romanize_lines

    language = language_code(language)
    if file is None or file == Path("-"):
        text = decode(sys.stdin.buffer.read(), "standard input", encoding=encoding)
    else:
        text = read_text(file, encoding=encoding)
    rows = romanize_lines(text, language=language)
    # As bytes, so that the words survive a terminal or a pipe whose encoding lacks their script.
    typer.echo("".join(f"{word}\t{spelling}\n" for word, spelling in rows).encode(), nl=False)
    if language == "he" and not can_add_points():
        typer.echo("Words without vowel points need the 'hebrew' extra (Python 3.12+).", err=True)
