"""The default aggregator: an average of shrunken models, with its confidence tempered.

Crowds depart from Dawid-Skene mostly by making the same errors. With three classes or more, that
shows as a pattern of wrong labels that workers share, so most of the models pool that pattern.
With two there is only one way to be wrong, and it shows as tasks on which the same workers go
wrong together, so most of the models split each class into types. A fit's likelihood is a poor
guide to its accuracy, so the models count equally.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from kwspot.aggregation.categorical.base import Aggregator, class_shares, confusion_frame
from kwspot.aggregation.categorical.shrinkage import Matrices, Shrinkage, fit_shrunken
from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.logspace import safe_log, softmax
from kwspot.aggregation.records import Floats

FIRM = Shrinkage(rate=15, pattern=100)
TWO_CLASSES = (Shrinkage(types=4), Shrinkage(types=6, rate=10), Shrinkage(types=8), FIRM)
MORE_CLASSES = (Shrinkage(types=4, pattern=1), Shrinkage(), FIRM)
MAX_TYPED_CLASSES = 8  # beyond this, workers' answers are spread too thin to tell types apart

# The correlation among a task's answers, from the part of it that shows without gold. The rest is
# hidden, because a task on which most workers are wrong looks like one on which most are right.
LEAST_CORRELATION = 0.05
HIDDEN_FACTOR = 3.0


@dataclass(eq=False)
class AutoAggregator(Aggregator):
    """The most accurate of these aggregators on real crowds. It has nothing to set.

    `seed` also starts the search for types of task.

    Attributes:
        priors_: the share of each class.
    """

    priors_: pd.Series = field(init=False, repr=False)
    _matrices: Matrices = field(init=False, repr=False)

    @property
    def errors_(self) -> pd.DataFrame:
        """`errors_.loc[(worker, label), truth]`: each worker's shrunken confusion matrix."""
        table = self._matrices.table
        return confusion_frame(table.workers, table.classes, self._matrices.confusion)

    def fit_table(self, table: LabelTable) -> Self:
        classes = len(table.classes)
        models = [
            model
            for model in (TWO_CLASSES if classes == 2 else MORE_CLASSES)
            if model.types == 1 or classes <= MAX_TYPED_CLASSES
        ]
        rng = np.random.default_rng(self.seed)
        posteriors = np.mean([fit_shrunken(table, model, rng) for model in models], axis=0)
        self.priors_ = pd.Series(class_shares(posteriors), table.classes, name="prior")
        self._matrices = Matrices.estimate(table, posteriors, FIRM)
        if classes > 1:
            posteriors = _temper(table, posteriors, self._matrices.right)
        return self._decide(table, posteriors)


def _temper(table: LabelTable, posteriors: Floats, right: Floats) -> Floats:
    """Lower the confidence to what the answers can bear. No task's ranking of labels changes."""
    # n answers with correlation ρ are worth n / (1 + ρ (n − 1)) independent ones.
    correlation = LEAST_CORRELATION + HIDDEN_FACTOR * _correlation(table, posteriors, right)
    repeats = table.answers.sizes - 1
    tempered, _ = softmax(safe_log(posteriors) / (1 + min(correlation, 1) * repeats[:, None]))
    # Workers seem perfect until something checks them; with no check, allow that half guess.
    doubt = 0.5 / (1 + repeats.sum() + len(table.known_task))
    tempered += doubt * (1 / len(table.classes) - tempered)
    tempered[table.known_task] = posteriors[table.known_task]
    return tempered


def _correlation(table: LabelTable, posteriors: Floats, right: Floats) -> float:
    """How far two workers on one task are right or wrong together, beyond what chance gives."""

    def over_pairs_of_answers(values: Floats) -> float:
        products = table.answers.gather(values) ** 2 - table.answers.gather(values**2)
        return float(np.sum(posteriors * products))

    residuals = table.to_pairs(-right)
    residuals[np.arange(len(residuals)), table.pair_label] += 1
    together = over_pairs_of_answers(residuals)
    spread = over_pairs_of_answers(table.to_pairs(np.sqrt(right * (1 - right))))
    return max(together, 0) / max(spread, 1e-9)
