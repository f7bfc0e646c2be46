"""Dawid and Skene, "Maximum Likelihood Estimation of Observer Error-Rates Using the EM Algorithm".

Worker j gives label c to a task of class k with probability π_jkc. With x_ijc = 1 for each answer,
and θ starting as the shares of the votes:

    M-step   π_jkc ∝ Σ_i θ_ik x_ijc,   ρ = mean θ
    E-step   θ_ik ∝ ρ_k exp Σ_jc x_ijc log π_jkc
"""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from kwspot.aggregation.categorical.base import FLOOR, Aggregator, class_shares, has_converged
from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.records import Floats
from kwspot.errors import KwspotError


@dataclass(eq=False)
class DawidSkene(Aggregator):
    """One confusion matrix a worker, by maximum likelihood.

    Stops after `n_iter` iterations, or when the log-likelihood gains under `tol` an answer; `tol=0`
    runs them all. An `initial_error`, laid out as `errors_`, replaces ("assign") or is added to
    ("addition") the counts behind the first matrices, as `initial_error_strategy` says.

    Attributes:
        errors_: `errors_.loc[(worker, label), truth]` is the probability that the worker gives
            that label to a task of that class. Labels that a worker never gave have no row.
        priors_: the share of each class.
        loss_history_: the log-likelihood an answer, at each iteration. It never falls.
    """

    n_iter: int = 100
    tol: float = 1e-5
    initial_error_strategy: Literal["assign", "addition"] | None = None
    errors_: pd.DataFrame = field(init=False, repr=False)
    priors_: pd.Series = field(init=False, repr=False)
    loss_history_: list[float] = field(init=False, repr=False)

    def fit(
        self,
        data: pd.DataFrame,
        true_labels: pd.Series | None = None,
        initial_error: pd.DataFrame | None = None,
    ) -> Self:
        return self.fit_table(LabelTable(data, true_labels), initial_error)

    def fit_predict(
        self,
        data: pd.DataFrame,
        true_labels: pd.Series | None = None,
        initial_error: pd.DataFrame | None = None,
    ) -> pd.Series:
        return self.fit(data, true_labels, initial_error).labels_

    def fit_predict_proba(
        self,
        data: pd.DataFrame,
        true_labels: pd.Series | None = None,
        initial_error: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        return self.fit(data, true_labels, initial_error).probas_

    def fit_table(self, table: LabelTable, initial_error: pd.DataFrame | None = None) -> Self:
        posteriors = table.vote_shares()
        counts = table.count(posteriors)
        if initial_error is not None and self.initial_error_strategy is not None:
            counts = self._first_counts(table, counts, initial_error)
        errors = _matrices(table, counts)

        self.loss_history_ = []
        for _ in range(self.n_iter if len(table) else 0):
            logs = np.log(errors, out=errors)
            posteriors, evidence = table.posterior(logs, class_shares(posteriors))
            self.loss_history_.append(float(evidence + FLOOR * logs.sum()) / len(table))
            errors = _matrices(table, table.count(posteriors))
            if has_converged(self.loss_history_, self.tol):
                break

        truths = table.classes.rename(None)
        self.errors_ = pd.DataFrame(errors, table.pair_index(), truths, copy=False)
        self.priors_ = pd.Series(class_shares(posteriors), table.classes, name="prior")
        return self._decide(table, posteriors)

    def _first_counts(self, table: LabelTable, counts: Floats, initial: pd.DataFrame) -> Floats:
        if list(initial.index.names) != ["worker", "label"]:
            raise KwspotError("initial_error must be indexed by worker and label, as errors_ is")
        given = initial.reindex(index=table.pair_index(), columns=table.classes)
        if self.initial_error_strategy == "addition":
            return counts + given.fillna(0).to_numpy(float)
        if self.initial_error_strategy != "assign":
            raise KwspotError("initial_error_strategy must be 'assign' or 'addition'")
        if len(lacking := given.index[given.isna().any(axis=1)]):
            raise KwspotError(f"initial_error has no whole row for (worker, label) {lacking[0]}")
        return given.to_numpy(float, copy=True)


def _matrices(table: LabelTable, counts: Floats) -> Floats:
    """Turn counts into probabilities, in place."""
    counts += FLOOR
    counts /= table.to_pairs(table.by_worker(counts))
    return counts
