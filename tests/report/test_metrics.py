import numpy as np
import pytest
from scipy.stats import binomtest

from kwspot.aggregation.records import Labels
from kwspot.report.metrics import interval, score


def labels(*rows):
    choice, start, end = np.array(rows, float).T
    return Labels(choice.astype(np.intp), start, end)


@pytest.mark.parametrize(("right", "size"), [(0, 5), (1, 1), (7, 25), (480, 500)])
def test_the_interval_is_wilsons(right, size):
    expected = binomtest(right, size).proportion_ci(method="wilson")
    assert interval(np.arange(size) < right) == pytest.approx(list(expected), abs=1e-6)


def test_the_interval_for_answers_covers_the_truth_though_workers_differ():
    rng = np.random.default_rng(0)
    worker, task = np.repeat(np.arange(80), 25), rng.integers(200, size=2000)
    covered = []
    for _ in range(300):
        right = rng.random(2000) < rng.beta(1, 1, 80)[worker]
        ends = np.array([interval(right), interval(right, (task, worker))])
        covered.append((ends[:, 0] <= 0.5) & (ends[:, 1] >= 0.5))
    plain, clustered = np.mean(covered, axis=0)
    assert plain < 0.7 and clustered > 0.92


def test_a_keyword_is_right_only_in_the_right_place():
    none = (-1, None, None)
    truth = labels(*[(0, 1, 2)] * 4, none, none)
    given = labels((0, 1.1, 2.2), (0, 0, 4), (0, None, None), (1, 1, 2), none, (2, 1, 2))
    scores = score(given, truth)
    assert (scores["keyword"], scores["none"], scores["overall"]) == (0.25, 0.5, 2 / 6)
    assert scores["choice_only"]["keyword"] == score(given, truth, spans=False)["keyword"] == 0.75
    edges = scores["boundary_error_ms"]
    assert (edges["median"], edges["mean"], edges["spans"]) == pytest.approx((600, 825, 2))


def test_a_figure_with_nothing_to_count_is_none():
    only_none = labels((-1, None, None))
    scores = score(only_none, only_none)
    assert scores["keyword"] is scores["intervals"]["keyword"] is None
    assert scores["boundary_error_ms"] is None
