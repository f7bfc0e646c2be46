from dataclasses import replace

import numpy as np
import pytest

from kwspot.aggregation.records import Labels, Tasks
from kwspot.aggregation.scoring import is_right
from kwspot.aggregation.subsets import take
from kwspot.crowd.simulator import (
    CROWDS,
    HUMAN,
    PAPER,
    made_up_tasks,
    made_up_truth,
    simulate_batch,
    with_keys,
)
from kwspot.terms import NONE


def simulated(crowd, size=4000, **options):
    rng = np.random.default_rng(0)
    return simulate_batch(*made_up_tasks(size, rng), crowd, rng, **options)


@pytest.mark.parametrize("name", CROWDS)
def test_single_answers_are_right_as_often_as_in_the_paper(name):
    answers, simulation = simulated(CROWDS[name])
    truth = take(simulation.truth, answers.task)
    right = is_right(Labels(answers.choice, answers.start, answers.end), truth)
    assert right[truth.choice != NONE].mean() == pytest.approx(0.28, abs=0.025)
    assert right[truth.choice == NONE].mean() == pytest.approx(0.71, abs=0.025)


def test_only_the_human_crowd_misses_words_and_falls_for_sound_alikes():
    for crowd, errs in (PAPER, False), (HUMAN, True):
        answers, simulation = simulated(replace(crowd, spammers=0, lapse=0), 300)
        truth = simulation.truth.choice[answers.task]
        lured = (answers.choice != truth) & (answers.choice != NONE)
        assert lured.any() == (answers.choice[truth != NONE] == NONE).any() == errs
        assert (answers.choice == simulation.lure.choice[answers.task])[lured].all()


@pytest.mark.parametrize("seed", range(5))
def test_every_answer_is_valid_whatever_the_clip(seed):
    rng = np.random.default_rng(seed)
    tasks = Tasks.plain(np.exp(rng.uniform(-4, 4, 200)), rng.integers(1, 8, 200))
    truth = made_up_truth(rng.integers(-1, tasks.options), tasks.duration, rng)
    answers, _ = simulate_batch(tasks, truth, HUMAN, rng)
    marks = take(answers, answers.choice != NONE)
    assert (marks.choice < tasks.options[marks.task]).all()
    assert ((marks.start >= 0) & (marks.start < marks.end)).all()
    assert (marks.end <= tasks.duration[marks.task]).all()
    assert np.isnan(answers.start[answers.choice == NONE]).all()


def test_zipf_workloads_are_uneven_and_nobody_answers_twice():
    answers, _ = simulated(HUMAN, 1000, zipf=True)
    loads = np.bincount(answers.worker)
    assert np.median(loads) < 15 < 300 < loads.max()
    assert len(set(zip(answers.task, answers.worker, strict=True))) == 10_000


def test_keys_are_wrong_as_often_as_asked():
    rng = np.random.default_rng(0)
    tasks, truth = made_up_tasks(5000, rng)
    key = with_keys(tasks, truth, rng, wrong=0.2).key
    assert np.mean(key != truth.choice) == pytest.approx(0.2, abs=0.02)
    assert set(key) == {NONE, 0, 1, 2, 3}
