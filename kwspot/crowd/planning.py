"""Planning a study: what more answers would bring and cost, and which tasks need them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.aggregation.allocation.policies import start_allocation
from kwspot.aggregation.allocation.terms import (
    MAX_PER_TASK,
    PER_TASK,
    Costs,
    CrowdName,
    Limits,
    Policy,
)
from kwspot.aggregation.subsets import take
from kwspot.crowd.forecast import forecast
from kwspot.crowd.simulator import find_crowd
from kwspot.errors import InputError, StrPath
from kwspot.files.tables import write_table
from kwspot.study.answers import usable_answers
from kwspot.study.destinations import check_destination
from kwspot.study.labels import read_labels
from kwspot.study.store import Study
from kwspot.study.tables import tasks_table
from kwspot.study.tasks import read_tasks, task_arrays
from kwspot.terms import UNKNOWN, Progress, no_progress

BUDGETS = np.array([1, 2, 3, 4, 5, 7, 10])  # answers a task


@dataclass(frozen=True)
class Plan:
    """A forecast, made by simulation."""

    # A row for each language, then "all", and each budget: language, per_task (the budget, with the
    # answers in hand), accuracy, low and high (90% interval), and the further answers, hours, cost.
    table: pd.DataFrame
    answers: int  # in hand; the crowd was fitted to them if there are any
    workers: int
    simulated: bool  # whether those are a rehearsal's


@dataclass(frozen=True)
class Batch:
    """The tasks that need more answers."""

    tasks: int
    answers: int
    settled: int
    hopeless: int
    simulated: bool


def plan(
    study: StrPath,
    *,
    crowd: CrowdName = "human",
    allocation: Policy = "adaptive",
    per_worker: int = Limits.per_worker,
    confidence: float = Limits.confidence,
    costs: Costs | None = None,
    afresh: bool = False,
    blind: bool = False,
    seed: int = 0,
    output: StrPath | None = None,
    progress: Progress = no_progress,
) -> Plan:
    """Forecast accuracy against answers, hours and money. The study is not changed.

    `crowd` stands in for the workers until the study has answers to fit them to, or if `afresh`
    sets those aside. The table is also written to `output`, if given.
    """
    costs, limits = costs or Costs(), Limits(per_worker=per_worker, confidence=confidence)
    with Study.open(study) as opened, opened.transaction(write=False):
        table, usable, simulated = read_tasks(opened), usable_answers(opened), opened.simulated
        tasks = task_arrays(opened, table)
        if output:
            check_destination(opened, Path(output))
    answers = take(usable.answers, slice(0 if afresh else None))
    if not len(tasks):
        raise InputError(study, "the study has no tasks. Add some with `kwspot build` or `init`.")
    in_hand = len(answers) / len(tasks)
    budgets = BUDGETS[in_hand + 0.05 < BUDGETS]
    if len(budgets) < 3:
        budgets = np.r_[budgets, max(np.floor(in_hand), BUDGETS[-1]) + np.array([2, 5])]
    budgets = np.r_[[in_hand] * bool(in_hand), budgets]
    found = forecast(
        tasks.blind() if blind else tasks,
        answers,
        budgets - in_hand,
        find_crowd(crowd),
        np.random.default_rng(seed),
        policy=allocation,
        limits=limits,
        progress=progress,
    )

    # Each answer bears its share of its worker's briefing, and of topping their pay up to the fee.
    duration = np.bincount(tasks.language, tasks.duration) / np.bincount(tasks.language)
    run = np.arange(len(found.runs))[:, None]
    hours = (costs.briefing + run * (costs.answering + costs.plays * duration)) / 3600
    pay = np.maximum(hours * costs.hourly_pay, costs.least_fee)
    columns = {"accuracy": found.accuracy, "low": found.low, "high": found.high}
    columns["answers"] = found.answers.round().astype(int)
    for name, by_run in ("hours", hours), ("cost", pay):
        each = found.answers[:, :-1] * (found.runs @ by_run) / (found.runs @ run)
        columns[name] = np.c_[each, each.sum(1)]
    codes = [*sorted(set(table["language"])), "all"]
    index = pd.MultiIndex.from_product([codes, budgets], names=["language", "per_task"])
    rows = pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index)
    rows = rows.reset_index()
    if output:
        write_table(rows.round(4).assign(source="simulated"), output)
    return Plan(rows, len(answers), len(np.unique(answers.worker)), simulated and not afresh)


def write_batch(
    study: StrPath,
    output: StrPath,
    *,
    allocation: Policy = "adaptive",
    budget: int | None = None,
    confidence: float = Limits.confidence,
) -> Batch:
    """Write the tasks that need more answers: the tasks table, with a column `answers_wanted`.

    `budget` is for the whole study. Keys and transcripts are left out, as the file goes to others.
    """
    per_task = MAX_PER_TASK if allocation == "adaptive" else PER_TASK
    with Study.open(study) as opened, opened.transaction(write=False):
        tasks, usable, simulated = task_arrays(opened), usable_answers(opened), opened.simulated
        check_destination(opened, Path(output))
        table = tasks_table(opened, Path(output).parent)
        decided = [
            read_labels(opened, kind).choice != UNKNOWN for kind in ("accepted", "corrected")
        ]
    left = None if budget is None else max(budget - len(usable.left_out), 0)
    limits = Limits(budget=left, per_task=per_task, confidence=confidence)
    state = start_allocation(allocation, tasks, usable.answers, limits, np.random.default_rng(0))
    if refit := state.snapshot():
        state.apply(refit())
    for task in np.flatnonzero(np.any(decided, axis=0)).tolist():
        state.withdraw(task)
    wanted = state.wanted()
    rows = table[["task", "language", "duration", "options", "clip"]].assign(answers_wanted=wanted)
    write_table((rows.assign(source="simulated") if simulated else rows)[wanted > 0], output)
    return Batch(
        tasks=int((wanted > 0).sum()),
        answers=int(wanted.sum()),
        settled=int((state.settled() | state.withdrawn).sum()),
        hopeless=int((state.hopeless() & ~state.withdrawn).sum()),
        simulated=simulated,
    )
