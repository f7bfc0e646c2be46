"""Commands: build."""

import typer

app = typer.Typer()
