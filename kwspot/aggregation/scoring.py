"""What counts as right: the true choice and, for a keyword, a span with IoU of at least a half."""

import numpy as np

from kwspot.aggregation.records import Flags, Floats, Labels
from kwspot.terms import NONE

MIN_IOU = 0.5


def iou(start: Floats, end: Floats, other_start: Floats, other_end: Floats) -> Floats:
    """Intersection over union of two arrays of spans; 0 where either is missing or empty."""
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    covered = np.maximum(end, other_end) - np.minimum(start, other_start)
    return np.divide(shared, covered, out=np.zeros(np.shape(shared)), where=shared > 0)


def is_right(given: Labels, truth: Labels) -> Flags:
    """Whether each label in `given` is right, by the label at the same index in `truth`."""
    located = iou(given.start, given.end, truth.start, truth.end) >= MIN_IOU
    return (given.choice == truth.choice) & ((truth.choice == NONE) | located)


def calibration_error(confidence: Floats, right: Flags, *, bins: int = 10) -> float:
    """Expected calibration error over `bins` equally wide bands of confidence."""
    band = np.minimum((confidence * bins).astype(np.intp), bins - 1)
    return float(np.abs(np.bincount(band, confidence - right)).sum() / len(confidence))
