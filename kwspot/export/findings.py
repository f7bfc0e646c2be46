"""A study's results by recording and in the recording's time: what every keyword format writes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import isnan
from pathlib import Path
from typing import Any

from kwspot.aggregation.scoring import MIN_IOU
from kwspot.files.paths import safe_name
from kwspot.files.textgrids import Interval
from kwspot.study.answers import usable_answers
from kwspot.study.options import words_of
from kwspot.study.results import current_results
from kwspot.study.store import Study
from kwspot.study.tasks import read_recordings, read_tasks
from kwspot.terms import Progress

# Line breaks and tabs would end a field, and XML cannot hold the rest.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029\ufffe\uffff]+")


@dataclass(frozen=True)
class Keyword:
    start: float
    end: float
    word: str  # in its own script
    spelling: str
    confidence: float
    review: str  # "", "accepted" or "corrected"
    heard: bool  # if not, it is the key, where the aligner puts it
    task: str
    language: str
    clip: str | None  # relative to the study's folder
    offset: float  # where that clip starts


@dataclass(frozen=True)
class Recording:
    """A source recording or, for a task without audio, that task's clip."""

    name: str  # safe as a file name, and unique in any letter case
    path: Path | None
    duration: float
    utterances: list[Interval] = field(default_factory=list)
    keywords: list[Keyword] = field(default_factory=list)  # in time order
    doubtful: list[Keyword] = field(default_factory=list)  # below the confidence threshold
    unlocated: list[Keyword] = field(default_factory=list)  # their times are the whole clip's
    marks: dict[str, list[Interval]] = field(default_factory=dict)  # by pseudonym


@dataclass(frozen=True)
class Findings:
    """Iterating gives the recordings, and reports progress."""

    study: Path
    output: Path  # where the export will be; a writer may be given a draft of it
    recordings: list[Recording]
    min_confidence: float
    simulated: bool
    answered: bool
    method: str  # empty for the default
    progress: Progress

    def __iter__(self) -> Iterator[Recording]:
        for done, recording in enumerate(self.recordings, 1):
            yield recording
            self.progress("Writing", done, len(self.recordings))

    @property
    def notice(self) -> str:
        """What a reader of any one file must know."""
        partial = "Some keywords only, not a transcript: unmarked speech may hold any word."
        if not self.answered:
            return f"Not from listeners: no answers have been counted yet. {partial}"
        method = f"Aggregated with {self.method}. " if self.method else ""
        return f"{'From simulated answers. ' * self.simulated}{method}{partial}"

    def ids(self) -> dict[str, str]:
        """For each recording's name, an id without spaces."""
        return distinct_names({each.name: "_".join(each.name.split()) for each in self.recordings})


def read_findings(
    study: Study, output: Path, *, min_confidence: float, marks: bool, progress: Progress
) -> Findings:
    """The current results, with each worker's marks if `marks`."""
    results = current_results(study)
    tasks = read_tasks(study).join(results.tasks, how="inner")
    tasks.loc[tasks["recording"].isna(), "offset"] = 0.0
    recordings, homes = _recordings(study, tasks["recording"], tasks["name"], tasks["duration"])
    ids, choice = tasks.index.to_numpy(), tasks["choice"].to_numpy()
    tasks["word"] = words_of(tasks["native"], ids, choice)
    tasks["spelling"] = words_of(tasks["options"], ids, choice)

    heard = set()
    task: Any
    for task, home in zip(tasks.itertuples(), homes, strict=True):
        whole = _placed(home, task.offset, 0, task.duration)
        if (home.name, whole) not in heard:
            heard.add((home.name, whole))
            home.utterances.append((*whole, _printable(task.text or task.name)))
        if task.choice < 0:
            continue
        located = not isnan(task.start)
        keyword = Keyword(
            *(_placed(home, task.offset, task.start, task.end) if located else whole),
            word=_printable(task.word or task.spelling),
            spelling=_printable(task.spelling),
            confidence=round(task.confidence, 4),
            review=task.review,
            heard=bool(task.answers or task.review),
            task=_printable(task.name),
            language=task.language,
            clip=task.clip,
            offset=task.offset,
        )
        (home.keywords if located else home.unlocated).append(keyword)
    for recording in recordings:
        found = _once(recording.keywords)
        recording.keywords[:] = [each for each in found if each.confidence >= min_confidence]
        recording.doubtful[:] = [each for each in found if each.confidence < min_confidence]

    if marks:
        usable, offsets = usable_answers(study), tasks["offset"].tolist()
        answers, pseudonyms = usable.answers, usable.workers["pseudonym"].to_numpy()
        words = words_of(tasks["options"], answers.task, answers.choice)
        columns = (answers.task, pseudonyms[answers.worker], answers.start, answers.end, words)
        rows = zip(*(column[answers.choice >= 0].tolist() for column in columns), strict=True)
        for at, worker, start, end, word in rows:
            mark = (*_placed(homes[at], offsets[at], start, end), _printable(word))
            homes[at].marks.setdefault(worker, []).append(mark)
    origin = results.simulated, results.answers > 0, results.unusual_method
    return Findings(study.folder, output, recordings, min_confidence, *origin, progress)


def distinct_names(wishes: dict[Any, str]) -> dict[Any, str]:
    """Each wished-for name, numbered where it would be another's in any letter case."""
    names, taken = {}, set()
    for owner, wish in wishes.items():
        name, number = wish, 1
        while name.casefold() in taken:
            number += 1
            name = f"{wish}_{number}"
        taken.add(name.casefold())
        names[owner] = name
    return names


def _recordings(
    study: Study, sources: Iterable[int | None], names: Iterable[str], durations: Iterable[float]
) -> tuple[list[Recording], list[Recording]]:
    """All the recordings, and the one that each task belongs to."""
    stored = read_recordings(study)
    facts: dict[object, tuple[str, Path | None, float]] = {
        id: (name, Path(path), duration)
        for id, name, path, duration in stored[["name", "path", "duration"]].itertuples()
    }
    owners = []
    for source, name, duration in zip(sources, names, durations, strict=True):
        owners.append(name if source is None else source)
        if source is None:
            facts[name] = (safe_name(name), None, duration)
    safe = distinct_names({owner: name for owner, (name, _, _) in facts.items()})
    made = {owner: Recording(safe[owner], *known[1:]) for owner, known in facts.items()}
    return list(made.values()), [made[owner] for owner in owners]


def _placed(home: Recording, offset: float, start: float, end: float) -> tuple[float, float]:
    """A span of a clip in its recording's time, rounded so that neighbours meet exactly."""
    return min(round(offset + start, 7), home.duration), min(round(offset + end, 7), home.duration)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _once(keywords: list[Keyword]) -> list[Keyword]:
    """Tasks that share a clip may find the same word at the same place: keep the surest."""
    kept: list[Keyword] = []
    for new in sorted(keywords, key=lambda each: (each.word, each.start)):
        if kept and (old := kept[-1]).word == new.word:
            shared = min(old.end, new.end) - new.start
            if shared >= MIN_IOU * (max(old.end, new.end) - old.start):
                kept[-1] = max(old, new, key=lambda each: (each.review, each.confidence))
                continue
        kept.append(new)
    return sorted(kept, key=lambda each: (each.start, each.end, each.task))
