"""Commands: report, review and export."""

import typer

app = typer.Typer()
