"""Probabilities from log weights, without underflow and without the cost of importing SciPy."""

import numpy as np

from kwspot.aggregation.records import Floats

TINY = 1e-300


def softmax(logs: Floats, *, out: Floats | None = None) -> tuple[Floats, float]:
    """Each row of log weights as probabilities, and the sum of the rows' log totals."""
    top = logs.max(axis=1, keepdims=True)
    weights = np.subtract(logs, top, out=out)
    np.exp(weights, out=weights)
    total = weights.sum(axis=1, keepdims=True)
    weights *= 1 / total
    return weights, float(top.sum() + np.log(total).sum())


def safe_log(probabilities: Floats) -> Floats:
    """A finite logarithm, so that an impossible event of weight 0 adds 0 to a sum."""
    return np.log(np.maximum(probabilities, TINY))


def entropy(probabilities: Floats) -> float:
    """The entropy of a distribution in nats; of several, the sum of theirs."""
    return -float(np.sum(probabilities * safe_log(probabilities)))
