"""Follow a long text through a long recording, a window at a time, to learn roughly where it is.

The text may skip some of the speech, and may hold passages that are not said.
"""

from collections.abc import Sequence

import numpy as np

from kwspot.audio.alignment import chain, word_frames
from kwspot.audio.clips import Audio
from kwspot.audio.dtw import warp
from kwspot.audio.embedding import hear
from kwspot.audio.features import FRAME_RATE, mel_power
from kwspot.audio.rendering import render

_WINDOW, _UNSETTLED = 20, 2  # seconds; words near a window's end wait for the next one
_AHEAD, _FAR_AHEAD = 3_000, 15_000  # rendered frames that a window is compared with
_DOUBT = 0.6  # nats a frame, so that words which merely resemble the speech earn nothing
_FEW, _WORD = 4, 0.6  # words, and the seconds that one takes at most
_TO_GO_ON, _TO_JUMP = 120, 500  # nats of evidence for the next words, and for later ones


def track(audio: Audio, start: float, end: float, words: Sequence[str], voice: str) -> np.ndarray:
    """Each word's span in the recording, shaped (words, 2); NaN where it was not found."""
    spans = np.full((len(words), 2), np.nan)
    waiting: list[np.ndarray] = []  # the words from `done` on, as far as they are rendered
    done, ahead, beginning = 0, _AHEAD, start
    while done < len(words) and start < end:
        while sum(map(len, waiting)) < ahead and (
            more := words[(at := done + len(waiting)) : at + 16]
        ):
            waiting += render(more, voice)
        count = 1 + int(np.searchsorted(np.cumsum([len(word) for word in waiting]), ahead))
        stop = min(start + _WINDOW, end)
        found, times = _find(audio.read(start, stop), waiting[:count])
        settled = (times[:, 1] < _WINDOW - _UNSETTLED) | (stop == end)
        found, times = found[settled], start + times[settled]
        if len(found):
            spans[done + found] = times
            del waiting[: found[-1] + 1]
            done, start, ahead = done + found[-1] + 1, times[-1, 1], _AHEAD
        elif ahead == _AHEAD:
            ahead = _FAR_AHEAD
        else:
            start += _WINDOW - 3 * _UNSETTLED
    return _bridged(spans, beginning, end)


def _bridged(spans: np.ndarray, start: float, end: float) -> np.ndarray:
    """Spread a few words that were passed over across the gap in which they must lie."""
    lost = np.diff(np.isnan(spans[:, 0]), prepend=False, append=False)
    for first, stop in np.flatnonzero(lost).reshape(-1, 2):
        room = _WORD * (stop - first + 2)
        before = spans[stop, 0] if stop < len(spans) else end
        after = spans[first - 1, 1] if first else max(start, before - room)
        before = before if stop < len(spans) else min(end, after + room)
        if stop - first <= _FEW and before - after < 2 * room:
            edges = np.linspace(after, before, stop - first + 1)
            spans[first:stop] = np.column_stack([edges[:-1], edges[1:]])
    return spans


def _find(samples: np.ndarray, rendered: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The run of words that the samples hold, if any, and their spans."""
    states, owners = chain(rendered)
    scores = hear(mel_power(samples)) @ states.T
    scores -= np.float32(_DOUBT) * (owners >= 0)
    path = warp(scores, owners < 0, local=True)
    found, frames = word_frames(owners[path])
    gains = scores[np.arange(len(path)), path][owners[path] >= 0]
    if len(found) and found[0] > _FEW:  # a wrong jump would lose all the text before it
        enough = gains.sum() > _TO_JUMP and gains.mean() > 1
    else:
        enough = gains.sum() > _TO_GO_ON
    return (found, frames / FRAME_RATE) if enough else (found[:0], frames[:0])
