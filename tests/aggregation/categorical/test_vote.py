import pandas as pd
import pytest

from kwspot.aggregation import MajorityVote
from kwspot.errors import KwspotError
from tests.aggregation.categorical.crowds import table

ANSWERS = table((1, "a", "x"), (1, "b", "x"), (1, "c", "y"), (2, "c", "y"))


def test_shares_and_skills():
    fit = MajorityVote().fit(ANSWERS)
    assert fit.labels_.to_dict() == {1: "x", 2: "y"}
    assert fit.probas_.loc[1].tolist() == pytest.approx([2 / 3, 1 / 3])
    assert fit.skills_.to_dict() == {"a": 1, "b": 1, "c": 0.5}


def test_ties_are_fair_and_seeded():
    rows = [(task, who, label) for task in range(3000) for who, label in enumerate("xxyyzzw")]
    first, again, other = (MajorityVote(seed=s).fit_predict(table(*rows)) for s in (1, 1, 2))
    shares = first.value_counts(normalize=True).to_dict()
    assert shares == pytest.approx(dict.fromkeys("xyz", 1 / 3), abs=0.03)
    assert first.equals(again)
    assert (first == other).mean() == pytest.approx(1 / 3, abs=0.03)


@pytest.mark.parametrize(
    ("options", "winner"),
    [
        ({"on_missing_skill": "ignore"}, "y"),
        ({"on_missing_skill": "value", "default_skill": 2}, "x"),
    ],
)
def test_skills_weigh_the_votes(options, winner):
    assert MajorityVote(**options).fit_predict(ANSWERS, pd.Series({"a": 1, "c": 2}))[1] == winner


def test_a_missing_skill_is_an_error_by_default():
    with pytest.raises(KwspotError, match="worker b"):
        MajorityVote().fit(ANSWERS, pd.Series({"a": 1, "c": 2}))
