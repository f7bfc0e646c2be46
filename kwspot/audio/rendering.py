"""What words should sound like: eSpeak NG's speech, as mel spectra cut between the words."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kwspot.audio.espeak import speak
from kwspot.audio.features import BANDS, FRAME_RATE, decibels, mel_power

# Stops eSpeak from joining words ("of the"), which would lose the boundary between them.
_SEPARATOR = " | "
_PHRASE = 16  # words spoken at once; eSpeak breaks longer clauses where it likes
_SILENT = -25  # dB
_CLOSURE = 4  # frames of a silence that are kept: a stop's closure, but not eSpeak's pauses


def render(words: Sequence[str], voice: str) -> list[np.ndarray]:
    """Each word's mel power, spoken in context. A word that eSpeak passes over has no frames."""
    phrases = (words[first : first + _PHRASE] for first in range(0, len(words), _PHRASE))
    return [word for phrase in phrases for word in _render_phrase(phrase, voice)]


def _render_phrase(words: Sequence[str], voice: str) -> list[np.ndarray]:
    speech = speak(_SEPARATOR.join(words), voice)
    power = mel_power(speech.samples)
    loud = decibels(power) > _SILENT
    if not loud.any():
        return [np.zeros((0, BANDS), np.float32) for _ in words]
    power = power[: np.flatnonzero(loud)[-1] + 1]
    kept = np.convolve(loud, np.ones(_CLOSURE + 1))[_CLOSURE:] > 0

    # An event may point at the separator before its word.
    text_ends = np.cumsum([len(word) + len(_SEPARATOR) for word in words]) - len(_SEPARATOR)
    starts = np.full(len(words) + 1, len(power))
    for event in speech.words:
        word = int(np.searchsorted(text_ends, event.position, side="right"))
        starts[word] = min(starts[word], round(event.time * FRAME_RATE))
    starts[-1] = len(power)
    starts = np.minimum.accumulate(starts[::-1])[::-1]
    return [power[a:b][kept[a:b]] for a, b in pairwise(starts)]
