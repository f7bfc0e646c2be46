"""TextGrids that workers marked.

A file is named after a task or its clip, and is in the clip's time; or after a recording, and is in
the recording's. Its `words` tier, or its only tier, holds the marks of the worker whom its folder
is named after. Otherwise each tier holds those of the worker whom the tier is named after.
"""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from kwspot.errors import InputError
from kwspot.files.paths import safe_name
from kwspot.files.textgrids import Interval, read_tiers
from kwspot.study.gold import find_textgrids
from kwspot.study.intake import Batch
from kwspot.study.options import fold_word, says_none
from kwspot.study.workers import PSEUDONYM

_WORD_TIERS = {"word", "words", "keyword", "keywords"}
_EXPORTED = {"keyword", "spelling", "confidence"}


def read_worker_textgrids(
    path: Path,
    tasks: pd.DataFrame,
    recordings: pd.DataFrame,
    *,
    worker: str | None,
    encoding: str | None,
) -> Iterator[Batch]:
    """A batch for each TextGrid at `path`. `worker` names who marked them all."""
    files = find_textgrids(path)
    if not files:
        raise InputError(path, "this folder holds no TextGrids. Name tables one by one.")
    named = _tasks_by_file_name(tasks, recordings)
    for file in files:
        rows, own_time = named.get(unicodedata.normalize("NFC", file.stem), ([], True))
        if not rows:
            raise InputError(file, "no task or recording has this name. Rename the file after one.")
        covered = tasks.iloc[rows].assign(offset=0.0) if own_time else tasks.iloc[rows]
        tiers = read_tiers(file, encoding=encoding)
        own = [name for name in tiers if name.casefold() in _WORD_TIERS]
        if tiers.keys() >= _EXPORTED:  # its keywords are results, and nobody's answers
            tiers = {name: marks for name, marks in tiers.items() if PSEUDONYM.fullmatch(name)}
        elif own or worker or len(tiers) == 1:
            marks = [mark for name in own or tiers for mark in tiers[name]]
            tiers = {worker or unicodedata.normalize("NFC", file.resolve().parent.name): marks}
        answers = {
            f"worker {name!r}, {place}": [task, name, *cells]
            for name, marks in tiers.items()
            for place, task, *cells in _answers(marks, covered)
        }
        columns = ["task", "worker", "word", "start", "end", "fault"]
        yield Batch(file, pd.DataFrame(answers.values(), list(answers), columns, dtype=object))


def _tasks_by_file_name(
    tasks: pd.DataFrame, recordings: pd.DataFrame
) -> dict[str, tuple[list[int], bool]]:
    """For each file name, the tasks that it covers, and whether it is in their clip's time."""
    named: dict[str, tuple[list[int], bool]] = {}
    names = recordings["name"].to_dict()
    for row, (recording, clip) in enumerate(zip(tasks["recording"], tasks["clip"], strict=True)):
        if recording is not None:
            named.setdefault(names[recording], ([], False))[0].append(row)
        if clip:
            named.setdefault(Path(clip).stem, ([], True))[0].append(row)
    for row, name in enumerate(tasks["name"]):
        # A task named after its recording may still start some way into it.
        if name not in named or named[name][1]:
            named[name] = named[safe_name(name)] = ([row], True)
    return named


def _answers(marks: list[Interval], tasks: pd.DataFrame) -> Iterator[list[str]]:
    """Place, task, word, start, end and fault, for each mark."""
    if not marks:
        yield ["no interval", tasks["name"].iat[0], "", "", "", "nothing is marked"]
    starts = tasks["offset"].to_numpy()
    ends = starts + tasks["duration"].to_numpy()
    for number, (start, end, word) in enumerate(marks, start=1):
        middle, none = (start + end) / 2, says_none(word)
        here = tasks if len(tasks) == 1 else tasks[(starts <= middle) & (middle < ends)]
        if len(here) > 1 and not none:
            listed = here["options"] + "|" + here["native"]
            here = here[[fold_word(word) in fold_word(words).split("|") for words in listed]]
        place = f"interval {number} at {start:g} s"
        if len(here) != 1:
            fault = f"{word!r} fits several tasks here; give each task a file of its own"
            if here.empty:
                fault = f"no task's clip here offers {word!r}"
            yield [place, "", word, str(start), str(end), fault]
            continue
        offset = here["offset"].iat[0]
        span = ["", ""] if none else [f"{time - offset:.6f}" for time in (start, end)]
        yield [place, here["name"].iat[0], word, *span, ""]
