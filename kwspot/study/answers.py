"""A study's answers. They are only ever added, unless a worker withdraws."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Answers, Flags
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks
from kwspot.study.workers import read_workers

COLUMNS = ["task", "worker", "choice", "start", "end", "position"]


@dataclass(frozen=True)
class Usable:
    """The answers that aggregation may use."""

    answers: Answers
    workers: (
        pd.DataFrame
    )  # as `read_workers`: all who answered, in the order `answers` numbers them
    left_out: pd.DataFrame  # as `read_answers`: those from workers who know the task's language


def count_answers(study: Study) -> int:
    return int(study.value("SELECT count(*) FROM answers"))


def add_answers(study: Study, answers: pd.DataFrame) -> None:
    """Store checked answers, in the columns of the `answers` table; `position` is optional.

    Before real answers, call `rehearsal.end_rehearsal` in the same transaction.
    """
    order = np.argsort(answers["task"].to_numpy() << 32 | answers["worker"].to_numpy())
    with study.transaction():
        # In key order, SQLite fills one page after another.
        study.insert("answers", answers.filter(COLUMNS).take(order))
        study.touch()


def read_answers(study: Study) -> pd.DataFrame:
    """The `answers` table, by task id and worker id. A missing time or position is NaN."""
    query = f"SELECT {', '.join(COLUMNS)} FROM answers"
    return study.frame(
        query, task=int, worker=int, choice=int, start=float, end=float, position=float
    )


def knows_language(answers: pd.DataFrame, tasks: pd.DataFrame, workers: pd.DataFrame) -> Flags:
    """For each answer, whether its worker knows its task's language."""
    language, codes = pd.factorize(tasks["language"])
    kind, lists = pd.factorize(workers["languages"])
    knows = np.array([[code in known.split("|") for code in codes] for known in lists], bool)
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
