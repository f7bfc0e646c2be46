"""Checking rows of `task, word, start, end` from a file against a study's tasks."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Flags, Floats
from kwspot.errors import InputError, KwspotError, StrPath
from kwspot.files.cells import distinct, parse_numbers, without_thousands
from kwspot.study.options import choices_of
from kwspot.terms import NONE, SAMPLE_RATE, UNKNOWN, Unit

PER_SECOND: dict[Unit, int] = {"s": 1, "ms": 1000, "samples": SAMPLE_RATE}
UNIT_NAMES: dict[Unit, str] = {"s": "seconds", "ms": "milliseconds", "samples": "samples"}
TIME_ALIASES = {
    **dict.fromkeys(["a1", "start time", "start (s)", "begin", "onset"], "start"),
    **dict.fromkeys(["a2", "end time", "end (s)", "stop"], "end"),
}
ROUNDING = 0.0051  # seconds by which a rounded time may pass the clip's edge
SHORTEST_WORD = 0.02  # seconds; if most spans are shorter, the unit is wrong


class Faults:
    """The first thing wrong with each row of a table."""

    def __init__(self, path: StrPath, table: pd.DataFrame) -> None:
        self.path, self.table = path, table
        self.bad: Flags = np.zeros(len(table), bool)
        self._found: list[tuple[Flags, Callable[[int], str]]] = []

    def add(self, where: Flags, cause: Callable[[int], str]) -> None:
        """Note a fault. `cause` words it for the row at a position, if that is ever asked."""
        new = where & ~self.bad
        if new.any():
            self._found.append((new, cause))
            self.bad = self.bad | new

    def cell(self, position: int, column: str) -> str:
        """A cell, quoted for a message."""
        text = self.table[column].iat[position]
        return repr(text if len(text) <= 60 else f"{text[:60]}...")

    def cause(self, position: int) -> str:
        return next(cause(position) for where, cause in self._found if where[position])

    def raise_first(self, advice: str = "") -> None:
        """Raise the first row's fault, if there is any."""
        if not self.bad.any():
            return
        first, others = int(self.bad.argmax()), int(self.bad.sum()) - 1
        more = f" Other rows with faults: {others:,}." if others else ""
        cause = f"{self.cause(first)}.{more} {advice}".rstrip()
        place = self.table.index[first]
        if isinstance(place, str):  # not a table, so there are no rows to count
            raise InputError(self.path, f"{place}: {cause}")
        raise InputError(self.path, cause, int(place))


def check_marks(faults: Faults, tasks: pd.DataFrame, *, unit: Unit = "s") -> pd.DataFrame:
    """The task id, choice, start and end of each row of `faults.table`; what is wrong is noted.

    `tasks` is the frame from `read_tasks`, indexed by name.
    """
    if unit not in PER_SECOND:
        raise KwspotError(f"{unit!r} is no unit. Choose from {', '.join(PER_SECOND)}.")
    table, cell = faults.table, faults.cell
    codes, names = distinct(table["task"])
    ids = tasks.index.get_indexer(pd.Index(names, dtype=object))
    faults.add((ids < 0)[codes], lambda row: f"the study has no task {cell(row, 'task')}")
    # From here on only the tasks that the table names count, so a small file is quick.
    ids, places = np.unique(np.maximum(ids, 0), return_inverse=True)
    tasks, task = tasks.take(ids), places[codes]

    choice = choices_of(tasks, task, table["word"])

    def unlisted(row: int) -> str:
        offered = f"{tasks['options'].iat[task[row]].replace('|', ', ')} or None of above"
        word = (
            f"{cell(row, 'word')} is not listed" if table["word"].iat[row] else "no word is given"
        )
        return f"{word}; task {cell(row, 'task')} offers {offered}"

    faults.add(choice == UNKNOWN, unlisted)
    duration = tasks["duration"].to_numpy()[task]
    start, end = _check_spans(faults, choice == NONE, duration, unit)
    marks = {"task": ids[task], "choice": choice, "start": start, "end": end}
    return pd.DataFrame(marks, copy=False)


def _check_spans(
    faults: Faults, none: Flags, duration: Floats, unit: Unit
) -> tuple[Floats, Floats]:
    times = faults.table[["start", "end"]]
    if unit != "s":
        times = without_thousands(times)
    start, end = parse_numbers(times["start"]), parse_numbers(times["end"])

    def span(row: int) -> str:
        return f"the span from {faults.cell(row, 'start')} to {faults.cell(row, 'end')}"

    faults.add(np.isinf(start) | np.isinf(end), lambda row: f"{span(row)} is not two numbers")
    timed = (np.nan_to_num(start) != 0) | (np.nan_to_num(end) != 0)
    faults.add(none & timed, lambda row: f"None of above has no span, yet {span(row)} is given")
    faults.add(~none & (np.isnan(start) | np.isnan(end)), lambda _: "the word has no start or end")
    faults.add(~none & (end < start), lambda row: f"{span(row)} is reversed")
    faults.add(~none & (end == start), lambda row: f"{span(row)} is empty")

    marked = ~none & ~faults.bad
    _check_unit(faults, marked, start[marked], end[marked], duration[marked], unit)
    start = np.where(none, np.nan, start / PER_SECOND[unit])
    end = np.where(none, np.nan, end / PER_SECOND[unit])
    outside = (start < -ROUNDING) | (end > duration + ROUNDING) | (start >= duration) | (end <= 0)
    faults.add(outside, lambda row: f"{span(row)} leaves the clip, which has {duration[row]:g} s")
    return np.maximum(start, 0), np.minimum(end, duration)


def _check_unit(
    faults: Faults, marked: Flags, start: Floats, end: Floats, duration: Floats, unit: Unit
) -> None:
    """Stop if another unit suits the file's times and this one does not."""

    def suits(unit: Unit) -> bool:
        scale = PER_SECOND[unit]
        fits = (end / scale <= duration + ROUNDING) & ((end - start) / scale >= SHORTEST_WORD)
        return bool(fits.mean() >= 0.5)

    if not marked.any() or suits(unit):
        return
    if other := next(filter(suits, PER_SECOND), None):
        first = int(marked.argmax())
        whole_file = Faults(faults.path, faults.table.iloc[first : first + 1])
        cause = (
            f"times such as {faults.cell(first, 'end')} look like {UNIT_NAMES[other]}, "
            f"not {UNIT_NAMES[unit]}"
        )
        whole_file.add(np.ones(1, bool), lambda _: cause)
        whole_file.raise_first(f"If they are, give --unit {other}.")
