"""Recordings in, tasks out.

Recordings are prepared one by one, in parallel and with no randomness. Tasks are then designed for
each language as a whole, and stored in one transaction. So the study depends on the recordings and
the seed, but not on cores, order or interruptions.
"""

import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

import numpy as np

from kwspot.audio.recognition import DEFAULT_MODEL, check_model
from kwspot.errors import InputError, KwspotError, StrPath
from kwspot.study.built import (
    building,
    remove_unused,
    store_changes,
    store_tasks,
    write_skipped,
)
from kwspot.study.earlier import Earlier
from kwspot.study.runners import run_locally, run_on_cluster
from kwspot.study.store import Study
from kwspot.study.tasks import CLIPS
from kwspot.tasks.design import Designer
from kwspot.tasks.lists import read_corpus, read_keywords, usable_keywords
from kwspot.tasks.preparation import Job, Prepared, saved, sound_digest, text_digest
from kwspot.tasks.records import Design, Task
from kwspot.tasks.skips import Skip, nothing_left
from kwspot.tasks.sources import Source, find_sources
from kwspot.tasks.vocabulary import Vocabulary
from kwspot.terms import NONE, UNKNOWN, Progress, no_progress

_NOTE_WIDTH = 300
_RANKED_PER_OPTION = 3  # keywords that are too alike cannot share a task, so some more are kept


@dataclass(frozen=True)
class Counts:
    """Tasks by what their key says."""

    keyword: int
    none: int
    unknown: int

    @classmethod
    def of(cls, keys: Iterable[int]) -> "Counts":
        counts = Counter(min(key, 0) for key in keys)
        return cls(counts[0], counts[NONE], counts[UNKNOWN])

    @property
    def total(self) -> int:
        return self.keyword + self.none + self.unknown


@dataclass(frozen=True)
class Built:
    """What a build added to the study."""

    languages: dict[str, Counts]
    recordings: int
    present: int  # recordings that the study had already
    skipped: tuple[Skip, ...]
    notes: tuple[str, ...]  # what was corrected or is worth knowing

    @property
    def tasks(self) -> int:
        return sum(counts.total for counts in self.languages.values())


