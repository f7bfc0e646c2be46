"""Cut one recording into utterances of a few seconds, each with its words and its clip."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from kwspot.audio import pauses
from kwspot.audio.clips import Audio, open_audio, write_clip
from kwspot.errors import InputError
from kwspot.tasks.passages import (
    PAST_THE_END,
    Listener,
    NotSaidError,
    Passage,
    check_audible,
    is_single,
    past_the_end,
    read_passages,
    skip,
)
from kwspot.tasks.skips import OnSkip, Skip
from kwspot.tasks.sources import Source
from kwspot.tasks.timing import Correction
from kwspot.terms import Progress, no_progress

LONGEST_UNALIGNED = 30.0

_CUE_PAUSE, _PHRASE_PAUSE = 0.08, 0.4  # seconds that make a break, between cues and without text
_BRIEFEST = 0.3  # seconds of sound without text that are worth asking about


@dataclass(frozen=True)
class Utterance:
    """`start` and `end` are in the recording's time. `spans`, one a word, are in the clip's."""

    start: float
    end: float
    text: str = ""
    words: tuple[str, ...] = ()
    spans: tuple[tuple[float, float], ...] | None = None
    confidences: tuple[float, ...] | None = None
    clip: Path = Path()


@dataclass(frozen=True)
class Utterances:
    """What one recording gave."""

    duration: float
    utterances: tuple[Utterance, ...]
    skipped: tuple[Skip, ...]
    correction: Correction | None


def cut_utterances(
    source: Source, folder: Path, *, align: bool = True, progress: Progress = no_progress
) -> Utterances:
    """Write a recording's clips to `folder` as 00000.wav and so on, and describe them.

    With `align`, the text is checked against the audio, its timing is corrected, and every word
    has a span inside its clip. A recording without text is cut at its pauses. Raises InputError
    if the recording is unreadable or silent, or its text is not what is said.
    """
    folder.mkdir(parents=True, exist_ok=True)
    skipped: list[Skip] = []
    with open_audio(source.path, scratch=folder) as audio:
        check_audible(audio)
        listener = Listener(source, audio)
        if not source.has_text:
            found = _at_pauses(audio)
        elif align:
            passages = read_passages(source, audio, skipped.append)
            try:
                runs = listener.align(passages, skipped.append, progress)
            except NotSaidError as error:
                cause = f"{error.cause} To trust the text and its times, pass --no-align."
                raise InputError(error.file, cause, error.row) from error
            found = _aligned(audio, runs, single=is_single(source, audio))
        else:
            passages = read_passages(source, audio, skipped.append)
            found = _as_timed(source, audio, passages, skipped.append)
        utterances = []
        for number, utterance in enumerate(found):
            utterances.append(replace(utterance, clip=folder / f"{number:05}.wav"))
            write_clip(utterances[-1].clip, audio.read(utterance.start, utterance.end))
    return Utterances(audio.duration, tuple(utterances), tuple(skipped), listener.correction)


def _aligned(audio: Audio, runs: list[list[Passage]], *, single: bool) -> Iterator[Utterance]:
    between = [np.inf, *(new[0].start - old[-1].end for old, new in pairwise(runs)), np.inf]
    for run, (before, after) in zip(runs, pairwise(between), strict=True):
        heard = [passage.heard for passage in run if passage.heard]
        spans = np.concatenate([each.spans for each in heard])
        confidences = np.concatenate([each.confidences for each in heard])
        if single and heard[0].is_all:
            yield _utterance(0.0, audio.duration, run[0].words, run[0].written, spans, confidences)
            continue
        words = [word for passage in run for word in passage.words]
        written = [word for passage in run for word in passage.written]
        opens_cue = np.array([not at for passage in run for at in range(len(passage.words))])
        gaps = np.concatenate([[before], pauses.gaps(spans)[1:], [after]])
        for part in pauses.group(spans, opens_cue & (gaps[:-1] >= _CUE_PAUSE)):
            first, last = spans[part.start, 0], spans[part.stop - 1, 1]
            start, end = pauses.widen(audio, first, last, gaps[part.start], gaps[part.stop])
            # Where there was no pause to cut in, the word at the cut may have lost a sound.
            confidences[part.start] *= 0.4 if first - start < 0.02 else 1
            confidences[part.stop - 1] *= 0.4 if end - last < 0.02 else 1
            yield _utterance(start, end, words[part], written[part], spans[part], confidences[part])


def _utterance(
    start: float,
    end: float,
    words: Sequence[str],
    written: Sequence[str],
    spans: np.ndarray,
    confidences: np.ndarray,
) -> Utterance:
    inside = tuple(map(tuple, (spans - start).round(3).clip(0, end - start).tolist()))
    sure = tuple(confidences.round(3).tolist())
    return Utterance(start, end, _text(written), tuple(words), inside, sure)


def _text(written: Iterable[str]) -> str:
    return " ".join("".join(written).split())


def _as_timed(
    source: Source, audio: Audio, passages: Sequence[Passage], on_skip: OnSkip
) -> Iterator[Utterance]:
    """Trust the text's own times. Without listening, nothing can be split between its words."""
    usable = []
    for passage in passages:
        if passage.start >= audio.duration or passage.end > audio.duration + 0.5:
            on_skip(skip(source, PAST_THE_END, passage.row))
        elif passage.end - passage.start > LONGEST_UNALIGNED:
            cause = f"lasts over {LONGEST_UNALIGNED:.0f} s, and only --align can split it"
            on_skip(skip(source, cause, passage.row))
        else:
            usable.append(passage)
    if passages[0].start >= audio.duration:
        raise past_the_end(source, audio)
    spans = np.reshape([(each.start, each.end) for each in usable], (-1, 2))
    for part in pauses.group(spans, pauses.gaps(spans) > -0.1):
        text = _text(word for each in usable[part] for word in each.written)
        words = tuple(word for each in usable[part] for word in each.words)
        end = min(float(spans[part, 1].max()), audio.duration)
        yield Utterance(usable[part.start].start, end, text, words)


def _at_pauses(audio: Audio) -> Iterator[Utterance]:
    spans = pauses.find_speech(audio)
    if not len(spans):
        raise InputError(audio.path, "holds no speech, only steady sound. Check the recording.")
    if audio.duration <= pauses.LONGEST:
        yield Utterance(0.0, audio.duration)
        return
    gaps = np.append(pauses.gaps(spans), np.inf)
    for part in pauses.group(spans, gaps[:-1] > _PHRASE_PAUSE):
        first, last = spans[part.start, 0], spans[part.stop - 1, 1]
        if last - first >= _BRIEFEST:
            yield Utterance(*pauses.widen(audio, first, last, gaps[part.start], gaps[part.stop]))
