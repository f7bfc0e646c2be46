"""Beliefs about every task and worker, kept current one answer at a time.

This is `auto`'s message passing, run only where something has changed. Each answer holds a ratio:
how much likelier it is from a listener than as spam, given the task's other answers. A worker's
posterior is the product of these, and weighs each answer without that answer's own factor.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kwspot.aggregation.allocation.beliefs import BELIEF, believe
from kwspot.aggregation.allocation.sites import ANCHORS, SiteModel
from kwspot.aggregation.keywords.auto.crowd import BIAS, PRIOR, SPAM, Crowd
from kwspot.aggregation.keywords.auto.model import SWEEPS, fit_model
from kwspot.aggregation.keywords.layout import Layout, to_point
from kwspot.aggregation.records import Answers, Floats, Ints, Tasks
from kwspot.aggregation.subsets import take
from kwspot.terms import NONE

_FIELDS = {"task": int, "worker": int, "choice": int, "start": float, "end": float, "position": int}
ANSWER = np.dtype([(name, "i4" if kind is int else "f4") for name, kind in _FIELDS.items()])
MOST_ANSWERS = 40  # that are weighed on one task
CELLS = 12_000  # pairs of answers at a time
SURE = 1e-6
WARM_SWEEPS = 8  # of `auto`, from a crowd that was fitted to most of the same answers
EFFORT = 3_000_000  # answers × sweeps; beyond it, a rougher fit is better than a wait

# By type of worker, the chances to listen, to spam a word, and to spam "none".
_ACTS = np.stack([1 - SPAM, SPAM * (1 - BIAS), SPAM * BIAS])


class Tracker:
    """Workers are numbered from 0. Call `update` on the tasks that `add` has touched."""

    def __init__(
        self, tasks: Tasks, crowd: Crowd, answers: NDArray[np.void], ratio: Floats
    ) -> None:
        """`answers` are `ANSWER` records; `ratio` is NaN for those that were never weighed."""
        self.model = SiteModel(tasks, crowd)
        self.beliefs = np.zeros(len(tasks), BELIEF)
        self.size = len(answers)
        self.answers, self.ratio = _grown(answers, self.size + 1), _grown(ratio, self.size + 1)

        order = np.argsort(answers["task"], kind="stable")
        task = answers["task"][order]
        rank = np.arange(self.size) - np.searchsorted(task, task)
        kept = rank < MOST_ANSWERS
        self._rows = np.full((len(tasks), MOST_ANSWERS), -1, np.int32)
        self._rows[task[kept], rank[kept]] = order[kept]
        self._count = np.bincount(task[kept], minlength=len(tasks))

        self._logs = np.zeros((answers["worker"].max(initial=0) + 1, len(SPAM)))
        for first in range(0, self.size, CELLS):
            rows = np.arange(first, min(first + CELLS, self.size))
            self._credit(answers["worker"][rows], self._likelihood(rows))
        self.update(np.arange(len(tasks)))

    @classmethod
    def resumed(cls, tasks: Tasks, answers: Answers) -> Self:
        """Start from stored answers, and the crowd that is assumed until one is fitted."""
        records = np.empty(len(answers), ANSWER)
        for name in _FIELDS:
            records[name] = getattr(answers, name)
        tracker = cls(tasks, PRIOR, records, np.full(len(answers), np.nan))
        for _ in range(2):  # the first pass knew nothing of the workers
            tracker.update(np.unique(answers.task))
        return tracker

    @classmethod
    def refitted(
        cls, tasks: Tasks, crowd: Crowd, answers: NDArray[np.void], ratio: Floats, sweeps: int
    ) -> Self:
        """Start anew, once `sweeps` of `auto` have improved `crowd` on the answers."""
        columns: dict[str, Any] = {
            name: answers[name].astype(kind) for name, kind in _FIELDS.items()
        }
        # Tasks without an answer say nothing of the crowd.
        begun, columns["task"] = np.unique(columns["task"], return_inverse=True)
        workers = int(answers["worker"].max()) + 1
        layout = Layout.of(take(tasks, begun), Answers(**columns, workers=workers))
        return cls(tasks, fit_model(layout, crowd=crowd, sweeps=sweeps).crowd, answers, ratio)

    def add(
        self, task: int, worker: int, choice: int, start: float, end: float, position: int
    ) -> None:
        self.answers, self.ratio = (_grown(a, self.size + 1) for a in (self.answers, self.ratio))
        self._logs = _grown(self._logs, worker + 1)
        self.answers[self.size] = task, worker, choice, start, end, position
        self.ratio[self.size] = np.nan
        if (count := self._count[task]) < MOST_ANSWERS:
            self._rows[task, count] = self.size
            self._count[task] += 1
        self.size += 1

    def types(self, workers: Ints) -> Floats:
        """(workers, types) each one's posterior over `SPAM` and `BIAS`."""
        logs = self._logs[workers]
        types = np.exp(logs - logs.max(1, keepdims=True)) * self.model.crowd.types.ravel()
        return types / types.sum(1, keepdims=True)

    def update(self, tasks: Ints) -> None:
        """Weigh these tasks' answers again, and revise their workers to match."""
        tasks = tasks[np.argsort(self._count[tasks], kind="stable")]
        while len(tasks):
            width = self._count[tasks[:CELLS]] + 1
            cells = np.arange(len(width)) * width * np.minimum(width, ANCHORS)
            some, tasks = np.split(tasks, [np.searchsorted(cells, CELLS)])
            self._update(some)

    def _update(self, tasks: Ints) -> None:
        table = self._rows[tasks, : self._count[tasks].max()].T.astype(np.intp)
        given = table >= 0
        rows, answers = table[given], self.answers[table]
        worker, choice = answers["worker"][given], np.where(given, answers["choice"], NONE)
        before = self._likelihood(rows)
        listens, spams_word, spams_none = _ACTS @ (self.types(worker) / before).T
        odds, attention = np.zeros((2, *table.shape))
        odds[given] = listens / np.where(choice[given] == NONE, spams_none, spams_word)
        attention[given] = listens / (listens + spams_word + spams_none)

        sites = self.model.weigh(tasks, choice, to_point(answers["start"], answers["end"]), odds)
        listened = sites.listened[given].clip(SURE, 1 - SURE)
        self.ratio[rows] = listened / (1 - listened) / odds[given]
        self._credit(worker, self._likelihood(rows) / before)
        keyed = self.model.tasks.key[tasks] >= 0
        self.beliefs[tasks] = believe(self.model, sites, keyed, attention.sum(0))

    def _likelihood(self, rows: Ints) -> Floats:
        """(rows, types) how well each type of worker explains each answer."""
        ratio, said_none = self.ratio[rows], self.answers["choice"][rows] == NONE
        acts = np.stack([ratio, ~said_none, said_none], axis=1)
        acts[np.isnan(ratio)] = 1
        return acts @ _ACTS

    def _credit(self, worker: NDArray[Any], likelihood: Floats) -> None:
        cells = worker[:, None] * len(SPAM) + np.arange(len(SPAM))
        np.add.at(self._logs.ravel(), cells.ravel(), np.log(likelihood).ravel())


def affordable_sweeps(answers: int) -> int:
    """How many sweeps of `auto` to spend on a fit from the prior."""
    return int(np.clip(EFFORT // answers, WARM_SWEEPS, SWEEPS))


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """`array` with room for `size` rows."""
    if size <= len(array):
        return array
    larger = np.zeros((size + size // 2, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
