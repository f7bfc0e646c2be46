import numpy as np
import pytest

from kwspot.aggregation import WorkerClustering
from kwspot.aggregation.categorical.clustering import CANDIDATES
from kwspot.errors import KwspotError
from tests.aggregation.categorical.crowds import crowd, error, real


@pytest.mark.parametrize("seed", range(12))
def test_the_objective_never_falls(seed):
    answers, truth, _ = crowd(tasks=60, workers=10 + 9 * seed, each=3, spammers=0.6, seed=seed)
    history = WorkerClustering(2 + seed, n_iter=50, tol=0).fit(answers, truth[:seed]).loss_history_
    assert len(history) == 50
    assert np.diff(history).min() > -1e-12


def test_two_clusters_part_the_spammers_from_the_rest():
    answers, _, spams = crowd(tasks=600)
    fit = WorkerClustering(clusters=2).fit(answers)
    assert np.mean((fit.clusters_ == 1) == spams) > 0.95
    np.testing.assert_allclose(fit.memberships_.sum(axis=1), 1)
    np.testing.assert_allclose(fit.cluster_errors_.loc[1], 1 / 3, atol=0.08)


def test_least_r_keeps_the_fit_with_the_least_r():
    answers, _, _ = crowd(workers=8)
    each = [WorkerClustering(size).fit(answers).r_ for size in CANDIDATES if size <= 8]
    assert WorkerClustering("least-r").fit(answers).r_ == min(each) < each[0]


@pytest.mark.parametrize("clusters", [0, -1, "many"])
def test_clusters_must_make_sense(clusters):
    with pytest.raises(KwspotError, match="clusters must be"):
        WorkerClustering(clusters).fit(crowd()[0])


@pytest.mark.parametrize(
    ("clusters", "rte", "bird"), [(1, 11.37, 19.44), (2, 7.00, 17.59), (10, 6.75, 11.11)]
)
def test_reproduces_the_papers_table(shared, clusters, rte, bird):
    for name, printed in (("rte", rte), ("bird", bird)):
        answers, gold = real(shared, name)
        labels = WorkerClustering(clusters).fit_predict(answers)
        assert 100 * error(labels, gold) == pytest.approx(printed, abs=0.5)
