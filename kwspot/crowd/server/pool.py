"""The tasks on offer: what the server keeps in memory, all of it rebuilt from the study."""

import os
from dataclasses import dataclass, replace

import numpy as np

from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.policies import start_allocation
from kwspot.aggregation.allocation.terms import Limits, Policy
from kwspot.aggregation.records import Answers
from kwspot.study.answers import Usable, usable_answers
from kwspot.study.assignments import read_reports, unanswered_assignments
from kwspot.study.labels import read_labels
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks, task_arrays
from kwspot.terms import UNKNOWN


@dataclass(frozen=True)
class Pool:
    allocation: Allocation
    options: list[str]  # by task, joined by |
    clips: list[str | None]  # by task, relative to the study; None where the file is not there
    languages: list[str]  # codes, by the number that the allocation uses
    left_out: int  # answers that were paid for, but which the allocation does not see

    @property
    def budget(self) -> int:
        return self.allocation.budget + self.left_out


def load_pool(study: Study, policy: Policy, limits: Limits, rng: np.random.Generator) -> Pool:
    """Take up the collection where the study says it stands."""
    with study.transaction(write=False):
        tasks, usable = read_tasks(study), _real_answers(study)
        arrays, unanswered = task_arrays(study, tasks), unanswered_assignments(study)
        reports = read_reports(study)
        decided = read_labels(study, "corrected").choice != UNKNOWN
        if not study.simulated:
            decided |= read_labels(study, "accepted").choice != UNKNOWN

    if limits.budget is not None:
        limits = replace(limits, budget=max(limits.budget - len(usable.left_out), 0))
    answers = replace(usable.answers, worker=usable.workers.index.to_numpy()[usable.answers.worker])
    allocation = start_allocation(policy, arrays, answers, limits, rng)

    heard = [(given.worker, given.task) for given in unanswered if given.state != "open"]
    for worker, task in [*heard, *usable.left_out[["worker", "task"]].to_numpy().tolist()]:
        allocation.hold(worker, task)
        allocation.release(worker, task)
    for given in unanswered:
        if given.state == "open":
            allocation.hold(given.worker, given.task)

    clips = [
        clip if clip and os.access(f"{study.folder}/{clip}", os.R_OK) else None
        for clip in tasks["clip"].tolist()
    ]
    withdrawn = decided | np.array([clip is None for clip in clips], bool)
    withdrawn[reports.index[reports["withdrawn"]]] = True
    for task in np.flatnonzero(withdrawn).tolist():
        allocation.withdraw(task)
    languages = sorted(tasks["language"].unique())
    return Pool(allocation, tasks["options"].tolist(), clips, languages, len(usable.left_out))


def _real_answers(study: Study) -> Usable:
    """A rehearsal's answers count for nothing here."""
    usable = usable_answers(study)
    if not study.simulated:
        return usable
    arrays = {
        name: values[:0] for name, values in vars(usable.answers).items() if name != "workers"
    }
    return Usable(Answers(**arrays, workers=0), usable.workers[:0], usable.left_out[:0])
