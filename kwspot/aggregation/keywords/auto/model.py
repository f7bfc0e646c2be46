"""Fit `auto`: pass messages between workers and tasks, and learn the crowd from them by EM."""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import BIAS, PRIOR, SPAM, Crowd
from kwspot.aggregation.keywords.auto.decisions import decide
from kwspot.aggregation.keywords.auto.habits import Guesses
from kwspot.aggregation.keywords.auto.learning import hasten, learn
from kwspot.aggregation.keywords.auto.tasks import POINTS, Judgement, judge_tasks
from kwspot.aggregation.keywords.auto.workers import Evidence, Workers, weigh_workers
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.records import Fit

SWEEPS = 28
SETTLING = 2  # sweeps before the messages mean enough to learn from


@dataclass(frozen=True)
class Model:
    """A fitted crowd, with the posteriors of its workers and tasks."""

    layout: Layout
    crowd: Crowd
    workers: Workers
    judged: Judgement

    def results(self) -> Fit:
        labels, confidence, presence = decide(self.layout, self.judged, self.crowd)
        types, hands = self.workers.types, self.workers.hands
        centre, length = hands.scale.astype(float)
        traits = {
            "lag": hands.offset[0].astype(float),
            "padding": hands.offset[1].astype(float) / 2,
            "scatter": np.hypot(centre, length / 2),
        }
        return Fit(labels, confidence, types @ SPAM, types @ BIAS, traits, presence)


def fit_model(layout: Layout, *, crowd: Crowd = PRIOR, sweeps: int = SWEEPS) -> Model:
    """Fit from `crowd`. One fitted to most of the same answers needs only about six sweeps."""
    guesses, evidence = Guesses.of(layout), Evidence.none_yet(layout)
    learned = crowd
    for sweep in range(sweeps - 1):
        workers = weigh_workers(layout, guesses, evidence, crowd)
        judged = judge_tasks(layout, workers.trust, crowd)
        evidence = judged.evidence
        if sweep >= SETTLING:
            before, learned = learned, learn(layout, guesses, workers, judged, crowd)
            crowd = hasten(learned, before, sweep - SETTLING)
        del workers, judged  # or two sweeps' worth would be in memory at once
    workers = weigh_workers(layout, guesses, evidence, learned)
    judged = judge_tasks(layout, workers.trust, learned, points=4 * POINTS)
    return Model(layout, learned, workers, judged)
