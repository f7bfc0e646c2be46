import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from kwspot.aggregation.allocation.policies import start_allocation
from kwspot.aggregation.allocation.terms import Limits, Stop
from kwspot.aggregation.allocation.tracker import MOST_ANSWERS
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.scoring import calibration_error, is_right
from kwspot.aggregation.subsets import take
from kwspot.crowd.collection import collect
from kwspot.crowd.simulator import (
    CROWDS,
    HUMAN,
    PAPER,
    Simulation,
    made_up_tasks,
    simulate_batch,
    with_keys,
)
from kwspot.terms import NONE

pytestmark = pytest.mark.filterwarnings("error")


def draw(crowd, size, *, keys=False, seed=1, **options):
    rng = np.random.default_rng(seed)
    tasks, truth = made_up_tasks(size, rng, **options)
    tasks = with_keys(tasks, truth, rng) if keys else tasks
    return Simulation.draw(tasks, truth, crowd, workers=50 * size, rng=rng), rng


@cache
def study(name, keys, seed=1):
    simulation, rng = draw(CROWDS[name], 1500, keys=keys, seed=seed)
    done = collect(simulation, rng, limits=Limits(per_task=4.5))
    return simulation, done, fit_keywords(simulation.tasks, done.answers)


def studies(name, keys):
    """Three, for figures that one study's luck can carry past their bound."""
    return [study(name, keys), study(name, keys, 2), study(name, keys, 3)]


def resume(simulation, answers, **limits):
    rng = np.random.default_rng(0)
    return start_allocation("adaptive", simulation.tasks, answers, Limits(**limits), rng)


def record(allocation, answers):
    names = "worker", "task", "choice", "start", "end", "position"
    for answer in zip(*(getattr(answers, name).tolist() for name in names), strict=True):
        allocation.record(*answer)


@pytest.mark.parametrize("name", CROWDS)
def test_under_half_the_answers_match_the_papers_ten(name):
    simulation, _, fit = study(name, False)
    tasks, truth = simulation.tasks, simulation.truth
    even, _ = simulate_batch(tasks, truth, CROWDS[name], np.random.default_rng(2))
    right = is_right(fit.labels, truth)
    assert right.mean() >= is_right(fit_keywords(tasks, even, method="paper").labels, truth).mean()
    errors = [
        calibration_error(fit.confidence, is_right(fit.labels, simulation.truth))
        for simulation, _, fit in studies(name, False)
    ]
    assert np.mean(errors) < 0.04


def test_with_keys_nearly_every_keyword_is_located():
    located = [
        is_right(fit.labels, simulation.truth)[simulation.truth.choice != NONE].mean()
        for simulation, _, fit in studies("human", True)
    ]
    assert np.mean(located) > 0.96


def test_good_workers_are_rarely_stopped():
    stopped = []  # pooled, since one study has only about a hundred of them
    for name, keys in ("human", False), ("human", True), ("paper", False):
        simulation, done, _ = study(name, keys)
        stopped += done.dismissed[simulation.habits.spam[: done.answers.workers] < 0.3].tolist()
    assert np.mean(stopped) < 0.05


@pytest.mark.parametrize("keys", [False, True])
def test_spammers_are_stopped_early(keys):
    simulation, done, _ = study("human", keys)
    spam = simulation.habits.spam[: done.answers.workers]
    assert done.dismissed[spam > 0.9].mean() > 0.85
    assert np.bincount(done.answers.worker)[spam > 0.9].mean() < 8


@pytest.mark.parametrize("keys", [False, True])
def test_tasks_without_a_keyword_are_served_to_all_from_the_start(keys):
    simulation, done, _ = study("human", keys)
    none = simulation.truth.choice[done.answers.task] == NONE
    assert 0.25 < none.mean() < 0.65
    assert none[np.unique(done.answers.worker, return_index=True)[1]].mean() > 0.1


def test_it_ends_at_the_target_confidence_and_keeps_its_word():
    simulation, rng = draw(PAPER, 400)
    done = collect(simulation, rng, limits=Limits(per_task=30, confidence=0.95))
    assert len(done.answers) < 8 * 400
    assert (done.allocation.settled() | done.allocation.hopeless()).all()
    fit = fit_keywords(simulation.tasks, done.answers)
    assert is_right(fit.labels, simulation.truth).mean() > 0.95


