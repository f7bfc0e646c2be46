import json
import re

import numpy as np
import pytest

from kwspot.crowd.ingest import ingest
from kwspot.crowd.rehearsal import simulate
from kwspot.report.evidence import METHODS
from kwspot.report.summary import write_report
from kwspot.study.labels import decide
from kwspot.study.results import aggregate
from kwspot.study.store import Study
from kwspot.study.workers import add_languages, find_worker
from tests.factories import ANSWERS, make_study, read_csv, write

GOLD = "task,word,start,end\nt1,voda,1.0,1.5\nt2,None of above,,\n"


def report(study, **options):
    """The JSON, which must be strict, and the page."""
    page = write_report(study, **options).page
    text = page.with_name("report.json").read_text()
    return json.loads(text, parse_constant=pytest.fail), page.read_text("utf-8")


def keyed_tasks(count, *, keys=True):
    key = ("None of above", "aa") if keys else ("", "")
    rows = (f"t{n},{'ru' if n % 4 < 2 else 'hi'},4,aa|bb|cc|dd,{key[n % 2]}" for n in range(count))
    return "\n".join(["task,language,duration,options,key", *rows])


def test_each_language_says_what_it_was_scored_against(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    figures, page = report(study, gold=write(tmp_path / "gold.csv", GOLD))
    languages = figures["languages"]
    against = {code: each["scored_against"] for code, each in languages.items()}
    assert against == {"ar": "keys", "de": "gold", "hi": "results", "ru": "gold"}
    assert "accuracy" not in languages["ar"] and "auto_keyed" not in languages["ar"]["agreement"]
    assert (languages["ru"]["tasks"], languages["ru"]["answers"]) == (1, 3)
    assert set(languages["ru"]["accuracy"]) == {"crowd", "auto_keyed", *METHODS}
    crowd = figures["overall"]["accuracy"]["crowd"]
    assert (crowd["keyword"], crowd["none"], crowd["overall"]) == (2 / 3, 1 / 2, 3 / 5)
    assert {"R", "minimax_bound", "error_floor"} <= set(languages["hi"]["fano"])
    assert "this is not accuracy" in page
    assert not re.search(r"<(script|img|link)[^>]*(src|href)=\"(?!data:)", page)
    everything = "".join(file.read_text("utf-8") for file in (study / "report").iterdir())
    assert "Jürgen" not in everything and "Simulated" not in everything


def test_the_table_holds_the_same_figures(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    report(study, gold=write(tmp_path / "gold.csv", GOLD))
    table = read_csv(study / "report" / "accuracy.csv").set_index(["language", "method", "tasks"])
    row = table.loc["ru", "crowd", "keyword"]
    assert (row["scored_against"], row["count"], row["value"]) == ("gold", "3", "0.666667")


def test_a_study_without_answers_has_a_report(tmp_path):
    figures, page = report(make_study(tmp_path))
    assert figures["languages"]["ar"]["answers"] == 0
    assert figures["overall"]["scored_against"] is None
    assert "no usable answers yet" in page


def test_answers_from_a_speaker_of_the_language_are_counted_apart(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    with Study.open(study) as opened:
        add_languages(opened, {find_worker(opened, "7"): ["ru", "ar"]})
    languages = report(study)[0]["languages"]
    counts = {code: (each["answers"], each["left_out"]) for code, each in languages.items()}
    assert counts == {"ar": (0, 1), "de": (2, 0), "hi": (1, 0), "ru": (2, 1)}


def test_every_file_of_a_rehearsal_says_simulated(tmp_path):
    study = make_study(tmp_path, keyed_tasks(24))
    simulate(study, allocation="even")
    figures, page = report(study)
    assert figures["simulated"] and figures["overall"]["scored_against"] == "rehearsal"
    assert "Simulated answers" in page and "made-up spans" in page
    for file in (study / "report").glob("*.csv"):
        table = read_csv(file)
        assert (table["source"] == "simulated").all()


def test_methods_are_compared_blind(tmp_path):
    rng = np.random.default_rng(0)
    truths = ["aa,1,1.5" if n % 2 else "None of above,," for n in range(40)]
    guesses = ["None of above,,", "bb,2,3", "cc,0,1"]
    answers = "task,worker,word,start,end\n" + "".join(
        f"t{n},w{worker},{truth if rng.random() < 0.5 else rng.choice(guesses)}\n"
        for n, truth in enumerate(truths)
        for worker in range(3)
    )
    rows = (f"t{n},{truth}\n" for n, truth in enumerate(truths))
    gold = write(tmp_path / "gold.csv", "task,word,start,end\n" + "".join(rows))
    keyed, bare = (
        report(make_study(tmp_path / str(keys), keyed_tasks(40, keys=keys), answers), gold=gold)[0]
        for keys in (True, False)
    )
    with_keys = keyed["overall"]["accuracy"].pop("auto_keyed")
    assert keyed["overall"]["accuracy"] == bare["overall"]["accuracy"]
    assert with_keys["choice_only"]["overall"] > bare["overall"]["accuracy"]["auto"]["overall"]


def test_an_overruled_key_is_listed_and_users_text_stays_text(tmp_path):
    name = "<img src=x>"
    study = make_study(tmp_path, f"{keyed_tasks(20)}\n{name},ru,4,=1+1|<b>,<b>")
    truths = {f"t{n}": "aa,1,1.5" if n % 2 else "None of above,," for n in range(20)}
    rows = (
        f"{task},w{worker},{truth}\n"
        for task, truth in {**truths, name: "=1+1,2,2.5"}.items()
        for worker in range(12)
    )
    ingest(study, write(tmp_path / "answers.csv", "task,worker,word,start,end\n" + "".join(rows)))
    figures, page = report(study)
    assert figures["overall"]["overruled_keys"] == 1
    listed = read_csv(study / "report" / "overruled.csv")
    assert listed[["task", "key", "word"]].to_numpy().tolist() == [[name, "<b>", "'=1+1"]]
    assert name not in page and "&lt;img src=x&gt;" in page


def test_the_owners_correction_flatters_no_method(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    aggregate(study, method="vote")
    with Study.open(study) as opened:
        decide(opened, 0, "corrected", 2, 0.1, 0.4)
    gold = write(tmp_path / "gold.csv", "task,word,start,end\nt1,gorat,0.1,0.4\n")
    figures, page = report(study, gold=gold)
    accuracy = figures["languages"]["ru"]["accuracy"]
    assert [name for name in accuracy if accuracy[name]["overall"]] == ["reviewed"]
    assert figures["overall"]["corrected"] == 1 and "город" in page
