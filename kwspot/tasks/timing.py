"""Find whether subtitles are early, late or drifting, by listening for a sample of their cues."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np

from kwspot.audio.alignment import SPOKEN, align_clip
from kwspot.audio.clips import Audio
from kwspot.audio.pauses import gaps
from kwspot.audio.search import Phrases

MAX_OFFSET = 120  # seconds
MAX_DRIFT = 0.06  # subtitles for another frame rate drift by up to 4.3%

_FRAME_RATES = (25025 / 24000, 25 / 24, 1001 / 1000)  # 25 to 23.976, 25 to 24, 24 to 23.976
_PAD = 1.5  # seconds around a cue in which its speech is sought
_BLOCK = 60  # seconds searched at once
_FOUND = 1.0  # the fit from which a search's best place is worth a vote
_OUTSIDE = 0.1  # the share of cues whose speech may overrun them
_SLACK = 0.15  # seconds by which subtitles may be off and yet be left alone
_EARLIEST = 0.4  # seconds by which the tightest cues may open before their speech
_OVERRUN = 0.4  # seconds by which speech may stick out of a well-timed cue

_Time = TypeVar("_Time", float, np.ndarray)


@dataclass(frozen=True)
class Correction:
    """A subtitle's time t is `rate * t + offset` in the recording."""

    offset: float = 0.0
    rate: float = 1.0

    def apply(self, time: _Time) -> _Time:
        """The recording's time for a subtitle's."""
        return self.rate * time + self.offset

    def __str__(self) -> str:
        shift = f"{abs(self.offset):.2f} s {'late' if self.offset < 0 else 'early'}"
        if self.rate == 1:
            return f"The subtitles were {shift}; corrected."
        drift = f"{abs(self.rate - 1) * 60:.2f} s {'later' if self.rate < 1 else 'earlier'}"
        return f"The subtitles began {shift} and drifted {drift} each minute; corrected."


@dataclass(frozen=True)
class Probe:
    """A cue's times and its words as `render` gives them."""

    start: float
    end: float
    rendered: list[np.ndarray]


def find_correction(audio: Audio, probes: Sequence[Probe]) -> Correction | None:
    """What puts the cues on their speech; None if they are on it, or if nothing does."""
    support, correction = _refine(audio, probes, Correction())
    if support < 0.8 and (guess := _search(audio, probes)):
        rival = _refine(audio, probes, guess)
        support, correction = max((support, correction), rival, key=lambda each: each[0])
    return correction if support > 1 / 3 and correction != Correction() else None


def _refine(audio: Audio, probes: Sequence[Probe], guess: Correction) -> tuple[float, Correction]:
    """The best line near `guess`, after the share of probes whose speech it puts in their cue."""
    anchors = _anchors(audio, probes, guess)
    # Speech that reaches the edge of where it was sought may go on beyond it.
    whole = (_overruns(anchors, guess) < _PAD - 0.1).all(axis=1)
    if not whole.any():
        return 0, guess
    correction = _fit(anchors[whole])
    inside = whole & (_overruns(anchors, correction) < _OVERRUN).all(axis=1)
    # The right sentences under the wrong cues' times fit some line too, but only loosely.
    return (inside.sum() / len(probes) if inside.mean() >= 0.75 else 0), correction


def _overruns(anchors: np.ndarray, correction: Correction) -> np.ndarray:
    """How far the speech sticks out of each corrected cue, at its start and at its end."""
    return (anchors[:, 2:] - correction.apply(anchors[:, :2])) * [-1, 1]


def _anchors(audio: Audio, probes: Sequence[Probe], guess: Correction) -> np.ndarray:
    """(cue start, cue end, speech start, speech end) for the probes heard where `guess` says."""
    anchors = []
    for probe in probes:
        start, end = max(guess.apply(probe.start) - _PAD, 0), guess.apply(probe.end) + _PAD
        found = align_clip(audio.read(start, end), probe.rendered)
        if found and found.match > SPOKEN:
            anchors.append((probe.start, probe.end, *(start + _extent(found.spans))))
    return np.reshape(anchors, (-1, 4))


