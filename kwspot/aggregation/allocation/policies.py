"""The allocation policies, by name."""

import numpy as np

from kwspot.aggregation.allocation.adaptive import AdaptiveAllocation
from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.even import EvenAllocation
from kwspot.aggregation.allocation.terms import Limits, Policy
from kwspot.aggregation.records import Answers, Tasks
from kwspot.errors import KwspotError

_POLICIES = {"adaptive": AdaptiveAllocation, "even": EvenAllocation}


def start_allocation(
    policy: Policy, tasks: Tasks, answers: Answers, limits: Limits, rng: np.random.Generator
) -> Allocation:
    """Start allocating `tasks`, or resume from the `answers` collected so far."""
    if policy not in _POLICIES:
        raise KwspotError(f"There is no allocation {policy!r}. Choose from {', '.join(_POLICIES)}.")
    return _POLICIES[policy](tasks, answers, limits, rng)
