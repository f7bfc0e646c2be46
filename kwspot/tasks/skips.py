"""What was left out of a build, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from kwspot.errors import InputError, KwspotError


@dataclass(frozen=True)
class Skip:
    """A file, or one row of it, that gives no task."""

    file: Path
    cause: str
    row: int | None = None
    time: float | None = None  # seconds into the recording

    @classmethod
    def of(cls, error: InputError) -> "Skip":
        return cls(Path(error.file), error.cause, error.row)

    def __str__(self) -> str:
        place = self.file if self.time is None else f"{self.file}, at {self.time:.1f} s"
        return str(InputError(place, self.cause, self.row))


# Readers call this with each thing that they leave out; `list.append` collects them.
OnSkip = Callable[[Skip], None]


def ignore_skip(skip: Skip) -> None:
    """The default `OnSkip`."""


def nothing_left(skipped: Iterable[Skip]) -> KwspotError:
    """The error for when everything was skipped."""
    return KwspotError("\n".join(summarize(skipped, limit=5) or ["No recording holds speech."]))


def summarize(skipped: Iterable[Skip], *, limit: int) -> list[str]:
    """One line for each of up to `limit` causes: those of whole files first, then the commonest."""
    groups = defaultdict(list)
    for skip in skipped:
        groups[skip.row is not None or skip.time is not None, skip.cause].append(skip)
    lines = [
        f"{same[0]} (and {len(same) - 1:,} more like it)" if same[1:] else str(same[0])
        for _, same in sorted(groups.items(), key=lambda group: (group[0][0], -len(group[1])))
    ]
    return lines[:limit] + [f"... and {len(lines) - limit:,} more causes"] * (len(lines) > limit)
