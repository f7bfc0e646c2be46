"""Collecting answers from simulated workers through an allocation, as the server does."""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.policies import start_allocation
from kwspot.aggregation.allocation.terms import Limits, Policy, Stop
from kwspot.aggregation.records import Answers, Flags, Labels, Tasks
from kwspot.crowd.simulator import Crowd, Simulation
from kwspot.terms import Progress, no_progress

IN_HAND = 2  # the page loads a worker's next task while they answer this one


@dataclass(frozen=True)
class Collection:
    """What came of a simulated study."""

    answers: Answers  # in the order they were given
    dismissed: Flags  # (workers,) whose run was ended early
    simulation: Simulation
    allocation: Allocation


def collect(
    tasks: Tasks,
    truth: Labels,
    crowd: Crowd,
    rng: np.random.Generator,
    *,
    policy: Policy = "adaptive",
    limits: Limits,
    at_once: int | None = None,
    progress: Progress = no_progress,
) -> Collection:
    """Let workers come, `at_once` at a time, until the allocation has nothing left for them.

    By default there is one worker at a time for every 50 tasks, and at least five.
    """
    at_once = at_once or max(len(tasks) // 50, 5)
    nobody, never = np.empty(0, np.intp), np.empty(0)
    empty = Answers(nobody, nobody, nobody, never, never, nobody, 0)
    allocation = start_allocation(policy, tasks, empty, limits, rng)
    simulation = Simulation.draw(tasks, truth, crowd, workers=allocation.budget, rng=rng)
    rounds, dismissed, arrived = [empty], [], 0
    queues: dict[int, list[int]] = {}

    def top_up(worker: int, queue: list[int]) -> list[int]:
        while len(queue) < IN_HAND and not isinstance(task := allocation.offer(worker), Stop):
            queue.append(task)
        return queue

    while True:
        for worker, queue in list(queues.items()):
            if allocation.runs[worker].answered < limits.per_worker and allocation.dismissed(
                worker
            ):
                dismissed.append(worker)
                for task in queues.pop(worker):
                    allocation.release(worker, task)
            elif not top_up(worker, queue):
                del queues[worker]
        while len(queues) < at_once and (queue := top_up(arrived, [])):
            queues[arrived] = queue
            arrived += 1
        if not queues:
            break
        on_screen = [queue.pop(0) for queue in queues.values()]
        given = simulation.answer(np.array(on_screen), np.array(list(queues)), rng)
        columns = given.worker, given.task, given.choice, given.start, given.end, given.position
        for answer in zip(*(column.tolist() for column in columns), strict=True):
            allocation.record(*answer)
        rounds.append(given)
        if refit := allocation.snapshot():
            allocation.apply(refit())
        progress("Simulating answers", allocation.spent, allocation.budget)
    names = [name for name in vars(empty) if name != "workers"]
    joined = {name: np.concatenate([vars(given)[name] for given in rounds]) for name in names}
    answers = Answers(**joined, workers=arrived)
    return Collection(answers, np.isin(np.arange(arrived), dismissed), simulation, allocation)
