"""A cheap acoustic search: how well does eSpeak's rendering of a phrase fit anywhere in a clip?"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from kwspot.audio.alignment import chain
from kwspot.audio.embedding import hear
from kwspot.audio.features import FRAME_RATE, mel_power
from kwspot.audio.rendering import render

_STRIDE = 2  # every other frame is enough, and four times as fast
_SQUEEZE, _STRETCH = 1.5, 1.5  # nats for a rendered frame that gets no time, or one frame more


class Phrases:
    """Renderings to search for, all at once. Each is what `render` gives for its words."""

    def __init__(self, phrases: Sequence[Sequence[np.ndarray]]) -> None:
        frames = [states[owners >= 0][::_STRIDE] for states, owners in map(chain, phrases)]
        self.lengths = np.array([len(each) for each in frames])
        # Longest first, so that the phrases still running at any step are the leading rows.
        self._order = np.argsort(-self.lengths, kind="stable")
        self._steps = [
            np.array([frames[at][step] for at in self._order[: (self.lengths > step).sum()]])
            for step in range(self.lengths.max())
        ]

    def search(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each phrase's best fit in nats a frame, and the time at which that fit ends."""
        heard = hear(mel_power(samples))[::_STRIDE].T.copy()
        ramp = _STRETCH * np.arange(heard.shape[1], dtype=np.float32)
        totals = self._steps[0] @ heard
        for expected in self._steps[1:]:
            running = totals[: len(expected)]
            earlier = np.maximum.accumulate(running + ramp, axis=1) - ramp
            running -= _SQUEEZE
            np.maximum(running[:, 1:], earlier[:, :-1], out=running[:, 1:])
            running += expected @ heard
        totals = totals[np.argsort(self._order)]
        return totals.max(axis=1) / self.lengths, totals.argmax(axis=1) * _STRIDE / FRAME_RATE


def score_keywords(clips: Iterable[np.ndarray], keywords: Sequence[str], voice: str) -> np.ndarray:
    """Scores shaped (clips, keywords): the higher, the likelier that the clip holds the keyword.

    They can be compared across both clips and keywords.
    """
    if not keywords:
        return np.zeros((sum(1 for _ in clips), 0))
    phrases = _keyword_phrases(tuple(keywords), voice)
    fits = np.array([phrases.search(clip)[0] for clip in clips]).reshape(-1, len(keywords))
    return (fits + 0.5) * np.sqrt(phrases.lengths)  # a long word fits by chance less often


@lru_cache(maxsize=4)  # a corpus of short clips asks for the same list with each
def _keyword_phrases(keywords: tuple[str, ...], voice: str) -> Phrases:
    return Phrases([render([keyword], voice) for keyword in keywords])
