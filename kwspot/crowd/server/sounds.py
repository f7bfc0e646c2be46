"""Audio as the page takes it, and the synthetic speech of the sound check and the practice."""

import io
import wave
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from kwspot.audio.decode import to_int16
from kwspot.audio.espeak import speak
from kwspot.terms import NONE_OF_ABOVE, SAMPLE_RATE

# Swahili: few workers know it, and it is spelled as it sounds.
_PRACTICE_LANGUAGE = "sw"


@dataclass(frozen=True)
class _Exercise:
    sentence: str
    options: tuple[str, ...]
    pause: float  # seconds between words; later exercises run them closer together
    lesson: str
    praise: str


_EXERCISES = (
    _Exercise(
        "leo tunakula samaki hapa",
        ("kitabu", "samaki", "dirisha", "mlango"),
        0.18,
        "Press Play and listen for one of the words below. The picture shows the sound: each word "
        "is a few bumps. Drag across the part where you hear the word, then pick that word.",
        "That’s it. You found the word and marked it well.",
    ),
    _Exercise(
        "watoto wanacheza nje sasa",
        ("barabara", "chakula", "rafiki", "mlima"),
        0.08,
        "Often none of the words is spoken. Listen to the whole recording, then decide.",
        "Right: none of them is spoken, so there is nothing to mark.",
    ),
    _Exercise(
        "kesho pikipiki yangu itafika mjini",
        ("hospitali", "machungwa", "pikipiki", "serikali"),
        0.03,
        "In real speech the words run together. Use “Play selection” and adjust the two edges "
        "until you hear the whole word and nothing else.",
        "Well done. You are ready: the real recordings work the same way.",
    ),
)


def as_wav(samples: np.ndarray) -> bytes:
    """Nothing but the samples, behind the 44-byte header that the page expects."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        file.writeframes(to_int16(samples).tobytes())
    return buffer.getvalue()


def spoken_digits(digits: str) -> bytes:
    return as_wav(_utter(digits, "en", pause=0.45)[0])


@cache
def practice() -> list[tuple[dict[str, Any], bytes]]:
    """Each exercise as the page takes it, with its true answer, and its clip."""
    exercises = []
    for exercise in _EXERCISES:
        samples, spans = _utter(exercise.sentence.split(), _PRACTICE_LANGUAGE, pause=exercise.pause)
        word = next((word for word in exercise.options if word in spans), NONE_OF_ABOVE)
        texts = {name: getattr(exercise, name) for name in ("options", "lesson", "praise")}
        exercises.append(({**texts, "word": word, **spans.get(word, {})}, as_wav(samples)))
    return exercises


def _utter(
    words: Iterable[str], language: str, *, pause: float
) -> tuple[np.ndarray, dict[str, dict[str, float]]]:
    """Words spoken one by one, so that each one's span is known."""
    margin, gap = (np.zeros(round(time * SAMPLE_RATE), np.float32) for time in (0.3, pause))
    parts, spans = [margin], {}
    for word in words:
        start = sum(map(len, parts)) / SAMPLE_RATE
        parts += [_word(word, language), gap]
        spans[word] = {"start": start, "end": start + len(parts[-2]) / SAMPLE_RATE}
    return np.concatenate([*parts, margin]), spans


@cache
def _word(word: str, language: str) -> np.ndarray:
    samples = speak(word, language, words_per_minute=150).samples
    sounding = np.flatnonzero(np.abs(samples) > 0.005)
    return samples[sounding[0] : sounding[-1] + 1]
