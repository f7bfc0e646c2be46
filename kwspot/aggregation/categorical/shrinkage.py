"""Dawid-Skene with each worker shrunk toward the crowd, and with types of task within a class.

A worker's answer in a state (a class, or a type of one) is right at some rate, and otherwise
follows a pattern of errors. Each estimate is its own counts plus imagined answers from the level
above it:

    the rate in a state  ←  the worker's overall rate  ←  the crowd's
    the pattern in a state  ←  the crowd's pattern for that class

Types, as in Li, Rubinstein and Cohn, "Exploiting Worker Correlation for Label Aggregation in
Crowdsourcing" (2019), let workers who go wrong on the same tasks count as less than independent.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kwspot.aggregation.categorical.base import class_shares
from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.records import Floats, Ints

FIRST_RIGHT, FIRST_ANSWERS = 9, 10  # behind the crowd's rate: a small table is believed
MAX_ITERATIONS = 100
TOLERANCE = 1e-4  # the share of the tasks' probability that may still move in an iteration


@dataclass(frozen=True)
class Shrinkage:
    """One model of the family."""

    types: int = 1  # of task, in each class
    overall: float = 3.0  # imagined answers behind a worker's overall rate
    rate: float = 5.0  # and behind their rate in a state
    pattern: float = 30.0  # imagined errors of each kind behind a worker's pattern in a state


@dataclass(frozen=True)
class Matrices:
    """Workers' shrunken confusion matrices."""

    table: LabelTable
    counts: Floats  # (pairs, states)
    right: Floats  # (workers, states) probability of the right label
    imagined: Floats  # (label given, states) imagined errors
    scale: Floats  # (workers, states) probability of a wrong label, for each error counted

    @classmethod
    def estimate(cls, table: LabelTable, posteriors: Floats, model: Shrinkage) -> Self:
        """The M-step, from posteriors of shape (tasks, classes × types)."""
        classes, types = len(table.classes), model.types
        counts = table.count(posteriors)
        totals = table.by_worker(counts)
        hits = np.zeros_like(totals)
        crowd = np.ones((classes, classes))
        for label, rows in enumerate(table.label_rows):
            states = slice(label * types, (label + 1) * types)
            hits[table.pair_worker[rows], states] = counts[rows, states]
            crowd[label] += counts[rows].sum(axis=0).reshape(classes, types).sum(axis=1)

        crowd_rate = (hits.sum() + FIRST_RIGHT) / (len(table) + FIRST_ANSWERS)
        overall = (hits.sum(axis=1) + model.overall * crowd_rate) / (
            totals.sum(axis=1) + model.overall
        )
        right = (hits + model.rate * overall[:, None]) / (totals + model.rate)

        np.fill_diagonal(crowd, 1e-9)  # not 0, for the sake of a table with a single class
        errors = model.pattern * max(classes - 1, 1)
        imagined = (errors * crowd / crowd.sum(axis=0)).repeat(types, axis=1)
        return cls(table, counts, right, imagined, (1 - right) / (totals - hits + errors))

    def logs(self) -> Floats:
        """(pairs, states) log probability of the pair's label from its worker."""
        table = self.table
        types = self.counts.shape[1] // len(table.classes)
        chances = table.to_pairs(self.scale)
        for label, rows in enumerate(table.label_rows):
            states = slice(label * types, (label + 1) * types)
            chances[rows] *= self.counts[rows] + self.imagined[label]
            chances[rows, states] = self.right[table.pair_worker[rows], states]
        return np.log(chances, out=chances)

    def confusion(self, worker: Ints, truth: Ints, said: Ints) -> Floats:
        """P(said | truth, worker), broadcast, for a model without types."""
        table, workers = self.table, len(self.right)
        keys, key = table.pair_label * workers + table.pair_worker, said * workers + worker
        pair = np.searchsorted(keys[:-1], key)
        counted = self.counts[pair, truth] * (keys[pair] == key)
        wrong = (counted + self.imagined[said, truth]) * self.scale[worker, truth]
        return np.where(said == truth, self.right[worker, truth], wrong)


def fit_shrunken(table: LabelTable, model: Shrinkage, rng: np.random.Generator) -> Floats:
    """(tasks, classes) posteriors. `rng` splits each class into its first types."""
    votes = table.vote_shares()
    tasks, classes = votes.shape
    if classes < 2:
        return votes
    split = rng.dirichlet(np.ones(model.types), votes.shape)
    posteriors = (votes[:, :, None] * split).reshape(tasks, -1)
    voted, merged = class_shares(votes), votes
    for _ in range(MAX_ITERATIONS):
        sizes = posteriors.sum(axis=0).reshape(classes, -1) + 1e-3
        # Half of the prior stays with the votes, so that one class cannot swallow its neighbours.
        shares = (voted + class_shares(merged)) / 2
        prior = shares[:, None] * sizes / sizes.sum(axis=1, keepdims=True)
        posteriors, _ = table.posterior(
            Matrices.estimate(table, posteriors, model).logs(), prior.ravel()
        )
        before, merged = merged, posteriors.T.reshape(classes, -1, tasks).sum(axis=1).T
        if np.abs(merged - before).sum() < 2 * TOLERANCE * tasks:
            break
    return merged
