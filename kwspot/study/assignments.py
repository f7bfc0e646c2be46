"""Tasks handed to workers by the server: in what order, when, and what became of them."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from kwspot.study.rehearsal import end_rehearsal
from kwspot.study.store import Study
from kwspot.terms import NONE

State = Literal["open", "answered", "abandoned", "reported"]

# So many workers must report a clip, and more than have answered it, before it leaves the pool.
REPORTS_TO_WITHDRAW = 3


@dataclass(frozen=True)
class Assignment:
    name: str
    worker: int
    task: int
    slots: list[int]  # the options in the order shown
    state: State


@dataclass(frozen=True)
class Timing:
    """What the page measured, in seconds. Other clients may say nothing."""

    seconds: float | None = None
    listened: float | None = None


def add_assignment(study: Study, worker: int, task: int, slots: list[int]) -> Assignment:
    name = secrets.token_hex(16)
    study.db.execute(
        "INSERT INTO assignments (name, worker, task, slots, state, renewed)"
        " VALUES (?, ?, ?, ?, 'open', ?)",
        (name, worker, task, json.dumps(slots), time.time()),
    )
    return Assignment(name, worker, task, slots, "open")


def find_assignment(study: Study, worker: int, name: str) -> Assignment | None:
    """The assignment of that name, if it is this worker's."""
    return next(iter(_select(study, "name = ? AND worker = ?", name, worker)), None)


def open_assignments(study: Study, worker: int) -> list[Assignment]:
    """What the worker holds: the task on their screen, then the one preloaded."""
    return _select(study, "worker = ? AND +state = 'open' ORDER BY id", worker)


def unanswered_assignments(study: Study) -> list[Assignment]:
    return _select(study, "state != 'answered'")


def overdue_assignments(study: Study, seconds: float) -> list[Assignment]:
    """Open assignments that nobody has asked for in so many seconds."""
    return _select(study, "state = 'open' AND renewed < ?", time.time() - seconds)


def count_assignments(study: Study, worker: int) -> tuple[int, int]:
    """How many assignments the worker has answered, and how many they were ever given."""
    query = "SELECT count(nullif(state = 'answered', 0)), count(*) FROM assignments WHERE worker=?"
    answered, given = study.db.execute(query, (worker,)).fetchone()
    return answered, given


def mark_shown(study: Study, assignment: Assignment) -> None:
    study.db.execute(
        "UPDATE assignments SET renewed = ?1, shown = coalesce(shown, ?1) WHERE name = ?2",
        (time.time(), assignment.name),
    )


def close_assignment(
    study: Study,
    assignment: Assignment,
    state: State,
    *,
    timing: Timing | None = None,
    reason: str | None = None,
) -> None:
    timing = timing or Timing()
    study.db.execute(
        "UPDATE assignments SET state = ?, closed = ?, seconds = ?, listened = ?, reason = ?"
        " WHERE name = ?",
        (state, time.time(), timing.seconds, timing.listened, reason, assignment.name),
    )


def store_answer(
    study: Study, assignment: Assignment, choice: int, span: Sequence[float], timing: Timing
) -> bool:
    """Answer an assignment. False if the worker's answer to that task came from a file already."""
    end_rehearsal(study)
    close_assignment(study, assignment, "answered", timing=timing)
    position = None if choice == NONE else assignment.slots.index(choice)
    added = study.db.execute(
        "INSERT OR IGNORE INTO answers (task, worker, choice, start, end, position)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (assignment.task, assignment.worker, choice, *span, position),
    )
    study.touch()
    return bool(added.rowcount)


def read_reports(study: Study) -> pd.DataFrame:
    """By task id, for tasks whose audio was reported: reports, reasons and withdrawn."""
    query = f"""
        SELECT task, count(*), group_concat(DISTINCT reason), {_WITHDRAWN}
        FROM assignments WHERE state = 'reported' GROUP BY task ORDER BY count(*) DESC
    """
    return study.frame(query, task=int, reports=int, reasons=object, withdrawn=bool).set_index(
        "task"
    )


def is_reported_broken(study: Study, task: int) -> bool:
    query = f"SELECT {_WITHDRAWN} FROM assignments WHERE state = 'reported' AND task = ?"
    return bool(study.value(query, task))


_WITHDRAWN = f"""
    count(*) >= {REPORTS_TO_WITHDRAW} AND count(*) > (
        SELECT count(*) FROM answers JOIN workers ON workers.id = answers.worker
        WHERE answers.task = assignments.task AND NOT simulated
    )
"""


def _select(study: Study, where: str, *parameters: object) -> list[Assignment]:
    query = f"SELECT name, worker, task, slots, state FROM assignments WHERE {where}"
    return [
        Assignment(name, worker, task, json.loads(slots), state)
        for name, worker, task, slots, state in study.db.execute(query, parameters)
    ]
