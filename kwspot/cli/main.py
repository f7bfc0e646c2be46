"""The `kwspot` command."""

import sys
from typing import Annotated

import typer

from kwspot.cli import align, build, demo, labels, outputs, romanize, serve, simulate, study
from kwspot.errors import KwspotError

# Plain help: rendering it with rich would take longer than everything else in `--help`.
app = typer.Typer(
    help="Time-aligned keyword labels for speech, from listeners who do not speak the language.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (demo, build, study, simulate, serve, outputs, labels, romanize, align):
    app.add_typer(module.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"kwspot {version('kwspot')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command; a fault that the user can mend is one message and exit status 1."""
    try:
        app()
    except KwspotError as error:
        sys.exit(f"kwspot: {error}")
    except MemoryError:
        sys.exit("kwspot: out of memory. Nothing half-made was stored; try fewer files at once.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"kwspot: {place}{error.strerror or error}")
