"""How far each worker is trusted, and whose run should end."""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.allocation.tracker import Tracker
from kwspot.aggregation.keywords.auto.crowd import SPAM

GOOD_SPAM = 0.35  # a good worker spams less often than this
IDLE_SPAM = 0.7  # one who spams more often than this is of next to no use
# A sequential test: a run ends once its answers are this much less likely from a good worker than
# from any other. Under the model, at most that share of good workers ever fail (Ville's bound).
DISMISSAL = 0.05
FAIR_TESTS = 2  # a run never ends before this many tasks with a `power` of at least FAIR_POWER
FAIR_POWER = 0.5
MOVED = 0.07  # a change in a worker's attention that has their earlier answers weighed again


@dataclass
class Standing:
    """What is believed of a worker. The defaults are a newcomer's."""

    number: int  # in the tracker
    tests: int = 0
    idle: float = 1  # the chance that they are of no use
    evidence: float = 1  # the likelihood ratio for their being good
    attention: float = 0  # how often they listen, as of when their answers were last weighed

    @property
    def failed(self) -> bool:
        return self.tests >= FAIR_TESTS and self.evidence < DISMISSAL


def revise(standings: list[Standing], tracker: Tracker) -> list[bool]:
    """Bring `standings` up to date, and tell for each whether the worker now looks different."""
    types = tracker.types(np.array([standing.number for standing in standings], np.intp))
    prior, good = tracker.model.crowd.types.ravel(), SPAM < GOOD_SPAM
    evidence = (types @ good / (prior @ good)) / (types @ ~good / (prior @ ~good) + 1e-12)
    found = np.stack([types @ (SPAM > IDLE_SPAM), evidence, types @ (1 - SPAM)], axis=1)
    moved = []
    for standing, row in zip(standings, found.tolist(), strict=True):
        standing.idle, standing.evidence, attention = row
        moved.append(abs(attention - standing.attention) > MOVED)
        if moved[-1]:
            standing.attention = attention
    return moved
