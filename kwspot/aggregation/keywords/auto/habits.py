"""How workers spam: which word they pick, and where they put the span."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import Crowd, lognormal, room
from kwspot.aggregation.keywords.auto.sounds import SHORTEST, normalised
from kwspot.aggregation.keywords.layout import Layout, to_span
from kwspot.aggregation.records import Flags, Ints, Reals

# A style mixes four ways to place a span: anywhere, short, on the worker's usual region, and around
# the whole clip. None is kept to strictly.
STYLES = np.array(
    [
        [0.98, 0.02, 0, 0],
        [0.5, 0.5, 0, 0],
        [0.02, 0.98, 0, 0],
        [0.01, 0.01, 0.98, 0],
        [0.01, 0.01, 0, 0.98],
    ],
    np.float32,
)
SHORT = 1
NEIGHBOURS = 6  # other marks of a worker that each mark is compared with
WIDTH = 0.015  # how closely a region repeats, as a share of the clip


@dataclass(frozen=True)
class Guesses:
    """How likely each mark is under each way of spamming. Shapes end in (marks,)."""

    picks: Reals  # (2, ...) the chance of its word, over that of a fair pick
    fixed: Reals  # (3, ...) the density of its span: anywhere, usual region, whole clip
    length: Reals
    room: Reals

    @classmethod
    def of(cls, layout: Layout) -> "Guesses":
        duration = layout.tasks.duration[layout.task].astype(np.float32)
        edges = np.stack(to_span(layout.point), dtype=np.float32)
        first = (layout.position == 0) * layout.tasks.options[layout.task]
        picks = np.stack([np.ones(len(first)), 0.97 * first + 0.03], dtype=np.float32)
        spread = 2 * (WIDTH * duration) ** 2

        def near(start: Reals, end: Reals) -> Reals:
            return 1 / (np.pi * spread * (1 + (start**2 + end**2) / spread) ** 2)

        anywhere = 2 / duration**2
        repeats, compared = 0.1 * anywhere, np.full_like(anywhere, 0.1)
        for other, exists in _other_marks(layout):
            # A region may repeat in seconds, or on the screen.
            seconds = edges.take(other, axis=1)
            on_screen = seconds * (duration / duration[other])
            repeats += exists * (near(*edges - seconds) + near(*edges - on_screen)) / 2
            compared += exists
        fixed = np.stack([anywhere, repeats / compared, 4 * near(edges[0], duration - edges[1])])
        length = np.maximum(edges[1] - edges[0], SHORTEST)
        return cls(picks, fixed, length, room(length, duration))

    def spans(self, crowd: Crowd) -> Reals:
        """(4, marks) the density of each span, for the columns of `STYLES`."""
        short = lognormal(self.length, *crowd.short_length.tolist()) / self.room
        return np.insert(self.fixed, SHORT, short, axis=0)


@dataclass(frozen=True)
class Habit:
    """A trait of which every worker has one of a few kinds."""

    kinds: Reals  # (kinds, workers) each worker's posterior
    without: Reals  # (kinds, marks) the same for each mark's worker, without that mark
    density: Reals  # (marks,) so the mark's own density, if it is spam


def weigh_habit(layout: Layout, densities: Reals, spam: Reals, shares: Reals) -> Habit:
    """`densities` (kinds, marks) are the marks' under each kind. `spam` (marks,) is the odds that a
    mark is spam for each unit of such density."""
    likelihood = 1 + spam * densities
    logs = np.stack([layout.by_worker(marks=row) for row in np.log(likelihood)])
    kinds = normalised(logs + np.log(shares)[:, None])[0].astype(np.float32)
    without = kinds.take(layout.worker, axis=1) / likelihood + 1e-36
    without /= without.sum(0)
    return Habit(kinds, without, (without * densities).sum(0))


def _other_marks(layout: Layout) -> Iterator[tuple[Ints, Flags]]:
    """For each mark, its worker's next few marks in turn, and whether there is one to count."""
    order = np.argsort(layout.worker, kind="stable")
    marks = np.bincount(layout.worker, minlength=layout.workers)
    first, count = (np.cumsum(marks) - marks)[layout.worker], marks[layout.worker]
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    for shift in range(1, NEIGHBOURS + 1):
        other = order[first + (rank - first + shift) % count]
        # Where others agree, a region repeats because the words do, and shows no habit.
        yield other, (shift < count) & ~layout.backed[other]
