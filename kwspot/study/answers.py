"""A study's answers. They are only ever added, unless a worker withdraws."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Answers, Flags, Ints
from kwspot.languages import understood
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks
from kwspot.study.workers import read_workers

COLUMNS: dict[str, type] = {
    **dict.fromkeys(["task", "worker", "choice"], int),
    **dict.fromkeys(["start", "end", "position"], float),
}


@dataclass(frozen=True)
class Usable:
    """The answers that aggregation may use."""

    answers: Answers
    workers: pd.DataFrame  # as `read_workers`: all who answered, as `answers` numbers them
    left_out: pd.DataFrame  # as `read_answers`: those from workers who know the task's language


def count_answers(study: Study) -> int:
    return int(study.value("SELECT count(*) FROM answers"))


def count_by_task(study: Study) -> tuple[Ints, Ints]:
    """For each task, its answers, and those among them from workers who know its language."""
    # Each column comes as one string: ten times quicker than a row at a time.
    lists = study.db.execute("SELECT group_concat(task), group_concat(worker) FROM answers")
    task, worker = (np.fromstring(text or "", np.intp, sep=",") for text in lists.fetchone())
    tasks = read_tasks(study, "language")
    pairs = pd.DataFrame({"task": task, "worker": worker})
    known = knows_language(pairs, tasks, read_workers(study))
    return np.bincount(task, minlength=len(tasks)), np.bincount(task[known], minlength=len(tasks))


def add_answers(study: Study, answers: pd.DataFrame) -> None:
    """Store checked answers, in the columns of the `answers` table; `position` is optional.

    Before real answers, call `rehearsal.end_rehearsal` in the same transaction.
    """
    order = np.argsort(answers["task"].to_numpy() << 32 | answers["worker"].to_numpy())
    with study.transaction():
        # In key order, SQLite fills one page after another.
        study.insert("answers", answers.filter([*COLUMNS]).take(order))
        study.touch()


def read_answers(study: Study, tasks: Ints | None = None) -> pd.DataFrame:
    """The answers, or those to some `tasks`, by task id and worker id. A missing value is NaN."""
    query = f"SELECT {', '.join(COLUMNS)} FROM answers"
    if tasks is None:
        return study.frame(query, **COLUMNS)
    query += " WHERE task IN (SELECT value FROM json_each(?))"
    return study.frame(query, json.dumps(tasks.tolist()), **COLUMNS)


def knows_language(answers: pd.DataFrame, tasks: pd.DataFrame, workers: pd.DataFrame) -> Flags:
    """For each answer, whether its worker knows its task's language."""
    language, codes = pd.factorize(tasks["language"])
    kind, lists = pd.factorize(workers["languages"])
    knows = np.array(
        [[code in understood(known.split("|")) for code in codes] for known in lists], bool
    )
    row = workers.index.get_indexer(pd.Index(answers["worker"]))
    return knows.reshape(len(lists), len(codes))[kind[row], language[answers["task"]]]


def usable_answers(study: Study) -> Usable:
    """The answers as aggregators take them, less those from workers who know the language."""
    with study.transaction(write=False):
        table, workers = read_answers(study), read_workers(study)
        known = knows_language(table, read_tasks(study, "language"), workers)
    workers = workers[workers.index.isin(table["worker"])]
    kept = table[~known]
    answers = Answers(
        task=kept["task"].to_numpy(),
        worker=workers.index.get_indexer(pd.Index(kept["worker"])),
        choice=kept["choice"].to_numpy(),
        start=kept["start"].to_numpy(),
        end=kept["end"].to_numpy(),
        position=kept["position"].fillna(kept["choice"]).to_numpy(np.intp),
        workers=len(workers),
    )
    return Usable(answers, workers, table[known])
