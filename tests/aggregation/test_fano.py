from dataclasses import astuple
from itertools import product

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import entropy

from kwspot.aggregation.fano import (
    Fano,
    Panels,
    conditional_entropy,
    error_floor,
    fano_by_language,
    minimax_r,
)
from kwspot.aggregation.slots import fit_slots
from tests.aggregation.slot_crowds import choices, shuffled

PANELS = [[0, 1, 2, 3], [4], [], [1, 3, 4], [2, 2]]


def model(classes, seed):
    """A prior, five workers' matrices, and those as a function."""
    rng = np.random.default_rng(seed)
    matrices = rng.gamma(1 + 3 * np.eye(classes), size=(5, classes, classes))
    matrices /= matrices.sum(axis=2, keepdims=True)
    return rng.dirichlet(np.full(classes, 4)), matrices, lambda *index: matrices[index]


def estimated_floor(prior, confusion):
    task = np.repeat(range(len(PANELS)), list(map(len, PANELS)))
    worker = np.array([worker for panel in PANELS for worker in panel])
    panels = Panels.of(task, worker, np.arange(len(PANELS)), np.arange(5.0))
    uncertainty = conditional_entropy(prior, confusion, panels, np.random.default_rng(0))
    return error_floor(uncertainty, len(prior))


@pytest.mark.parametrize(("classes", "seed"), list(product([2, 3, 5], range(3))))
def test_the_floor_matches_exact_enumeration(classes, seed):
    prior, matrices, confusion = model(classes, seed)
    uncertainty = bayes_error = 0
    for panel in PANELS:
        for said in product(range(classes), repeat=len(panel)):
            joint = prior * matrices[panel, :, list(said)].prod(axis=0)
            uncertainty += joint.sum() * entropy(joint) / len(PANELS)
            bayes_error += (joint.sum() - joint.max()) / len(PANELS)
    exact = brentq(
        lambda p: entropy([p, 1 - p]) + p * np.log(classes - 1) - uncertainty, 0, 1 - 1 / classes
    )
    assert error_floor(uncertainty, classes) == pytest.approx(exact)
    assert estimated_floor(prior, confusion) == pytest.approx(exact, abs=0.004)
    assert exact <= bayes_error


@pytest.mark.parametrize(("classes", "seed"), list(product([2, 4], range(3))))
def test_the_bayes_rule_does_not_beat_the_floor_in_simulation(classes, seed):
    prior, matrices, confusion = model(classes, seed)
    rng = np.random.default_rng(seed)
    wrong = []
    for panel in PANELS:
        truth = rng.choice(classes, 4000, p=prior)
        joint = np.tile(prior, (4000, 1))
        for worker in panel:
            said = rng.multinomial(1, matrices[worker, truth]).argmax(axis=1)
            joint *= matrices[worker, :, said]
        wrong.append(np.mean(joint.argmax(axis=1) != truth))
    assert np.mean(wrong) / 2 < estimated_floor(prior, confusion) < np.mean(wrong)


def test_r_and_the_minimax_bound_are_as_the_theorem_defines_them():
    prior, matrices, confusion = model(3, 0)
    divergence = sum(
        prior[g] * prior[h] * entropy(matrix[g], matrix[h])
        for matrix, g, h in product(matrices, range(3), range(3))
    )
    assert minimax_r(prior, confusion, np.arange(5)) == pytest.approx(entropy(prior) - divergence)
    fano = Fano.of(1.0, 0.5, tasks=10, classes=3)
    assert fano.minimax_bound == pytest.approx((1 - np.log(2) / 10) / (10 * np.log(3)))
    assert not fano.vacuous
    assert Fano.of(0.01, 0.5, tasks=10, classes=3).vacuous


def test_each_language_has_a_floor_below_its_own_error():
    tasks, answers, truth, *_ = choices(tasks=3000, each=4, presence=(0.05, 0.6))
    probabilities = fit_slots(tasks, answers).probabilities
    wrong = probabilities[np.arange(3000), truth] < probabilities.max(axis=1)
    bounds = fano_by_language(tasks, answers)
    for language, fano in bounds.items():
        error = wrong[tasks.language == language].mean()
        assert error / 4 < fano.error_floor < error
        assert fano.R < 0
    assert bounds[0].error_floor < bounds[1].error_floor / 2


def test_without_answers_only_the_prior_is_known():
    tasks, answers, *_ = choices(tasks=10, each=0)
    fano = fano_by_language(tasks, answers)[0]
    uncertainty = entropy([1 / 8] * 4 + [1 / 2])
    assert (fano.R, fano.error_floor) == pytest.approx((uncertainty, 0.5), abs=1e-3)
    assert not fano.vacuous


def test_order_and_workers_numbers_change_nothing():
    tasks, answers, *_ = choices(tasks=100, options=np.arange(100) % 4 + 1)
    first, second = (astuple(fano_by_language(tasks, a)[0]) for a in (answers, shuffled(answers)))
    assert first == pytest.approx(second)
