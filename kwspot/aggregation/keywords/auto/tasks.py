"""The task step: each task's posterior, and what that says of each answer's worker."""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import ALIGNER_BANDS, Crowd
from kwspot.aggregation.keywords.auto.sounds import REFERENCE_RATE, Marks, Sounds, weigh_sounds
from kwspot.aggregation.keywords.auto.truths import Truths, weigh_truths
from kwspot.aggregation.keywords.auto.workers import Evidence, Trust
from kwspot.aggregation.keywords.layout import Layout, to_point
from kwspot.aggregation.records import Ints, Reals, Tasks

POINTS = 8  # spans sampled for each group; more change little until the results are wanted
SURE = 1e-6  # no answer is taken for a listener's, or for spam, beyond this doubt


@dataclass(frozen=True)
class Judgement:
    marks: Marks
    sounds: Sounds
    truths: Truths
    strayed: Reals  # (marks,) probability of being a listener's mark that went astray
    spam: Reals  # (marks,)
    evidence: Evidence


def judge_tasks(layout: Layout, trust: Trust, crowd: Crowd, *, points: int = POINTS) -> Judgement:
    size, hands = len(layout.task), trust.hands
    word_odds = trust.odds[:size] * layout.tasks.options[layout.task].astype(np.float32)
    word_odds /= trust.pick
    astray = word_odds * crowd.astray
    weight = REFERENCE_RATE * (word_odds - astray) / trust.span / (1 + REFERENCE_RATE * astray)
    scale = np.sqrt(hands.scale**2 + hands.doubt)
    aligner = aligner_marks(layout.tasks, crowd)
    marks = Marks(
        np.hstack([layout.point - hands.offset, aligner.point], dtype=np.float32),
        np.hstack([scale, aligner.scale], dtype=np.float32),
        np.hstack([weight, aligner.weight], dtype=np.float32),
    )
    sounds = weigh_sounds(layout, marks, crowd, points=points)
    truths = weigh_truths(layout, sounds, word_odds, trust.odds[size:], crowd)

    sound, unplaced = truths.sound[layout.group], truths.unplaced[layout.group]
    real, rate = truths.real[layout.group], truths.rate[layout.group]
    honest = sound * sounds.honest[:size]
    chosen = word_odds * rate / (real + SURE**2)  # odds that a listener chose the word, if real
    strayed = np.maximum(real - unplaced - honest, 0) * _chance(chosen * crowd.astray)
    heard = honest + strayed + unplaced * _chance(chosen)
    listened = np.r_[heard, truths.listened].clip(SURE, 1 - SURE)
    odds = listened / (1 - listened)

    # A mark shows its worker's offset only as far as the other marks pin the span down.
    weight, error, square = sounds.weight[:size], sounds.error[:, :size], sounds.square[:, :size]
    unsettled = (square - error**2 / (weight + SURE**2)) / (sounds.honest[:size] + SURE**2)
    precision = sound * weight * np.clip(1 - unsettled, 0, 1) / scale**2
    evidence = Evidence(
        ratio=np.log(odds / trust.odds),
        pick_spam=1 / (odds[:size] * trust.pick),
        span_spam=1 / (odds[:size] * trust.span),
        precision=precision,
        shift=sound * error / scale + precision * hands.offset,
        honest=honest,
        square=sound * square.mean(0) * (hands.scale[0] / float(crowd.scale[0])) ** 2,
    )
    return Judgement(marks, sounds, truths, strayed, 1 - listened[:size], evidence)


def aligner_marks(tasks: Tasks, crowd: Crowd) -> Marks:
    """The aligner's mark on each task's key. Where there is none, its weight is 0."""
    point = to_point(tasks.aligned_start, tasks.aligned_end)
    exists = (point[1] > 0) & (tasks.key >= 0)
    return Marks(
        point - crowd.aligner_offset[:, None],
        np.broadcast_to(crowd.aligner_scale[:, None], point.shape),
        exists * crowd.aligner_right[aligner_band(tasks)],
    )


def aligner_band(tasks: Tasks) -> Ints:
    """Where each task's aligned span falls in `Crowd.aligner_right`."""
    return np.digitize(np.nan_to_num(tasks.aligned_confidence, nan=0.5), ALIGNER_BANDS)


def _chance(odds: Reals) -> Reals:
    return odds / (1 + odds)
