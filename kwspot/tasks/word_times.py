"""Word times for recordings and their text, as TextGrids: the work of `kwspot align`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from kwspot.audio.clips import open_audio
from kwspot.audio.ctc import DEFAULT_MODEL, CtcModel
from kwspot.errors import InputError, MissingExtraError, StrPath
from kwspot.files.textgrids import read_tiers, write_textgrid
from kwspot.tasks.passages import Guide, Listener, check_audible, is_single, read_passages
from kwspot.tasks.skips import OnSkip, Skip, nothing_left
from kwspot.tasks.sources import Source, find_sources
from kwspot.tasks.spelling.romanize import romanize
from kwspot.terms import Progress, no_progress


@dataclass(frozen=True)
class WordTime:
    """A word's span in the recording's time, and the chance that the span is right."""

    start: float
    end: float
    word: str
    confidence: float


@dataclass(frozen=True)
class Aligned:
    """The words of each TextGrid written, and what was left out or corrected."""

    textgrids: dict[Path, tuple[WordTime, ...]]
    skipped: tuple[Skip, ...]
    notes: tuple[str, ...]


def align(
    media: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    language: str | None = None,
    aligner: Literal["dtw", "ctc"] = "dtw",
    model: str | None = None,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Aligned:
    """Write NAME.TextGrid, with tiers `words` and `confidence`, to `output` for each recording.

    A recording that cannot be aligned is skipped; if none can be, that is an error. `model`
    names a CTC model, and implies that aligner.
    """
    if Path(output).is_file():
        raise InputError(output, "this is a file. Name a folder for the TextGrids.")
    skipped: list[Skip] = []
    sources = find_sources(media, language=language, encoding=encoding, on_skip=skipped.append)
    with_ctc = sources and (aligner == "ctc" or model)
    guide = partial(_cores, CtcModel(model or DEFAULT_MODEL)) if with_ctc else None
    textgrids, notes = {}, []
    for done, source in enumerate(sources):
        progress("Recordings", done, len(sources))
        target = Path(output) / f"{source.name}.TextGrid"
        try:
            _check_replaceable(target)
            textgrids[target], note = _align_one(source, target, guide, skipped.append, progress)
            notes += [f"{source.path.name}: {note}"] if note else []
        except InputError as error:
            skipped.append(Skip.of(error))
        except MissingExtraError as error:
            skipped.append(Skip(source.path, str(error)))
    if not textgrids:
        raise nothing_left(skipped)
    return Aligned(textgrids, tuple(skipped), tuple(notes))


def _align_one(
    source: Source, target: Path, guide: Guide | None, on_skip: OnSkip, progress: Progress
) -> tuple[tuple[WordTime, ...], str]:
    if not source.has_text:
        beside = source.path.with_suffix(".txt").name
        raise InputError(source.path, f"has no text. Put subtitles or {beside} beside it.")
    with open_audio(source.path) as audio:
        check_audible(audio)
        listener = Listener(source, audio, guide=guide)
        passages = read_passages(source, audio, on_skip)
        # A sentence that fits badly is more often noisy than wrong, and its confidences say so.
        if is_single(source, audio) and (
            heard := listener.hear(passages[0].words, 0, audio.duration)
        ):
            passages = [replace(passages[0], heard=heard)]
            note = "the text may not be what is said." if heard.match < listener.spoken else ""
        else:
            passages = [
                passage for run in listener.align(passages, on_skip, progress) for passage in run
            ]
            note = str(listener.correction or "")
    words = tuple(
        WordTime(round(start, 3), round(end, 3), word, round(confidence, 3))
        for each in passages
        if each.heard
        for (start, end), word, confidence in zip(
            each.heard.spans.tolist(), each.words, each.heard.confidences.tolist(), strict=True
        )
    )
    tiers = {
        "words": [(each.start, each.end, each.word) for each in words],
        "confidence": [(each.start, each.end, f"{each.confidence:.3f}") for each in words],
    }
    write_textgrid(target, audio.duration, tiers)
    return words, note


def _check_replaceable(target: Path) -> None:
    """Hand-made word times go by the same name, and must not be lost to a slip in `-o`."""
    if target.exists() and set(read_tiers(target)) != {"words", "confidence"}:
        raise InputError(target, "exists, and kwspot align did not write it. Name another folder.")


def _cores(model: CtcModel, samples: np.ndarray, words: Sequence[str], language: str) -> np.ndarray:
    """A model that has only English letters hears other languages by their spellings."""
    knows_script = language == "en" or not "".join(model.letters).isascii()
    spellings = [
        word if knows_script and word[0].lower() in model.letters else spelling
        for word, spelling in zip(words, romanize(words, language=language), strict=True)
    ]
    return model.cores(samples, spellings)
