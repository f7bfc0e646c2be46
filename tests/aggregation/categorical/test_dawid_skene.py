import numpy as np
import pytest

from kwspot.aggregation import DawidSkene
from kwspot.errors import KwspotError
from tests.aggregation.categorical.crowds import crowd, error, real


def test_agrees_with_the_equations_written_out_densely():
    answers, _, _ = crowd(tasks=80, workers=8)
    x = np.zeros((80, 8, 3))
    x[answers["task"], answers["worker"], answers["label"]] = 1
    theta = x.sum(axis=1) / 5
    for _ in range(7):
        pi = np.einsum("ik,ijc->jkc", theta, x) + 1e-10
        pi /= pi.sum(axis=2, keepdims=True)
        theta = theta.mean(axis=0) * np.exp(np.einsum("ijc,jkc->ik", x, np.log(pi)))
        theta /= theta.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(DawidSkene(7, 0).fit_predict_proba(answers), theta, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_the_objective_never_falls(seed):
    answers, truth, _ = crowd(workers=20 + 30 * seed, classes=2 + seed % 4, seed=seed)
    history = DawidSkene(n_iter=60, tol=0).fit(answers, truth[: 5 * seed]).loss_history_
    assert len(history) == 60
    assert np.diff(history).min() > -1e-12
    assert history[-1] > history[0]


def test_stops_once_the_gain_is_small():
    gains = np.diff(DawidSkene(tol=1e-4).fit(crowd()[0]).loss_history_)
    assert gains[-1] < 1e-4 <= gains[:-1].min()


@pytest.mark.parametrize("strategy", ["assign", "addition"])
def test_initial_errors_steer_the_fit(strategy):
    answers, truth, _ = crowd(classes=2, spammers=0)
    reversed_errors = 1000 * (1 - DawidSkene().fit(answers).errors_)
    model = DawidSkene(initial_error_strategy=strategy)
    assert error(model.fit_predict(answers, initial_error=reversed_errors), truth) > 0.9


def test_assigned_errors_must_cover_every_worker():
    answers, _, _ = crowd()
    errors = DawidSkene().fit(answers).errors_.drop(3, level="worker")
    with pytest.raises(KwspotError, match="no whole row"):
        DawidSkene(initial_error_strategy="assign").fit(answers, initial_error=errors)


@pytest.mark.parametrize(("name", "percent"), [("rte", 7.25), ("bird", 10.5), ("dog", 15.7)])
def test_real_crowds(shared, name, percent):
    answers, gold = real(shared, name)
    assert 100 * error(DawidSkene().fit_predict(answers), gold) == pytest.approx(percent, abs=0.7)
