from dataclasses import replace

import numpy as np
import pytest

from kwspot.aggregation.slots import fit_slots
from kwspot.terms import NONE
from tests.aggregation.slot_crowds import choices, shuffled

both = pytest.mark.parametrize("clusters", [None, 5], ids=["ds", "wc"])
MIXED = np.arange(600) % 5 + 1


@both
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_never_falls(clusters, seed):
    tasks, answers, *_ = choices(options=MIXED, workers=50 + 100 * seed, seed=seed)
    history = fit_slots(tasks, answers, clusters=clusters).history
    assert len(history) > 3
    assert np.diff(history).min() > -1e-8


def test_posteriors_follow_from_the_matrices_by_bayes_rule():
    tasks, answers, *_ = choices(options=MIXED)
    fit = fit_slots(tasks, answers)
    for task in range(10):
        options, own = tasks.options[task], answers.task == task
        classes = np.arange(options + 1)
        said = answers.choice[own, None] % (options + 1)
        likelihood = fit.confusion(answers.worker[own, None], classes, said, options=options)
        prior = np.append(np.full(options, fit.presence[0] / options), 1 - fit.presence[0])
        joint = prior * likelihood.prod(axis=0)
        assert fit.probabilities[task, [*range(options), NONE]] == pytest.approx(
            joint / joint.sum()
        )
        matrix = fit.confusion(np.array(task), classes[:, None], classes, options=options)
        assert matrix.sum(axis=1) == pytest.approx(1)


@both
def test_recovers_truth_spam_bias_and_each_languages_prior(clusters):
    tasks, answers, truth, spam, bias = choices(tasks=2000, presence=(0.2, 0.7))
    fit = fit_slots(tasks, answers, clusters=clusters)
    assert np.mean(fit.probabilities[np.arange(2000), truth] > 0.5) > 0.9
    assert np.abs(fit.spam - spam).mean() < 0.1
    assert np.abs(fit.bias - bias).mean() < 0.15
    assert fit.presence == pytest.approx([0.2, 0.7], abs=0.05)


@both
def test_order_and_workers_numbers_change_nothing(clusters):
    tasks, answers, *_ = choices(workers=900)
    first, second = (fit_slots(tasks, a, clusters=clusters) for a in (answers, shuffled(answers)))
    np.testing.assert_allclose(first.probabilities, second.probabilities, atol=1e-8)


@both
@pytest.mark.parametrize("each", [0, 1, 5])
def test_few_answers_and_all_of_them_none_stay_finite(clusters, each):
    tasks, answers, *_ = choices(tasks=6, each=each)
    fit = fit_slots(tasks, replace(answers, choice=np.full(6 * each, NONE)), clusters=clusters)
    assert fit.probabilities.sum(axis=1) == pytest.approx(1)
    assert (fit.probabilities[:, NONE] >= 0.5 - 1e-9).all()
    assert ((fit.spam > 0) & (fit.spam <= 1) & (fit.bias > 0) & (fit.bias < 1)).all()
