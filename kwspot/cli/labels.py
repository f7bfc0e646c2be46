"""Commands: labels."""

import typer

app = typer.Typer()
