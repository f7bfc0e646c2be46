"""Constants that every layer shares. Importing this module costs nothing."""

from collections.abc import Callable
from typing import Literal

NONE_OF_ABOVE = "None of above"

# A choice is an option's slot (0, 1, ...) or one of these.
NONE = -1
UNKNOWN = -2

SAMPLE_RATE = 16_000
MAX_OPTIONS = 20  # words a task
SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa", ".ttml", ".dfxp")  # the preferred first

KeywordMethod = Literal["auto", "paper", "unbiased", "multiclass", "ds", "wc", "vote"]
Unit = Literal["s", "ms", "samples"]

# Long work calls this with (what it is doing, steps done, steps in all).
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """The default `Progress`: library calls print nothing."""
