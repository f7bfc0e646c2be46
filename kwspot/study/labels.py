"""Labels that no aggregator sees: gold, a rehearsal's truth, and the owner's decisions."""

from typing import Literal

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Labels
from kwspot.study.store import Study
from kwspot.study.tasks import count_tasks
from kwspot.terms import UNKNOWN

Kind = Literal["gold", "rehearsal", "accepted", "corrected"]
Decision = Literal["accepted", "corrected"]


def unlabelled(tasks: int) -> Labels:
    """Labels for that many tasks, all UNKNOWN."""
    return Labels(np.full(tasks, UNKNOWN), np.full(tasks, np.nan), np.full(tasks, np.nan))


def store_labels(study: Study, kind: Kind, labels: Labels) -> None:
    """Store a label for each task whose choice is known, in place of any of this kind."""
    rows = pd.DataFrame(vars(labels)).rename_axis("task").reset_index().assign(kind=kind)
    with study.transaction():
        study.insert("labels", rows[labels.choice != UNKNOWN], replace=True)


def read_labels(study: Study, kind: Kind) -> Labels:
    """One label a task, UNKNOWN where none of this kind is stored."""
    query = "SELECT task, choice, start, end FROM labels WHERE kind = ?"
    rows = study.frame(query, kind, task=int, choice=int, start=float, end=float)
    labels = unlabelled(count_tasks(study))
    for name, values in vars(labels).items():
        values[rows["task"]] = rows[name]
    return labels


def decide(
    study: Study, task: int, decision: Decision, choice: int, start: float | None, end: float | None
) -> None:
    """Fix a task's result as the owner accepted or corrected it. Aggregation leaves it so."""
    with study.transaction():
        undecide(study, task)
        row = (decision, task, choice, start, end)
        study.db.execute("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", row)


def undecide(study: Study, task: int) -> None:
    """Hand a task's result back to the crowd."""
    query = "DELETE FROM labels WHERE kind IN ('accepted', 'corrected') AND task = ?"
    study.db.execute(query, (task,))
