"""The keyword paper's allocation: the same number of answers for every task, from anyone."""

from collections.abc import Collection

import numpy as np

from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.ranking import Rankings
from kwspot.aggregation.allocation.terms import Limits
from kwspot.aggregation.records import Answers, Flags, Ints, Tasks


class EvenAllocation(Allocation):
    """Offers a task with the fewest answers, until each has its share of the budget."""

    def __init__(
        self, tasks: Tasks, answers: Answers, limits: Limits, rng: np.random.Generator
    ) -> None:
        super().__init__(tasks, answers, limits, rng)
        self._share = -(-self.budget // max(len(tasks), 1))
        self._ranking = Rankings(tasks.language)
        # A random fraction breaks ties, so that the same workers do not keep meeting.
        lacking = np.flatnonzero(self.wanted())
        self._ranking[lacking] = (self.wanted()[lacking] + rng.random(len(lacking)))[:, None]

    def settled(self) -> Flags:
        return self.answered >= self._share

    def wanted(self) -> Ints:
        return np.maximum(self._share - self.answered - self.held, 0) * ~self.withdrawn

    def _choose(self, worker: int, known: Collection[int]) -> int | None:
        return self._ranking.best(self.runs[worker].heard, known)

    def _changed(self, task: int) -> None:
        lacks = self._share - int(self.answered[task] + self.held[task])
        on_offer = lacks > 0 and not self.withdrawn[task]
        self._ranking[task] = lacks + self.rng.random() if on_offer else -np.inf
