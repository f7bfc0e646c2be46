"""Checking a table of answers against the study, and storing those that are new."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Flags, Floats
from kwspot.errors import InputError
from kwspot.files.cells import NO_VALUE, distinct, map_distinct, parse_numbers
from kwspot.files.tables import write_table
from kwspot.languages import UnknownLanguageError, language_codes
from kwspot.study.answers import add_answers, read_answers
from kwspot.study.marks import Faults, check_marks
from kwspot.study.options import count_options
from kwspot.study.rehearsal import begin_rehearsal, end_rehearsal
from kwspot.study.repeats import find_repeats, refuse_altered_ids
from kwspot.study.store import Study
from kwspot.study.workers import SIMULATED_PSEUDONYM, add_languages, add_workers, erased
from kwspot.terms import Unit

REJECTED = "rejected"  # the folder, inside the study's


@dataclass(frozen=True)
class Batch:
    """Answers from one file, as text.

    `table` has task, worker, word, start and end, and may have position, languages, source, and
    fault (what its reader found wrong). Its index holds row numbers, or other names for the places.
    """

    path: Path
    table: pd.DataFrame
    unit: Unit = "s"
    discarded: int = 0  # answers that the platform marks as rejected, cancelled or untrusted


@dataclass(frozen=True)
class Ingested:
    """What became of one file's answers."""

    path: Path
    added: int
    known: int  # the study had them already
    discarded: int  # by the platform, or because their worker was erased
    invalid: int
    rejected: Path | None  # where the invalid rows were written
    simulated: bool


def take_in(study: Study, tasks: pd.DataFrame, batch: Batch, *, skip_invalid: bool) -> Ingested:
    """Store a batch's new answers, inside the caller's transaction. `tasks` is indexed by name."""
    table, (worker, names) = batch.table, distinct(batch.table["worker"])
    if (withdrew := erased(study, names.tolist())).any():  # an old file must not bring them back
        table = table[~withdrew[worker]]
        worker, names = distinct(table["worker"])
    faults = Faults(batch.path, table)
    if "fault" in table:
        faults.add(table["fault"].to_numpy() != "", lambda row: str(table["fault"].iat[row]))
    faults.add((names == "")[worker], lambda _: "the answer names no worker")
    answers = check_marks(faults, tasks, unit=batch.unit)
    if "position" in table:
        answers["position"] = _check_positions(faults, answers, tasks)
    languages = _check_languages(faults)

    simulated = _is_simulated(batch, np.array(list(map(SIMULATED_PSEUDONYM.match, names)), bool))
    if not faults.bad.all():
        if not simulated:
            end_rehearsal(study)
        elif not study.simulated:
            begin_rehearsal(study, "file")
    # Nobody becomes a worker by an invalid row.
    present = np.bincount(worker[~faults.bad], minlength=len(names)) > 0
    ids = np.zeros(len(names), np.intp)
    ids[present] = add_workers(study, names[present].tolist(), simulated=simulated)
    answers["worker"] = ids[worker]
    stored = read_answers(study, pd.unique(answers["task"]))
    refuse_altered_ids(study, faults, answers, stored)
    known = find_repeats(faults, answers, stored)

    rejected = None
    if not skip_invalid:
        faults.raise_first("Nothing was stored. Mend the file, or give --skip-invalid.")
    elif faults.bad.any():
        rejected = _write_rejected(study, faults)
    new = ~faults.bad & ~known
    if new.any():
        add_answers(study, answers[new])
    if languages is not None:
        said = pd.DataFrame({"worker": answers["worker"], "codes": languages})[~faults.bad]
        for codes, rows in said[said["codes"] != ""].drop_duplicates().groupby("codes"):
            add_languages(study, dict.fromkeys(rows["worker"], str(codes).split("|")))
    discarded = batch.discarded + len(batch.table) - len(table)
    counts = int(new.sum()), int(known.sum()), discarded, int(faults.bad.sum())
    return Ingested(batch.path, *counts, rejected, simulated)


def _is_simulated(batch: Batch, simulated_workers: Flags) -> bool:
    """Whether the file is an export of a rehearsal."""
    marked = simulated_workers
    if "source" in batch.table and not marked.any():
        marked = (batch.table["source"] == "simulated").to_numpy()
    if marked.any() and not marked.all():
        raise InputError(batch.path, "real and simulated answers are mixed here. Part them.")
    return bool(marked.any())


def _check_positions(faults: Faults, answers: pd.DataFrame, tasks: pd.DataFrame) -> Floats:
    """Positions counted from 0. A file that has no 0, and reaches the last place, counts from 1."""
    position = np.where(answers["choice"] >= 0, parse_numbers(faults.table["position"]), np.nan)
    task, named = pd.factorize(answers["task"].to_numpy())
    options = count_options(tasks["options"].take(named))[task]
    if (position == options).any() and not (position == 0).any():
        position -= 1
    on_screen = (position >= 0) & (position < options) & (position == position.round())
    faults.add(
        ~on_screen & ~np.isnan(position),
        lambda row: f"position {faults.cell(row, 'position')} is not from 0 to {options[row] - 1}",
    )
    return position


def _check_languages(faults: Faults) -> np.ndarray | None:
    """For each row, the codes of the languages that its worker knows, joined by |."""
    if "languages" not in faults.table:
        return None

    def codes(cell: str) -> str | None:
        try:
            return "" if cell.casefold() in NO_VALUE else "|".join(language_codes(cell))
        except UnknownLanguageError:
            return None

    languages = map_distinct(faults.table["languages"], codes)
    faults.add(
        pd.isna(languages),
        lambda row: (
            f"{faults.cell(row, 'languages')} is not a list of known languages, as 'en, es'"
        ),
    )
    return languages


def _write_rejected(study: Study, faults: Faults) -> Path:
    """Write the invalid rows, with their causes, as a table that can be mended and ingested."""
    rows = np.flatnonzero(faults.bad).tolist()
    table = faults.table.iloc[rows].drop(columns="fault", errors="ignore")
    table = table.assign(row=table.index, cause=[faults.cause(row) for row in rows])
    # Named by its content, it never takes the place of one that is being mended.
    digest = hashlib.sha256(table.to_csv().encode()).hexdigest()[:8]
    path = study.folder / REJECTED / f"{Path(faults.path).stem}-{digest}.csv"
    if not path.exists():
        write_table(table, path)
    return path
