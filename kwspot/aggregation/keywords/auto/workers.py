"""The worker step: what each worker is like, given what the tasks say of their answers.

Every estimate that will weigh an answer leaves that answer out, so that no answer vouches for
itself. That matters most for the many workers who give only a few.
"""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import BIAS, SPAM, Crowd
from kwspot.aggregation.keywords.auto.habits import STYLES, Guesses, Habit, weigh_habit
from kwspot.aggregation.keywords.auto.sounds import normalised
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.records import Reals

WORKERS_AT_ONCE = 2048
SCALE_STRENGTH = 10  # boundaries that it takes to move a worker's scale halfway from the crowd's

# Log likelihood ratios are rounded to steps, which turns sums over answers into products of small
# matrices. The steps are finest near 0, where most "none" answers are and a bias would add up.
_REACH = 30
_RATIOS = np.exp(np.sinh(np.arange(-_REACH, _REACH + 1) / 5) / 25)
_SPAM_RATE = np.repeat([SPAM * (1 - BIAS), SPAM * BIAS], len(_RATIOS), axis=0)  # marks, then nones
_LIKELIHOOD = np.tile(_RATIOS, 2)[:, None] * (1 - SPAM) + _SPAM_RATE  # (steps, types)
_LOG_LIKELIHOOD = np.log(_LIKELIHOOD).T
_LISTENS, _SPAMS = ((rate / _LIKELIHOOD).T.astype(np.float32) for rate in (1 - SPAM, _SPAM_RATE))


@dataclass(frozen=True)
class Evidence:
    """What each answer says of its worker, given the other answers to its task."""

    # (answers,) log of how much likelier it is from a listener than as spam of its kind
    ratio: Reals
    pick_spam: Reals  # (marks,) the odds that it is spam, over the chance of its word as spam
    span_spam: Reals  # (marks,) the same, over the density of its span as spam
    # A mark puts its worker's offset at `shift / precision`. Both are (2, marks).
    precision: Reals
    shift: Reals
    honest: Reals  # (marks,) probability that it is on a sound
    square: Reals  # (marks,) times its mean squared error, in units of the crowd's scale

    @classmethod
    def none_yet(cls, layout: Layout) -> "Evidence":
        zero = np.zeros((2, len(layout.task)), np.float32)
        ratio = np.r_[zero[0] - 1, np.full(len(layout.none_task), -0.7, np.float32)]
        # Or a crowd that agrees on the first word, or on long spans, would start out as spam.
        suspect = (~layout.backed).astype(np.float32)
        return cls(ratio, suspect, suspect, zero, zero, zero[0], zero[0])


@dataclass(frozen=True)
class Hands:
    """How boundaries are placed. Shapes are (2, workers) or (2, marks), for (centre, length)."""

    offset: Reals
    doubt: Reals  # the variance of that estimate
    scale: Reals


@dataclass(frozen=True)
class Trust:
    """All that the task step needs to know of each answer's worker."""

    odds: Reals  # (answers,) of listening, against spam of this answer's kind: a word, or "none"
    pick: Reals  # (marks,) the chance of this word as spam, over that of a fair pick
    span: Reals  # (marks,) the density of this span as spam
    hands: Hands


@dataclass(frozen=True)
class Workers:
    types: Reals  # (workers, types) posterior over `SPAM` and `BIAS`
    picks: Habit
    styles: Habit
    hands: Hands
    trust: Trust


def weigh_workers(layout: Layout, guesses: Guesses, evidence: Evidence, crowd: Crowd) -> Workers:
    types, odds = _weigh_types(layout, evidence.ratio, crowd)
    picks = weigh_habit(layout, guesses.picks, evidence.pick_spam, crowd.picks)
    styles = weigh_habit(layout, STYLES @ guesses.spans(crowd), evidence.span_spam, crowd.styles)
    hands, without = _weigh_hands(layout, evidence, crowd)
    return Workers(types, picks, styles, hands, Trust(odds, picks.density, styles.density, without))


def _weigh_types(layout: Layout, ratio: Reals, crowd: Crowd) -> tuple[Reals, Reals]:
    step = np.rint(np.arcsinh(25 * ratio) * 5).clip(-_REACH, _REACH).astype(np.intp) + _REACH
    step[len(layout.task) :] += len(_RATIOS)
    cell = layout.answer_worker * len(_LIKELIHOOD) + step
    # The table holds each worker's number of answers at each step, and then those answers' odds.
    table = np.zeros((layout.workers, len(_LIKELIHOOD)), np.float32)
    np.add.at(table.ravel(), cell, np.float32(1))
    types = np.empty((layout.workers, len(SPAM)), np.float32)
    for first in range(0, layout.workers, WORKERS_AT_ONCE):
        some = slice(first, first + WORKERS_AT_ONCE)
        logs = _LOG_LIKELIHOOD @ table[some].T + np.log(crowd.types).reshape(-1, 1)
        types[some] = normalised((logs - logs.max(0)).astype(np.float32))[0].T
        table[some] = (types[some] @ _LISTENS) / (types[some] @ _SPAMS)
    return types, table.ravel()[cell]


def _weigh_hands(layout: Layout, evidence: Evidence, crowd: Crowd) -> tuple[Hands, Hands]:
    """The hands of each worker, and of each mark's worker without that mark."""
    own = np.vstack([evidence.precision, evidence.shift, evidence.honest, evidence.square])
    totals = np.stack([layout.by_worker(marks=row) for row in own], dtype=np.float32)
    prior = crowd.offset_spread[:, None].astype(np.float32) ** -2
    # Only differences between workers can be seen: offsets average 0, and scales the crowd's.
    variance = 1 / (totals[:2] + prior)
    centre = (totals[2:4] * variance).sum(1) / ((totals[:2] * variance).sum(1) + 1)
    typical = (totals[5].sum() + SCALE_STRENGTH) / (totals[4].sum() + SCALE_STRENGTH)

    def hands(sums: Reals) -> Hands:
        precision, shift, honest, square = sums[:2], sums[2:4], sums[4], sums[5]
        doubt = 1 / (np.maximum(precision, 0) + prior)
        spread = (2 * square / typical + SCALE_STRENGTH) / (2 * honest + SCALE_STRENGTH)
        scale = crowd.scale[:, None].astype(np.float32) * np.sqrt(spread)
        return Hands((shift - precision * centre[:, None]) * doubt, doubt, scale)

    return hands(totals), hands(totals.take(layout.worker, axis=1) - own)
