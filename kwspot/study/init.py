"""A study from a table of tasks that were made elsewhere."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.errors import InputError, StrPath
from kwspot.files.cells import map_distinct, parse_numbers
from kwspot.files.tables import read_table
from kwspot.languages import UnknownLanguageError, language_code
from kwspot.study.marks import ROUNDING, Faults
from kwspot.study.options import choices_of, fold_word, says_none
from kwspot.study.store import Study
from kwspot.study.tasks import (
    ALIGNED,
    CLIPS,
    add_recording,
    add_tasks,
    read_recordings,
    read_tasks,
    set_audio,
)
from kwspot.terms import MAX_OPTIONS, UNKNOWN, Progress, no_progress

MAX_DURATION = 300  # seconds a clip
_OPTIONAL = ["audio", "offset", "text", "native", "key", *ALIGNED]


@dataclass(frozen=True)
class Initialised:
    """What `init` did."""

    added: int
    known: int  # tasks that the study had already
    missing_audio: list[Path]  # named in the table, but not there


def init(
    study: StrPath,
    table: StrPath,
    *,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Initialised:
    """Make a study from a tasks table, or add the table's new tasks and audio to one."""
    required = ["task", "language", "duration", "options"]
    cells = read_table(table, required=required, optional=_OPTIONAL, encoding=encoding)
    if cells.empty:
        raise InputError(table, "the table has no tasks.")
    faults = Faults(table, cells.reindex(columns=[*required, *_OPTIONAL], fill_value=""))
    tasks = _check_tasks(faults)
    audio = map_distinct(faults.table["audio"], lambda cell: _locate(cell, Path(table).parent))
    faults.raise_first()

    with Study.create(study) as opened:
        stored = read_tasks(opened)
        tasks.index = pd.Index(stored["name"]).get_indexer(pd.Index(tasks["name"]))
        new = tasks.index < 0
        if not new.all():
            fixed = ["language", "options", *(["key"] if "key" in cells else [])]
            before = stored.iloc[tasks.index].set_axis(tasks.index)
            changed = (before[fixed] != tasks[fixed]).any(axis=1).to_numpy() | (
                abs(before["duration"].to_numpy() - tasks["duration"].to_numpy()) > ROUNDING
            )
            faults.add(
                changed & ~new,
                lambda row: (
                    f"the study has another task named {faults.cell(row, 'task')}, "
                    "with another language, duration, key or options"
                ),
            )
            faults.raise_first("Rename it, or start a new study.")
            cut = [bool(clip) and (opened.folder / clip).is_file() for clip in before["clip"]]
            audio[np.array(cut) & ~new] = None
        tasks["path"] = audio
        tasks, durations = _cut_clips(opened, tasks, progress)
        with opened.transaction():
            known = read_recordings(opened)
            ids = dict(zip(map(Path, known["path"]), known.index, strict=True))
            for path in sorted(durations.keys() - ids.keys()):
                ids[path] = add_recording(opened, path, duration=durations[path])
            tasks["recording"] = pd.Series([ids.get(path) for path in audio], tasks.index, object)
            set_audio(opened, tasks[~new & tasks["clip"].notna().to_numpy()])
            if new.any():
                add_tasks(opened, tasks[new].drop(columns="path"))
    missing = [path for path in durations if not path.is_file()]
    return Initialised(int(new.sum()), int((~new).sum()), missing)


def _locate(cell: str, folder: Path) -> Path | None:
    return (folder / cell.replace("\\", "/")).resolve() if cell else None


