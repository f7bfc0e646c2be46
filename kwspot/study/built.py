"""What `build` reads from a study, and what it leaves there."""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from kwspot.errors import InputError
from kwspot.files.tables import read_table, write_table
from kwspot.study.store import Study
from kwspot.study.tasks import (
    CLIPS,
    add_recording,
    add_tasks,
    move_recording,
    read_recordings,
    read_tasks,
)
from kwspot.tasks.preparation import Job, Prepared
from kwspot.tasks.records import Keyword, Task
from kwspot.tasks.skips import Skip
from kwspot.terms import NONE, UNKNOWN

SKIPPED = "skipped.csv"
_LOCK = ".build.lock"
_KNOWN_TASKS = 500  # enough to supply distractors


@dataclass(frozen=True)
class Earlier:
    """What the study held before this build."""

    recordings: pd.DataFrame
    table: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "Earlier":
        columns = ["language", "native", "key", "utterance"]
        if not Study.exists(folder):
            return cls(pd.DataFrame(columns=["path", "fingerprint"]), pd.DataFrame(columns=columns))
        with Study.create(folder) as study, study.transaction(write=False):
            return cls(read_recordings(study), read_tasks(study, *columns))

    def recognise(self, jobs: Sequence[Job]) -> tuple[list[Job], dict[int, Path]]:
        """The jobs that are new, and where the recordings that were moved or renamed are now.

        A file with a stored recording's content is that recording if it has the same name, or if
        the stored file is gone. A copy under another name is new: it may have other subtitles.
        """
        paths = self.recordings["path"].map(Path)
        stored = list(zip(paths.index, paths, self.recordings["fingerprint"], strict=True))
        named = {(mark, path.name): number for number, path, mark in stored}
        gone = {number: mark for number, path, mark in stored if not path.exists()}
        moved, unnamed = {}, []
        for job in jobs:
            number = named.get((job.fingerprint, job.source.path.name))
            if number is None:
                unnamed.append(job)
            elif gone.pop(number, None):
                moved[number] = job.source.path
        unclaimed = {mark: number for number, mark in gone.items()}
        # Clips keep the first name that a recording had, and must not be written over.
        folders = {utterance.partition("/")[0] for utterance in self.table["utterance"]}
        new = []
        for job in unnamed:
            if job.fingerprint in unclaimed:
                moved[unclaimed.pop(job.fingerprint)] = job.source.path
            elif job.folder.name not in folders:
                new.append(job)
        return new, moved

    @property
    def tasks(self) -> int:
        return len(self.table)

    def words(self, language: str) -> list[str]:
        natives = self.table["native"][self.table["language"] == language].tail(_KNOWN_TASKS)
        return [word for options in natives for word in options.split("|")]

    def owed(self, language: str, share: float) -> float:
        """The keywords that rounding has left owing. Other shares in the past are not made up."""
        keys = self.table["key"][self.table["language"] == language]
        owed = share * (keys != UNKNOWN).sum() - (keys > NONE).sum()
        return float(owed) if abs(owed) < 1 else 0.0


@contextmanager
def building(folder: Path) -> Iterator[None]:
    """Keep other builds out of `folder`, and leave no empty folder behind."""
    if folder.is_file():
        raise InputError(folder, "this is a file. The first argument is the study's folder.")
    made = [place for place in (folder / CLIPS, folder) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _LOCK, timeout=0):
            try:
                yield
            finally:
                with suppress(OSError):  # as soon as one holds anything
                    (folder / _LOCK).unlink()
                    for place in filter(Path.exists, made):
                        place.rmdir()
    except Timeout as error:
        raise InputError(folder, "another build is adding to it. Wait for that to end.") from error


def store_moves(folder: Path, moved: Mapping[int, Path]) -> None:
    """Note where recordings are now, as some exports point to them."""
    if moved:
        with Study.open(folder) as study, study.transaction():
            for recording, path in moved.items():
                move_recording(study, recording, path)


def store_tasks(
    folder: Path, tasks: Mapping[Job, list[Task]], prepared: Mapping[Job, Prepared]
) -> None:
    """Add the recordings and their tasks, all or none."""
    with Study.create(folder) as study, study.transaction():
        taken = set(read_tasks(study, "name")["name"])
        rows = []
        for job, made in tasks.items():
            source, outcome = job.source, prepared[job]
            recording = add_recording(
                study,
                source.path,
                name=source.name,
                duration=outcome.duration,
                fingerprint=job.fingerprint,
            )
            for task, name in zip(made, _names(source.name, taken), strict=False):
                rows.append({"name": name, "recording": recording, **_row(task, job, outcome)})
        add_tasks(study, pd.DataFrame(rows))


def remove_unused(prepared: Mapping[Job, Prepared], tasks: Mapping[Job, list[Task]]) -> None:
    """Delete the clips that no task plays, and what was saved for resuming."""
    for job, outcome in prepared.items():
        if job not in tasks:
            shutil.rmtree(job.folder, ignore_errors=True)
            continue
        used = {outcome.utterances[task.utterance].clip for task in tasks[job]}
        for file in set(job.folder.iterdir()) - used:
            file.unlink(missing_ok=True)


def write_skipped(folder: Path, skipped: Sequence[Skip], tried: Collection[Path]) -> None:
    """List what this build left out, after what earlier ones did of files not `tried` again."""
    path, columns = folder / SKIPPED, ["file", "row", "time", "cause"]
    rows = [(str(skip.file), skip.row, skip.time, skip.cause) for skip in skipped]
    table = pd.DataFrame(rows, columns=columns).astype({"row": "Int64", "time": float}).round(2)
    with suppress(InputError):  # there is no earlier list
        earlier = read_table(path, required=columns)
        gone = {file for file in set(earlier["file"]) if not Path(file).is_file()}
        kept = earlier[~earlier["file"].isin({*gone, *table["file"], *map(str, tried)})]
        table = pd.concat([kept, table.astype("string").fillna("")])
    if table.empty:
        path.unlink(missing_ok=True)
    else:
        write_table(table, path)


def _names(recording: str, taken: set[str]) -> Iterator[str]:
    """Task names count through a recording, so they say nothing of keys."""
    for number in count(1):
        if (name := f"{recording}-{number:04d}") not in taken:
            taken.add(name)
            yield name


def _row(task: Task, job: Job, prepared: Prepared) -> dict[str, Any]:
    utterance = prepared.utterances[task.utterance]
    keyword = task.keyword or Keyword(task.options[0])
    return {
        "language": job.source.language,
        "duration": round(utterance.end - utterance.start, 7),
        "options": "|".join(word.spelling for word in task.options),
        "native": "|".join(word.native for word in task.options),
        "text": utterance.text,
        "key": task.key,
        "utterance": f"{job.folder.name}/{utterance.clip.stem}",
        "offset": utterance.start,
        "clip": f"{CLIPS}/{job.folder.name}/{utterance.clip.name}",
        "aligned_start": keyword.start,
        "aligned_end": keyword.end,
        "aligned_confidence": keyword.confidence,
    }
