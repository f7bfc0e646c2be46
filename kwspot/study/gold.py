"""Gold: what an expert marked. It scores results, and never goes into them."""

import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Labels
from kwspot.errors import InputError, StrPath
from kwspot.files.tables import read_table
from kwspot.files.textgrids import Interval, read_words
from kwspot.study.labels import read_labels, store_labels, unlabelled
from kwspot.study.marks import TIME_ALIASES, Faults, check_marks
from kwspot.study.store import Study
from kwspot.study.tasks import read_recordings, read_tasks
from kwspot.terms import NONE, UNKNOWN, Unit


def hold_gold(
    study: StrPath, gold: StrPath, *, unit: Unit = "s", encoding: str | None = None
) -> int:
    """Keep gold in the study, for scoring alone. Returns how many tasks it labels."""
    with Study.open(study) as opened:
        labels = read_gold(opened, gold, unit=unit, encoding=encoding)
        store_labels(opened, "gold", labels)
    return int((labels.choice != UNKNOWN).sum())


def read_gold(
    study: Study, path: StrPath | None = None, *, unit: Unit = "s", encoding: str | None = None
) -> Labels:
    """One label a task, UNKNOWN where the gold says nothing.

    `path` is a table, or a TextGrid or folder of them; without it, the gold that the study holds.
    """
    if path is None:
        return read_labels(study, "gold")
    path, tasks = Path(path), read_tasks(study)
    if path.is_dir() or path.suffix.lower() == ".textgrid":
        labels = _from_textgrids(path, tasks, read_recordings(study), encoding)
    else:
        labels = _from_table(path, tasks, unit, encoding)
    if (labels.choice == UNKNOWN).all():
        cause = "this gold labels no task of the study. Name TextGrids after the recordings."
        raise InputError(path, cause)
    return labels


def find_textgrids(path: Path) -> list[Path]:
    """The TextGrids in and below a folder, or the one that `path` is."""
    files = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() == ".textgrid"]


def _from_table(path: Path, tasks: pd.DataFrame, unit: Unit, encoding: str | None) -> Labels:
    columns = ["task", "word", "start", "end"]
    table = read_table(
        path, required=columns, optional=["source"], aliases=TIME_ALIASES, encoding=encoding
    )
    if "source" in table and (table["source"] == "simulated").any():
        raise InputError(path, "this is a rehearsal's export, and gold is what an expert marked.")
    faults = Faults(path, table)
    try:
        marks = check_marks(faults, tasks.set_index("name"), unit=unit)
    except InputError as error:  # the unit is wrong
        error.cause += " `kwspot gold` takes that option, and keeps the gold for other commands."
        raise
    twice = marks.duplicated("task") & ~marks.duplicated()
    faults.add(twice.to_numpy(), lambda row: f"task {faults.cell(row, 'task')} has two labels")
    faults.raise_first()
    labels = unlabelled(len(tasks))
    for name, values in vars(labels).items():
        values[marks["task"]] = marks[name]
    return labels


def _from_textgrids(
    path: Path, tasks: pd.DataFrame, recordings: pd.DataFrame, encoding: str | None
) -> Labels:
    grids: dict[str, list[Path]] = {}
    for file in find_textgrids(path):
        grids.setdefault(_stem_key(file.stem), []).append(file)
    labels = unlabelled(len(tasks))
    # A task without a recording has a TextGrid of its own, in the clip's time.
    own = tasks["recording"].isna()
    names = tasks["recording"].map(recordings["name"]).astype(object).where(~own, tasks["name"])
    stems = dict(zip(recordings["name"], recordings["path"], strict=True))
    for name, group in tasks.assign(offset=tasks["offset"].where(~own, 0)).groupby(names):
        stem = Path(stems[name]).stem if name in stems else str(name)
        files = grids.get(_stem_key(str(name))) or grids.get(_stem_key(stem), [])
        if len(files) > 1:
            raise InputError(files[1], f"{files[0]} has the same name. Keep one of them.")
        if not files:
            continue
        words = sorted(read_words(files[0], encoding=encoding))
        middles = np.array([(start + end) / 2 for start, end, _ in words])
        for task in group.itertuples():
            inside = np.flatnonzero(
                (middles >= task.offset) & (middles < task.offset + task.duration)
            )
            if found := _find_option(task, [words[index] for index in inside]):
                labels.choice[task.Index], labels.start[task.Index], labels.end[task.Index] = found
    return labels


def _stem_key(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()


def _find_option(task: Any, words: list[Interval]) -> tuple[int, float, float] | None:
    """The label that a clip's words give its task, a row of `read_tasks`; None if in doubt."""
    from kwspot.tasks.words import fold, split_words

    def letters(text: str) -> str:
        tokens = "".join(fold(word, task.language) for word in split_words(text, task.language))
        return "".join(c for c in tokens if unicodedata.category(c)[0] != "P")

    # Compared as runs of letters, a phrase is found however the expert cut it into intervals.
    spoken = [letters(word) for _, _, word in words]
    found = set()
    for slot, forms in enumerate(zip(task.native.split("|"), task.options.split("|"), strict=True)):
        for wanted in {letters(form) for form in forms} - {""}:
            for first in range(len(words)):
                run, last = spoken[first], first
                while run and run != wanted and wanted.startswith(run) and last + 1 < len(words):
                    last += 1
                    run += spoken[last]
                if run == wanted:
                    found.add((slot, words[first][0], words[last][1]))
    if len(found) > 1 or not words:
        return None
    if not found:
        return NONE, np.nan, np.nan
    slot, start, end = found.pop()
    return slot, max(start - task.offset, 0), min(end - task.offset, task.duration)
