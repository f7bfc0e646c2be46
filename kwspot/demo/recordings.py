"""The demo's recordings, with subtitles and true word times."""

import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
import pysubs2

from kwspot.audio.clips import write_clip
from kwspot.audio.espeak import speak
from kwspot.files.textgrids import write_textgrid
from kwspot.tasks.spelling.romanize import pronounceable, voice_for
from kwspot.tasks.words import split_words
from kwspot.terms import SAMPLE_RATE

WORD_GAP = 0.04  # seconds
MARGIN = 0.3  # seconds of silence before and after a sentence
AUDIBLE = 0.01  # of full scale


def write_recordings(recordings: Path, gold: Path) -> None:
    """Write a WAV and an SRT for each language to `recordings`, and a TextGrid to `gold`."""
    languages = tomllib.loads(files(__package__).joinpath("sentences.toml").read_text("utf-8"))
    for language, sentences in languages.items():
        # Each word is spoken alone, so that its span is known and not estimated.
        time, sounds, words, cues = 0.0, [], [], pysubs2.SSAFile()
        for sentence in sentences:
            cue_start, time = time, time + MARGIN
            for word in split_words(sentence, language):
                sounds.append(_say(word, language))
                words.append((round(time, 3), round(time + len(sounds[-1]) / SAMPLE_RATE, 3), word))
                time = words[-1][1] + WORD_GAP
            time += MARGIN
            cues.append(pysubs2.SSAEvent(int(cue_start * 1000), int(time * 1000), text=sentence))
        samples = np.zeros(round(time * SAMPLE_RATE), np.float32)
        for (start, _, _), sound in zip(words, sounds, strict=True):
            samples[round(start * SAMPLE_RATE) :][: len(sound)] = sound
        name = f"demo_{language}"
        write_clip(recordings / f"{name}.wav", samples)
        cues.save(str(recordings / f"{name}.{language}.srt"))
        write_textgrid(gold / f"{name}.TextGrid", time, {"words": words})


def _say(word: str, language: str) -> np.ndarray:
    """A word, without the silence around it."""
    samples = speak(pronounceable(word, language), voice_for(language)).samples
    heard = np.flatnonzero(abs(samples) > AUDIBLE)
    return samples[heard[0] : heard[-1] + 1]
