"""The allocation interface, with the bookkeeping that every policy shares.

An allocation lives in memory and is not thread-safe: call it from one thread, or under one lock.
Workers are any non-negative integers; tasks and languages are numbered as in `Tasks`.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kwspot.aggregation.allocation.terms import Limits, Stop
from kwspot.aggregation.records import Answers, Flags, Ints, Tasks


@dataclass
class Run:
    """What one worker has been given."""

    answered: int = 0
    holding: set[int] = field(default_factory=set)
    heard: list[int] = field(default_factory=list)  # every task on an utterance they were given


class Allocation(ABC):
    """Hands out tasks within `limits`, carrying on from the stored `answers`."""

    def __init__(
        self, tasks: Tasks, answers: Answers, limits: Limits, rng: np.random.Generator
    ) -> None:
        self.tasks, self.limits, self.rng = tasks, limits, rng
        self.budget = limits.total(len(tasks))
        self.spent = len(answers)  # answers, and assignments that are still out
        self.answered = np.bincount(answers.task, minlength=len(tasks))
        self.held = np.zeros(len(tasks), np.intp)
        self.withdrawn = np.zeros(len(tasks), bool)
        self.runs: defaultdict[int, Run] = defaultdict(Run)
        self._on_utterance = defaultdict(list)
        self._utterance = tasks.utterance.tolist()
        for task, utterance in enumerate(self._utterance):
            self._on_utterance[utterance].append(task)
        for worker, task in zip(answers.worker.tolist(), answers.task.tolist(), strict=True):
            self._hear(worker, task).answered += 1

    def offer(self, worker: int, known: Collection[int] = ()) -> int | Stop:
        """The next task for a worker who speaks the languages `known`, now held for them."""
        run = self.runs[worker]
        if run.answered + len(run.holding) >= self.limits.per_worker:
            return Stop.FINISHED
        if self.dismissed(worker):
            return Stop.DISMISSED
        if self.spent >= self.budget:
            return Stop.NOTHING_LEFT
        task = self._choose(worker, known)
        if task is None:
            return Stop.NOTHING_LEFT
        self.hold(worker, task)
        return task

    def dismissed(self, worker: int) -> bool:
        """Whether the worker's run should end now, even if they still hold a task."""
        return False

    def hold(self, worker: int, task: int) -> None:
        """Count an assignment as out. `offer` does this; after a restart, the caller does."""
        self._hear(worker, task).holding.add(task)
        self.held[task] += 1
        self.spent += 1
        self._changed(task)

    def release(self, worker: int, task: int) -> None:
        """Take back an abandoned assignment. The worker is never offered its utterance again."""
        holding = self.runs[worker].holding
        if task in holding:
            holding.remove(task)
            self.held[task] -= 1
            self.spent -= 1
            self._changed(task)

    def withdraw(self, task: int) -> None:
        """Stop offering a task whose audio is broken, or which the owner has settled."""
        self.withdrawn[task] = True
        self._changed(task)

    def record(
        self, worker: int, task: int, choice: int, start: float, end: float, position: int
    ) -> None:
        """Take an answer, once, whether or not it was held. Values are as in `Answers`."""
        run = self.runs[worker]
        if task not in run.holding:
            self.hold(worker, task)
        run.holding.remove(task)
        run.answered += 1
        self.held[task] -= 1
        self.answered[task] += 1

    def snapshot(self) -> Callable[[], Any] | None:
        """A refit on the answers so far if one is due, to be run and its result given to `apply`.

        The refit is slow, shares nothing with this object and can be pickled, so it may run in
        another thread or process while answers keep coming. Run one at a time.
        """
        return None

    def apply(self, refit: Any) -> None:  # noqa: B027
        """Adopt the result of the latest `snapshot`'s refit."""

    @abstractmethod
    def settled(self) -> Flags:
        """Which tasks have all the answers they need."""

    def hopeless(self) -> Flags:
        """Which tasks were given up on unsettled, and are left to the owner's review."""
        return np.zeros(len(self.tasks), bool)

    @abstractmethod
    def wanted(self) -> Ints:
        """How many more answers to buy for each task, where one cannot choose who gives them."""

    @abstractmethod
    def _choose(self, worker: int, known: Collection[int]) -> int | None:
        """The best task for this worker that they never heard, in no `known` language."""

    @abstractmethod
    def _changed(self, task: int) -> None:
        """Take note that a task was held, released or withdrawn."""

    def _hear(self, worker: int, task: int) -> Run:
        run = self.runs[worker]
        run.heard += self._on_utterance[self._utterance[task]]
        return run
