import pytest

from kwspot.crowd.ingest import ingest
from kwspot.errors import InputError
from kwspot.study.erase import erase_worker
from kwspot.study.results import aggregate, current_results
from kwspot.study.store import Study
from tests.factories import read_csv, write
from tests.serving import Worker, app_client, count, make_served_study, query

GONE = "5f3c-withdrawn"


def files_holding(study, text):
    return [
        path for path in study.rglob("*") if path.is_file() and text.encode() in path.read_bytes()
    ]


def reject(study, *workers):
    rows = "".join(f"secret-name-0,{worker},unlisted,0.1,0.2\n" for worker in workers)
    answers = write(study.parent / "answers.csv", f"task,worker,word,start,end\n{rows}")
    ingest(study, answers, skip_invalid=True)


@pytest.mark.parametrize("by", ["name", "pseudonym"])
def test_no_trace_stays_even_while_serving(tmp_path, by):
    study = make_served_study(tmp_path)
    with app_client(study) as client:
        gone, stays = Worker(client, GONE), Worker(client, "stays")
        gone.finish()
        stays.answer(stays.next())
        reject(study, GONE, "stays")
        aggregate(study, method="paper")
        [(given,)] = query(study, f"SELECT {by} FROM workers WHERE id = 1")
        assert len(files_holding(study, GONE)) >= 2

        assert erase_worker(study, given).answers == 6
        assert files_holding(study, GONE) == []
        assert gone.get("/api/next").status_code == 401
        assert len(stays.finish()[0]) == 5

    assert [count(study, table) for table in ("sessions", "endings", "assignments")] == [1, 1, 6]
    [rejected] = (study / "rejected").iterdir()
    assert read_csv(rejected)[["worker", "word", "row"]].to_numpy().tolist() == [
        ["stays", "unlisted", "3"]
    ]
    with Study.open(study) as opened:
        assert current_results(opened).answers == 6


def test_someone_with_only_rejected_rows_can_be_erased(tmp_path):
    study = make_served_study(tmp_path)
    reject(study, GONE)
    assert files_holding(study, GONE)
    assert erase_worker(study, GONE).answers == 0
    assert files_holding(study, GONE) == []


def test_an_old_file_does_not_bring_them_back(tmp_path):
    study = make_served_study(tmp_path)
    rows = f"task,worker,word,start,end\nsecret-name-0,{GONE},a0,0.1,0.2\n"
    ingest(study, answers := write(tmp_path / "answers.csv", rows))
    assert erase_worker(study, GONE).answers == 1
    ingest(study, answers)
    assert files_holding(study, GONE) == []


def test_an_unknown_worker_is_an_error(tmp_path):
    with pytest.raises(InputError, match="Nothing was erased"):
        erase_worker(make_served_study(tmp_path), "nobody")
