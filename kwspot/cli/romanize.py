"""Commands: romanize."""

import typer

app = typer.Typer()
