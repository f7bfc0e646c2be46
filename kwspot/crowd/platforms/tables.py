"""Tables of answers: our own, and the result files of MTurk, CrowdFlower and Toloka.

Only the columns named here are read, so an address in `_ip` never reaches the study.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.errors import InputError, KwspotError
from kwspot.files.cells import map_distinct
from kwspot.files.tables import read_table
from kwspot.study.intake import Batch
from kwspot.study.marks import TIME_ALIASES
from kwspot.terms import Unit

REQUIRED = ["task", "worker", "word", "start", "end"]
OPTIONAL = ["position", "languages"]

_USUAL = {
    **TIME_ALIASES,
    "task id": "task",
    "worker id": "worker",
    "ASSIGNMENT:worker_id": "worker",
    "keyword": "word",
    # A bare `language` is the task's, and would put every answer out of use.
    **dict.fromkeys(["worker languages", "worker language", "native language"], "languages"),
}
# Case and punctuation do not count in a heading, so these cover both MTurk's and Toloka's.
_STATUS, _TAINTED, _GOLDEN = "AssignmentStatus", "_tainted", "_golden"
_NOT_ANSWERS = {"rejected", "expired", "skipped"}


def read_answer_table(
    path: Path,
    tasks: pd.DataFrame,
    *,
    columns: Mapping[str, str],
    unit: Unit,
    encoding: str | None,
) -> Batch:
    """`columns` gives the file's headings for ours, with or without the platform's prefix."""
    if unknown := columns.keys() - {*REQUIRED, *OPTIONAL}:
        names = ", ".join([*REQUIRED, *OPTIONAL])
        raise KwspotError(f"answers have no column {min(unknown)!r}. They have: {names}.")
    heading = {name: columns.get(name, name) for name in (*REQUIRED, *OPTIONAL)}
    if len(set(heading.values())) < len(heading):
        raise KwspotError("one heading is given for two columns. Each needs its own.")
    aliases = {alias: name for alias, name in _USUAL.items() if name not in columns}
    for alias, name in [*((own, own) for own in heading.values()), *aliases.items()]:
        for prefix in ["Input"] if name == heading["task"] else ["Answer", "Output"]:
            aliases[f"{prefix}.{alias}"] = name
    required = [heading[name] for name in heading if name in REQUIRED or name in columns]
    optional = [*(heading[name] for name in OPTIONAL), "source", _STATUS, _TAINTED, _GOLDEN]
    try:
        table = read_table(
            path,
            required=required,
            optional=optional,
            aliases=aliases,
            encoding=encoding,
            categorical=True,
        )
    except InputError as error:
        if error.cause.startswith("no column"):
            error.cause += ". Name yours as in --column word=Answer.choice."
        raise
    table = table.rename(columns={own: name for name, own in heading.items()})

    def says(column: str, values: set[str]) -> np.ndarray:
        if column not in table:
            return np.zeros(len(table), bool)
        return map_distinct(table.pop(column), lambda cell: cell.casefold() in values, bool)

    discard = says(_STATUS, _NOT_ANSWERS) | says(_TAINTED, {"true", "1"})
    # CrowdFlower's test questions are answers like any other, where they are the study's tasks.
    if (golden := says(_GOLDEN, {"true", "1"})).any():
        discard |= golden & ~table["task"].isin(tasks["name"]).to_numpy()
    return Batch(path, table[~discard] if discard.any() else table, unit, int(discard.sum()))
