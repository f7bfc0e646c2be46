import numpy as np
import pytest

from kwspot.aggregation import AutoAggregator, DawidSkene
from kwspot.aggregation.scoring import calibration_error
from tests.aggregation.categorical.crowds import crowd, error, real, table


def test_beats_dawid_skene_when_workers_answer_little():
    answers, truth, _ = crowd(tasks=1000, workers=500, classes=5)
    theirs = error(DawidSkene().fit_predict(answers), truth)
    assert error(AutoAggregator().fit_predict(answers), truth) < 0.7 * theirs


def test_beats_dawid_skene_on_real_workers_who_err_together(shared):
    answers, truth = real(shared, "zc_us")
    theirs = error(DawidSkene().fit_predict(answers), truth)
    assert error(AutoAggregator().fit_predict(answers), truth) < 0.7 * theirs


@pytest.mark.parametrize("classes", [2, 4, 12])
def test_confidence_is_calibrated(classes):
    answers, truth, _ = crowd(tasks=3000, workers=60, classes=classes)
    fit = AutoAggregator().fit(answers)
    confidence, right = fit.probas_.max(axis=1).to_numpy(), (fit.labels_ == truth).to_numpy()
    assert calibration_error(confidence, right) < 0.04


def test_answers_that_nothing_checks_are_kept_but_not_trusted():
    answers, _, _ = crowd(each=1, classes=2)
    fit = AutoAggregator().fit(answers)
    assert fit.labels_.tolist() == answers["label"].tolist()
    assert fit.probas_.max(axis=None) < 0.8


def test_a_tiny_table_is_taken_at_its_word():
    votes = {"a": "xxx", "b": "xxy", "c": "yyy", "d": "zzz", "e": "yxy", "f": "xxx"}
    rows = [(task, who, label) for task in votes for who, label in enumerate(votes[task])]
    assert "".join(AutoAggregator().fit_predict(table(*rows))) == "xxyzyx"


def test_mean_error_on_real_crowds(shared):
    sets = [real(shared, file.parent.name) for file in shared.glob("labels/*/labels.csv")]
    assert np.mean([error(AutoAggregator().fit_predict(a), gold) for a, gold in sets]) <= 0.138
