"""What `build` leaves in a study."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from kwspot.errors import InputError
from kwspot.files.tables import read_table, write_table
from kwspot.study.earlier import Stored
from kwspot.study.store import Study, check_is_no_file
from kwspot.study.tasks import (
    CLIPS,
    add_recording,
    add_tasks,
    move_recording,
    read_recordings,
    read_tasks,
    renew_recording,
)
from kwspot.tasks.preparation import Job, Prepared
from kwspot.tasks.records import Keyword, Task
from kwspot.tasks.skips import Skip

SKIPPED = "skipped.csv"
_LOCK = ".build.lock"


@contextmanager
def building(folder: Path) -> Iterator[None]:
    """Keep other builds out of `folder`, and leave no empty folder behind."""
    check_is_no_file(folder)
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


def store_tasks(
    folder: Path,
    tasks: Mapping[Job, list[Task]],
    prepared: Mapping[Job, Prepared],
    known: Mapping[Job, Stored],
) -> None:
    """Add the tasks, and their recordings unless they are `known`: all or none."""
    with Study.create(folder) as study, study.transaction():
        ids = {
            job: known[job].id if job in known else _add_recording(study, job, prepared[job])
            for job in tasks
        }
        names = read_recordings(study)["name"].to_dict()
        counts = Counter(read_tasks(study, "recording")["recording"])
        rows = []
        for job, made in tasks.items():
            for task in made:
                recording, row = ids[job], _row(task, job, prepared[job])
                counts[recording] += 1
                name = _name(names[recording], counts[recording], row)
                rows.append({"name": name, "recording": recording, **row})
        add_tasks(study, pd.DataFrame(rows))


def store_changes(
    folder: Path, known: Mapping[Job, Stored], prepared: Mapping[Job, Prepared]
) -> None:
    """Note where `known` recordings are now, as exports point to them, and what was read anew."""
    if not known:
        return
    with Study.open(folder) as study, study.transaction():
        for job, stored in known.items():
            if job.source.path != stored.path and stored.has_gone:
                move_recording(study, stored.id, job.source.path)
            if job in prepared and prepared[job].duration:
                renew_recording(study, stored.id, prepared[job].duration, job.fingerprint)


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


def _add_recording(study: Study, job: Job, prepared: Prepared) -> int:
    path, name = job.source.path, job.source.name
    return add_recording(
        study, path, name=name, duration=prepared.duration, fingerprint=job.fingerprint
    )


def _name(recording: str, number: int, row: Mapping[str, Any]) -> str:
    """Names count through a recording, so they say nothing of keys. They end in a digest of the
    clip and the options, so that answers to another study's tasks cannot pass for these."""
    digest = hashlib.blake2b(f"{row['utterance']} {row['options']}".encode(), digest_size=2)
    return f"{recording}-{number:04d}-{digest.hexdigest()}"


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
        "utterance": f"{job.sound} {utterance.start:.3f}",  # the same in a copy of the recording
        "offset": utterance.start,
        "clip": f"{CLIPS}/{job.folder.name}/{utterance.clip.name}",
        "aligned_start": keyword.start,
        "aligned_end": keyword.end,
        "aligned_confidence": keyword.confidence,
    }
