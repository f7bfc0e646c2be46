import typing

import numpy as np
import pandas as pd
import pytest

from kwspot.crowd.ingest import ingest
from kwspot.crowd.rehearsal import simulate
from kwspot.errors import InputError
from kwspot.files.tables import write_table
from kwspot.study.labels import decide
from kwspot.study.results import aggregate, current_results
from kwspot.study.status import status
from kwspot.study.store import Study
from kwspot.study.tables import answers_table, results_table
from kwspot.terms import KeywordMethod
from tests.factories import ANSWERS, TASKS, make_study, write

KEYED = TASKS.replace("सूरज,", "सूरज,pani")


def table(study, function):
    with Study.open(study) as opened:
        return function(opened)


def test_there_is_nothing_to_aggregate_without_answers(tmp_path):
    with pytest.raises(InputError, match="no answers yet"):
        aggregate(make_study(tmp_path))


@pytest.mark.parametrize("method", typing.get_args(KeywordMethod))
def test_results_depend_on_neither_row_order_nor_workers_names(tmp_path, method):
    rehearsal = make_study(tmp_path, KEYED)
    simulate(rehearsal, seed=1)
    answers = table(rehearsal, answers_table).drop(columns="source")
    results = []
    for seed in range(3):
        workers = pd.factorize(answers["worker"])[0]
        names = np.random.default_rng(seed).permutation(workers.max() + 1)[workers]
        text = answers.assign(worker=names).sample(frac=1, random_state=seed).to_csv()
        study = make_study(tmp_path / str(seed), KEYED, text)
        results.append(aggregate(study, method=method).tasks)
    for other in results[1:]:
        pd.testing.assert_frame_equal(other, results[0], atol=1e-6)


def test_answers_in_a_known_language_are_kept_but_not_used(tmp_path):
    rows = "task,worker,word,start,end,native language\nt1,a,voda,1,2,Russian\nt2,a,nan,1,2,\n"
    study = make_study(tmp_path, answers=rows)
    results = aggregate(study, method="vote")
    assert (results.answers, results.left_out) == (1, 1)
    assert results.tasks["choice"].tolist()[:2] == [-1, 1]
    assert status(study).languages["left_out"].to_dict() == {"ar": 0, "de": 0, "hi": 0, "ru": 1}
    assert len(table(study, answers_table)) == 2


def test_stale_results_are_made_again_by_the_same_method(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    fitted = aggregate(study, method="vote")
    pd.testing.assert_frame_equal(table(study, current_results).workers, fitted.workers)
    rows = "".join(f"t1,w{number},utra,2,2.5\n" for number in range(5))
    ingest(study, write(tmp_path / "more.csv", ANSWERS + rows))
    assert status(study).stale
    assert table(study, results_table)["word"][0] == "utra"
    assert (status(study).stale, status(study).method) == (False, "vote")


def test_a_correction_outlasts_aggregation_and_is_marked(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    table(study, lambda opened: decide(opened, 0, "corrected", 3, 0.5, 0.9))
    aggregate(study)
    row = table(study, results_table).loc[0, ["word", "start", "end", "review"]]
    assert row.tolist() == ["utra", 0.5, 0.9, "corrected"]


def test_simulated_answers_never_mix_with_real_ones(tmp_path):
    study = make_study(tmp_path, KEYED)
    simulate(study)
    assert set(table(study, results_table)["source"]) == {"simulated"}
    write_table(table(study, answers_table), tmp_path / "simulated.csv")
    assert ingest(study, tmp_path / "simulated.csv")[0].added == 0

    copy = make_study(tmp_path / "copy", KEYED)
    ingest(copy, tmp_path / "simulated.csv")
    assert status(copy).simulated

    ingest(study, write(tmp_path / "real.csv", ANSWERS))
    assert len(table(study, answers_table)) == 7
    assert "source" not in table(study, results_table)
    for mix in (lambda: simulate(study), lambda: ingest(study, tmp_path / "simulated.csv")):
        with pytest.raises(InputError, match="has real answers"):
            mix()
