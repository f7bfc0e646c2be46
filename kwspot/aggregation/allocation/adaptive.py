"""Ask where an answer adds most, of the workers who listen.

A newcomer is graded on tasks whose keyword is nearly settled or has a key. A worker who proves to
listen gets the task where another answer is expected to gain most, and one who proves not to is
dismissed. Tasks without a keyword are mixed in throughout, so that no way of answering pays.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.ranking import Ranking
from kwspot.aggregation.allocation.terms import Limits
from kwspot.aggregation.allocation.tracker import ANSWER, MOST_ANSWERS, Tracker
from kwspot.aggregation.keywords.auto.crowd import PRIOR, SPAM
from kwspot.aggregation.keywords.auto.model import SWEEPS
from kwspot.aggregation.records import Answers, Flags, Ints, Tasks
from kwspot.terms import NONE

# A sequential test: a worker is dismissed once their answers are this much less likely from a good
# worker than from another. By Ville's inequality, at most that share of good workers ever are.
DISMISSAL = 0.04
GOOD_SPAM = 0.35  # a good worker spams less often than this
FAIR_TESTS = 2  # nobody is dismissed before this many tasks that a listener would likely pass
# From how often a worker seems to listen, they are graded, half trusted, or trusted.
GRADED_BELOW, TRUSTED_FROM = 0.35, 0.55
GRADE_GAIN = 1.3
MIXED_POWER = 0.1
WEAR = 0.01
MOVED = 0.07  # a change in that estimate which has all their tasks weighed again

GIVE_UP = 20  # listeners on a task that is still not settled
MOST_HELD = 4  # assignments out at once on a task that is there for its gain

# The least shares of served tasks without a keyword and with one, over those of a balanced study.
LEAST_NONE, LEAST_KEYWORD = 0.66, 0.85
NEWCOMERS_NONE = 0.15  # the least chance that a worker being graded gets a task without one

REFIT_GROWTH, REFIT_LEAST = 1.5, 150  # a refit is due at this many times the answers, plus these
WARM_SWEEPS = 8

# The rankings: for trusted workers, half trusted ones and newcomers, and of tasks with no keyword.
GAIN, MIXED, GRADING, NO_KEYWORD = range(4)
_CROWDING = np.array([0.4, 0.4, 0.95, 0.4])  # what each assignment that is out leaves of a score


@dataclass
class _Standing:
    """What is believed of a worker."""

    number: int  # in the tracker
    attention: float = 0  # how often they listen
    weighed_at: float = 0  # that estimate, when their tasks were last weighed
    evidence: float = 1  # the likelihood ratio for their being good
    tests: int = 0


class AdaptiveAllocation(Allocation):
    """Stops at the budget, or when every task is settled or given up."""

    def __init__(
        self, tasks: Tasks, answers: Answers, limits: Limits, rng: np.random.Generator
    ) -> None:
        super().__init__(tasks, answers, limits, rng)
        workers, number = np.unique(answers.worker, return_inverse=True)
        stored = np.empty(len(answers), ANSWER)
        for name in ANSWER.names or ():
            stored[name] = number if name == "worker" else getattr(answers, name)
        self._tracker = Tracker(tasks, PRIOR, stored, np.full(len(stored), np.nan))
        for _ in range(2):  # the first pass knew nothing of the workers
            self._tracker.update(np.flatnonzero(self.answered))
        tests = np.bincount(number, self._tracker.beliefs["power"][answers.task] > 0.5)
        self._standing = {
            worker: _Standing(at, tests=int(tests[at]))
            for at, worker in enumerate(workers.tolist())
        }
        self._fitted = 0  # how many answers the latest refit had
        self._new: list[tuple[int, int]] = []  # workers and tasks of answers not yet weighed
        self._luck = 1 + 0.01 * rng.random(len(tasks))  # breaks ties
        self._rankings = [Ranking(tasks.language) for _ in _CROWDING]
        self._scores = np.empty((len(tasks), len(_CROWDING)))
        self._nones = np.zeros(len(tasks))  # each task's answers, times its chance of no keyword
        self._nones_served = 0.0
        self._adopt()

    def record(
        self, worker: int, task: int, choice: int, start: float, end: float, position: int
    ) -> None:
        super().record(worker, task, choice, start, end, position)
        standing = self._standing.setdefault(worker, _Standing(len(self._standing)))
        standing.tests += bool(self._tracker.beliefs["power"][task] > 0.5)
        self._tracker.add(task, standing.number, choice, start, end, position)
        self._new.append((worker, task))

    def dismissed(self, worker: int) -> bool:
        self._catch_up()
        standing = self._standing.get(worker) or _Standing(0)
        return standing.tests >= FAIR_TESTS and standing.evidence < DISMISSAL

    def snapshot(self) -> Callable[[], Tracker] | None:
        tracker = self._tracker
        if tracker.size < REFIT_GROWTH * self._fitted + REFIT_LEAST:
            return None
        sweeps = WARM_SWEEPS if self._fitted or tracker.size < 1000 else SWEEPS
        self._fitted = size = tracker.size
        answers, ratio = tracker.answers[:size], tracker.ratio[:size].copy()
        crowd = tracker.model.crowd
        return partial(Tracker.refitted, self.tasks, crowd, answers, ratio, sweeps=sweeps)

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
        """Each open task gets about one listener's worth, the most rewarding ones first."""
        self._catch_up()
        attention = self._tracker.model.crowd.types.ravel() @ (1 - SPAM)
        order = np.argsort(-self._scores[:, GAIN])
        each = np.maximum(min(round(1 / attention), 5) - self.held, 0)
        asked = np.cumsum((each * np.isfinite(self._scores[:, GAIN]))[order])
        wanted = np.empty_like(each)
        wanted[order] = np.diff(np.minimum(asked, max(self.budget - self.spent, 0)), prepend=0)
        return wanted

    def withdraw(self, task: int) -> None:
        self._scores[task] = -np.inf
        super().withdraw(task)

    def _choose(self, worker: int, known: Collection[int]) -> int | None:
        heard = self.runs[worker].heard
        needed = self._rankings[GAIN].best(heard, known)
        if needed is None or (ranking := self._ranking_for(worker)) == GAIN:
            return needed
        task = self._rankings[ranking].best(heard, known)
        return needed if task is None else task

    def _ranking_for(self, worker: int) -> int:
        attention = self._standing[worker].attention if worker in self._standing else 0
        none = min(self._none_share, 0.5)
        served = (self._nones_served + 5 * none) / (self._tracker.size + 10)
        # The chance to make up for a shortfall grows with it, so there is no pattern to see.
        lot = self.rng.random()
        if lot < 15 * (LEAST_NONE * none - served):
            return NO_KEYWORD
        if lot < 15 * (LEAST_KEYWORD * min(1 - self._none_share, 0.5) - (1 - served)):
            return GRADING
        if attention < GRADED_BELOW:
            return NO_KEYWORD if lot < NEWCOMERS_NONE else GRADING
        return MIXED if attention < TRUSTED_FROM else GAIN

    def _changed(self, task: int) -> None:
        held = int(self.held[task])
        scores = (self._scores[task] * _CROWDING**held).tolist()
        if held >= MOST_HELD:
            scores[GAIN] = -np.inf
        for ranking, score in zip(self._rankings, scores, strict=True):
            ranking[task] = score

    def _adopt(self) -> None:
        """Take everything afresh from the tracker."""
        self._none_share = float(self._tracker.model.prior[:, NONE].sum() / max(len(self.tasks), 1))
        self._new.clear()
        self._judge(list(self._standing))
        self._score(np.arange(len(self.tasks)))

    def _catch_up(self) -> None:
        """Weigh the new answers, and earlier ones of workers who now look different."""
        if not self._new:
            return
        workers, tasks = (sorted(set(column)) for column in zip(*self._new, strict=True))
        self._new.clear()
        self._tracker.update(np.array(tasks))
        again = sorted(
            {task for worker in self._judge(workers) for task in self.runs[worker].heard[-100:]}
        )
        self._tracker.update(np.array(again, np.intp))
        self._score(np.array(sorted({*tasks, *again})))

    def _judge(self, workers: list[int]) -> list[int]:
        """Revise the standing of `workers`. Returns those whose attention has moved."""
        standings = [self._standing[worker] for worker in workers]
        types = self._tracker.types(np.array([one.number for one in standings], np.intp))
        prior, good = self._tracker.model.crowd.types.ravel(), SPAM < GOOD_SPAM
        evidence = (types @ good / (prior @ good)) / (types @ ~good / (prior @ ~good) + 1e-12)
        moved = []
        for worker, standing, attention, ratio in zip(
            workers, standings, (types @ (1 - SPAM)).tolist(), evidence.tolist(), strict=True
        ):
            standing.attention, standing.evidence = attention, ratio
            if abs(attention - standing.weighed_at) > MOVED:
                standing.weighed_at = attention
                moved.append(worker)
        return moved

    def _states(self, tasks: Ints | slice) -> tuple[Flags, Flags]:
        """Which of `tasks` are settled, and which hopeless."""
        beliefs, full = self._tracker.beliefs[tasks], self.answered[tasks] >= MOST_ANSWERS
        # However sure a key or the aligner is, somebody has to listen.
        settled = (beliefs["confidence"] >= self.limits.confidence) & (beliefs["listeners"] >= 0.5)
        return settled, ~settled & (full | (beliefs["listeners"] >= GIVE_UP))

    def _score(self, tasks: Ints) -> None:
        beliefs, answered = self._tracker.beliefs[tasks], self.answered[tasks]
        settled, hopeless = self._states(tasks)
        gain, power = np.maximum(beliefs["gain"], 1e-6) * self._luck[tasks], beliefs["power"]
        scores = np.empty((len(tasks), len(_CROWDING)))
        scores[:, GAIN] = gain
        scores[:, MIXED] = gain + MIXED_POWER * power
        scores[:, GRADING] = 1 + power + GRADE_GAIN * gain - WEAR * answered
        scores[:, NO_KEYWORD] = np.where(beliefs["none"] > 0.6, gain, -np.inf)
        scores[settled | hopeless, :GRADING] = -np.inf
        scores[(answered >= MOST_ANSWERS) | self.withdrawn[tasks]] = -np.inf
        self._scores[tasks] = scores
        scores *= _CROWDING ** self.held[tasks, None]
        scores[self.held[tasks] >= MOST_HELD, GAIN] = -np.inf
        for ranking, column in zip(self._rankings, scores.T, strict=True):
            ranking[tasks] = column
        nones = answered * beliefs["none"]
        self._nones_served += float((nones - self._nones[tasks]).sum())
        self._nones[tasks] = nones
