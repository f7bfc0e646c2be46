"""Command: demo."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(
        "kwspot-demo"
    ),
) -> None:
    """Run a whole study on synthetic speech, with a simulated crowd."""
    from kwspot.demo.run import run_demo

    page = run_demo(folder, tell=typer.echo)
    typer.echo(f"\nEvery answer was simulated. Open the report: {page.resolve()}")
