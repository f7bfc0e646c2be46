"""Arguments and printing that several commands share."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from kwspot.terms import Progress

LOG_EVERY = 10  # seconds

StudyFolder = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Encoding = Annotated[
    str | None, typer.Option(help="The text files' encoding, such as cp1251. Default: detected.")
]
Gold = Annotated[
    Path | None, typer.Option(help="A gold table, or a folder of TextGrids with a word tier.")
]


def counted(number: int, noun: str) -> str:
    """As in "1 task" and "2,000 tasks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Yield a callback that draws one bar a stage on standard error.

    Where that is no terminal, as in a log, it writes a line now and then.
    """
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    stages: dict[str, TaskID] = {}

    def update(stage: str, done: int, total: int) -> None:
        if stage not in stages:
            stages[stage] = bars.add_task(stage)
        bars.update(stages[stage], completed=done, total=total)

    with Bars(console=Console(stderr=True), transient=True) as bars:
        yield update


def _progress_lines() -> Progress:
    due = time.monotonic() + LOG_EVERY

    def update(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_EVERY
            typer.echo(f"{stage}: {done:,} of {total:,}", err=True)

    return update
