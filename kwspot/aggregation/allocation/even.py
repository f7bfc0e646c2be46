"""The keyword paper's allocation: the same number of answers for every task, from anyone."""

from collections.abc import Collection

import numpy as np

from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.terms import Limits, Stop
from kwspot.aggregation.records import Answers, Flags, Ints, Tasks


class EvenAllocation(Allocation):
    """Offers a task with the fewest answers, until each has its share of the budget."""

    def __init__(
        self, tasks: Tasks, answers: Answers, limits: Limits, rng: np.random.Generator
    ) -> None:
        super().__init__(tasks, answers, limits, rng)
        self._share = -(-self.budget // max(len(tasks), 1))
        # A random fraction breaks ties, so that the same workers do not keep meeting.
        self._load = self.answered + rng.random(len(tasks))

    def settled(self) -> Flags:
        return self.answered >= self._share

    def wanted(self) -> Ints:
        return np.maximum(self._share - self.answered - self.held, 0) * ~self.withdrawn

    def _choose(self, worker: int, known: Collection[int]) -> int | Stop:
        load = self._load.copy()
        load[self.runs[worker].heard] = np.inf
        for language in known:
            load += self._share * (self.tasks.language == language)
        task = int(load.argmin())
        return task if load[task] < self._share else Stop.NOTHING_LEFT

    def _changed(self, task: int) -> None:
        load = self.answered[task] + self.held[task] + self.rng.random()
        self._load[task] = np.inf if self.withdrawn[task] else load
