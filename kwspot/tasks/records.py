"""How tasks are to be made, and a task as it is made."""

from collections.abc import Callable
from dataclasses import dataclass

from kwspot.errors import KwspotError
from kwspot.tasks.sounds import Word
from kwspot.terms import MAX_OPTIONS

MAX_TASKS_PER_UTTERANCE = 20

# Called with an utterance's number and the cause when a task cannot be made of it.
OnDrop = Callable[[int, str], None]
# The keywords likeliest to be said in a clip, each with its score, the best first.
Ranking = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Design:
    """The settings of task design; `build` describes them."""

    options: int = 4
    none_share: float = 0.5
    tasks_per_utterance: int = 1
    closeness: float | None = None
    search_share: float = 1.0

    def __post_init__(self) -> None:
        limits = {
            "options": (1, MAX_OPTIONS),
            "none_share": (0, 1),
            "tasks_per_utterance": (1, MAX_TASKS_PER_UTTERANCE),
            "closeness": (0, 1),
            "search_share": (0, 1),
        }
        for name, (least, most) in limits.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                option = f"--{name.replace('_', '-')}"
                raise KwspotError(f"{option} must be from {least} to {most}, not {value}.")


@dataclass(frozen=True)
class Keyword:
    """A word of an utterance, with the aligner's span and confidence if it was aligned."""

    word: Word
    start: float | None = None
    end: float | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class Task:
    """The words to ask about one utterance, in their slots."""

    utterance: int  # its place among those that the tasks were made from
    options: tuple[Word, ...]
    key: int  # a slot, NONE or UNKNOWN
    keyword: Keyword | None = None
