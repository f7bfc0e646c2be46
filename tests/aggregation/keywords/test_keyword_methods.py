from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from kwspot.aggregation.keywords.baselines import spam_and_bias
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.records import Answers, Tasks
from kwspot.aggregation.scoring import is_right
from kwspot.aggregation.subsets import take
from kwspot.crowd.simulator import (
    HUMAN,
    PAPER,
    made_up_tasks,
    made_up_truth,
    simulate_batch,
    with_keys,
)
from kwspot.errors import KwspotError
from kwspot.terms import NONE, KeywordMethod

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", get_args(KeywordMethod))
SILENT = (NONE, np.nan, np.nan)


def answers_of(rows):
    """Answers from (task, worker, choice, start, end) rows, with one more worker who gave none."""
    table = np.reshape(rows, (-1, 5)).T.astype(float)
    task, worker, choice = table[:3].astype(np.intp)
    return Answers(task, worker, choice, *table[3:], choice, worker.max(initial=0) + 2)


def study(crowd, size=200, seed=0, **options):
    rng = np.random.default_rng(seed)
    tasks, truth = made_up_tasks(size, rng)
    answers, simulation = simulate_batch(tasks, truth, crowd, rng, **options)
    return tasks, answers, truth, simulation.habits


@every_method
@pytest.mark.parametrize("per_task", [2, 10])
def test_row_order_and_worker_numbers_do_not_matter(method, per_task):
    tasks, answers, *_ = study(HUMAN, per_task=per_task)
    rng = np.random.default_rng(1)
    order, renamed = rng.permutation(len(answers)), rng.permutation(answers.workers)
    shuffled = take(replace(answers, worker=renamed[answers.worker]), order)

    first, second = (fit_keywords(tasks, given, method=method) for given in (answers, shuffled))

    assert (first.labels.choice == second.labels.choice).all()
    np.testing.assert_allclose(first.labels.start, second.labels.start, atol=1e-4)
    np.testing.assert_allclose(first.confidence, second.confidence, atol=1e-4)
    np.testing.assert_allclose(first.spam, second.spam[renamed], atol=1e-4)


DEGENERATE = {
    "no answers": [],
    "one none": [(0, 0, *SILENT)],
    "one mark": [(0, 0, 1, 1.0, 1.4)],
    "only none": [(t, w, *SILENT) for t in range(5) for w in range(10)],
    "identical marks": [(t, w, 2, 0.3 * t, 0.3 * t + 0.4) for t in range(5) for w in range(10)],
    "whole clips": [(t, w, 0, 0, 3) for t in range(5) for w in range(10)],
    "slivers": [(t, w, 0, 1, 1 + 1e-6) for t in range(5) for w in range(3)],
    "a crowded task": [(0, w, w % 2, 1 + w % 2 + w / 1e4, 1.4 + w % 2) for w in range(500)],
}


