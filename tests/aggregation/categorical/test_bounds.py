import pytest

from kwspot.aggregation import AutoAggregator
from kwspot.aggregation.categorical import bounds
from kwspot.aggregation.categorical.bounds import fano_of_labels
from kwspot.aggregation.categorical.table import LabelTable
from tests.aggregation.categorical.crowds import crowd, error, table


def test_the_floor_is_below_the_error_and_falls_with_more_answers():
    floors = []
    for each in (3, 7):
        answers, truth, _ = crowd(tasks=1500, each=each)
        fano = fano_of_labels(LabelTable(answers))
        wrong = error(AutoAggregator().fit_predict(answers), truth)
        assert wrong / 4 < fano.error_floor < wrong
        assert fano.vacuous
        floors.append(fano.error_floor)
    assert floors[1] < floors[0] / 2


def test_a_sample_of_workers_gives_nearly_the_same_r(monkeypatch):
    answers = LabelTable(crowd(tasks=2000, workers=300)[0])
    whole = fano_of_labels(answers).R
    monkeypatch.setattr(bounds, "MAX_ENTRIES", 600)
    assert whole != fano_of_labels(answers).R == pytest.approx(whole, rel=0.03)


def test_one_class_leaves_nothing_to_get_wrong():
    assert fano_of_labels(LabelTable(table((1, 1, "a"), (2, 1, "a")))).error_floor == 0
