"""From a choice for each task to labels with spans."""

import numpy as np

from kwspot.aggregation.keywords.layout import Layout, to_point, to_span
from kwspot.aggregation.records import Floats, Ints, Labels, Tasks


def labels_at(layout: Layout, choice: Ints, point: Floats) -> Labels:
    """Give each chosen word its group's `point` (2, groups). A word nobody marked gets no span."""
    won = layout.group_word == choice[layout.group_task]
    chosen = np.full((2, len(choice)), np.nan)
    chosen[:, layout.group_task[won]] = point[:, won]
    return within_clips(layout.tasks, choice, chosen)


def within_clips(tasks: Tasks, choice: Ints, point: Floats) -> Labels:
    """Labels from each task's choice and `point` (2, tasks)."""
    start, end = np.clip(to_span(point), 0, tasks.duration)
    return Labels(choice, start, end)


def median_points(layout: Layout) -> Floats:
    """(2, groups) the span from the median start to the median end of each group's marks."""
    edges = np.stack(to_span(layout.point))
    median = np.empty((2, len(layout.group_size)))
    for groups, members in layout.blocks(np.arange(median.shape[1]), marks=65536):
        median[:, groups] = np.median(edges[:, members], axis=1)
    return to_point(*median)
