"""How often labels are right, and how far off their edges are. Arrays in, plain numbers out.

Shares are fractions, intervals are 95%, and a figure with nothing to count is None.
"""

from typing import Any

import numpy as np

from kwspot.aggregation.records import Flags, Ints, Labels
from kwspot.aggregation.scoring import is_right
from kwspot.terms import NONE

_Z = 1.959964


def interval(right: Flags, clusters: tuple[Ints, ...] = ()) -> list[float] | None:
    """Wilson's interval for the share that is right.

    Answers from one worker, or to one task, rise and fall together. Given those `clusters`, the
    count is cut to what the cluster-robust variance says the answers are worth.
    """
    if not len(right):
        return None
    share, size = right.mean(), float(len(right))
    if clusters and 0 < share < 1:
        own = size * share * (1 - share)
        shared = sum((np.bincount(ids, right - share) ** 2).sum() - own for ids in clusters)
        size /= 1 + max(shared, 0) / own
    middle = share + _Z**2 / (2 * size)
    reach = _Z * np.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    ends = np.array([middle - reach, middle + reach]) / (1 + _Z**2 / size)
    return ends.clip(0, 1).round(12).tolist()


def boundary_error(given: Labels, truth: Labels) -> dict[str, float] | None:
    """Milliseconds between the given and the true edges, where the right word was located."""
    errors = 1000 * np.abs([given.start - truth.start, given.end - truth.end])
    errors = errors[:, (given.choice == truth.choice) & np.isfinite(errors).all(axis=0)]
    if not errors.size:
        return None
    median, high = np.percentile(errors, [50, 90]).tolist()
    return {"median": median, "mean": float(errors.mean()), "p90": high, "spans": errors.shape[1]}


def score(
    given: Labels, truth: Labels, *, spans: bool = True, clusters: tuple[Ints, ...] = ()
) -> dict[str, Any]:
    """Accuracy with a keyword, without and overall. Without `spans`, the choice alone counts."""
    chosen = given.choice == truth.choice
    right = is_right(given, truth) if spans else chosen
    spoken = truth.choice != NONE
    parts = {"keyword": spoken, "none": ~spoken, "overall": np.ones_like(spoken)}
    return {
        **{name: mean(right[part]) for name, part in parts.items()},
        "intervals": {
            name: interval(right[part], tuple(ids[part] for ids in clusters))
            for name, part in parts.items()
        },
        "counts": {name: int(part.sum()) for name, part in parts.items()},
        "choice_only": {name: mean(chosen[part]) for name, part in parts.items()},
        "boundary_error_ms": boundary_error(given, truth) if spans else None,
    }


def mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