def build(
    study: StrPath,
    media: StrPath | Iterable[StrPath],
    *,
    language: str | None = None,
    seed: int = 0,
    options: int = Design.options,
    none_share: float = Design.none_share,
    tasks_per_utterance: int = Design.tasks_per_utterance,
    closeness: float | None = None,
    keywords: StrPath | None = None,
    search_share: float = Design.search_share,
    asr: StrPath | None = None,
    corpus: StrPath | None = None,
    align: bool = True,
    encoding: str | None = None,
    cores: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Built:
    """Make tasks from the recordings in `media`, and add them to a new or existing study.

    Each utterance with text gives `tasks_per_utterance` tasks of `options` words, and `none_share`
    of the tasks have no keyword. `closeness`, from 0 to 1, makes distractors sound ever more like
    the clip's words; `corpus` is a text to use in place of the built-in one.

    `keywords` is a list of the only words to ask about. Audio without text needs it, or `asr` (a
    Whisper model's hub name or folder, or "auto"), and gives tasks with no key; `search_share`
    keeps only the most promising of those.

    The work is spread over `cores` (default: all), or the Dask cluster at `scheduler`. What cannot
    be used is skipped and listed; KwspotError is raised only if that is everything.
    """
    design = Design(options, none_share, tasks_per_utterance, closeness, search_share)
    if keywords and none_share == 1:
        raise KwspotError("--none-share 1 leaves no task for --keywords. Give a smaller share.")
    if search_share < 1 and not keywords:
        raise KwspotError("--search-share is for --keywords. Give a list, or leave it out.")
    folder = Path(os.path.abspath(study))  # noqa: PTH100 (as the cluster's workers will see it)
    skipped: list[Skip] = []
    sources = find_sources(
        media,
        language=language,
        encoding=encoding,
        exclude=lambda place: place == folder / CLIPS or _holds_clips(place),
        on_skip=skipped.append,
    )
    vocabularies = _vocabularies(sources, seed, corpus, encoding)
    listed = {}
    if keywords and sources:
        entries = read_keywords(Path(keywords), encoding=encoding)
        listed = usable_keywords(Path(keywords), entries, vocabularies.values(), skipped.append)
    jobs = []
    for source in sources:
        try:
            jobs.append(_job(source, folder, design, align, listed, _model(asr)))
        except InputError as error:
            skipped.append(Skip.of(error))

    with building(folder):
        earlier = Earlier.read(folder)
        new, known = earlier.recognise(jobs, skipped.append)
        prepared = _prepare(new, cores, scheduler, progress)
        for job in prepared.keys() & known.keys():
            prepared[job] = earlier.unasked(known[job], prepared[job])
        skipped += [skip for outcome in prepared.values() for skip in outcome.skipped]
        tasks: dict[Job, list[Task]] = {}
        for done, (code, vocabulary) in enumerate(vocabularies.items()):
            progress("Choosing words", done, len(vocabularies))
            vocabulary.heard.update(dict.fromkeys(earlier.words(code)))
            rng, owed = _generator(seed, code, earlier.tasks), earlier.owed(code, 1 - none_share)
            designer = Designer(vocabulary, design, rng, skipped.append, listed.get(code, ()), owed)
            tasks.update(designer.tasks(prepared))
        if tasks:
            store_tasks(folder, {job: tasks[job] for job in new if job in tasks}, prepared, known)
        store_changes(folder, known, prepared)
        remove_unused(prepared, tasks)
        if not (tasks or known):
            raise nothing_left(skipped)
        tried = {file for job in new for file in (job.source.path, job.source.told_in)}
        write_skipped(folder, skipped, tried | ({Path(keywords)} if keywords else set()))
    notes = [f"{job.source.path.name}: {note}" for job in tasks for note in prepared[job].notes]
    notes += [*_copies(tasks, known, earlier), *_not_found(listed, tasks)]
    return Built(
        _counts(tasks), len(tasks), len(known.keys() - tasks), tuple(skipped), tuple(notes)
    )


def _holds_clips(folder: Path) -> bool:
    return folder.name == CLIPS and Study.exists(folder.parent)


def _counts(tasks: Mapping[Job, list[Task]]) -> dict[str, Counts]:
    keys: dict[str, list[int]] = defaultdict(list)
    for job, made in tasks.items():
        keys[job.source.language] += [task.key for task in made]
    return {code: Counts.of(keys[code]) for code in keys}


def _copies(added: Iterable[Job], known: Container[Job], earlier: Earlier) -> list[str]:
    """A note on each new recording that has another's bytes."""
    first = {each.sound: each.path for each in earlier.recordings}
    return [
        f"{job.source.path.name}: a copy of {first[job.sound]}, so its speech is asked about twice"
        for job in added
        if job not in known and first.setdefault(job.sound, job.source.path) != job.source.path
    ]


def _not_found(listed: Mapping[str, tuple[str, ...]], tasks: Mapping[Job, list[Task]]) -> list[str]:
    """A note on the listed keywords that the text gave no task for."""
    told = [job for job in tasks if job.source.has_text]
    sought = {
        word for code in {job.source.language for job in told} for word in listed.get(code, ())
    }
    found = {task.keyword.word.native for job in told for task in tasks[job] if task.keyword}
    missing = shorten(", ".join(sorted(sought - found)), _NOTE_WIDTH)
    return [f"Keywords not said clearly and once in any utterance: {missing}"] if missing else []


def _generator(seed: int, language: str, *more: int) -> np.random.Generator:
    """One stream a language, so that adding a language changes no other's tasks."""
    return np.random.default_rng([seed, zlib.crc32(language.encode()), *more])


def _vocabularies(
    sources: Sequence[Source], seed: int, corpus: StrPath | None, encoding: str | None
) -> dict[str, Vocabulary]:
    codes = sorted({source.language for source in sources})
    if corpus and len(codes) > 1:
        cause = (
            f"serves one language, and the recordings are in {', '.join(codes)}. Build each apart."
        )
        raise InputError(corpus, cause)
    return {
        code: Vocabulary(
            code,
            _generator(seed, code),
            read_corpus(Path(corpus), code, encoding=encoding) if corpus else None,
        )
        for code in codes
    }


def _model(asr: StrPath | None) -> str | None:
    if asr and Path(asr).is_dir():
        return str(Path(asr).absolute())
    return DEFAULT_MODEL if asr == "auto" else str(asr) if asr else None


def _job(
    source: Source,
    folder: Path,
    design: Design,
    align: bool,
    listed: Mapping[str, tuple[str, ...]],
    model: str | None,
) -> Job:
    if listed and not listed[source.language]:
        raise InputError(source.path, f"no keyword is in its language ({source.language})")
    if not (source.has_text or listed or model):
        cause = "has no subtitles or text beside it. Add them, or pass --keywords or --asr"
        raise InputError(source.path, cause)
    try:
        digests = sound_digest(source.path), text_digest(source)
    except OSError as error:
        raise InputError(source.path, f"cannot be read ({error.strerror})") from error
    clips = folder / CLIPS / f"{source.name}-{zlib.crc32(repr(digests).encode()):08x}"
    if source.has_text:
        return Job(source, clips, *digests, align)
    ranked = _RANKED_PER_OPTION * design.options * design.tasks_per_utterance
    return Job(source, clips, *digests, align, listed.get(source.language, ()), ranked, model)


def _prepare(
    jobs: Sequence[Job], cores: int | None, scheduler: str | None, progress: Progress
) -> dict[Job, Prepared]:
    done = {job: outcome for job in jobs if (outcome := saved(job))}
    if left := [job for job in jobs if job not in done]:
        for model in {job.asr for job in left if job.asr and not scheduler}:
            check_model(model)
        progress("Listening", len(done), len(jobs))
        outcomes = (
            run_on_cluster(left, scheduler) if scheduler else run_locally(left, cores, progress)
        )
        for number, outcome in outcomes:
            done[left[number]] = outcome
            progress("Listening", len(done), len(jobs))
    return {job: done[job] for job in jobs}
