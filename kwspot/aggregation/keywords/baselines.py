"""Methods that choose from the options alone, and then take the median of the winner's marks."""

import numpy as np

from kwspot.aggregation.keywords.layout import Layout, best_choice, to_span
from kwspot.aggregation.keywords.paper import update_workers
from kwspot.aggregation.keywords.spans import labels_at, median_points
from kwspot.aggregation.logspace import softmax
from kwspot.aggregation.records import Fit, Floats, Labels
from kwspot.aggregation.scoring import MIN_IOU, iou
from kwspot.terms import NONE

MAX_ITERATIONS = 50
TOLERANCE = 1e-4  # on the mean change in workers' estimates


def fit_vote(layout: Layout) -> Fit:
    """The most common choice. Confidence is its share, with one vote spread over all choices."""
    votes = np.maximum(_tally(layout, np.ones(layout.workers)) + _spare_vote(layout), 0)
    return fit_from_posterior(layout, votes / votes.sum(1, keepdims=True))


def fit_multiclass(layout: Layout) -> Fit:
    """EM with one accuracy a worker, whose errors fall evenly on the other choices."""
    accuracy = np.full(layout.workers, 0.6)
    options = layout.tasks.options
    for _ in range(MAX_ITERATIONS):
        scores = _tally(layout, np.log(accuracy / (1 - accuracy) * options.mean()))
        posterior, _ = softmax(scores)
        right = layout.by_worker(
            marks=posterior[layout.group_task, layout.group_word][layout.group],
            nones=posterior[layout.none_task, NONE],
        )
        before, accuracy = accuracy, (right + 1) / (layout.answered + 2)
        if np.abs(accuracy - before).sum() <= TOLERANCE * layout.workers:
            break
    return fit_from_posterior(layout, posterior)


def fit_from_posterior(layout: Layout, posterior: Floats) -> Fit:
    """Complete a (tasks, slots + 1) posterior over choices, "none" last, with spans and workers."""
    marked = posterior[layout.group_task, layout.group_word]
    choice = best_choice(layout.by_choice(marked, posterior[:, NONE], unmarked=-np.inf))
    labels = labels_at(layout, choice, median_points(layout))
    confidence = posterior[np.arange(len(choice)), choice]
    return Fit(labels, confidence, *spam_and_bias(layout, labels))


def spam_and_bias(layout: Layout, truth: Labels) -> tuple[Floats, Floats]:
    """The paper's ε and β of each worker if `truth` is true. Tasks of unknown truth must be left
    out of `layout`."""
    same_word = (layout.group_word == truth.choice[layout.group_task])[layout.group]
    overlap = iou(*to_span(layout.point), truth.start[layout.task], truth.end[layout.task])
    honest = (same_word & (overlap >= MIN_IOU)).astype(float)
    spam = bias = np.full(layout.workers, 0.5)
    for _ in range(MAX_ITERATIONS):
        before = spam
        spam, bias = update_workers(layout, honest, truth.choice == NONE, spam, bias)
        if np.abs(spam - before).sum() <= TOLERANCE * layout.workers:
            break
    return spam, bias


def _tally(layout: Layout, weight: Floats) -> Floats:
    """The table of choices, summing each worker's `weight` over their answers."""
    return layout.by_choice(
        layout.by_group(weight[layout.worker]),
        np.bincount(layout.none_task, weight[layout.none_worker], len(layout.tasks)),
        unmarked=0.0,
    )


def _spare_vote(layout: Layout) -> Floats:
    return 1 / (layout.tasks.options[:, None] + 1)
