"""The keyword paper's bias-aware EM, and its variant without a bias.

A worker spams with probability ε. A spam answer is "None of above" with probability β, and
otherwise one of the D words with a span uniform over the clip: density ε(1 − β)/D × 2/T². A worker
who does not spam is right, with Gaussian boundary errors whose covariance Σ the crowd shares. The
E-step takes the single best truth of each task; the M-step takes posterior modes under Beta(2, 2).
"""

import numpy as np

from kwspot.aggregation.keywords.layout import Layout, best_choice
from kwspot.aggregation.keywords.spans import labels_at
from kwspot.aggregation.logspace import softmax
from kwspot.aggregation.records import Fit, Flags, Floats
from kwspot.terms import NONE

MAX_ITERATIONS = 30
TOLERANCE = 1e-4  # on the mean change in workers' ε
SEEDS = 16  # marks of a group that a span is started from; the cap keeps big groups linear
REFINEMENTS = 2
# Σ for (centre, length) before any mark is seen: each edge is off by 70 ms. It counts as one mark.
FIRST_COVARIANCE = np.diag([0.5, 2.0]) * 0.07**2


def fit_paper(layout: Layout, *, biased: bool = True) -> Fit:
    """Run the EM. Without `biased`, β is 1/(D + 1): at 0, one "none" would veto any keyword."""
    tasks = layout.tasks
    fixed_bias = 1 / (tasks.options.mean() + 1)
    spam = np.full(layout.workers, 0.5)
    bias = np.full(layout.workers, 0.5 if biased else fixed_bias)
    covariance, presence = FIRST_COVARIANCE, 0.5
    span_prior = 2 / (tasks.options * tasks.duration**2)
    blocks = list(layout.blocks(np.arange(len(layout.group_size)), marks=8192))
    point, score = np.empty((2, len(layout.group_size))), np.empty(len(layout.group_size))
    honest = np.empty(len(layout.task))

    for _ in range(MAX_ITERATIONS):
        odds = ((1 - spam) / (spam * (1 - bias)))[layout.worker] / span_prior[layout.task]
        for groups, members in blocks:
            point[:, groups], score[groups], honest[members] = _best_spans(
                layout.point[:, members], odds[members], covariance
            )
        # Scores are relative to every answer being spam.
        for_none = np.log1p((1 - spam) / (spam * bias))[layout.none_worker]
        table = layout.by_choice(
            score + np.log(presence * span_prior)[layout.group_task],
            np.bincount(layout.none_task, for_none, len(tasks)) + np.log(1 - presence),
            unmarked=-np.inf,
        )
        choice = best_choice(table)

        won = layout.group_word == choice[layout.group_task]
        weight = honest * won[layout.group]
        error = layout.point - point[:, layout.group]
        # Each fitted span uses up one mark's worth of freedom.
        freedom = max(weight.sum() - won.sum(), 0)
        covariance = ((error * weight) @ error.T + FIRST_COVARIANCE) / (freedom + 1)
        presence = (won.sum() + 1) / (len(tasks) + 2)
        before = spam
        spam, free_bias = update_workers(layout, weight, choice == NONE, spam, bias)
        bias = free_bias if biased else bias
        if np.abs(spam - before).sum() <= TOLERANCE * layout.workers:
            break

    # The E-step never picks a word that nobody marked, but such a word may still be the truth.
    unmarked = np.log(presence / tasks.options)[:, None]
    offered = np.arange(layout.slots + 1) < tasks.options[:, None]
    posterior, _ = softmax(np.where(offered, np.logaddexp(table, unmarked), table))
    confidence = posterior[np.arange(len(tasks)), choice]
    return Fit(labels_at(layout, choice, point), confidence, spam, bias)


def update_workers(
    layout: Layout, honest: Floats, absent: Flags, spam: Floats, bias: Floats
) -> tuple[Floats, Floats]:
    """One M-step for ε and β, given how honest each mark is and which tasks have no keyword."""
    doubt = spam * bias / (1 - spam + spam * bias)
    none_is_spam = np.where(absent[layout.none_task], doubt[layout.none_worker], 1.0)
    spam_nones = layout.by_worker(nones=none_is_spam)
    spams = spam_nones + layout.by_worker(marks=1 - honest)
    return (spams + 1) / (layout.answered + 2), (spam_nones + 1) / (spams + 2)


def _best_spans(marks: Floats, odds: Floats, covariance: Floats) -> tuple[Floats, Floats, Floats]:
    """For a block of `marks` (2, size, groups): each group's best span, its score, and which of
    the marks it makes honest. `odds` (size, groups) is (1 − ε) over a mark's density as spam."""
    root = np.linalg.cholesky(covariance)
    volume = 2 * np.pi * root[0, 0] * root[1, 1]
    white = np.tensordot(np.linalg.inv(root), marks, 1)[:, :, None]
    peak = odds[:, None] / volume

    def ratios(spans: Floats) -> Floats:
        distance = (white[0] - spans[0]) ** 2 + (white[1] - spans[1]) ** 2
        return peak * np.exp(-np.minimum(distance, 200) / 2)  # exp is slow where it underflows

    spans = white[:, :SEEDS, 0]
    ratio = ratios(spans)
    for _ in range(REFINEMENTS if len(odds) > 1 else 0):
        honest = ratio / (1 + ratio)
        spans = (honest * white).sum(1) / honest.sum(0)
        ratio = ratios(spans)
    honest = ratio / (1 + ratio)
    # A span has a density where "none" has a probability, so it is given its posterior's volume.
    score = np.log1p(ratio).sum(0) + np.log(volume / np.maximum(honest.sum(0), 1))
    best, each = score.argmax(0), np.arange(score.shape[1])
    return root @ spans[:, best, each], score[best, each], honest[:, best, each]