def test_tasks_that_divide_the_listeners_are_given_up():
    simulation, rng = draw(HUMAN, 100)
    simulation.miss[:] = np.where(np.arange(100) < 20, 0.6, 0.02)
    done = collect(simulation, rng, limits=Limits(per_task=50))
    divided = (np.arange(100) < 20) & (simulation.truth.choice != NONE)
    assert done.allocation.hopeless()[divided].mean() > 0.7
    assert np.bincount(done.answers.task).max() <= MOST_ANSWERS
    assert done.allocation.offer(10**6) is Stop.NOTHING_LEFT


def test_a_lone_first_worker_who_finds_nothing_is_not_stopped():
    simulation, rng = draw(PAPER, 60, keywords=0)
    allocation = resume(simulation, simulation.answer(*np.empty((2, 0), int), rng))
    for _ in range(25):
        allocation.record(0, allocation.offer(0), NONE, np.nan, np.nan, NONE)
    assert allocation.offer(0) is Stop.FINISHED


@pytest.mark.parametrize(("size", "options"), [(1, 4), (3, 1), (25, 20)])
@pytest.mark.parametrize("spammers", [0, 1])
def test_odd_studies_and_crowds_run_to_an_end(size, options, spammers):
    simulation, rng = draw(replace(HUMAN, spammers=spammers), size, options=options)
    done = collect(simulation, rng, limits=Limits())
    assert np.bincount(done.answers.task, minlength=size).min() > 0
    assert len(done.answers) <= 10 * size


def test_a_restart_comes_to_the_same_beliefs():
    simulation, done, fit = study("paper", False)
    # A restart refits the crowd, which moves the many tasks that stopped right at 0.99 a little.
    lenient, again = (resume(simulation, done.answers, confidence=at) for at in (0.9, 0.99))
    for allocation in lenient, again:
        allocation.apply(allocation.snapshot()())
    assert lenient.settled()[done.allocation.settled()].mean() > 0.95
    assert again.settled()[fit.confidence < 0.9].mean() < 0.1
    stopped = np.array([again.dismissed(worker) for worker in range(done.answers.workers)])
    assert stopped[done.dismissed].mean() > 0.7
    assert stopped[simulation.habits.spam[: len(stopped)] < 0.3].mean() < 0.15


def test_answers_that_arrive_during_a_refit_are_kept():
    simulation, done, _ = study("paper", False)
    allocation = resume(simulation, take(done.answers, slice(4000)), confidence=0.9)
    job = pickle.dumps(allocation.snapshot())
    record(allocation, take(done.answers, slice(4000, None)))
    allocation.apply(pickle.loads(pickle.dumps(pickle.loads(job)())))
    before = resume(simulation, take(done.answers, slice(4000)), confidence=0.9)
    before.apply(before.snapshot()())
    late = np.unique(done.answers.task[4000:])
    assert allocation.settled()[late].mean() > before.settled()[late].mean() + 0.3


def test_five_hundred_identical_marks_on_one_task_stay_finite():
    simulation, rng = draw(replace(PAPER, spammers=0, lapse=0, scale=0), 10, keywords=1)
    allocation = resume(simulation, simulation.answer(np.zeros(500, int), np.arange(500), rng))
    allocation.apply(allocation.snapshot()())
    assert allocation.settled().tolist() == [True] + [False] * 9


def test_a_mark_that_the_aligner_agrees_with_settles_a_task():
    simulation, rng = draw(replace(PAPER, spammers=0, lapse=0, scale=0.01), 30, keywords=1)
    truth = simulation.truth
    answers = simulation.answer(np.arange(30), np.zeros(30, int), rng)
    keyed = replace(simulation.tasks, key=truth.choice)
    aligned = replace(keyed, aligned_start=truth.start, aligned_end=truth.end)
    alone, backed = (
        resume(replace(simulation, tasks=tasks), answers, confidence=0.95).settled().mean()
        for tasks in (keyed, aligned)
    )
    assert backed > alone + 0.3
