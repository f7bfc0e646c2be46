"""A closed form for `auto`'s task step, quick enough to run after every answer.

A *site* is a word at a place in the clip that listeners mark at some rate: a keyword, or a lure.
`auto` integrates over places and lets a task have both. Here a task has at most one site, and it
lies at its *anchor*: the most credible mark on it, or the aligner's span. Against "no site", with
h the rate, the answers' likelihood is

    Π_nones (1 − h u) × [1 + Σ_anchors h w_i p_i Π_later marks (1 + h w_j f_ij)]

where u is the chance that a "none" was listened for, w a mark's odds of being a listener's over its
density as spam, p the prior density of spans, and f the density of one mark around another.
Arrays end in (answers, tasks) or (tasks,), and may start with the rates.
"""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import HEARING, PULL, Crowd, lognormal
from kwspot.aggregation.keywords.auto.habits import STYLES
from kwspot.aggregation.keywords.auto.tasks import aligner_marks
from kwspot.aggregation.keywords.auto.truths import choice_prior
from kwspot.aggregation.records import Floats, Ints, Tasks
from kwspot.terms import NONE

RATES = np.r_[HEARING[1:], PULL[1:]]
KEYWORD, LURE = slice(len(HEARING) - 1), slice(len(HEARING) - 1, None)  # parts of RATES

ANCHORS = 8
ELSEWHERE = 0.02  # how often a listener marks some other word-sized span
TINY = 1e-12


@dataclass(frozen=True)
class Sites:
    """A posterior. The *best* site is the likeliest keyword."""

    no_site: Floats  # (tasks,)
    best: Floats  # (rates, tasks)
    other: Floats  # (rates, tasks) a site elsewhere, marked or not
    length: Floats  # (tasks,) of the best site
    marks: Floats  # (tasks,) how many listeners' marks are on it, if it is real
    listened: Floats  # (answers, tasks)


class SiteModel:
    """Weighs answers to `tasks` under a fitted `crowd`."""

    def __init__(self, tasks: Tasks, crowd: Crowd) -> None:
        self.tasks, self.crowd = tasks, crowd
        self.prior = choice_prior(tasks, int(tasks.options.max(initial=1)), crowd)
        # Workers' own lag and padding count as noise here.
        self.scale = np.maximum(np.hypot(crowd.scale, 0.7 * crowd.offset_spread), 0.01)
        self._aligner = aligner_marks(tasks, crowd)
        self._shares = np.r_[crowd.hearing, crowd.pull[1:]][:, None]
        anywhere, short, region, _ = crowd.styles @ STYLES
        self._spam_shares = anywhere + 0.05, short + region

    def weigh(self, task: Ints, choice: Ints, point: Floats, odds: Floats) -> Sites:
        """`point` is (centre, length). `odds` are of a listener giving that kind of answer, a word
        or "none", rather than a spammer; a task with fewer answers is padded with odds of 0."""
        each, rate, marked = np.arange(len(task)), RATES[:, None, None], choice != NONE
        options, prior = self.tasks.options[task], self.prior[task]
        point = np.where(marked, point, 1)
        as_word, as_spam = self._densities(point[1], self.tasks.duration[task])
        strays = marked * odds * ELSEWHERE * as_word / as_spam
        weight = marked * odds * options / as_spam / (1 + strays)
        attentive = ~marked * odds / (1 + odds)

        # The aligner leads, and the marks follow from the most credible down.
        order = np.argsort(-weight * as_word, axis=0)[: marked.sum(0).max()], each
        aligned, key = self._aligner.weight[task], np.maximum(self.tasks.key[task], 0)
        word = np.vstack([key, choice[order]])
        lead = np.where(aligned > 0, self._aligner.point[:, task], 1)
        centre, length = np.concatenate([lead[:, None], point[:, *order]], axis=1)
        weight = np.vstack([0 * aligned, weight[order]])
        credit = weight * np.vstack([aligned, as_word[order]])
        same = word[:ANCHORS, None] == word
        gaps = centre[:ANCHORS, None] - centre, length[:ANCHORS, None] - length
        later = 1 - np.tri(*same.shape[:2])[..., None]
        support = rate[..., None] * np.minimum(same * later * weight * self._around(*gaps), 1e6)

        silence = self._shares * (1 - rate * attentive).prod(1)
        none, on_aligner = prior[:, NONE], prior[each, key] * aligned
        unmarked = silence.copy()
        unmarked[KEYWORD] *= 1 - none - on_aligner
        unmarked[LURE] *= none
        site = rate * credit[:ANCHORS]
        site[KEYWORD] *= (prior[each, word] - (word == key) * on_aligner)[:ANCHORS]
        site[KEYWORD, 0] = on_aligner
        site[LURE] *= none / options
        site *= silence[:, None] * (1 + support).prod(2)
        no_site = none * self.crowd.pull[0]
        total = no_site + unmarked.sum(0) + site.sum((0, 1))
        no_site, site = no_site / total, site / total
        by_rate = unmarked / total + site.sum(1)

        on_site = np.einsum("rit,rijt->jt", site, support / (1 + support))
        on_site[:ANCHORS] += site.sum(0)
        missed = (1 - rate) * attentive / (1 - rate * attentive)
        listened = no_site * attentive + (by_rate[:, None] * missed).sum(0)
        listened[order] += on_site[1:]

        spread = np.abs(gaps[0]) + np.abs(gaps[1]) / 2
        near = same & (spread < 0.3 * (length[:ANCHORS, None] + length))
        near = near[(near[:, :ANCHORS] * site[KEYWORD].sum(0)).sum(1).argmax(0), :, each].T
        best, on_best = (site * near[:ANCHORS]).sum(1), on_site * near + TINY
        return Sites(
            no_site=no_site,
            best=best,
            other=np.maximum(by_rate - best, 0),
            length=(on_best * length).sum(0) / on_best.sum(0),
            marks=np.maximum(on_best.sum(0) / (best.sum(0) + 1e-6), 1),
            listened=(listened + strays) / (1 + strays),
        )

    def located(self, length: Floats | float, marks: Floats | float) -> Floats:
        """The chance that so many listeners' marks place a word of that length well enough.

        A span may slip by a third of its length. The Student-t tail beyond that is one mark's
        chance to fail, and the power is an empirical fit to how it shrinks with more.
        """
        fails = np.power(1 + (length / 3 / self.scale[0]) ** 2 / 4, -2)
        return 1 - fails ** (marks**0.75)

    def _densities(self, length: Floats, duration: Floats) -> tuple[Floats, Floats]:
        """Of spans of that length: as a listener's mark on some word, and as spam."""
        length = np.maximum(length, 0.005)
        room = np.maximum(duration - length, duration / 4)
        mean, deviation = self.crowd.word_length
        anywhere, short = self._spam_shares
        return (
            lognormal(length, mean, 1.15 * deviation) / room + TINY,
            anywhere * 2 / duration**2 + short * lognormal(length, *self.crowd.short_length) / room,
        )

    def _around(self, centre_gap: Floats, length_gap: Floats) -> Floats:
        """The Student-t density of the gap between two listeners' marks on one site."""
        centre, length = 1.5 * self.scale
        closeness = 4 / (4 + (centre_gap / centre) ** 2 + (length_gap / length) ** 2)
        return closeness**2 * closeness / (2 * np.pi * centre * length)
