"""Collecting answers from simulated workers through an allocation, as the server does."""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.allocation.base import Allocation
from kwspot.aggregation.allocation.policies import start_allocation
from kwspot.aggregation.allocation.terms import Limits, Policy, Stop
from kwspot.aggregation.records import Answers, Flags
from kwspot.crowd.simulator import Simulation
from kwspot.terms import Progress, no_progress

IN_HAND = 2  # the page loads a worker's next task while they answer this one
_COLUMNS = "worker", "task", "choice", "start", "end", "position"


@dataclass(frozen=True)
class Collection:
    """What came of a simulated study."""

    answers: Answers  # in the order they were given
    dismissed: Flags  # (workers,) whose run was ended early
    allocation: Allocation


def collect(
    simulation: Simulation,
    rng: np.random.Generator,
    *,
    policy: Policy = "adaptive",
    limits: Limits,
    at_once: int | None = None,
    progress: Progress = no_progress,
) -> Collection:
    """Let workers come, `at_once` at a time, until the allocation has nothing left for them.

    By default that is one for every 50 tasks, and at least five. A simulation with as many workers
    as the budget has answers cannot run out of them.
    """
    tasks, workers = simulation.tasks, len(simulation.habits.spam)
    at_once = at_once or max(len(tasks) // 50, 5)
    nothing = np.empty(0, np.intp)
    rounds = [simulation.answer(nothing, nothing, rng)]
    allocation = start_allocation(policy, tasks, rounds[0], limits, rng)
    dismissed, arrived = np.zeros(workers, bool), 0
    hands: dict[int, list[int]] = {}

    def fill(worker: int, hand: list[int]) -> list[int]:
        while len(hand) < IN_HAND and not isinstance(task := allocation.offer(worker), Stop):
            hand.append(task)
        return hand

    while True:
        for worker, hand in list(hands.items()):
            if allocation.runs[worker].answered < limits.per_worker and allocation.dismissed(
                worker
            ):
                dismissed[worker] = True
                for task in hands.pop(worker):
                    allocation.release(worker, task)
            elif not fill(worker, hand):
                del hands[worker]
        while len(hands) < at_once and arrived < workers and (hand := fill(arrived, [])):
            hands[arrived] = hand
            arrived += 1
        if not hands:
            break
        on_screen = np.array([hand.pop(0) for hand in hands.values()])
        rounds.append(simulation.answer(on_screen, np.array(list(hands)), rng))
        for answer in zip(*(vars(rounds[-1])[name].tolist() for name in _COLUMNS), strict=True):
            allocation.record(*answer)
        if refit := allocation.snapshot():
            allocation.apply(refit())
        progress("Simulating answers", allocation.spent, allocation.budget)
    joined = {name: np.concatenate([vars(given)[name] for given in rounds]) for name in _COLUMNS}
    return Collection(Answers(**joined, workers=arrived), dismissed[:arrived], allocation)
