"""Answers arranged so that every method can work on whole arrays.

A *mark* is an answer with a word and a span. A *group* is one task's marks for one word. Groups of
equal size are stacked into dense *blocks*, so the work on spans is plain broadcasting, in pieces
that fit the processor's cache. A span is held as a *point*: (centre, length).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kwspot.aggregation.records import Answers, Flags, Floats, Ints, Reals, Tasks
from kwspot.terms import NONE


@dataclass(frozen=True)
class Layout:
    """Answers sorted by task and choice, in an order that depends on their content alone."""

    tasks: Tasks
    workers: int
    rows: Ints  # (answers,) where each came from in `Answers`: the marks, then the "none" answers
    none_task: Ints  # (nones,) the "None of above" answers
    none_worker: Ints
    task: Ints  # (marks,)
    worker: Ints
    position: Ints
    point: Floats  # (2, marks)
    group_task: Ints  # (groups,)
    group_word: Ints
    group_size: Ints

    @classmethod
    def of(cls, tasks: Tasks, answers: Answers) -> "Layout":
        order = _canonical_order(answers, int(tasks.options.max(initial=1)))
        said_none = answers.choice[order] == NONE
        nones, marks = order[said_none], order[~said_none]
        task, word = answers.task[marks], answers.choice[marks]
        first = np.flatnonzero(np.diff(task, prepend=-1) | np.diff(word, prepend=-1))
        return cls(
            tasks=tasks,
            workers=answers.workers,
            rows=np.r_[marks, nones],
            none_task=answers.task[nones],
            none_worker=answers.worker[nones],
            task=task,
            worker=answers.worker[marks],
            position=answers.position[marks],
            point=to_point(answers.start[marks], answers.end[marks]),
            group_task=task[first],
            group_word=word[first],
            group_size=np.diff(first, append=len(marks)),
        )

    @cached_property
    def slots(self) -> int:
        """The most options that any task has."""
        return int(self.tasks.options.max(initial=1))

    @cached_property
    def group(self) -> Ints:
        """(marks,) the group of each mark."""
        return np.repeat(np.arange(len(self.group_size)), self.group_size)

    @cached_property
    def group_first(self) -> Ints:
        """(groups,) the first mark of each group."""
        return np.cumsum(self.group_size) - self.group_size

    @cached_property
    def backed(self) -> Flags:
        """(marks,) whether another worker chose the same word, and most of its task's marks did."""
        size = self.group_size[self.group]
        return (size > 1) & (2 * size > np.bincount(self.task)[self.task])

    @cached_property
    def answer_worker(self) -> Ints:
        """(answers,) the worker of each, in the order of `rows`."""
        return np.r_[self.worker, self.none_worker]

    @cached_property
    def answered(self) -> Ints:
        """(workers,) how many answers each gave."""
        return np.bincount(self.answer_worker, minlength=self.workers)

    def blocks(self, groups: Ints, *, marks: int) -> Iterator[tuple[Ints, Ints]]:
        """Split `groups` into blocks of about `marks` marks: (groups, members (size, groups))."""
        groups = groups[np.argsort(self.group_size[groups], kind="stable")]
        sizes, edges = np.unique(self.group_size[groups], return_index=True)
        for size, alike in zip(sizes, np.split(groups, edges)[1:], strict=True):
            step = max(marks // size, 1)
            for first in range(0, len(alike), step):
                block = alike[first : first + step]
                yield block, self.group_first[block] + np.arange(size)[:, None]

    def by_worker(self, *, marks: Floats | None = None, nones: Floats | None = None) -> Floats:
        """(workers,) the sum of values given for each mark, each "none" answer, or both."""
        total = np.zeros(self.workers)
        for worker, values in (self.worker, marks), (self.none_worker, nones):
            if values is not None:
                total += np.bincount(worker, values, self.workers)
        return total

    def by_group(self, marks: Floats) -> Floats:
        """(groups,) the sum of values given for each mark."""
        return np.bincount(self.group, marks).astype(float, copy=False)

    def by_choice(self, words: Floats, none: Reals, *, unmarked: Floats | float) -> Floats:
        """A (tasks, slots + 1) table of scores, from one a group. Column `NONE` is the last."""
        offered = np.arange(self.slots + 1) < self.tasks.options[:, None]
        table = np.where(offered, np.reshape(unmarked, (-1, 1)), -np.inf)
        table[self.group_task, self.group_word] = words
        table[:, NONE] = none
        return table


def to_point(start: Floats, end: Floats) -> Floats:
    return np.stack([(start + end) / 2, end - start])


def to_span(point: Floats) -> tuple[Floats, Floats]:
    return point[0] - point[1] / 2, point[0] + point[1] / 2


def best_choice(table: Floats) -> Ints:
    """The best column of each row of a table of choices. Ties fall fairly, and always alike."""
    lots = np.random.default_rng(0).random(table.shape)
    column = np.argmax(lots * (table >= table.max(1, keepdims=True) - 1e-9), axis=1)
    return np.where(column == table.shape[1] - 1, NONE, column)


def _canonical_order(answers: Answers, slots: int) -> Ints:
    """Sort by task and choice, then by a hash of the answer and of its worker's other answers."""
    group = (answers.task * (slots + 1) + answers.choice + 1).astype(np.uint64)
    content = _scramble(group)
    for times in answers.start, answers.end:
        content = _scramble(content ^ np.nan_to_num(np.asarray(times, float)).view(np.uint64))
    signature = np.zeros(answers.workers, np.uint64)
    np.add.at(signature, answers.worker, content)
    bits = int(group.max(initial=1)).bit_length()
    return np.argsort(group << 64 - bits | _scramble(content + signature[answers.worker]) >> bits)


def _scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for _ in range(2):
        values = (values ^ values >> 32) * np.uint64(0x9E3779B97F4A7C15)
    return values
