"""Find when each word of a text is said in a clip, and whether it is said at all.

eSpeak renders the words, and dynamic time warping lays the rendering over the clip.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kwspot.audio.dtw import warp
from kwspot.audio.embedding import PAUSE, expect, hear
from kwspot.audio.features import BANDS, FRAME_RATE, mel_power

LONGEST = 40  # seconds aligned in one piece; memory grows with the square of this
SPOKEN = 0.45  # the `match` from which a text is taken to be what is said

_UNREADABLE = 8  # frames that stand for a word that eSpeak passes over
_ORDERED = 3.0  # nats a frame that speech, even in noise, owes to the order of its sounds
_GUIDE = 12.0  # nats a frame for following a guide


@dataclass(frozen=True)
class Alignment:
    """`spans` is (words, 2) in seconds; `confidences` is the chance that each span is right.

    `match` is the evidence for the text as a whole: about 3 if it is said, below 0 if it is not.
    `is_all` says that little other speech comes before or after the words.
    """

    spans: np.ndarray
    confidences: np.ndarray
    match: float
    is_all: bool


def chain(rendered: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The states of `rendering.render`'s words, and the word that each is in (-1 for a pause)."""
    blank = np.zeros((_UNREADABLE, BANDS), np.float32)
    words = [word if len(word) > 1 else blank for word in rendered]
    power, lengths = np.concatenate(words), [len(word) for word in words]
    states = expect(power) * power.any(axis=1, keepdims=True)  # a zero vector fits anything alike
    pauses = np.cumsum([0, *lengths])
    states = np.insert(states, pauses, PAUSE, axis=0)
    states[[0, -1]] = 0  # other speech may come before and after
    return states, np.insert(np.repeat(np.arange(len(words)), lengths), pauses, -1)


def word_frames(said: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Given each frame's word or -1, the words that occur and their (first, last + 1) frames."""
    frames = np.flatnonzero(said >= 0)
    words, firsts, counts = np.unique(said[frames], return_index=True, return_counts=True)
    return words, np.column_stack([frames[firsts], frames[firsts + counts - 1] + 1])


def align_clip(
    samples: np.ndarray, rendered: Sequence[np.ndarray], *, guide: np.ndarray | None = None
) -> Alignment | None:
    """Align rendered words with a clip; None if it is too short to hold them.

    `guide` gives, for each word, a span in seconds that another aligner is sure lies inside it,
    or NaN.
    """
    power = mel_power(samples)
    if sum(max(len(word), _UNREADABLE) + 1 for word in rendered) > 2 * len(power) - 2:
        return None
    heard = hear(power)
    states, owners = chain(rendered)
    scores = heard @ states.T
    path = warp(
        scores if guide is None else scores + _steering(guide, owners, len(heard)), owners < 0
    )
    _, frames = word_frames(owners[path])
    lengths = np.diff(frames).ravel()

    gains = scores[np.arange(len(path)), path]
    speech = heard @ PAUSE < -1
    extent = slice(frames[0, 0], frames[-1, 1])
    coverage = speech[extent].sum() / max(speech.sum(), 1)
    inside = owners[path] >= 0
    regret = (scores.max(axis=1) - gains)[inside].mean()
    order = gains[inside].mean() - heard[inside].mean(axis=0) @ states[path[inside]].mean(axis=0)
    match = _match(gains[extent].sum(), lengths.sum(), regret, coverage, order)

    fits = np.diff(np.cumsum([0, *gains])[frames]).ravel() / lengths
    stretches = np.log(lengths / np.bincount(owners[owners >= 0]))
    confidences = _confidences(fits, lengths, stretches, match)
    return Alignment(frames / FRAME_RATE, confidences, match, bool(coverage > 0.75))


def _steering(guide: np.ndarray, owners: np.ndarray, frames: int) -> np.ndarray:
    times = (np.arange(frames)[:, None] + 0.5) / FRAME_RATE
    inside = (guide[owners, 0] < times) & (times < guide[owners, 1]) & (owners >= 0)
    return np.float32(_GUIDE) * inside


def _match(gain: float, frames: int, regret: float, coverage: float, order: float) -> float:
    """The score for each frame of the words, less four signs that it was luck.

    A short text fits by chance more often. A wrong one has sounds that would fit better out of
    order (`regret`), and tends to cover only part of the speech. A tone or a hum is a little like
    every sound, so it fits about as well shuffled: it gains little from `order`.
    """
    luck = 5 / frames**0.5 + 0.5 * regret + 2 * (1 - coverage) + max(_ORDERED - order, 0)
    return float(1 + gain / frames - luck)


def _confidences(
    fits: np.ndarray, lengths: np.ndarray, stretches: np.ndarray, match: float
) -> np.ndarray:
    """A word is surer if it fits well, is long, keeps the others' pace, and the text is right.

    The weights are a logistic regression's on Common Voice clips with added noise and swapped
    words, where a span was right if it agreed with the clean clip's.
    """
    odd_pace = abs(stretches - np.average(stretches, weights=lengths))
    odds = 0.55 + 0.9 * fits + 0.2 * np.log(lengths) - 1.9 * odd_pace + 0.45 * min(match, 2)
    return 1 / (1 + np.exp(-odds))
