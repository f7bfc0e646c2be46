"""Find speech and pauses by loudness, and choose where to cut between them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kwspot.audio.clips import Audio
from kwspot.audio.features import FRAME_RATE, decibels, mel_power

LONGEST = 10.0  # seconds of speech in an utterance
SHORTEST = 1.0  # anything shorter joins a close neighbour

_CLOSE, _FAR = 0.7, 2.0  # pauses that a short utterance may cross, and that none does
_MARGIN = 0.25  # seconds kept around the speech
_BLOCK = 30  # seconds over which the background is taken to stay the same
_AUDIBLE, _CONTRAST = -30, 6  # dB: speech is louder than this, and varies by more


def find_speech(audio: Audio) -> np.ndarray:
    """Stretches of sound, shaped (stretches, 2) in seconds; none is longer than LONGEST."""
    edges = np.linspace(0, audio.duration, max(round(audio.duration / _BLOCK), 1) + 1).round(2)
    blocks = [_levels(audio, start, end) for start, end in pairwise(edges)]
    loud, levels = np.concatenate([_loud(block) for block in blocks]), np.concatenate(blocks)
    stretches = []
    for start, end in np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(-1, 2):
        most = int(LONGEST * FRAME_RATE)
        while end - start > most:
            cut = start + most // 3 + levels[start + most // 3 : start + most - most // 10].argmin()
            stretches.append((start, cut))
            start = cut
        if end - start > 0.08 * FRAME_RATE:  # not a click
            stretches.append((start, end))
    return np.reshape(stretches, (-1, 2)) / FRAME_RATE


def gaps(spans: np.ndarray) -> np.ndarray:
    """The pause before each span; the first has an endless one."""
    return spans[:, 0] - np.concatenate([[-np.inf], spans[:, 1]])[:-1]


def group(spans: np.ndarray, breaks: np.ndarray) -> Iterator[slice]:
    """Group consecutive spans into utterances of a few seconds.

    One begins wherever `breaks` is true, unless that leaves a tiny one, and at any long pause.
    Those that are still too long are split at their best pauses.
    """
    before = gaps(spans)
    starts = np.flatnonzero(breaks | (before > _FAR))
    kept: list[int] = []
    for start, stop in pairwise([*starts, len(spans)]):
        after = before[stop] if stop < len(spans) else np.inf
        follows_tiny = kept and spans[start - 1, 1] - spans[kept[-1], 0] < SHORTEST
        is_tiny = spans[stop - 1, 1] - spans[start, 0] < SHORTEST and before[start] <= after
        if not (before[start] < _CLOSE and (follows_tiny or is_tiny)):
            kept.append(start)
    for start, stop in pairwise([*kept, len(spans)]):
        while stop - start > 1 and spans[stop - 1, 1] - spans[start, 0] > LONGEST:
            reach = np.searchsorted(spans[start : stop - 1, 1], spans[start, 0] + LONGEST)
            cuts = np.arange(start + 1, start + max(reach, 1) + 1)
            lesser = np.minimum(
                spans[cuts - 1, 1] - spans[start, 0], spans[stop - 1, 1] - spans[cuts, 0]
            )
            cut = cuts[((before[cuts] + 0.05) * np.minimum(lesser, LONGEST / 3)).argmax()]
            yield slice(start, cut)
            start = cut
        yield slice(start, stop)


def widen(
    audio: Audio, start: float, end: float, before: float, after: float
) -> tuple[float, float]:
    """Move the ends of a stretch of speech out into the pauses around it.

    `before` and `after` are the distances to the nearest known speech, and half of each is free.
    """
    earliest = max(start - min(_MARGIN, before / 2), 0)
    latest = min(end + min(_MARGIN, after / 2), audio.duration)
    start = earliest + _to_quiet(_levels(audio, earliest, start))
    end = latest - _to_quiet(_levels(audio, end, latest)[::-1])
    return round(float(start), 3), min(round(float(end), 3), audio.duration)


def _to_quiet(levels: np.ndarray) -> float:
    """Seconds to the first frame that is nearly the quietest: what precedes it is other speech."""
    return (levels < max(levels.min() + 10, _AUDIBLE)).argmax() / FRAME_RATE


def _levels(audio: Audio, start: float, end: float) -> np.ndarray:
    levels = decibels(mel_power(audio.read(start, end)))
    return np.convolve(np.pad(levels, 2, "edge"), np.full(5, 0.2, np.float32), "valid")


def _loud(levels: np.ndarray) -> np.ndarray:
    low, high = np.percentile(levels, [5, 98])
    return levels > max(high - 30, low + 0.35 * (high - low), low + _CONTRAST, _AUDIBLE)