def _extent(spans: np.ndarray) -> np.ndarray:
    """From the first word to the last, less a stray one that may sit on a neighbour's speech."""
    phrases = np.split(spans, np.flatnonzero(gaps(spans) > 0.6)[1:])
    solid = [phrase for phrase in phrases if np.ptp(phrase) > 0.8] or phrases
    return np.array([solid[0][0, 0], solid[-1][-1, 1]])


def _search(audio: Audio, probes: Sequence[Probe]) -> Correction | None:
    """Seek each probe far and wide, and return the line that most of the finds agree on."""
    written = np.array([probe.end for probe in probes])
    best, heard = np.full(len(probes), _FOUND), np.full(len(probes), np.nan)
    for start in range(0, int(audio.duration), _BLOCK):
        distance = abs(start + _BLOCK / 2 - written)
        near = np.flatnonzero(distance < _BLOCK + MAX_OFFSET + MAX_DRIFT * written)
        if len(near):
            phrases = Phrases([probes[at].rendered for at in near.tolist()])
            fits, ends = phrases.search(audio.read(start, start + _BLOCK + 10))
            # Where speech is repeated, the nearest saying is the likeliest.
            fits -= 0.1 * np.log1p(abs(start + ends - written[near]) / 10)
            better = fits > best[near]
            best[near[better]], heard[near[better]] = fits[better], start + ends[better]
    written, heard = written[~np.isnan(heard)], heard[~np.isnan(heard)]

    lines = [(1.0, offset) for offset in heard - written]
    for a, b in combinations(range(len(heard)), 2):
        if abs(heard[b] - heard[a] - (apart := written[b] - written[a])) < MAX_DRIFT * apart:
            rate = (heard[b] - heard[a]) / apart
            lines.append((rate, heard[a] - rate * written[a]))
    if not lines:
        return None
    rates, offsets = np.array(lines).T
    misses = abs(rates[:, None] * written + offsets[:, None] - heard).clip(max=_PAD)
    chosen = misses.sum(axis=1).argmin()
    # Speech ends a little before its cue does.
    return Correction(offsets[chosen] + 0.5, rates[chosen])


def _fit(anchors: np.ndarray) -> Correction:
    """The simplest line that keeps nearly all speech inside its cues.

    A cue may open early and linger by any amount, so the evidence is in the tightest cues: the
    line runs between a low quantile of the leads and a high quantile of the overruns.
    """
    cues, speech = anchors[:, :2], anchors[:, 2:]
    length = np.ptp(cues)
    rough = np.polyfit(cues.ravel(), speech.ravel(), 1)[0]
    others = rough + np.linspace(-2, 2, 201) / length
    rates = np.concatenate([[1], _FRAME_RATES, np.reciprocal(_FRAME_RATES), others])
    shifts = speech - rates[:, None, None] * cues
    latest = np.quantile(shifts[..., 0], _OUTSIDE, axis=1)
    earliest = np.quantile(shifts[..., 1], 1 - _OUTSIDE, axis=1)
    room = np.hstack([shifts[..., 0] - latest[:, None], earliest[:, None] - shifts[..., 1]])
    room = room.clip(min=-_OVERRUN)
    loss = np.maximum(_OUTSIDE * room, (_OUTSIDE - 1) * room).mean(axis=1) + 0.005
    # A likelihood-ratio test: drift must earn its place, and more so at an unusual rate.
    oddness = np.concatenate([[0, 4, 6, 6, 4, 6, 6], np.full(len(others), 9)])
    chosen = (room.shape[1] * np.log(loss) + oddness).argmin() if len(anchors) > 4 else 0
    rate, low, high = rates[chosen], earliest[chosen], latest[chosen]
    if rate == 1 and min(low, high) - _SLACK <= 0 <= max(low, high) + _SLACK:
        return Correction()
    return Correction(round(float(max((low + high) / 2, high - _EARLIEST)), 3), float(rate))
