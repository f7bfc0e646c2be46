import numpy as np
import pytest
from typer.testing import CliRunner

from kwspot.cli.simulate import app
from kwspot.crowd.rehearsal import simulate
from kwspot.errors import InputError, KwspotError
from kwspot.study.answers import read_answers
from kwspot.study.labels import read_labels
from kwspot.study.store import Study
from kwspot.study.tasks import task_arrays
from tests.factories import ANSWERS, make_study, write

ALIGNED = """\
task,language,duration,options,key,aligned_start,aligned_end,aligned_confidence
a,ru,3,da|net,net,1.0,1.5,0.9
b,ru,3,da|net,None of above,,,
"""
GOLD = "task,word,start,end\nt1,voda,1,1.5\n007,pani,0.5,1\n"


def answers_of(study):
    with Study.open(study) as opened:
        return read_answers(opened).drop(columns="worker")


def test_without_gold_it_says_that_spans_are_made_up(tmp_path):
    study = make_study(tmp_path)
    said = CliRunner().invoke(app, ["simulate", str(study), "--allocation", "even"]).output
    assert "Simulated 30 answers" in said
    assert "made-up spans" in said
    assert "no truth, and so no answers: 1" in said
    assert answers_of(study)["task"].value_counts().to_dict() == {0: 10, 1: 10, 3: 10}


def test_gold_is_the_truth_where_it_is_given(tmp_path):
    study = make_study(tmp_path)
    done = simulate(study, gold=write(tmp_path / "gold.csv", GOLD), budget=7)
    assert (done.truth, done.tasks, done.answers) == ("gold", 2, 7)
    assert set(answers_of(study)["task"]) == {0, 2}


def test_the_aligner_as_the_truth_is_no_listener_in_any_rehearsal(tmp_path):
    study = make_study(tmp_path, ALIGNED)
    for _ in range(2):
        assert simulate(study).truth == "aligner"
        with Study.open(study) as opened:
            assert read_labels(opened, "rehearsal").end[0] == 1.5
            assert np.isnan(task_arrays(opened).aligned_end).all()


def test_a_seed_gives_the_same_answers_and_replaces_the_last_ones(tmp_path):
    study, found = make_study(tmp_path), []
    for seed in 1, 2, 1:
        simulate(study, seed=seed)
        found.append(answers_of(study))
    assert found[0].equals(found[2])
    assert not found[0].equals(found[1])


def test_real_answers_are_never_touched(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    with pytest.raises(InputError, match="real answers"):
        simulate(study)
    assert len(answers_of(study)) == 7


def test_it_needs_a_truth(tmp_path):
    with pytest.raises(InputError, match="--gold"):
        simulate(make_study(tmp_path, "task,language,duration,options\na,ru,3,da|net\n"))


@pytest.mark.parametrize("wrong", [{"crowd": "martian"}, {"allocation": "odd"}, {"per_task": 0.01}])
def test_wrong_settings_are_named(tmp_path, wrong):
    with pytest.raises(KwspotError, match=r"Choose from|no answer"):
        simulate(make_study(tmp_path), **wrong)
