"""From posteriors to labels: the choice and span likeliest to be right, and how likely that is."""

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import PRIOR, Crowd
from kwspot.aggregation.keywords.auto.sounds import CELLS, samples, student_points
from kwspot.aggregation.keywords.auto.tasks import Judgement, aligner_marks
from kwspot.aggregation.keywords.auto.truths import choice_prior
from kwspot.aggregation.keywords.layout import Layout, best_choice, to_span
from kwspot.aggregation.keywords.spans import within_clips
from kwspot.aggregation.records import Ints, Labels, Reals, Tasks
from kwspot.aggregation.scoring import MIN_IOU, iou
from kwspot.terms import NONE

POINTS = 128
NEGLIGIBLE = 0.01  # a word less likely than this to have been located is not given a span
SURELY_PRESENT = 0.8  # such a word is reported even if nobody can say where it is
LOCATED = 0.15  # a span with a smaller chance, given its word, would be an invention
SAME_PLACE = 0.3  # IoU


def decide(layout: Layout, judged: Judgement, crowd: Crowd) -> tuple[Labels, Reals, Reals]:
    """Each task's label, the probability that it is right, and that its choice alone is."""
    tasks, truths = layout.tasks, judged.truths
    each = np.arange(len(tasks))
    point = np.full((2, *truths.choice.shape), np.nan)
    right, located = np.zeros((2, *truths.choice.shape))
    cells = layout.group_task, layout.group_word
    point[:, *cells], hit = _locate(layout, judged, crowd)
    right[cells], located[cells] = truths.located * hit, truths.located

    # If the key is spoken and no worker's mark is on it, the aligner's may still be.
    aligner = aligner_marks(tasks, crowd)
    task = np.flatnonzero(aligner.weight > 0)
    cells = task, tasks.key[task]
    alone = (truths.choice[cells] - located[cells]) * aligner.weight[task]
    own = aligner.point[:, task]
    with_crowd = right[cells] + alone * _near_aligner(point[:, *cells], own, task, crowd)
    without = alone * _near_aligner(own, own, task, crowd)
    point[:, *cells] = np.where(with_crowd > without, point[:, *cells], own)
    right[cells] = np.maximum(with_crowd, without)

    right[:, NONE] = truths.choice[:, NONE]
    likeliest = best_choice(truths.choice)
    sure = truths.choice[each, likeliest] >= SURELY_PRESENT
    choice = np.where(sure, likeliest, best_choice(right))
    presence, confidence = truths.choice[each, choice], right[each, choice]
    found = confidence >= LOCATED * presence
    # The crowd and the aligner may both be biased, and only the gap between them can be seen.
    chosen = np.where(found, point[:, each, choice] + crowd.aligner_offset[:, None] / 2, np.nan)
    presence, confidence = _if_nobody_hears(tasks, choice, presence, confidence * found, judged)
    return within_clips(tasks, choice, chosen), confidence, presence


def _locate(layout: Layout, judged: Judgement, crowd: Crowd) -> tuple[Reals, Reals]:
    """Each group's span (2, groups), and its chance of being right if a mark is on the word."""
    size = len(layout.group_size)
    point, hit = np.full((2, size), np.nan), np.zeros(size)
    likely = np.flatnonzero(judged.truths.located > NEGLIGIBLE)
    for block, _, sample in samples(layout, judged.marks, crowd, likely, POINTS):
        weight, spans = sample.posterior()[0], to_span(sample.point)
        # The posterior mean around the highest mode: marks on two places are not averaged.
        mode = sample.point[:, (weight * sample.drawn).argmax(0), np.arange(len(block))]
        near = weight * (iou(*spans, *to_span(mode)) > SAME_PLACE) + 1e-20
        point[:, block] = mean = (near * sample.point).sum(1) / near.sum(0)
        hit[block] = (weight * (iou(*spans, *to_span(mean)) >= MIN_IOU)).sum(0)
    return point, hit


def _near_aligner(point: Reals, aligned: Reals, task: Ints, crowd: Crowd) -> Reals:
    """The chance that each `point` is right, if the word is where the aligner has it."""
    hit = np.empty(len(task))
    for first in range(0, len(task), CELLS // POINTS):
        some = slice(first, first + CELLS // POINTS)
        noise = crowd.aligner_scale[:, None, None] * student_points(POINTS, task[some])
        overlap = iou(*to_span(aligned[:, None, some] + noise), *to_span(point[:, some]))
        hit[some] = (overlap >= MIN_IOU).mean(0)
    return hit


def _if_nobody_hears(
    tasks: Tasks, choice: Ints, presence: Reals, confidence: Reals, judged: Judgement
) -> tuple[Reals, Reals]:
    """Until some marks are listeners', a crowd that finds nothing may as well be one that hears
    nothing, and its answers then leave the prior as it was."""
    deaf = 0.5 * np.exp(-float((1 - judged.spam).sum()))
    prior = choice_prior(tasks, judged.truths.choice.shape[1] - 1, PRIOR)
    doubted = (1 - deaf) * presence + deaf * prior[np.arange(len(tasks)), choice]
    doubted = np.minimum(doubted, presence).clip(0, 1)
    return doubted, doubted * np.minimum(confidence / presence, 1)