def _check_tasks(faults: Faults) -> pd.DataFrame:
    """The table in the store's columns."""
    table, cell = faults.table, faults.cell
    faults.add(table["task"].to_numpy() == "", lambda _: "the task has no name")
    twice = table["task"].duplicated().to_numpy()
    faults.add(twice, lambda row: f"an earlier row is task {cell(row, 'task')} too")

    language = map_distinct(table["language"], _code)
    faults.add(
        language == "",
        lambda row: f"{cell(row, 'language')} is not a known language; give its code, such as ru",
    )

    duration, offset = parse_numbers(table["duration"]), parse_numbers(table["offset"])
    faults.add(
        ~((duration > 0) & (duration <= MAX_DURATION)),
        lambda row: (
            f"the duration {cell(row, 'duration')} is not a number of seconds above 0 and up "
            f"to {MAX_DURATION} (if it is in milliseconds, divide it by 1000)"
        ),
    )
    faults.add(
        (offset < 0) | np.isinf(offset),
        lambda row: f"the offset {cell(row, 'offset')} is not a number of seconds from 0 up",
    )

    options, native = (
        [_split(words) for words in table[name].tolist()] for name in ("options", "native")
    )
    wrong = [_fault_in(*lists) for lists in zip(options, native, strict=True)]
    faults.add(np.array(wrong, bool), lambda row: f"{wrong[row]}: {cell(row, 'options')}")
    tasks = pd.DataFrame(
        {
            "name": table["task"].to_numpy(),
            "language": language,
            "options": ["|".join(words) for words in options],
            "native": ["|".join(own or words) for own, words in zip(native, options, strict=True)],
            "text": table["text"].to_numpy(),
        },
        dtype=object,
    ).assign(duration=duration, offset=np.nan_to_num(offset))
    faults.raise_first()

    tasks["key"] = choices_of(tasks, np.arange(len(tasks)), table["key"])
    faults.add(
        (tasks["key"].to_numpy() == UNKNOWN) & (table["key"].to_numpy() != ""),
        lambda row: f"the key {cell(row, 'key')} is not an option, None of above or empty",
    )
    tasks[ALIGNED] = aligned = np.column_stack([parse_numbers(table[name]) for name in ALIGNED])
    faults.add(
        np.isinf(aligned).sum(axis=1) > 0, lambda _: "the aligned_ columns must hold numbers"
    )
    return tasks


def _code(name: str) -> str:
    try:
        return language_code(name)
    except UnknownLanguageError:
        return ""


def _split(cell: str) -> list[str]:
    """A cell's words. Every task has "None of above", so listing it last adds nothing."""
    words = [word.strip() for word in cell.split("|")] if cell else []
    return words[:-1] if words and says_none(words[-1]) else words


def _fault_in(options: list[str], native: list[str]) -> str:
    if not 0 < len(options) <= MAX_OPTIONS:
        return f"a task has 1 to {MAX_OPTIONS} options, joined by |"
    if "" in options:
        return "an option is empty"
    if len(options) == 1 and ("," in options[0] or ";" in options[0]):
        return "options are joined by |"
    folded = set(map(fold_word, options))
    if len(folded) < len(options):
        return "two options are spelled alike"
    if any(word[:4] == "none" and says_none(word) for word in folded):
        return "None of above is not to be listed"
    if native and len(native) != len(options):
        return f"native has {len(native)} words, for {len(options)} options"
    return ""


def _cut_clips(
    study: Study, tasks: pd.DataFrame, progress: Progress
) -> tuple[pd.DataFrame, dict[Path, float]]:
    """The tasks with their clips and utterances, and each recording's duration."""
    clips, utterances = np.full(len(tasks), None), tasks["name"].to_numpy(copy=True)
    starts, ends = tasks["offset"].to_numpy(), (tasks["offset"] + tasks["duration"]).to_numpy()
    durations = {}
    groups = tasks.groupby("path", sort=False).indices
    for done, (path, rows) in enumerate(groups.items()):
        assert isinstance(path, Path)
        progress("Cutting clips", done, len(groups))
        spans = list(zip(starts[rows].tolist(), ends[rows].tolist(), strict=True))
        # A digest, so that a clip's name tells a worker nothing.
        names = [hashlib.sha256(f"{path}{span}".encode()).hexdigest()[:20] for span in spans]
        utterances[rows] = names
        durations[path] = max(end for _, end in spans)
        if path.is_file():
            from kwspot.audio.clips import cut_clips

            clips[rows] = [f"{CLIPS}/{name}.wav" for name in names]
            targets = dict(zip(spans, (study.folder / clip for clip in clips[rows]), strict=True))
            durations[path] = cut_clips(path, targets, targets.values())
    columns = {"clip": clips, "utterance": utterances}
    return tasks.assign(
        **{name: pd.Series(values, tasks.index, object) for name, values in columns.items()}
    ), durations
