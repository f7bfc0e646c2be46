"""Commands: simulate and plan."""

import typer

app = typer.Typer()
