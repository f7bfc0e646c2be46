"""What the owner's pages say of a study. Too slow for the event loop: run these in a process."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Flags, Ints
from kwspot.report.review import least_certain_first
from kwspot.study.answers import count_answers, count_by_task
from kwspot.study.assignments import read_reports
from kwspot.study.cases import has_answers
from kwspot.study.results import Results, current_results
from kwspot.study.sessions import read_participants
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks


@dataclass(frozen=True)
class Standing:
    """The results at one moment."""

    results: Results
    ranked: Ints  # the tasks that have answers, least certain first
    seconds: float  # how long they took to make

    def to_review(self, given_up: Flags) -> Ints:
        """Undecided tasks with answers: those given up on, then the least certain."""
        tasks = self.ranked[~np.isin(self.ranked, self.decided())]
        first = np.isin(tasks, np.flatnonzero(given_up))
        return np.concatenate([tasks[first], tasks[~first]])

    def decided(self) -> Ints:
        return np.flatnonzero(self.results.tasks["review"] != "")


@dataclass(frozen=True)
class Overview:
    languages: pd.DataFrame  # by code: tasks, answers, settled, given_up and reviewed
    workers: pd.DataFrame  # as `read_participants`, with spam, without their real ids
    reports: pd.DataFrame  # as `read_reports`, with each task's name
    rehearsal: bool


def read_standing(folder: Path) -> Standing | None:
    """None until there is a real answer."""
    began = time.perf_counter()
    with Study.open(folder) as study:
        if study.simulated or not count_answers(study):
            return None
        results = current_results(study)
        ranked = least_certain_first(study, results)
        ranked = ranked[has_answers(study)[ranked]]
    return Standing(results, ranked, time.perf_counter() - began)


def read_overview(
    folder: Path, standing: Standing | None, *, settled: Flags, given_up: Flags
) -> Overview:
    with Study.open(folder) as study, study.transaction(write=False):
        tasks, rehearsal = read_tasks(study, "name", "language"), study.simulated
        answers = 0 if rehearsal else count_by_task(study)[0]
        workers, reports = read_participants(study), read_reports(study)

    reviewed = tasks.index.isin(standing.decided() if standing else [])
    counts = tasks[["language"]].assign(
        tasks=1,
        answers=answers,
        settled=tasks.index.isin(np.flatnonzero(settled)) | reviewed,
        given_up=tasks.index.isin(np.flatnonzero(given_up)) & ~reviewed,
        reviewed=reviewed,
    )
    spam = standing.results.workers["spam"].reindex(workers.index) if standing else np.nan
    return Overview(
        languages=counts.groupby("language").sum(),
        workers=workers.drop(columns="name").assign(spam=spam),
        reports=reports.join(tasks["name"]),
        rehearsal=rehearsal,
    )
