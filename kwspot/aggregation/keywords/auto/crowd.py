"""What `auto` assumes, and the parameters that it learns from the answers.

A task has a keyword or none. A listener hears the keyword at a rate that depends on the task. One
who hears no keyword may be taken in by a *lure*, a distractor that sounds like something spoken,
and otherwise says "None of above". Keywords and lures are both *sounds*: a word with a span. A
listener's mark is the sound's span, plus their own lag and padding, plus Student-t noise at their
own scale. Now and then a mark goes astray altogether, and on a few sounds all of them do. A worker
listens with probability 1 − ε, and otherwise spams: "none" with probability β, else a word and a
span in their own style.
"""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.records import Reals

# Rates are learned as weights on fixed grids. The first level stands for "no such sound".
HEARING = np.array([0, 0.25, 0.55, 0.8, 0.98])
PULL = np.array([0, 0.15, 0.32, 0.58])
# A worker's type is a pair (ε, β).
_SPAM_LEVELS = [0.02, 0.08, 0.17, 0.3, 0.45, 0.6, 0.75, 0.87, 0.95, 0.995]
_BIAS_LEVELS = [0.02, 0.12, 0.3, 0.5, 0.7, 0.88, 0.98]
SPAM, BIAS = (grid.ravel() for grid in np.meshgrid(_SPAM_LEVELS, _BIAS_LEVELS, indexing="ij"))

ALIGNER_BANDS = [0.5, 0.8, 0.95]  # its reliability is learned apart between these confidences

# Rows of `Crowd.truths`, and its columns.
NO_KEY, KEY_IS_NONE, KEY_IS_WORD = range(3)
NO_WORD, OTHER_WORD, KEYS_WORD = range(3)


@dataclass(frozen=True)
class Crowd:
    """Times are seconds. Scales and offsets are pairs, for a span's (centre, length)."""

    truths: Reals  # (3, 3) shares of each kind of truth, for each kind of key
    hearing: Reals  # shares of keywords at HEARING[1:]
    pull: Reals  # shares of tasks at PULL
    word_length: Reals  # the mean and the deviation of its logarithm

    types: Reals  # shares of workers, by level of ε and of β
    scale: Reals  # of a typical worker's boundary noise
    offset_spread: Reals  # how much workers differ in lag and in added length
    astray: float  # how often a listener's mark has nothing to do with the sound
    unplaced: float  # share of sounds that listeners hear, but that none of them can place

    picks: Reals  # shares of workers whose spam is any word, and the first one shown
    styles: Reals  # shares of workers at `habits.STYLES`
    short_length: Reals  # as `word_length`, for spam with short spans

    aligner_right: Reals  # how often it is on the word, in each of the ALIGNER_BANDS
    aligner_offset: Reals  # from the workers' consensus
    aligner_scale: Reals


# Where a fit starts, and what a small study is pulled toward.
PRIOR = Crowd(
    truths=np.array([[0.5, 0.5, 0], [0.97, 0.03, 0], [0.02, 0.01, 0.97]]),
    hearing=np.array([0.07, 0.19, 0.31, 0.43]),
    pull=np.array([0.79, 0.08, 0.08, 0.05]),
    word_length=np.array([np.log(0.45), 0.4]),
    types=np.outer([5, 7, 9, 11, 11, 9, 8, 10, 15, 15], [6, 11, 15, 18, 19, 17, 14]) / 100**2,
    scale=np.array([0.04, 0.07]),
    offset_spread=np.array([0.015, 0.03]),
    astray=0.01,
    unplaced=0.003,
    picks=np.array([0.85, 0.15]),
    styles=np.array([0.3, 0.25, 0.25, 0.1, 0.1]),
    short_length=np.array([np.log(0.55), 0.6]),
    aligner_right=np.array([0.35, 0.65, 0.85, 0.95]),
    aligner_offset=np.zeros(2),
    aligner_scale=np.array([0.03, 0.055]),
)


def lognormal(length: Reals, mean: float, deviation: float) -> Reals:
    """The density of lengths whose logarithm is normal."""
    z = np.minimum(np.abs(np.log(length) - mean) / deviation, 12)
    return np.exp(-z * z / 2) / (length * (deviation * (2 * np.pi) ** 0.5))


def room(length: Reals, duration: Reals) -> Reals:
    """How far a span can slide in its clip; a little, even if it fills it."""
    return np.maximum(duration - length, duration / 16)
