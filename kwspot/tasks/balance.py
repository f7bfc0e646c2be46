"""Which tasks get a keyword: the right number, and no hint from the length of the clip.

`share` is the wanted share of tasks with a keyword. `owed` is how many keywords the tasks already
in the study fall short of it, so that the whole stays balanced as recordings are added.
"""

import bisect
import math

import numpy as np
from numpy.typing import NDArray

_ROUNDING = 1e-9


def surplus(possible: NDArray[np.bool_], share: float, owed: float) -> int:
    """How many tasks that cannot have a keyword must go, for the others to make up the share."""
    able = int(possible.sum())
    if share == 0:
        return 0
    room = math.floor((able + 0.5 - owed) / share + _ROUNDING)
    return min(max(len(possible) - room, 0), len(possible) - able)


def choose_keyed(
    durations: NDArray[np.float64],
    possible: NDArray[np.bool_],
    share: float,
    owed: float,
    rng: np.random.Generator,
) -> NDArray[np.bool_]:
    """Flags for the tasks that get a keyword, spread evenly over clips of every length.

    A task that cannot have one passes its chance to those nearest in length. Neighbours then
    compete for each keyword (pivotal sampling), which fixes the count but no task's fate.
    """
    order = np.lexsort((rng.random(len(durations)), durations))
    count = round(len(order) * share + owed + rng.uniform(-_ROUNDING, _ROUNDING))
    chances, left = np.zeros(len(order)), 0.0
    for sweep, gain in ((order, count / len(order)), (order[::-1], 0.0)):
        for task in sweep.tolist():
            left += gain + chances[task]
            chances[task] = min(max(left, 0), possible[task])
            left -= chances[task]
    holder = order[0]  # the one task so far that is still undecided
    for task in order[1:].tolist():
        both = chances[holder] + chances[task]
        high, low = min(both, 1), max(both - 1, 0)
        wins = rng.random() * (high - low) < chances[task] - low
        winner, loser = (task, holder) if wins else (holder, task)
        chances[winner], chances[loser] = high, low
        holder = loser if high == 1 else winner
    return chances > 0.5


def nearest_in_length(wanted: list[float], durations: dict[int, float]) -> list[int]:
    """For each `wanted` length, another key of `durations`, for as long as they last."""
    free = sorted((duration, key) for key, duration in durations.items())
    chosen = []
    for length in wanted[: len(free)]:
        at = bisect.bisect(free, (length, 0))
        either = range(max(at - 1, 0), min(at + 1, len(free)))
        chosen.append(free.pop(min(either, key=lambda at: abs(free[at][0] - length)))[1])
    return chosen
