"""Telling the answers that a study has already, so that none counts twice."""

import re

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Flags
from kwspot.study.marks import Faults
from kwspot.study.store import Study
from kwspot.study.workers import names_of

SAME_TIME = 0.00051  # seconds; a spreadsheet may round the times of a file that we have read
SAME_MARKS = 2  # no two people give this many marks alike to the millisecond


def find_repeats(faults: Faults, answers: pd.DataFrame, stored: pd.DataFrame) -> Flags:
    """Which rows repeat a stored answer or an earlier row. One that contradicts it is a fault."""
    rows = np.flatnonzero(~faults.bad)

    def column(name: str) -> np.ndarray:
        return np.concatenate([stored[name].to_numpy(), answers[name].to_numpy()[rows]])

    pair = column("task") << 32 | column("worker")
    known, differs = np.zeros((2, len(answers)), bool)
    if np.diff(np.sort(pair)).all():
        return known
    _, first, group = np.unique(pair, return_index=True, return_inverse=True)
    earlier, own = first[group[len(stored) :]], np.arange(len(stored), len(pair))
    for name in ("choice", "start", "end"):
        values = column(name)
        differs[rows] |= abs(values[own] - values[earlier]) > SAME_TIME
    faults.add(
        differs,
        lambda row: (
            f"worker {faults.cell(row, 'worker')} has already answered task "
            f"{faults.cell(row, 'task')}, differently"
        ),
    )
    known[rows] = earlier != own
    return known & ~differs


def refuse_altered_ids(
    study: Study, faults: Faults, answers: pd.DataFrame, stored: pd.DataFrame
) -> None:
    """Fault the rows of a worker who has a stored worker's marks, and nearly their id.

    Saving a file again turns 007 into 7, and may garble the accents in a name.
    """
    given, earlier = answers["worker"].to_numpy(), stored["worker"].to_numpy()
    is_fresh, is_absent = ~faults.bad & ~np.isin(given, earlier), ~np.isin(earlier, given)
    if not (is_fresh.any() and is_absent.any()):
        return
    names = names_of(study, np.union1d(given[is_fresh], earlier[is_absent]))
    core = {
        id: re.sub("[^0-9a-z]", "", name.lower()).lstrip("0") or name for id, name in names.items()
    }
    if len(set(core.values())) == len(core):  # as nearly always, no two ids are alike
        return
    new, old = (
        rows.assign(core=rows["worker"].map(core))
        for rows in (answers[is_fresh], stored[is_absent])
    )
    both = new.merge(old, on=["task", "choice", "core"], suffixes=("", "_stored"))
    gaps = both[["start", "end"]].to_numpy() - both[["start_stored", "end_stored"]].to_numpy()
    alike = both[(abs(gaps) <= SAME_TIME).all(axis=1)].value_counts(["worker", "worker_stored"])
    twins = dict(alike.index[alike >= SAME_MARKS].tolist())
    faults.add(
        answers["worker"].isin(twins).to_numpy(),
        lambda row: (
            f"worker {faults.cell(row, 'worker')} gives the very marks of "
            f"{names[twins[answers['worker'].iat[row]]]!r}, whom the study has. "
            "Saving the file may have changed the id, or the --encoding may be another"
        ),
    )
