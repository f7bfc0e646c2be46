"""What every policy promises the server."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from kwspot.aggregation.allocation.policies import start_allocation
from kwspot.aggregation.allocation.ranking import Rankings
from kwspot.aggregation.allocation.terms import Limits, Stop
from kwspot.aggregation.subsets import take
from kwspot.crowd.collection import collect
from kwspot.crowd.simulator import HUMAN, Simulation, made_up_tasks, simulate_batch
from kwspot.errors import KwspotError
from kwspot.terms import NONE

SAYS_NONE = NONE, np.nan, np.nan, NONE
policies = pytest.mark.parametrize("policy", ["even", "adaptive"])


def start(policy, size=40, *, stored=0, **limits):
    """Two tasks an utterance."""
    rng = np.random.default_rng(0)
    tasks, truth = made_up_tasks(size, rng)
    tasks = replace(tasks, utterance=np.arange(size) // 2)
    answers = take(simulate_batch(tasks, truth, HUMAN, rng)[0], slice(stored))
    return start_allocation(policy, tasks, answers, Limits(**limits), rng), answers


def offers(allocation, worker, known=()):
    while not isinstance(task := allocation.offer(worker, known), Stop):
        yield task


@policies
def test_nobody_gets_an_utterance_twice_or_a_language_they_know(policy):
    allocation, _ = start(policy)
    given = np.array(list(offers(allocation, 7, known=[2, 0])))
    tasks = allocation.tasks
    assert sorted(tasks.utterance[given]) == sorted(set(tasks.utterance[tasks.language % 2 == 1]))
    assert set(tasks.language[given]) == {1, 3}
    assert allocation.offer(8, known=[0, 1, 2, 3]) is Stop.NOTHING_LEFT


@policies
def test_assignments_that_are_out_count_against_both_limits(policy):
    allocation, _ = start(policy, budget=8, per_worker=5)
    first = list(offers(allocation, 0))
    assert len(first) == 5
    assert allocation.offer(0) is Stop.FINISHED
    assert len(list(offers(allocation, 1))) == 3

    allocation.release(0, first[0])
    allocation.release(0, first[0])
    again = list(offers(allocation, 0))
    assert len(again) == 1
    assert again[0] // 2 not in [task // 2 for task in first]


@policies
def test_a_late_answer_counts_once(policy):
    allocation, _ = start(policy)
    task = allocation.offer(0)
    allocation.release(0, task)
    allocation.record(0, task, *SAYS_NONE)
    assert (allocation.spent, allocation.answered[task], allocation.held.sum()) == (1, 1, 0)


@policies
def test_a_withdrawn_task_is_never_offered_again(policy):
    allocation, _ = start(policy, 4)
    held = allocation.offer(0)
    for task in {0, 1, 2, 3} - {held ^ 2}:
        allocation.withdraw(task)
    allocation.record(0, held, *SAYS_NONE)
    assert {task for worker in range(1, 6) for task in offers(allocation, worker)} == {held ^ 2}
    assert np.flatnonzero(allocation.wanted()).tolist() in ([], [held ^ 2])


@policies
def test_a_restart_remembers_who_heard_what_and_what_was_spent(policy):
    allocation, stored = start(policy, stored=60, budget=70)
    heard = set(stored.task[stored.worker == 3] // 2)
    given = list(offers(allocation, 3))
    assert not heard & {task // 2 for task in given}
    assert len(given + list(offers(allocation, 1000))) == 10


def test_even_allocation_gives_every_task_its_share():
    rng = np.random.default_rng(0)
    simulation = Simulation.draw(*made_up_tasks(200, rng), HUMAN, workers=2000, rng=rng)
    done = collect(simulation, rng, policy="even", limits=Limits())
    assert set(np.bincount(done.answers.task)) == {10}
    assert Counter(np.bincount(done.answers.worker)).most_common(1)[0][0] == 25
    assert done.allocation.settled().all()
    assert not done.dismissed.any()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("block", [2, 2048])
def test_rankings_agree_with_a_plain_search(seed, block, monkeypatch):
    monkeypatch.setattr("kwspot.aggregation.allocation.ranking.BLOCK", block)
    rng = np.random.default_rng(seed)
    language, scores = rng.integers(5, size=12), rng.random((12, 2))
    scores[rng.random(scores.shape) < 0.3] = -np.inf
    rankings = Rankings(language, 2)
    rankings[np.arange(12)] = scores
    for changed in rng.integers(12, size=10).tolist():
        rankings[changed] = scores[changed] = rng.random(2)
        heard, known = rng.integers(12, size=3).tolist(), rng.integers(7, size=3).tolist()
        allowed = [t for t in range(12) if t not in heard and language[t] not in known]
        on_offer = [task for task in allowed if scores[task, 1] > 0]
        best = max(on_offer, key=scores[:, 1].__getitem__, default=None)
        assert rankings.best(heard, known, 1) == best


@pytest.mark.parametrize(
    "limits", [{"confidence": 99}, {"per_task": 0}, {"per_task": np.nan}, {"budget": -1}]
)
def test_senseless_limits_are_refused(limits):
    with pytest.raises(KwspotError):
        Limits(**limits)
