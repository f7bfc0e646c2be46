"""Fano bounds for a table of task, worker and label."""

import numpy as np

from kwspot.aggregation.categorical.base import class_shares
from kwspot.aggregation.categorical.shrinkage import Matrices, Shrinkage, fit_shrunken
from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.fano import Fano, Panels, conditional_entropy, minimax_r

MAX_ENTRIES = 1 << 26  # of the workers' matrices; beyond this, R is summed from a sample


def fano_of_labels(table: LabelTable, *, seed: int = 0) -> Fano:
    """The bounds under shrunken Dawid-Skene, whichever method gives the labels."""
    rng = np.random.default_rng(seed)
    posteriors = fit_shrunken(table, Shrinkage(), rng)
    matrices = Matrices.estimate(table, posteriors, Shrinkage())
    prior = class_shares(posteriors)
    skill = matrices.right @ prior

    step = 1 + len(skill) * len(prior) ** 2 // MAX_ENTRIES
    workers = np.argsort(skill)[min(step, len(skill)) // 2 :: step]
    r = minimax_r(prior, matrices.confusion, workers, len(skill) / len(workers))

    panels = Panels.of(*table.rows()[:2], np.arange(len(table.tasks)), skill)
    uncertainty = conditional_entropy(prior, matrices.confusion, panels, rng)
    return Fano.of(r, uncertainty, tasks=len(table.tasks), classes=len(prior))
