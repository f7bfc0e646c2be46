"""Which tasks get a keyword: the right number, and no hint from the length of the clip.

`share` is the wanted share of tasks with a keyword. `owed` is how many keywords the tasks already
in the study fall short of it, so that the whole stays balanced as recordings are added.
"""

import bisect
import math

import numpy as np
from numpy.typing import NDArray

_ROUNDING = 1e-9
_LIKE_LENGTH = 0.15  # as a share of the clip's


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


def like_in_length(models: list[int], others: list[int], durations: list[float]) -> list[int]:
    """For each of the clips `models`, a different one of `others` that is about as long.

    Where none is left, the model stands for itself.
    """
    free = sorted(others, key=durations.__getitem__)
    chosen = []
    for model in models:
        at = bisect.bisect(free, durations[model], key=durations.__getitem__)
        either = range(max(at - 1, 0), min(at + 1, len(free)))
        miss, at = min(
            ((abs(durations[free[n]] / durations[model] - 1), n) for n in either), default=(1, 0)
        )
        chosen.append(free.pop(at) if miss <= _LIKE_LENGTH else model)
    return chosen
