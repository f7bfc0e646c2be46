"""A table of task, worker and label as the arrays that every categorical model works on.

A *pair* is a worker with a label that they gave at least once. Confusion matrices are held as one
row a pair and one column a true class, so their size follows the answers, not workers × classes².
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kwspot.aggregation.categorical.incidence import Incidence
from kwspot.aggregation.logspace import safe_log, softmax
from kwspot.aggregation.records import Floats, Ints
from kwspot.errors import KwspotError

COLUMNS = ["task", "worker", "label"]
BLOCK = 1 << 16  # numbers that stay in the processor's cache through a softmax
MAX_CLASSES = 2_000
MAX_CELLS = 250_000_000  # (tasks + pairs) × classes: 2 GB an array


class LabelTable:
    """Answers, with tasks, workers and classes numbered in sorted order."""

    def __init__(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> None:
        if missing := [name for name in COLUMNS if name not in data]:
            raise KwspotError(f"no column '{missing[0]}'; the columns must be task, worker, label")
        task, self.tasks = _encode(data["task"])
        worker, self.workers = _encode(data["worker"])
        label, self.classes = _encode(data["label"])
        self.known_task = self.known_class = np.zeros(0, np.intp)
        if true_labels is not None:
            label = self._learn(true_labels)[label]

        pair, keys = _encode(pd.Series(label * len(self.workers) + worker, copy=False))
        self.pair_label, self.pair_worker = np.divmod(keys.to_numpy(), max(len(self.workers), 1))
        classes = len(self.classes)
        if classes > MAX_CLASSES or (len(self.tasks) + len(keys)) * classes > MAX_CELLS:
            raise KwspotError(
                f"{classes:,} different labels on {len(self.tasks):,} tasks are too many (at most "
                f"{MAX_CLASSES:,}, and fewer on very large tables); check that the label column "
                "holds categories, or aggregate the tasks in parts"
            )
        self.answers = Incidence(task, pair, (len(self.tasks), len(keys)))
        # Pairs are in order of label: these are each label's rows.
        edges = np.searchsorted(self.pair_label, np.arange(classes + 1)).tolist()
        self.label_rows = list(map(slice, edges, edges[1:]))

    def __len__(self) -> int:
        return len(self.answers.columns)

    def _learn(self, true_labels: pd.Series) -> Ints:
        """Record the known labels. Returns the classes' new numbers, since there may be more."""
        known = true_labels[true_labels.index.isin(self.tasks)].dropna()
        if (known.groupby(level=0).nunique() > 1).any():
            raise KwspotError("true_labels gives a task two different labels; keep one")
        given = len(self.classes)
        numbers, classes = _encode(pd.Series([*self.classes, *known], name="label"))
        if len(classes) > given:
            if classes.astype(str).nunique() == self.classes.astype(str).nunique():
                raise KwspotError("true_labels and the answers differ in type, as 1 and '1' do")
            self.classes = classes
        self.known_task, self.known_class = self.tasks.get_indexer(known.index), numbers[given:]
        return numbers[:given]

    def vote_shares(self, weights: Floats | None = None) -> Floats:
        """(tasks, classes) shares of the votes, given each worker's weight. Known labels hold."""
        ballots = np.zeros((len(self.pair_label), len(self.classes)))
        ballots[np.arange(len(ballots)), self.pair_label] = (
            1 if weights is None else weights[self.pair_worker]
        )
        votes = self.answers.gather(ballots)
        votes[self.known_task] = 0
        votes[self.known_task, self.known_class] = 1
        votes[~votes.any(axis=1)] = 1
        return votes / votes.sum(axis=1, keepdims=True)

    def posterior(self, logs: Floats, prior: Floats) -> tuple[Floats, float]:
        """The E-step: each task's posterior over states, and the log-likelihood of the answers.

        `logs` is (pairs, states). A state is a class, or one of the equally many types of each.
        """
        joint = self.answers.gather(logs)
        state_class = np.arange(len(prior)) * len(self.classes) // len(prior)
        joint[self.known_task] += np.where(state_class == self.known_class[:, None], 0, -np.inf)
        log_prior, evidence = safe_log(prior), 0.0
        for block in np.array_split(joint, 1 + joint.size // BLOCK):
            block += log_prior
            evidence += softmax(block, out=block)[1]
        return joint, evidence

    def count(self, posteriors: Floats) -> Floats:
        """(pairs, states): how often each worker gave each label in each state, in expectation."""
        return self.answers.scatter(posteriors)

    def by_worker(self, values: Floats) -> Floats:
        """Sum an array that has a row for each pair into one that has a row for each worker."""
        return self._worker_pairs @ values

    def to_pairs(self, values: Floats) -> Floats:
        """Give each pair its worker's row."""
        return values.take(np.asarray(self.pair_worker, np.intp), axis=0)

    def rows(self) -> tuple[Ints, Ints, Ints]:
        """Each answer's task, worker and label."""
        task, pair = np.arange(len(self.tasks)).repeat(self.answers.sizes), self.answers.columns
        return task, self.pair_worker[pair], self.pair_label[pair]

    def grades(self, labels: pd.Series) -> pd.DataFrame:
        """Each worker's number of answers, and the share that agree with the tasks' `labels`."""
        task, worker, label = self.rows()
        agrees = label == self.classes.get_indexer(pd.Index(labels))[task]
        answers = np.bincount(worker)
        agreement = np.bincount(worker, agrees) / answers
        return pd.DataFrame({"answers": answers, "agreement": agreement}, self.workers)

    def pair_index(self) -> pd.MultiIndex:
        """The pairs by name."""
        levels = [self.workers, self.classes]
        return pd.MultiIndex(levels, [self.pair_worker, self.pair_label], names=COLUMNS[1:])

    @cached_property
    def _worker_pairs(self) -> csr_array:
        pairs = len(self.pair_worker)
        entries = np.ones(pairs), (self.pair_worker, np.arange(pairs))
        return csr_array(entries, shape=(len(self.workers), pairs))


def _encode(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Number a column's values in sorted order: each row's number, and the values."""
    if len(column) and isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
        values = column.to_numpy(np.intp)
        low, high = int(values.min()), int(values.max())
        if high - low < 4 * len(values):  # a look-up table is thrice as fast as hashing
            values = values - low if low else values
            used = np.zeros(high - low + 1, bool)
            used[values] = True
            names = pd.Index(np.flatnonzero(used) + low, dtype=column.dtype, name=column.name)
            return values if used.all() else (used.cumsum() - 1).take(values), names
    codes, names = pd.factorize(column, sort=True)
    if codes.min(initial=0) < 0:
        row = column.index[codes.argmin()]
        raise KwspotError(f"the row at index {row} has no {column.name}; fill it in or drop it")
    if isinstance(names, pd.CategoricalIndex):  # sorted as its categories happen to be
        order, names = _encode(pd.Series(names.astype(names.categories.dtype)))
        codes = order.take(codes)
    return codes, names.rename(column.name)
