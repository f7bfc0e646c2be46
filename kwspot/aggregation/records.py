"""The arrays that keyword aggregation takes and gives.

Tasks and workers are numbered from 0. A choice is an option's slot, `NONE` or `UNKNOWN`. Times are
seconds from the start of the clip, and NaN where there is no span.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kwspot.terms import UNKNOWN

Floats = NDArray[np.float64]
Reals = NDArray[Any]  # floats that may be of single precision
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Tasks:
    """What is known of each task before anyone listens. Every array has shape (tasks,)."""

    duration: Floats
    options: Ints  # how many words the task offers
    language: Ints  # numbered from 0
    utterance: Ints  # tasks that share a clip share this number
    key: Ints  # the choice that the text gives, or UNKNOWN
    aligned_start: Floats  # where the aligner puts the key
    aligned_end: Floats
    aligned_confidence: Floats

    def __len__(self) -> int:
        return len(self.duration)

    @classmethod
    def plain(cls, duration: Floats, options: int | Ints = 4) -> "Tasks":
        """Tasks in one language, each on its own clip, with no keys and no alignment."""
        size = len(duration)
        nan = np.full(size, np.nan)
        return cls(
            duration=np.asarray(duration, float),
            options=np.full(size, options, np.intp),
            language=np.zeros(size, np.intp),
            utterance=np.arange(size),
            key=np.full(size, UNKNOWN),
            aligned_start=nan,
            aligned_end=nan,
            aligned_confidence=nan,
        )

    def blind(self) -> "Tasks":
        """The same tasks without anything that came from their text."""
        bare = Tasks.plain(self.duration, self.options)
        return replace(bare, language=self.language, utterance=self.utterance)


@dataclass(frozen=True)
class Answers:
    """Workers' answers, in any order. Every array has shape (answers,)."""

    task: Ints
    worker: Ints
    choice: Ints
    start: Floats
    end: Floats
    position: Ints  # where the word stood on screen, from 0; its slot if that was not recorded
    workers: int  # how many there are; some may have no answer

    def __len__(self) -> int:
        return len(self.task)


@dataclass(frozen=True)
class Labels:
    """One choice and span a task: gold, a rehearsal's truth, or a method's results."""

    choice: Ints
    start: Floats
    end: Floats


@dataclass(frozen=True)
class Fit:
    """What a method made of the answers."""

    labels: Labels  # a word with NaN times is present, but was never located
    confidence: Floats  # (tasks,) probability that the label is right
    spam: Floats  # (workers,) probability of answering without listening
    bias: Floats  # (workers,) probability that such an answer is "None of above"
    # Further per-worker estimates by name, such as "lag"; they become columns of the workers table.
    traits: dict[str, Floats] = field(default_factory=dict)
    # (tasks,) probability that the choice is right, whatever the span. Only `auto` gives it.
    presence: Floats | None = None
