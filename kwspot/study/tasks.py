"""A study's recordings and tasks."""

from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Tasks
from kwspot.files.paths import safe_name
from kwspot.study.options import count_options
from kwspot.study.store import Study
from kwspot.terms import UNKNOWN

CLIPS = "clips"  # the folder, inside the study's
ALIGNED = ["aligned_start", "aligned_end", "aligned_confidence"]

_COLUMNS: dict[str, type] = {
    "name": object,
    "language": object,
    "duration": float,
    "options": object,
    "native": object,
    "text": object,
    "key": int,
    "utterance": object,
    "recording": object,
    "offset": float,
    "clip": object,
    **dict.fromkeys(ALIGNED, float),
}


def add_recording(
    study: Study, path: Path, *, duration: float, name: str = "", fingerprint: str | None = None
) -> int:
    """Store a recording under `name` or its file's stem, numbered if taken, and give its id."""
    name = stem = safe_name(name or path.stem)
    number = 1
    while study.value("SELECT 1 FROM recordings WHERE name = ?", name):
        number += 1
        name = f"{stem}_{number}"
    return int(
        study.value(
            "INSERT INTO recordings (name, path, duration, fingerprint) VALUES (?, ?, ?, ?)"
            " RETURNING id",
            *(name, str(path.absolute()), duration, fingerprint),
        )
    )


def move_recording(study: Study, recording: int, path: Path) -> None:
    update = "UPDATE recordings SET path = ? WHERE id = ?"
    study.db.execute(update, (str(path.absolute()), recording))


def renew_recording(study: Study, recording: int, duration: float, fingerprint: str) -> None:
    update = "UPDATE recordings SET duration = max(duration, ?), fingerprint = ? WHERE id = ?"
    study.db.execute(update, (duration, fingerprint, recording))


def read_recordings(study: Study) -> pd.DataFrame:
    """Columns name, path, duration and fingerprint, indexed by id."""
    query = "SELECT id, name, path, duration, fingerprint FROM recordings ORDER BY id"
    return study.frame(
        query, id=int, name=object, path=object, duration=float, fingerprint=object
    ).set_index("id")


def count_tasks(study: Study) -> int:
    return int(study.value("SELECT coalesce(max(id) + 1, 0) FROM tasks"))


def add_tasks(study: Study, tasks: pd.DataFrame) -> None:
    """Append tasks, given in the columns of the `tasks` table in schema.sql.

    Only name, language, duration and options are needed.
    """
    defaults = {
        "native": tasks["options"],
        "text": "",
        "key": UNKNOWN,
        "utterance": tasks["name"],
        "offset": 0.0,
    }
    missing = {name: value for name, value in defaults.items() if name not in tasks}
    with study.transaction():
        ids = count_tasks(study) + np.arange(len(tasks))
        study.insert("tasks", tasks.assign(id=ids, **missing))
        study.touch()


def set_audio(study: Study, tasks: pd.DataFrame) -> None:
    """Give stored tasks, by id, a recording, an offset, a clip and an utterance."""
    study.db.executemany(
        "UPDATE tasks SET recording = ?, offset = ?, clip = ?, utterance = ? WHERE id = ?",
        tasks[["recording", "offset", "clip", "utterance"]].assign(id=tasks.index).to_numpy(object),
    )


def read_tasks(study: Study, *columns: str) -> pd.DataFrame:
    """The `tasks` table, or just those `columns`, indexed by id (0, 1, 2, ...).

    `recording` and `clip` are None for a task without audio.
    """
    types = {name: _COLUMNS[name] for name in columns or _COLUMNS}
    return study.frame(f"SELECT {', '.join(types)} FROM tasks ORDER BY id", **types)


def task_arrays(study: Study, tasks: pd.DataFrame | None = None) -> Tasks:
    """The tasks as aggregators take them. Languages are numbered in the order of their codes.

    Pass the frame from `read_tasks` if you have it already.
    """
    tasks = read_tasks(study) if tasks is None else tasks
    # A listener cannot be scored against itself.
    rehearsal = study.setting("rehearsal") or {}
    aligned = tasks[ALIGNED].to_numpy(copy=True).T
    if rehearsal.get("truth") in ("aligner", "made-up"):
        aligned[:] = np.nan
    return Tasks(
        duration=tasks["duration"].to_numpy(),
        options=count_options(tasks["options"]),
        language=pd.factorize(tasks["language"], sort=True)[0],
        utterance=pd.factorize(tasks["utterance"])[0],
        key=tasks["key"].to_numpy(),
        aligned_start=aligned[0],
        aligned_end=aligned[1],
        aligned_confidence=aligned[2],
    )
