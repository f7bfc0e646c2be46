"""Worker clustering: Dawid-Skene in which workers share L confusion matrices.

From Imamura, Sato and Sugiyama, "Analysis of Minimax Error Rate for Crowdsourcing and Its
Application to Worker Clustering Model" (2018). With x_ijc = 1 when worker j gives task i label c:

    θ_ik ∝ ρ_k exp Σ_jlc x_ijc φ_jl log Λ_lkc      the task's class
    φ_jl ∝ τ_l exp Σ_ikc x_ijc θ_ik log Λ_lkc      the worker's cluster
    Λ_lkc ∝ Σ_ij θ_ik φ_jl x_ijc,   ρ = mean θ,   τ = mean φ

θ and φ are updated at once, as in the paper; a step that would lower the evidence lower bound
(ELBO) is redone with one after the other, which cannot.
"""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from kwspot.aggregation.categorical.base import (
    FLOOR,
    Aggregator,
    class_shares,
    confusion_frame,
    has_converged,
)
from kwspot.aggregation.categorical.table import MAX_CELLS, LabelTable
from kwspot.aggregation.fano import minimax_r
from kwspot.aggregation.logspace import entropy, safe_log, softmax
from kwspot.aggregation.records import Floats, Ints
from kwspot.errors import KwspotError

# The numbers of clusters among which the least R is sought.
CANDIDATES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 64, 80, 100)


@dataclass(eq=False)
class WorkerClustering(Aggregator):
    """Confusion matrices shared by clusters of workers, for crowds in which most answer little.

    `clusters` is the most there may be, or "least-r" for the paper's rule: try numbers up to 100,
    and keep the fit with the least R of its Theorem 1. Stops after `n_iter` iterations, or when
    the ELBO gains under `tol` an answer (the paper's 0.01, on 10,000); `tol=0` runs them all.

    Attributes:
        clusters_: each worker's most probable cluster.
        memberships_: workers × clusters, as probabilities.
        cluster_errors_: `cluster_errors_.loc[(cluster, label), truth]` is the probability that a
            worker of that cluster gives that label to a task of that class.
        priors_: the share of each class.
        r_: R of Theorem 1.
        loss_history_: the ELBO an answer, at each iteration. It never falls.
    """

    clusters: int | Literal["least-r"] = 10
    n_iter: int = 200
    tol: float = 1e-6
    clusters_: pd.Series = field(init=False, repr=False)
    memberships_: pd.DataFrame = field(init=False, repr=False)
    cluster_errors_: pd.DataFrame = field(init=False, repr=False)
    priors_: pd.Series = field(init=False, repr=False)
    r_: float = field(init=False, repr=False)
    loss_history_: list[float] = field(init=False, repr=False)

    @property
    def errors_(self) -> pd.DataFrame:
        """Each worker's expected matrix, laid out as `cluster_errors_`."""
        workers, classes = self.memberships_.index, self.priors_.index
        shape = self.memberships_.shape[1], len(classes), len(classes)
        own = np.tensordot(self.memberships_, self.cluster_errors_.to_numpy().reshape(shape), 1)
        return confusion_frame(workers, classes, lambda j, truth, said: own[j, said, truth])

    def fit_table(self, table: LabelTable) -> Self:
        sizes = self._sizes(table)
        votes = table.vote_shares()
        counts = table.count(votes)
        matrices, ranks = _rank_workers(table, counts)
        starts = (_State.first(table, votes, counts, matrices, ranks, size) for size in sizes)
        state, history = min((self._run(table, start) for start in starts), key=lambda f: f[0].r())

        clusters = pd.RangeIndex(state.membership.shape[1], name="cluster")
        self.memberships_ = pd.DataFrame(state.membership, table.workers, clusters)
        self.clusters_ = pd.Series(state.membership.argmax(axis=1), table.workers, name="cluster")
        self.cluster_errors_ = confusion_frame(clusters, table.classes, state.confusion)
        self.priors_ = pd.Series(class_shares(state.posteriors), table.classes, name="prior")
        self.r_ = state.r()
        self.loss_history_ = history
        return self._decide(table, state.posteriors)

    def _sizes(self, table: LabelTable) -> list[int]:
        workers = max(len(table.workers), 1)
        most = MAX_CELLS // (4 * (workers + len(table.classes) ** 2))
        if self.clusters == "least-r":
            return sorted({min(size, workers, most) for size in CANDIDATES})
        if isinstance(self.clusters, str) or not 1 <= min(self.clusters, workers) <= most:
            raise KwspotError(f"clusters must be 'least-r' or a number from 1 to {most:,}")
        return [min(self.clusters, workers)]

    def _run(self, table: LabelTable, state: "_State") -> tuple["_State", list[float]]:
        history: list[float] = []
        for _ in range(self.n_iter if len(table) else 0):
            posteriors = state.next_posteriors(table)
            counts = table.count(posteriors)
            step = _State.of(table, posteriors, counts, state.next_membership(table, state.counts))
            if step.elbo < state.elbo:
                step = _State.of(table, posteriors, counts, state.next_membership(table, counts))
            state = step
            history.append(state.elbo / len(table))
            if has_converged(history, self.tol):
                break
        return state, history


