from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from kwspot.aggregation.allocation.terms import Costs, Limits
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.scoring import is_right
from kwspot.aggregation.subsets import take
from kwspot.cli.simulate import app
from kwspot.crowd import forecast
from kwspot.crowd.collection import collect
from kwspot.crowd.planning import plan, write_batch
from kwspot.crowd.rehearsal import simulate
from kwspot.crowd.simulator import HUMAN, PAPER, Simulation, made_up_tasks
from kwspot.errors import InputError
from kwspot.study.labels import decide
from kwspot.study.results import aggregate
from kwspot.study.store import Study
from kwspot.terms import NONE
from tests.factories import ANSWERS, make_study, read_csv

KEYED = "task,language,duration,options,key,text\n" + "".join(
    f"t{n},{'de' if n % 3 else 'ru'},3,aa|bb|cc|dd,{'bb' if n % 2 else 'None of above'},secret\n"
    for n in range(120)
)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(forecast, "SAMPLE", 200)


def forecast_gap(seed):
    rng = np.random.default_rng(seed)
    simulation = Simulation.draw(*made_up_tasks(1500, rng), PAPER, workers=2000, rng=rng)
    answers = collect(simulation, rng, limits=Limits(per_task=10)).answers
    pilot = take(answers, slice(3000))
    pilot = replace(pilot, workers=pilot.worker.max() + 1)
    told = forecast.forecast(simulation.tasks, pilot, np.array([8]), HUMAN, rng, limits=Limits())
    reached = is_right(fit_keywords(simulation.tasks, answers).labels, simulation.truth).mean()
    return abs(told.accuracy[0, -1] - reached)


def test_a_pilot_forecasts_a_crowd_unlike_the_default():
    # The default crowd would be 9 points out every time. Some pilots mislead too, and a
    # processor's rounding decides which, so how many is left to the benchmark.
    assert any(forecast_gap(seed) < 0.03 for seed in range(4))


@pytest.mark.usefixtures("small_sample")
def test_before_collection_it_names_its_crowd_and_covers_each_language(tmp_path):
    command = ["plan", str(make_study(tmp_path, KEYED)), "-o", str(tmp_path / "plan.csv")]
    said = CliRunner().invoke(app, command).output
    assert "simulated forecast" in said
    assert "default crowd (human)" in said
    table = pd.read_csv(tmp_path / "plan.csv").set_index(["language", "per_task"])
    assert ((table["low"] <= table["accuracy"]) & (table["accuracy"] <= table["high"])).all()
    for name in "accuracy", "answers", "hours", "cost":
        assert table.loc["all", name].is_monotonic_increasing
    assert table.loc[("all", 2), "answers"] == pytest.approx(240, rel=0.05)
    costs = table["cost"]
    assert np.allclose(costs["de"] + costs["ru"], costs["all"], atol=0.01)


@pytest.mark.usefixtures("small_sample")
def test_money_is_the_hourly_pay_or_else_the_least_fee(tmp_path):
    study = make_study(tmp_path, KEYED)
    by_hour = plan(study, costs=Costs(hourly_pay=12, least_fee=0), allocation="even").table
    assert np.allclose(by_hour["cost"], 12 * by_hour["hours"])
    by_fee = plan(study, costs=Costs(least_fee=50), allocation="even").table
    assert np.allclose(by_fee["cost"], 50 * by_fee["answers"] / 25, rtol=0.05)


@pytest.mark.usefixtures("small_sample")
def test_with_answers_it_starts_from_where_the_study_stands(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    found = plan(study)
    now = found.table[found.table["language"] == "all"].iloc[0]
    assert (found.answers, now["per_task"], now["cost"]) == (7, 7 / 4, 0)
    assert now["accuracy"] == pytest.approx(aggregate(study).tasks["confidence"].mean())
    assert found.table.notna().all(axis=None)
    assert plan(study, afresh=True).answers == 0


@pytest.mark.usefixtures("small_sample")
def test_every_answer_to_a_lone_task_costs_a_workers_fee(tmp_path):
    study = make_study(tmp_path, "task,language,duration,options\na,ru,3,da|net\n")
    table = plan(study, costs=Costs(least_fee=2), allocation="even").table
    assert table.iloc[-1][["answers", "cost"]].tolist() == pytest.approx([10, 20])


def test_neither_command_writes_over_the_study(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    for command in plan, write_batch:
        with pytest.raises(InputError, match="needs this for itself"):
            command(study, output=study / "study.db")


def test_a_batch_lists_the_doubtful_tasks_and_gives_no_key_away(tmp_path):
    study, path = make_study(tmp_path, KEYED), tmp_path / "next.csv"
    simulate(study, allocation="even", per_task=6)
    confidence = aggregate(study).tasks["confidence"]
    with Study.open(study) as opened:
        decide(opened, decided := int(confidence.idxmin()), "corrected", NONE, None, None)
    done = write_batch(study, path, confidence=0.95)
    listed = confidence.index.isin(read_csv(path)["task"].str[1:].astype(int))
    assert done.tasks == listed.sum() == 120 - done.settled - done.hopeless
    assert listed[(confidence < 0.8) & (confidence.index != decided)].all()
    assert not listed[(confidence > 0.995) | (confidence.index == decided)].any()
    assert "key" not in read_csv(path)
    assert "secret" not in path.read_text("utf-8")

    assert write_batch(study, path, budget=6 * 120 + 11).answers == 11
    assert write_batch(study, path, allocation="even").answers == 4 * 119
