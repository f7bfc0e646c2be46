"""What the categorical aggregators share: Crowd-Kit's interface, and fair ties."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.fano import Confusion
from kwspot.aggregation.records import Floats

# Probabilities this close are tied: the order of a sum must not decide a label.
TIE = 1e-9
# Added to every count of a maximum-likelihood fit, so that no answer is impossible.
FLOOR = 1e-10


@dataclass(eq=False)
class Aggregator(ABC):
    """Finds each task's label from a frame with the columns task, worker and label.

    Ids and labels may be any strings or integers. `true_labels` is a Series by task of labels that
    are known: they are kept, and help to grade the workers. Ties are broken at random, by `seed`.

    Attributes:
        labels_: each task's most probable label, as a Series by task.
        probas_: tasks × labels.
    """

    seed: int = field(default=0, kw_only=True)
    labels_: pd.Series = field(init=False, repr=False)
    probas_: pd.DataFrame = field(init=False, repr=False)

    def fit(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> Self:
        """Fit the model, and set the attributes whose names end in an underscore."""
        return self.fit_table(LabelTable(data, true_labels))

    def fit_predict(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> pd.Series:
        """Fit the model and return `labels_`."""
        return self.fit(data, true_labels).labels_

    def fit_predict_proba(
        self, data: pd.DataFrame, true_labels: pd.Series | None = None
    ) -> pd.DataFrame:
        """Fit the model and return `probas_`."""
        return self.fit(data, true_labels).probas_

    @abstractmethod
    def fit_table(self, table: LabelTable) -> Self:
        """`fit`, for answers that are already encoded."""

    def _decide(self, table: LabelTable, posteriors: Floats) -> Self:
        """Set `probas_` and `labels_`."""
        best = posteriors >= posteriors.max(axis=1, keepdims=True, initial=0) - TIE
        chosen = best.argmax(axis=1) if best.size else np.zeros(0, np.intp)
        tied = np.flatnonzero(best.sum(axis=1) > 1)
        if len(tied):
            lots = np.random.default_rng(self.seed).random((len(tied), len(table.classes)))
            chosen[tied] = np.where(best[tied], lots, -1).argmax(axis=1)
        self.probas_ = pd.DataFrame(posteriors, table.tasks, table.classes, copy=False)
        self.labels_ = pd.Series(table.classes.take(chosen), table.tasks, name="agg_label")
        return self


def class_shares(posteriors: Floats) -> Floats:
    """The mean of the rows, which may be none."""
    return posteriors.sum(axis=0) / max(len(posteriors), 1)


def has_converged(history: Sequence[float], tol: float) -> bool:
    """Whether the objective's last gain is under `tol`. With `tol=0` it never is."""
    return tol > 0 and len(history) > 1 and history[-1] - history[-2] < tol


def confusion_frame(owners: pd.Index, classes: pd.Index, confusion: Confusion) -> pd.DataFrame:
    """Whole matrices, laid out as Crowd-Kit's: a row for (owner, label given), a column a truth."""
    index = pd.MultiIndex.from_product([owners, classes])
    every = np.arange(len(classes))
    matrices = confusion(np.arange(len(owners))[:, None, None], every, every[:, None])
    return pd.DataFrame(matrices.reshape(len(index), len(classes)), index, classes.rename(None))
