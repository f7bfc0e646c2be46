"""Log-mel spectra, 100 frames a second. Frame i covers the time from i / 100 to (i + 1) / 100.

The filters are librosa's (HTK scale, unnormalised), as a test checks. They are built here because
importing librosa's costs more than aligning several minutes of speech.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kwspot.terms import SAMPLE_RATE

FRAME_RATE = 100
BANDS = 32

_HOP = SAMPLE_RATE // FRAME_RATE
_WINDOW = 400
_LOWEST, _HIGHEST = 60, 7_400  # Hz
_QUIETEST = 1e-7  # about the power of 16-bit rounding noise


def mel_power(samples: np.ndarray) -> np.ndarray:
    """The power in each mel band, shaped (frames, BANDS). There is always at least one frame."""
    margin = (_WINDOW - _HOP) // 2
    padded = np.pad(samples, (margin, margin + max(_HOP - len(samples), 0)))
    frames = sliding_window_view(padded, _WINDOW)[::_HOP] * np.hanning(_WINDOW).astype(np.float32)
    spectra = np.fft.rfft(frames)
    return (spectra.real**2 + spectra.imag**2) @ mel_filters().T + _QUIETEST


def decibels(power: np.ndarray) -> np.ndarray:
    """Each frame's level, given its `mel_power`. A full-scale tone is at about 42 dB."""
    return 10 * np.log10(power.sum(axis=1))


@cache
def mel_filters() -> np.ndarray:
    """Triangular filters, shaped (BANDS, frequencies)."""
    corners = np.geomspace(700 + _LOWEST, 700 + _HIGHEST, BANDS + 2) - 700
    frequencies = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
    triangles = [np.interp(frequencies, corners[i : i + 3], [0, 1, 0]) for i in range(BANDS)]
    return np.array(triangles, np.float32)
