"""All the listening that one recording needs. This is what runs on each core or cluster worker.

The outcome is saved beside the clips, so an interrupted build takes up where it stopped.
"""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError
from rapidfuzz import fuzz, process
from threadpoolctl import ThreadpoolController

from kwspot.audio.clips import read_clip
from kwspot.audio.recognition import UnknownToModelError, transcribe
from kwspot.audio.search import score_keywords
from kwspot.errors import InputError, KwspotError, MissingExtraError
from kwspot.files.paths import replacing
from kwspot.tasks.records import Ranking
from kwspot.tasks.skips import Skip
from kwspot.tasks.sounds import sound_of
from kwspot.tasks.sources import Source
from kwspot.tasks.spelling.romanize import pronounceable, romanize, voice_for
from kwspot.tasks.utterances import Utterance, cut_utterances
from kwspot.tasks.words import split_words
from kwspot.terms import Progress, no_progress

_SAVED = "prepared.json"
_DIGITS = 16
_VERSION = version("kwspot")


@dataclass(frozen=True, eq=False)
class Job:
    """A recording, the folder for its clips, and how to listen to it."""

    source: Source
    folder: Path
    sound: str  # from `sound_digest`
    text: str  # from `text_digest`
    align: bool = True
    # For a recording without text:
    keywords: tuple[str, ...] = ()
    ranked: int = 0  # how many of them to keep for each clip
    asr: str | None = None

    @property
    def fingerprint(self) -> str:
        return f"{self.sound}-{self.text}"


@dataclass(frozen=True)
class Prepared:
    """A recording's utterances and, if it has no text, a guess at what each holds."""

    duration: float = 0.0
    utterances: tuple[Utterance, ...] = ()
    spellings: dict[str, str] = field(default_factory=dict)  # slow in some languages
    rankings: tuple[Ranking, ...] = ()
    hypotheses: tuple[str, ...] = ()
    skipped: tuple[Skip, ...] = ()
    notes: tuple[str, ...] = ()
    stamp: str = ""  # of all that it was made from


_JSON = TypeAdapter(Prepared)
# Sums, and so results, would depend on the number of threads. Finding the pools is slow.
_thread_pools = cache(ThreadpoolController)


def sound_digest(path: Path) -> str:
    """Tells a recording again under any name: its size, and its first and last megabyte."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for start in (0, max(size - 2**20, 0)):
            file.seek(start)
            digest.update(file.read(2**20))
    return digest.hexdigest()[:_DIGITS]


def text_digest(source: Source) -> str:
    """Empty for a recording without text."""
    if source.subtitles:
        with source.subtitles.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS]
    return hashlib.sha256(source.text.encode()).hexdigest()[:_DIGITS] if source.text else ""


def saved(job: Job) -> Prepared | None:
    """The outcome of an earlier run of this very job, if its clips are still there."""
    try:
        prepared = _JSON.validate_json((job.folder / _SAVED).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    moved = [replace(each, clip=job.folder / each.clip.name) for each in prepared.utterances]
    if prepared.stamp == _stamp(job) and all(each.clip.is_file() for each in moved):
        return replace(prepared, utterances=tuple(moved))
    return None


def prepare(job: Job, progress: Progress = no_progress) -> Prepared:
    """Cut, check and search one recording. If it cannot be used, the outcome says why."""
    if prepared := saved(job):  # a cluster repeats what a dead worker had finished
        return prepared
    shutil.rmtree(job.folder, ignore_errors=True)
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            prepared = replace(_listen(job, progress), stamp=_stamp(job))
    except InputError as error:
        return Prepared(skipped=(Skip.of(error),))
    except (MissingExtraError, UnknownToModelError) as error:
        return Prepared(skipped=(Skip(job.source.path, str(error)),))
    except (KwspotError, OSError):
        raise  # a model that cannot be had, or a full disk: no recording would fare better
    except MemoryError:
        cause = "needs more memory than is free. Run the same command with fewer --cores"
        return Prepared(skipped=(Skip(job.source.path, cause),))
    except Exception as error:  # one odd file must not hold up a corpus
        cause = f"met a fault in kwspot, which is worth reporting: {error!r}"
        return Prepared(skipped=(Skip(job.source.path, cause),))
    with replacing(job.folder / _SAVED) as draft:
        draft.write_bytes(_JSON.dump_json(prepared))
    return prepared


def _stamp(job: Job) -> str:
    source = job.source
    settings = (job.align, job.keywords, job.ranked, job.asr, _VERSION)
    made_from = (job.fingerprint, source.language, source.encoding, settings)
    return hashlib.sha256(repr(made_from).encode()).hexdigest()


def _listen(job: Job, progress: Progress) -> Prepared:
    source = job.source
    cut = cut_utterances(source, job.folder, align=job.align, progress=progress)
    notes = (str(cut.correction),) if cut.correction else ()
    prepared = Prepared(
        cut.duration, tuple(cut.utterances), skipped=tuple(cut.skipped), notes=notes
    )
    if source.has_text or not cut.utterances:
        words = sorted({word for utterance in cut.utterances for word in utterance.words})
        spellings = romanize(words, language=source.language)
        return replace(prepared, spellings=dict(zip(words, spellings, strict=True)))
    clips = (read_clip(utterance.clip) for utterance in cut.utterances)
    if job.asr:
        hypotheses = transcribe(clips, source.language, model=job.asr)
        if not job.keywords:
            return replace(prepared, hypotheses=tuple(hypotheses))
        heard, sought = (_sounds(texts, source.language) for texts in (hypotheses, job.keywords))
        scores = process.cdist(heard, sought, scorer=fuzz.partial_ratio)
    else:
        spoken = [
            " ".join(pronounceable(word, source.language) for word in keyword.split())
            for keyword in job.keywords
        ]
        scores = score_keywords(clips, spoken, voice_for(source.language))
    rankings = (
        tuple(
            (job.keywords[at], float(row[at]))
            for at in np.argsort(-row, kind="stable")[: job.ranked]
        )
        for row in np.nan_to_num(scores)
    )
    return replace(prepared, rankings=tuple(rankings))


def _sounds(texts: Sequence[str], language: str) -> list[str]:
    spelled = (romanize(split_words(text, language), language=language) for text in texts)
    return [sound_of("".join(words)) for words in spelled]
