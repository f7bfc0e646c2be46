"""Rehearsing a study on a simulated crowd, before anyone is paid."""

from dataclasses import dataclass, replace

import numpy as np

from kwspot.aggregation.allocation.terms import CrowdName, Limits, Policy
from kwspot.aggregation.records import Labels, Tasks
from kwspot.aggregation.subsets import take
from kwspot.crowd.collection import collect
from kwspot.crowd.simulator import Simulation, find_crowd, made_up_truth
from kwspot.errors import InputError, KwspotError, StrPath
from kwspot.study.gold import read_gold
from kwspot.study.rehearsal import Truth, check_no_real_answers, store_rehearsal
from kwspot.study.store import Study
from kwspot.study.tasks import ALIGNED, read_tasks, task_arrays
from kwspot.terms import NONE, UNKNOWN, Progress, no_progress


@dataclass(frozen=True)
class Rehearsal:
    """What `simulate` put in the study."""

    truth: Truth
    tasks: int  # how many had a truth, and so could be simulated
    without_truth: int
    made_up: int  # keywords whose span was made up
    answers: int
    workers: int
    dismissed: int  # workers whose run was ended early
    settled: int
    hopeless: int


def simulate(
    study: StrPath,
    *,
    gold: StrPath | None = None,
    crowd: CrowdName = "human",
    allocation: Policy = "adaptive",
    per_task: float | None = None,
    budget: int | None = None,
    per_worker: int = Limits.per_worker,
    confidence: float = Limits.confidence,
    blind: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Rehearsal:
    """Fill the study with simulated answers, in place of any earlier simulated ones.

    The truth is `gold`, else the gold that the study holds, else the keys with the aligner's spans
    or made-up ones. Tasks with no truth get no answers. `blind` hides keys from the allocation.
    """
    limits = Limits(budget=budget, per_task=per_task, per_worker=per_worker, confidence=confidence)
    rng = np.random.default_rng(seed)
    with Study.open(study) as opened:
        check_no_real_answers(opened)
        table = read_tasks(opened)
        # An earlier rehearsal may be hiding the aligner's spans.
        tasks = replace(task_arrays(opened, table), **{n: table[n].to_numpy() for n in ALIGNED})
        labels, made_up = read_gold(opened, gold, encoding=encoding), 0
        truth: Truth = "gold"
        if (labels.choice == UNKNOWN).all():
            labels, made_up = _truth_from_keys(tasks, rng)
            truth = "made-up" if made_up else "aligner"
            tasks = replace(tasks.blind(), key=tasks.key)
        known = np.flatnonzero(labels.choice != UNKNOWN)
        if not len(known):
            cause = "simulated workers need a truth, and no task has a key. Give one with --gold."
            raise InputError(study, cause)

        if not limits.total(len(known)):
            raise KwspotError("That budget buys no answer. Raise --per-task or --budget.")
        simulation = Simulation.draw(
            take(tasks.blind() if blind else tasks, known),
            take(labels, known),
            find_crowd(crowd),
            workers=limits.total(len(known)),
            rng=rng,
        )
        done = collect(simulation, rng, policy=allocation, limits=limits, progress=progress)
        answers = replace(done.answers, task=known[done.answers.task])
        store_rehearsal(
            opened, answers, labels, truth=truth, crowd=crowd, allocation=allocation, seed=seed
        )
    return Rehearsal(
        truth=truth,
        tasks=len(known),
        without_truth=len(tasks) - len(known),
        made_up=made_up,
        answers=len(answers),
        workers=answers.workers,
        dismissed=int(done.dismissed.sum()),
        settled=int(done.allocation.settled().sum()),
        hopeless=int(done.allocation.hopeless().sum()),
    )


def _truth_from_keys(tasks: Tasks, rng: np.random.Generator) -> tuple[Labels, int]:
    """The keys with the aligner's spans, and how many spans had to be made up instead."""
    labels = made_up_truth(tasks.key, tasks.duration, rng)
    spoken = tasks.key > NONE
    aligned = spoken & (tasks.aligned_end > tasks.aligned_start)
    labels.start[aligned] = tasks.aligned_start[aligned]
    labels.end[aligned] = tasks.aligned_end[aligned]
    return labels, int((spoken & ~aligned).sum())
