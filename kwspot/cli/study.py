"""Commands: init, ingest, gold, aggregate and status."""

import typer

app = typer.Typer()
