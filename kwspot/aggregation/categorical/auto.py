"""The default aggregator: an average of several models, with its confidence tempered.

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
from kwspot.aggregation.categorical.clustering import WorkerClustering
from kwspot.aggregation.categorical.shrinkage import Matrices, Shrinkage, fit_shrunken
from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.logspace import safe_log, softmax
from kwspot.aggregation.records import Floats

FIRM = Shrinkage(rate=15, pattern=100)
FEW_CLASSES = 8  # with more, answers are spread too thin to tell types or clusters apart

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
        posteriors = np.mean(_fits(table, np.random.default_rng(self.seed)), axis=0)
        self.priors_ = pd.Series(class_shares(posteriors), table.classes, name="prior")
        self._matrices = Matrices.estimate(table, posteriors, FIRM)
        if len(table.classes) > 1:
            posteriors = _temper(table, posteriors, self._matrices.right)
        return self._decide(table, posteriors)


def _fits(table: LabelTable, rng: np.random.Generator) -> list[Floats]:
    """The posteriors of each model that suits the number of classes."""
    if len(table.classes) == 2:
        typed = [Shrinkage(types, overall=100, rate=4) for types in (1, 4, 6, 8)]
        return [fit_shrunken(table, model, rng) for model in typed]
    fits = [fit_shrunken(table, model, rng) for model in (Shrinkage(), FIRM)]
    if len(table.classes) <= FEW_CLASSES:
        fits.append(fit_shrunken(table, Shrinkage(types=4, pattern=1), rng))
        fits.append(WorkerClustering(n_iter=30).fit_table(table).probas_.to_numpy())
    return fits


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
        products = table.answers.gather(values) ** 2
        products -= table.answers.gather(np.square(values, out=values))
        return float(np.sum(posteriors * products))

    spread = over_pairs_of_answers(table.to_pairs(np.sqrt(right * (1 - right))))
    residuals = table.to_pairs(-right)
    residuals[np.arange(len(residuals)), table.pair_label] += 1
    return max(over_pairs_of_answers(residuals), 0) / max(spread, 1e-9)
