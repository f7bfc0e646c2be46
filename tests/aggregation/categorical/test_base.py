"""What every categorical aggregator promises."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kwspot.aggregation import AutoAggregator, DawidSkene, MajorityVote, WorkerClustering
from kwspot.errors import KwspotError
from tests.aggregation.categorical.crowds import crowd, error, table

every = pytest.mark.parametrize(
    "kind", [MajorityVote, DawidSkene, WorkerClustering, AutoAggregator]
)
any_rows = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 5), st.integers(0, 2)), min_size=1)


@every
def test_outputs_have_crowd_kits_names(kind):
    answers, _, _ = crowd(tasks=40)
    before = answers.copy()
    fit = kind().fit(answers)
    assert (fit.labels_.name, fit.labels_.index.name) == ("agg_label", "task")
    assert (fit.probas_.index.name, fit.probas_.columns.name) == ("task", "label")
    pd.testing.assert_series_equal(kind().fit_predict(answers), fit.labels_)
    pd.testing.assert_frame_equal(kind().fit_predict_proba(answers), fit.probas_)
    pd.testing.assert_frame_equal(answers, before)


@every
@given(any_rows)
def test_any_table_gives_probabilities_and_the_most_probable_label(kind, rows):
    fit = kind().fit(table(*rows))
    assert list(fit.labels_.index) == sorted({task for task, _, _ in rows})
    np.testing.assert_allclose(fit.probas_.sum(axis=1), 1)
    for task, label in fit.labels_.items():
        assert fit.probas_.loc[task, label] == pytest.approx(fit.probas_.loc[task].max())


@every
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("workers", [20, 400])
def test_row_order_and_workers_names_change_nothing(kind, classes, workers):
    answers, _, _ = crowd(tasks=200, workers=workers, each=4, classes=classes)
    names = np.random.default_rng(1).permutation(workers).astype(str)
    other = answers.assign(worker=names[answers["worker"]]).sample(frac=1, random_state=2)
    first, second = kind().fit(answers), kind().fit(other)
    pd.testing.assert_series_equal(first.labels_, second.labels_)
    pd.testing.assert_frame_equal(first.probas_, second.probas_, atol=1e-6)


@every
@pytest.mark.parametrize(
    "names",
    [
        pd.Series(["007", "7", "nan"]),
        pd.Series(["нет", "", "None"], dtype=object),
        pd.Series([-5, 0, 3], dtype="int8"),
        pd.Series([-(2**62), 0, 2**62]),
        pd.Series([1, 2, 3], dtype="Int64"),
        pd.Series([1, "1", "one"], dtype=object),
        pd.Series(pd.Categorical(["b", "c", "a"], categories=["c", "unused", "b", "a"])),
    ],
    ids=lambda names: str(names.dtype),
)
def test_labels_may_be_any_strings_or_integers(kind, names):
    answers, truth, _ = crowd(tasks=60, spammers=0)
    labels = kind().fit_predict(answers.assign(label=names[answers["label"]].array))
    assert set(labels) == set(names)
    assert np.mean(labels.to_numpy(object) == names[truth].to_numpy(object)) > 0.9
    assert labels.dtype == names.dtype or names.dtype in (object, "category")


@every
def test_known_labels_are_kept_even_if_nobody_gave_them(kind):
    answers, truth, _ = crowd(tasks=60)
    known = pd.Series({0: (truth[0] + 1) % 3, 1: 99, 1000: 0})
    fit = kind().fit(answers, true_labels=known)
    assert fit.labels_[[0, 1]].tolist() == known[[0, 1]].tolist()
    assert fit.probas_.loc[1, 99] == pytest.approx(1)
    assert 1000 not in fit.labels_


@pytest.mark.parametrize("kind", [DawidSkene, WorkerClustering, AutoAggregator])
def test_known_labels_expose_a_lying_majority(kind):
    answers, truth, _ = crowd(workers=10, classes=2, spammers=0)
    answers["label"] ^= answers["worker"] < 6
    assert error(kind().fit_predict(answers), truth) > 0.5
    assert error(kind().fit_predict(answers, truth[:120]), truth[120:]) < 0.1


@pytest.mark.parametrize("kind", [DawidSkene, WorkerClustering, AutoAggregator])
def test_models_beat_the_vote_and_give_whole_matrices(kind):
    answers, truth, spams = crowd(tasks=1000)
    fit = kind().fit(answers)
    assert error(fit.labels_, truth) < 0.8 * error(MajorityVote().fit_predict(answers), truth)
    np.testing.assert_allclose(fit.errors_.groupby("worker").sum(), 1)
    right = np.array([np.trace(fit.errors_.loc[worker]) / 3 for worker in range(len(spams))])
    assert right[spams].max() < right[~spams].min()
    assert fit.priors_.to_numpy() == pytest.approx(1 / 3, abs=0.05)


@every
def test_hundreds_of_answers_a_task_or_of_classes_stay_finite(kind):
    for shape in (
        {"tasks": 20, "workers": 600, "each": 500},
        {"tasks": 2000, "workers": 5, "classes": 200, "spammers": 0},
    ):
        answers, truth, _ = crowd(**shape)
        fit = kind().fit(answers)
        assert np.isfinite(fit.probas_.to_numpy()).all()
        assert error(fit.labels_, truth) < 0.3


@every
def test_an_empty_table_gives_empty_results(kind):
    fit = kind().fit(table())
    assert fit.labels_.empty
    assert fit.probas_.empty


@pytest.mark.parametrize(
    ("answers", "known", "cause"),
    [
        (table((1, 1, "a")).drop(columns="worker"), None, "no column 'worker'"),
        (table((1, 1, "a"), (1, 2, None)), None, "index 1 has no label"),
        (table(*((task, 1, task) for task in range(3000))), None, "3,000 different labels"),
        (table((1, 1, "a")), pd.Series(["a", "b"], [1, 1]), "two different labels"),
        (table((1, 1, 0)), pd.Series({1: "0"}), "differ in type"),
    ],
)
def test_bad_input_is_refused_with_its_cause(answers, known, cause):
    with pytest.raises(KwspotError, match=cause):
        DawidSkene().fit(answers, known)


def test_a_small_table_never_imports_the_compiler():
    script = (
        "import sys, pandas as pd, kwspot.labeling, kwspot.aggregation as a\n"
        "rows = [(i // 10, i % 97, i % 3) for i in range(25_000)]\n"
        "a.AutoAggregator().fit(pd.DataFrame(rows, columns=['task', 'worker', 'label']))\n"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
