"""Commands: serve, and the commands that look after workers."""

import typer

app = typer.Typer()
