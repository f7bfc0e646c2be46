"""Recordings and utterances of our own sentences, for the tests of `build`."""

import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
import pysubs2

from kwspot.audio.clips import write_clip
from kwspot.audio.espeak import speak
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks
from kwspot.tasks.spelling.romanize import pronounceable, voice_for
from kwspot.tasks.utterances import Utterance
from kwspot.tasks.words import split_words
from kwspot.terms import SAMPLE_RATE

SENTENCES = tomllib.loads(files("kwspot.demo").joinpath("sentences.toml").read_text("utf-8"))
PAUSE = 0.8


def say(sentence, language):
    words = (pronounceable(word, language) for word in split_words(sentence, language))
    return speak(" ".join(words), voice_for(language), words_per_minute=150).samples


def write_talk(path, sentences, language="de", *, subtitles=True):
    """Speak the sentences into `path`, with `NAME.xx.srt` beside it."""
    pause = np.zeros(int(PAUSE * SAMPLE_RATE), np.float32)
    sounds, cues = [pause], pysubs2.SSAFile()
    for sentence in sentences:
        start = sum(map(len, sounds)) * 1000 // SAMPLE_RATE
        sounds += [say(sentence, language), pause]
        end = start + len(sounds[-2]) * 1000 // SAMPLE_RATE
        cues.append(pysubs2.SSAEvent(start, end, text=sentence))
    write_clip(path, np.concatenate(sounds))
    if subtitles:
        cues.save(str(path.with_suffix(f".{language}.srt")))
    return path


def utterances(sentences, language="de"):
    """Unaligned utterances, each of a recording of its own, with no audio behind them."""
    return [
        Utterance(
            start=0.0,
            end=0.5 + len(sentence) / 15,
            text=sentence,
            words=tuple(split_words(sentence, language)),
            spans=None,
            confidences=None,
            clip=Path(f"{number}/0.wav"),
        )
        for number, sentence in enumerate(sentences)
    ]


def tasks_of(folder):
    with Study.open(folder) as study:
        return read_tasks(study)


def contents(folder):
    """All that makes two studies the same: their tasks, and their clips byte for byte."""
    clips = {path.relative_to(folder): path.read_bytes() for path in folder.glob("clips/*/*")}
    return tasks_of(folder).to_csv(), clips