@every_method
@pytest.mark.parametrize("rows", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_answers_give_finite_results(method, rows):
    fit = fit_keywords(Tasks.plain(np.full(6, 3.0)), answers_of(rows), method=method)

    for probability in fit.confidence, fit.spam, fit.bias:
        assert ((probability >= 0) & (probability <= 1)).all()
    assert all(np.isfinite(trait).all() for trait in fit.traits.values())
    start, end = fit.labels.start, fit.labels.end
    assert (np.isnan(start) | ((start >= 0) & (start < end) & (end <= 3))).all()
    assert np.isnan(start[fit.labels.choice == NONE]).all()
    assert np.isnan(start[5])  # nobody answered it


@pytest.mark.parametrize("method", ["auto", "paper", "unbiased", "multiclass", "vote"])
def test_a_task_without_answers_is_none_and_in_doubt(method):
    tasks, answers, *_ = study(PAPER)
    fit = fit_keywords(Tasks.plain(np.r_[tasks.duration, 4]), answers, method=method)
    assert fit.labels.choice[-1] == NONE
    assert fit.confidence[-1] < 0.9


@every_method
def test_tasks_may_differ_in_their_number_of_options(method):
    rng = np.random.default_rng(0)
    tasks = Tasks.plain(np.full(300, 4.0), rng.integers(1, 8, 300))
    truth = made_up_truth(rng.integers(-1, tasks.options), tasks.duration, rng)
    answers, _ = simulate_batch(tasks, truth, replace(PAPER, spammers=0.1, lapse=0.2), rng)

    labels = fit_keywords(tasks, answers, method=method).labels

    assert (labels.choice < tasks.options).all()
    assert is_right(labels, truth).mean() > 0.9


@pytest.mark.parametrize("method", [m for m in get_args(KeywordMethod) if m != "auto"])
def test_only_auto_looks_at_keys(method):
    tasks, answers, truth, _ = study(HUMAN, size=60)
    keyed = with_keys(tasks, truth, np.random.default_rng(0))
    first, second = (fit_keywords(given, answers, method=method) for given in (tasks, keyed))
    assert (first.confidence == second.confidence).all()


def test_the_bias_and_the_spans_each_help_on_the_papers_crowd():
    tasks, answers, truth, _ = study(PAPER, size=1000)
    paper, unbiased, vote = (
        is_right(fit_keywords(tasks, answers, method=method).labels, truth).mean()
        for method in ("paper", "unbiased", "vote")
    )
    assert paper > 0.87
    assert paper > unbiased + 0.04 > vote + 0.08


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_spam_and_bias_are_recovered(method):
    tasks, answers, truth, habits = study(PAPER, size=600, per_worker=100)
    fit = fit_keywords(tasks, answers, method=method)
    for spam, bias in (fit.spam, fit.bias), spam_and_bias(Layout.of(tasks, answers), truth):
        assert np.abs(spam - habits.spam).mean() < 0.06
        assert np.abs(bias - habits.bias).mean() < 0.07


def test_a_vote_takes_the_median_span_and_breaks_ties_fairly():
    rows = [(0, 0, 1, 1.0, 1.5), (0, 1, 1, 1.1, 1.4), (0, 2, 1, 0.0, 3.0)]
    rows += [row for t in range(1, 401) for row in [(t, 0, 0, 1, 2), (t, 1, *SILENT)]]
    labels = fit_keywords(Tasks.plain(np.full(401, 3.0)), answers_of(rows), method="vote").labels
    assert (labels.start[0], labels.end[0]) == pytest.approx((1.0, 1.5))
    assert 0.4 < (labels.choice == NONE).mean() < 0.6


def test_an_unknown_method_is_named():
    with pytest.raises(KwspotError, match="'best'"):
        fit_keywords(Tasks.plain(np.ones(1)), answers_of([]), method="best")


@every_method
@pytest.mark.parametrize("seed", range(6))
def test_any_valid_study_gives_valid_results(method, seed):
    rng = np.random.default_rng(seed)
    size, workers = rng.integers(1, 40, 2)
    tasks = Tasks.plain(10 ** rng.uniform(-1.5, 3, size), rng.integers(1, 12, size))
    start, end = np.sort(rng.random((2, size)), axis=0) * tasks.duration
    key, confidence = rng.integers(-2, tasks.options), rng.choice([0, 0.5, 1, np.nan], size)
    tasks = replace(
        tasks, key=key, aligned_start=start, aligned_end=end, aligned_confidence=confidence
    )
    task, worker = np.nonzero(rng.random((size, workers)) < rng.random())
    choice = rng.integers(-1, np.minimum(tasks.options[task], 1 + seed))
    shares = np.sort(rng.random((2, len(task))) ** (1 + seed), axis=0)
    span = np.where(choice == NONE, np.nan, shares * tasks.duration[task])

    fit = fit_keywords(tasks, Answers(task, worker, choice, *span, choice, workers), method=method)

    labels = fit.labels
    assert ((fit.confidence >= 0) & (fit.confidence <= 1)).all()
    assert ((labels.choice >= NONE) & (labels.choice < tasks.options)).all()
    inside = (labels.start >= 0) & (labels.start < labels.end) & (labels.end <= tasks.duration)
    assert (inside | np.isnan(labels.start)).all()