@dataclass(frozen=True)
class _State:
    posteriors: Floats  # θ: (tasks, classes)
    counts: Floats  # (pairs, classes), from θ
    membership: Floats  # φ: (workers, clusters)
    logs: Floats  # log Λ: (label given, clusters, true class)
    elbo: float

    @classmethod
    def first(
        cls,
        table: LabelTable,
        votes: Floats,
        counts: Floats,
        matrices: Floats,
        ranks: Ints,
        clusters: int,
    ) -> Self:
        """Cut the ranked workers into near-equal groups, each with the mean of their matrices."""
        sizes = [len(group) for group in np.array_split(ranks, clusters)]
        membership = np.eye(clusters).repeat(sizes, axis=0)[ranks]
        return cls(
            votes, counts, membership, _log_matrices(table, matrices, membership)[0], -np.inf
        )

    @classmethod
    def of(cls, table: LabelTable, posteriors: Floats, counts: Floats, membership: Floats) -> Self:
        """The M-step."""
        logs, elbo = _log_matrices(table, counts, membership)
        for beliefs in (posteriors, membership):
            elbo += entropy(beliefs) - len(beliefs) * entropy(class_shares(beliefs))
        return cls(posteriors, counts, membership, logs, elbo)

    def next_posteriors(self, table: LabelTable) -> Floats:
        expected = np.empty_like(self.counts)
        for rows, logs in zip(table.label_rows, self.logs, strict=True):
            expected[rows] = self.membership.take(table.pair_worker[rows], axis=0) @ logs
        return table.posterior(expected, class_shares(self.posteriors))[0]

    def next_membership(self, table: LabelTable, counts: Floats) -> Floats:
        joint = np.tile(safe_log(class_shares(self.membership)), (len(self.membership), 1))
        for rows, logs in zip(table.label_rows, self.logs, strict=True):
            joint[table.pair_worker[rows]] += counts[rows] @ logs.T
        return softmax(joint)[0]

    def confusion(self, cluster: Ints, truth: Ints, said: Ints) -> Floats:
        return np.exp(self.logs[said, cluster, truth])

    def r(self) -> float:
        """R, with each worker given the matrix of their most probable cluster."""
        clusters, members = np.unique(self.membership.argmax(axis=1), return_counts=True)
        return minimax_r(class_shares(self.posteriors), self.confusion, clusters, members)


def _log_matrices(table: LabelTable, counts: Floats, membership: Floats) -> tuple[Floats, float]:
    """log Λ, and the expected log-likelihood of the answers under it."""
    pooled = np.full((len(table.classes), membership.shape[1], len(table.classes)), FLOOR)
    for label, rows in enumerate(table.label_rows):
        pooled[label] += membership.take(table.pair_worker[rows], axis=0).T @ counts[rows]
    logs = np.log(pooled / pooled.sum(axis=0))
    return logs, float(np.vdot(pooled, logs))


def _rank_workers(table: LabelTable, counts: Floats) -> tuple[Floats, Ints]:
    """Each worker's own matrix, by pairs, and their rank by its nuclear norm, largest first."""
    matrices = counts / np.maximum(table.to_pairs(table.by_worker(counts)), FLOOR)
    order = np.argsort(table.pair_worker, kind="stable")
    used = np.bincount(table.pair_worker)
    norms = np.zeros(len(used))
    for size in np.unique(used):  # workers who used equally many labels make one stack
        stack = matrices[order[used.repeat(used) == size]].reshape(-1, size, len(table.classes))
        norms[used == size] = np.linalg.svd(stack, compute_uv=False).sum(axis=1)
    # Workers with equal norms are ordered by what they answered, never by their names.
    lots = np.random.default_rng(0).random((len(table.tasks), 1))
    fingerprint = table.by_worker(table.count(lots)[:, 0] * np.sqrt(table.pair_label + 2))
    return matrices, np.argsort(np.lexsort([fingerprint, -norms.round(9)]))
