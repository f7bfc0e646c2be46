"""How well each group of marks is explained by one sound, summed over where that sound may be.

If listeners mark a sound at rate r, a group's likelihood over that of its marks as spam is

    ∫ p(t) Π_i (1 + r w_i(t)) dt,    w_i(t) = odds_i × Student(mark_i; t) / spam density_i.

The integral is taken by importance sampling at one reference rate, with fixed quasi-random points.
The mean and variance of the number of honest marks then carry it to any other rate. The aligner's
span is one more row of a group: it moves p(t), and says nothing on whether the word is there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import Crowd, lognormal, room
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.records import Ints, Reals

REFERENCE_RATE = 0.7
SEEDS = 8  # marks of a group that are tried as its mode
CELLS = 1 << 16  # marks × points in a block: what stays in cache
SHORTEST = 0.005  # seconds
TINY = 1e-30  # single precision halves the time, and this is near its floor


@dataclass(frozen=True)
class Marks:
    """Every mark as the model sees it. After them comes one row a task for the aligner."""

    point: Reals  # (2, rows) with the worker's lag and padding taken off
    scale: Reals  # (2, rows)
    weight: Reals  # (rows,) r w_i(t) over the Student density; for the aligner, P(on the word)


@dataclass(frozen=True)
class Sounds:
    """What each group says, given that at least one of its marks is on a sound."""

    evidence: Reals  # (groups,) log of the integral, less the term in which no mark is on it
    count: Reals  # (2, groups) mean and variance of the number of such marks
    log_length: Reals  # (2, groups) mean of the sound's log length, and of its square
    honest: Reals  # (rows,) probability that this mark is one of them
    # Means of honest × u × (1, error, error²), where u is the weight that Student-t gives an error
    # and errors are in units of the mark's scale.
    weight: Reals  # (rows,)
    error: Reals  # (2, rows)
    square: Reals  # (2, rows)

    def evidence_at(self, rates: Reals, groups: slice) -> Reals:
        """(rates, groups) `evidence` at other rates, taking the count for 1 + a binomial."""
        extra = np.maximum(self.count[0, groups] - 1, 0)
        chance = np.clip(1 - self.count[1, groups] / (extra + 1e-6), 0.05, 1)
        step = np.maximum(rates[:, None] / REFERENCE_RATE, TINY).astype(np.float32)
        growth = extra / chance * np.log(1 - chance + chance * step)
        return self.evidence[groups] + np.log(step) + growth


@dataclass(frozen=True)
class Sample:
    """Possible spans for a block of groups. Shapes end in (points, groups)."""

    point: Reals  # (2, ...)
    prior: Reals  # p(t)
    drawn: Reals  # the density that the points were drawn from, times their number
    support: Reals  # Σ_i log(1 + r w_i(t)) over the workers' marks
    honest: Reals  # (rows, ...) probability that the mark is on a sound at this span
    error: Reals  # (2, rows, ...)
    closeness: Reals  # (rows, ...) 1 / (1 + error² / 4)

    @cached_property
    def marked(self) -> Reals:
        """Probability that some worker's mark is on a sound at this span."""
        return -np.expm1(-self.support) + TINY

    def posterior(self) -> tuple[Reals, Reals]:
        """Each point's weight given that some mark is on the sound, and the log of the integral."""
        return normalised(self.support + np.log(self.marked * self.prior / self.drawn + TINY))


def weigh_sounds(layout: Layout, marks: Marks, crowd: Crowd, *, points: int) -> Sounds:
    groups, rows = len(layout.group_size), len(marks.weight)
    sounds = Sounds(
        *(np.zeros(shape, np.float32) for shape in (groups, (2, groups), (2, groups))),
        *(np.zeros(shape, np.float32) for shape in (rows, rows, (2, rows), (2, rows))),
    )
    for block, members, sample in samples(layout, marks, crowd, np.arange(groups), points):
        weight, sounds.evidence[block] = sample.posterior()
        log_length = np.log(np.maximum(sample.point[1], SHORTEST))
        sounds.log_length[:, block] = [(weight * log_length**k).sum(0) for k in (1, 2)]

        # Workers' marks are conditioned on there being one; the aligner's row, if any, is not.
        workers = slice(-layout.group_size[block[0]], None)
        honest = sample.honest * weight
        honest[workers] /= sample.marked
        count = honest[workers].sum((0, 1))
        others = sample.honest[workers].sum(0) - sample.honest[workers]
        sounds.count[:, block] = count, (honest[workers] * others).sum((0, 1)) + count - count**2
        sounds.honest[members] = honest.sum(1)

        weighted = 1.5 * honest * sample.closeness
        error = weighted * sample.error
        sounds.weight[members] = weighted.sum(1)
        sounds.error[:, members] = error.sum(2)
        sounds.square[:, members] = (error * sample.error).sum(2)
    return sounds


