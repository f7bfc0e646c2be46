"""What was left out of a build, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kwspot.errors import InputError


@dataclass(frozen=True)
class Skip:
    """A file, or one row of it, that gives no task."""

    file: Path
    cause: str
    row: int | None = None

    @classmethod
    def of(cls, error: InputError) -> "Skip":
        return cls(Path(error.file), error.cause, error.row)

    def __str__(self) -> str:
        return str(InputError(self.file, self.cause, self.row))


# Readers call this with each thing that they leave out; `list.append` collects them.
OnSkip = Callable[[Skip], None]


def ignore_skip(skip: Skip) -> None:
    """The default `OnSkip`."""
