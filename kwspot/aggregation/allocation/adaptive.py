"""Ask where an answer adds most, of the workers who listen.

A newcomer is graded on tasks whose keyword is nearly settled or has a key. A worker who proves to
listen gets the task where another answer is expected to gain most, and one who proves not to is
dismissed. Tasks without a keyword are mixed in throughout, so that no way of answering pays.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.ranking import Rankings
from kwspot.aggregation.allocation.standings import FAIR_POWER, Standing, revise
from kwspot.aggregation.allocation.terms import Limits
from kwspot.aggregation.allocation.tracker import (
    MOST_ANSWERS,
    WARM_SWEEPS,
    Tracker,
    affordable_sweeps,
)
from kwspot.aggregation.keywords.auto.crowd import SPAM
from kwspot.aggregation.records import Answers, Flags, Ints, Tasks
from kwspot.terms import NONE

# The rankings of tasks: for trusted workers, half trusted ones and those being graded, and of the
# tasks that seem to have no keyword.
TRUSTED, HALF_TRUSTED, GRADING, NO_KEYWORD = range(4)
POWER_WEIGHT = np.array([0, 0.1, 0.75, 0])  # what a task's power to grade counts, beside its gain
CROWDING = np.array([0.4, 0.4, 0.9, 0.4])  # what each assignment that is out leaves of a score
TRUSTED_BELOW, GRADED_FROM = 0.12, 0.45  # a worker's chance of being of no use

# The least shares of served tasks without a keyword and with one. They are for a balanced study,
# and shrink for whichever kind a study has less of.
LEAST_NONE, LEAST_KEYWORD = 0.34, 0.43
NEWCOMERS_NONE = 0.15  # the chance of a task without one, at least, while a worker is graded

# Only second opinions show how often words are missed and sound-alikes marked. So for the first
# answers of a study, a task with a credible mark is put to several listeners, whatever its gain.
SURVEY, SURVEY_LISTENERS = 1200, 7
GIVE_UP = 20  # listeners on a task that is still not settled
REWEIGHED = 50  # the latest tasks of a worker who looks different; a refit sees to the rest
REFIT_LEAST = 150  # answers between refits
CROWD_KNOWN = 30_000  # answers, after which refits are rarer


class AdaptiveAllocation(Allocation):
    """Stops at the budget, or when every task is settled or given up."""

    def __init__(
        self, tasks: Tasks, answers: Answers, limits: Limits, rng: np.random.Generator
    ) -> None:
        super().__init__(tasks, answers, limits, rng)
        workers, number = np.unique(answers.worker, return_inverse=True)
        self._tracker = Tracker.resumed(tasks, replace(answers, worker=number))
        tests = np.bincount(number, self._tracker.beliefs["power"][answers.task] >= FAIR_POWER)
        self._standings = {
            worker: Standing(at, int(tests[at])) for at, worker in enumerate(workers.tolist())
        }
        self._fitted = 0  # how many answers the latest refit had
        self._new: list[tuple[int, int]] = []  # workers and tasks of answers not yet weighed
        self._luck = 1 + 0.01 * rng.random(len(tasks))  # breaks ties
        self._rankings = Rankings(tasks.language, len(CROWDING))
        self._scores = np.empty((len(tasks), len(CROWDING)))
        self._nones = np.zeros(len(tasks))  # each task's answers, times its chance of no keyword
        self._nones_served = 0.0
        self._adopt()

    def record(
        self, worker: int, task: int, choice: int, start: float, end: float, position: int
    ) -> None:
        super().record(worker, task, choice, start, end, position)
        standing = self._standings.setdefault(worker, Standing(len(self._standings)))
        standing.tests += bool(self._tracker.beliefs["power"][task] >= FAIR_POWER)
        self._tracker.add(task, standing.number, choice, start, end, position)
        self._new.append((worker, task))

    def dismissed(self, worker: int) -> bool:
        self._catch_up()
        return worker in self._standings and self._standings[worker].failed

    def snapshot(self) -> Callable[[], Tracker] | None:
        tracker = self._tracker
        growth = 1.5 if self._fitted < CROWD_KNOWN else 2.5
        if tracker.size < growth * self._fitted + REFIT_LEAST:
            return None
        is_warm = tracker.size < 3 * (self._fitted + REFIT_LEAST)
        self._fitted = size = tracker.size
        sweeps = WARM_SWEEPS if is_warm else affordable_sweeps(size)
        # Answers are only ever appended, so a view of them is safe to share.
        state = tracker.model.crowd, tracker.answers[:size], tracker.ratio[:size].copy()
        return partial(Tracker.refitted, self.tasks, *state, sweeps)

    def apply(self, refit: Tracker) -> None:
        since = self._tracker.answers[refit.size : self._tracker.size]
        for answer in since.tolist():
            refit.add(*answer)
        refit.update(np.unique(since["task"]))
        self._tracker = refit
        self._adopt()

    def settled(self) -> Flags:
        self._catch_up()
        return self._states(slice(None))[0]

    def hopeless(self) -> Flags:
        self._catch_up()
        return self._states(slice(None))[1]

    def wanted(self) -> Ints:
        """About half of what each open task is likely to need, as a next round can buy the rest."""
        self._catch_up()
        attention = self._tracker.model.crowd.types.ravel() @ (1 - SPAM)
        # A listener takes away about two thirds of the doubt.
        doubt = (1 - self._tracker.beliefs["confidence"]) / (1 - self.limits.confidence)
        needed = np.ceil(np.log(np.maximum(doubt, 1)) / np.log(3) / attention / 2).clip(1, 5)
        gain = self._scores[:, TRUSTED]
        wanted = np.maximum(needed.astype(np.intp) - self.held, 0) * np.isfinite(gain)
        order = np.argsort(-gain)
        affordable = np.minimum(np.cumsum(wanted[order]), max(self.budget - self.spent, 0))
        wanted[order] = np.diff(affordable, prepend=0)
        return wanted

    def withdraw(self, task: int) -> None:
        self._scores[task] = -np.inf
        super().withdraw(task)

    def _choose(self, worker: int, known: Collection[int]) -> int | None:
        heard = self.runs[worker].heard
        needed = self._rankings.best(heard, known, TRUSTED)
        if needed is None or (ranking := self._ranking_for(worker)) == TRUSTED:
            return needed
        task = self._rankings.best(heard, known, ranking)
        return needed if task is None else task

    def _ranking_for(self, worker: int) -> int:
        none = (self._nones_served + 3) / (self._tracker.size + 10)
        # A shortfall raises the chance of making up for it, so there is no pattern to see.
        lot = self.rng.random()
        if lot < 15 * (LEAST_NONE * min(2 * self._study_none, 1) - none):
            return NO_KEYWORD
        if lot < 15 * (LEAST_KEYWORD * min(2 - 2 * self._study_none, 1) - (1 - none)):
            return GRADING
        idle = self._standings[worker].idle if worker in self._standings else 1
        if idle >= GRADED_FROM:
            return NO_KEYWORD if lot < NEWCOMERS_NONE else GRADING
        return TRUSTED if idle < TRUSTED_BELOW else HALF_TRUSTED

    def _changed(self, task: int) -> None:
        held = int(self.held[task])
        has_room = self.answered[task] + held < MOST_ANSWERS
        self._rankings[task] = self._scores[task] * CROWDING**held if has_room else -np.inf

    def _adopt(self) -> None:
        """Take everything afresh from the tracker."""
        self._study_none = float(self._tracker.model.prior[:, NONE].sum() / max(len(self.tasks), 1))
        self._new.clear()
        revise(list(self._standings.values()), self._tracker)
        self._score(np.arange(len(self.tasks)))

    def _catch_up(self) -> None:
        """Weigh the new answers, and the earlier ones of workers who now look different."""
        if not self._new:
            return
        workers, tasks = (sorted(set(column)) for column in zip(*self._new, strict=True))
        self._new.clear()
        self._tracker.update(np.array(tasks))
        moved = compress(workers, revise([self._standings[w] for w in workers], self._tracker))
        again = {task for worker in moved for task in self.runs[worker].heard[-REWEIGHED:]}
        self._tracker.update(np.array(sorted(again), np.intp))
        self._score(np.array(sorted({*tasks, *again})))

    def _states(self, tasks: Ints | slice) -> tuple[Flags, Flags]:
        """Which of `tasks` are settled, and which hopeless."""
        beliefs, full = self._tracker.beliefs[tasks], self.answered[tasks] >= MOST_ANSWERS
        # However sure a key or the aligner is, somebody has to listen.
        settled = (beliefs["confidence"] >= self.limits.confidence) & (beliefs["listeners"] >= 0.5)
        return settled, ~settled & (full | (beliefs["listeners"] >= GIVE_UP))

    def _score(self, tasks: Ints) -> None:
        beliefs = self._tracker.beliefs[tasks]
        gain = np.maximum(beliefs["gain"], 1e-6) * self._luck[tasks]
        if self._tracker.size < min(SURVEY, 0.8 * len(self.tasks)):
            gain += 0.3 * (beliefs["power"] > 0.15) * (beliefs["listeners"] < SURVEY_LISTENERS)
        scores = gain[:, None] + np.outer(beliefs["power"], POWER_WEIGHT)
        scores[beliefs["none"] < 0.6, NO_KEYWORD] = -np.inf
        scores[np.logical_or(*self._states(tasks)), :GRADING] = -np.inf
        scores[self.withdrawn[tasks] | (self.answered[tasks] >= MOST_ANSWERS)] = -np.inf
        self._scores[tasks] = scores
        scores[self.answered[tasks] + self.held[tasks] >= MOST_ANSWERS] = -np.inf
        self._rankings[tasks] = scores * CROWDING ** self.held[tasks, None]
        nones = self.answered[tasks] * beliefs["none"]
        self._nones_served += float((nones - self._nones[tasks]).sum())
        self._nones[tasks] = nones