def samples(
    layout: Layout, marks: Marks, crowd: Crowd, groups: Ints, points: int
) -> Iterator[tuple[Ints, Ints, Sample]]:
    """For each block of `groups`: its groups, their rows of `marks`, and a sample of spans."""
    task = layout.group_task[groups]
    on_key = layout.group_word[groups] == layout.tasks.key[task]
    aligned = on_key & (marks.weight[len(layout.task) + task] > 0)
    for with_aligner in False, True:
        for block, members in layout.blocks(groups[aligned == with_aligner], marks=CELLS // points):
            task = layout.group_task[block]
            rows = np.vstack([len(layout.task) + task, members]) if with_aligner else members
            duration = layout.tasks.duration[task].astype(np.float32)
            yield block, rows, _sample(marks, rows, with_aligner, duration, task, crowd, points)


def normalised(logs: Reals) -> tuple[Reals, Reals]:
    """Log weights as shares along the first axis, and the log of their totals."""
    top = logs.max(0)
    weight = np.exp(np.maximum(logs - top, -60))
    total = weight.sum(0)
    return weight / total, top + np.log(total)


def student_points(count: int, seeds: Ints) -> Reals:
    """(2, count, seeds) evenly spread draws from the bivariate Student-t with 4 degrees of freedom.

    They lie on a sunflower spiral, which each seed turns and stretches so that errors cancel.
    """
    turn, stretch = (np.outer([0.7548776662, 0.5698402910], seeds + 1) % 1).astype(np.float32)
    index = np.arange(count, dtype=np.float32)[:, None]
    radius = 2 * np.sqrt(np.sqrt(count / (index + 0.01 + 0.98 * stretch)) - 1)
    angle = 2 * np.pi * (index * 0.6180339887 + turn)
    return radius * np.stack([np.cos(angle), np.sin(angle)])


def _sample(
    marks: Marks,
    rows: Ints,
    with_aligner: bool,
    duration: Reals,
    seeds: Ints,
    crowd: Crowd,
    points: int,
) -> Sample:
    """Draw half the points around the likeliest span and half around the marks in turn."""
    at, scale = marks.point[:, rows][:, :, None], marks.scale[:, rows][:, :, None]
    weight = marks.weight[rows][:, None]
    if with_aligner:
        right = weight[0].copy()
        weight[0] = right / (1 - right) / _span_prior(at[:, 0], duration, crowd)
    mode, spread = _mode(at, scale, weight)

    half = points // 2
    turn = np.arange(half) % len(rows)
    noise = student_points(points, seeds)
    point = np.concatenate(
        [mode + spread * noise[:, ::2], at[:, turn, 0] + scale[:, turn, 0] * noise[:, 1::2]], axis=1
    )
    error, closeness, density = _student(at, scale, point[:, None])
    draws = np.bincount(turn, minlength=len(rows)).astype(np.float32)
    drawn = half * _student(mode, spread, point)[2] + (draws[:, None, None] * density).sum(0)

    prior = _span_prior(point, duration, crowd)
    ratio = weight * density
    if with_aligner:
        ratio[0] = right / (1 - right) * density[0] / prior
        prior = prior * (1 - right) * (1 + ratio[0])
    support = np.log1p(ratio[with_aligner:]).sum(0)
    return Sample(point, prior, drawn, support, ratio / (1 + ratio), error, closeness)


def _mode(at: Reals, scale: Reals, weight: Reals) -> tuple[Reals, Reals]:
    """The span that the marks support best, and roughly the scale of the posterior around it."""
    if len(weight) == 1:
        return at[:, 0], scale[:, 0]
    seeds = at[:, :SEEDS, 0]
    support = np.log1p(weight * _student(at, scale, seeds[:, None])[2]).sum(0)
    mode = np.take_along_axis(seeds, support.argmax(0)[None, None], axis=1)
    for _ in range(2):
        _, closeness, density = _student(at, scale, mode[:, None])
        ratio = weight * density
        precision = (ratio / (1 + ratio) * closeness + 1e-9) / scale**2
        mode = (precision * at).sum(1) / precision.sum(1)
    return mode, np.minimum(precision.sum(1) ** -0.5, scale.max(1))


def _student(at: Reals, scale: Reals, point: Reals) -> tuple[Reals, Reals, Reals]:
    """Errors in units of `scale`, their closeness, and their Student-t density (4 degrees)."""
    error = (at - point) / scale
    closeness = 4 / (4 + np.minimum(error[0] ** 2 + error[1] ** 2, 1e7))
    return error, closeness, closeness**2 * closeness / (2 * np.pi * scale[0] * scale[1])


def _span_prior(point: Reals, duration: Reals, crowd: Crowd) -> Reals:
    """p(t): a word's usual length, or rarely an odd one, anywhere in the clip."""
    length = np.maximum(point[1], SHORTEST)
    mean, deviation = crowd.word_length.tolist()
    usual, odd = (lognormal(length, mean, deviation * widen) for widen in (1, 2.5))
    density = (0.98 * usual + 0.02 * odd) * (point[1] > 0)
    return density / room(length, duration) + 1e-9
