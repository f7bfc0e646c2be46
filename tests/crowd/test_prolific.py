import pytest
from typer.testing import CliRunner

from kwspot.cli.main import app
from kwspot.crowd.prolific import Demographics, import_demographics
from kwspot.errors import InputError
from kwspot.study.results import aggregate
from tests.factories import read_csv, write
from tests.serving import Worker, app_client, make_served_study, query

EXPORT = """\
Submission id,Participant id,Status,Fluent languages,Age,Language
s1,007,APPROVED,"English, Russian, Other",31,Polish
s2,7,RETURNED,CONSENT_REVOKED,CONSENT_REVOKED,DATA_EXPIRED
s3,stranger,TIMED-OUT,German,40,German
"""


def test_all_who_finished_are_listed_for_pay(tmp_path):
    study = make_served_study(tmp_path)
    with app_client(study, per_worker=2) as client:
        Worker(client, "=1+1").finish()
        closed_the_tab, left = Worker(client, "007"), Worker(client, "left")
        for worker in (closed_the_tab, closed_the_tab, left):
            worker.answer(worker.next())
        Worker(client, "polyglot", ["de", "ru"]).finish()

    result = CliRunner().invoke(app, ["payments", str(study), "-o", str(tmp_path / "pay.csv")])
    assert result.stdout == "=1+1\n007\n"
    assert read_csv(tmp_path / "pay.csv")[["worker", "outcome", "answers"]].to_numpy().tolist() == [
        ["'=1+1", "finished", "2"],
        ["007", "finished", "2"],
        ["left", "unfinished", "1"],
        ["polyglot", "screened out", "0"],
    ]


def test_nobody_to_pay_yet(tmp_path):
    result = CliRunner().invoke(app, ["payments", str(make_served_study(tmp_path))])
    assert (result.exit_code, result.stdout) == (0, "")


@pytest.mark.parametrize("heading", [",Language", ",First language"])
def test_demographics_leave_out_answers_in_a_known_language(tmp_path, heading):
    study = make_served_study(tmp_path)
    with app_client(study) as client:
        for name in ("007", "7"):
            Worker(client, name).finish()
    export = write(tmp_path / "export.csv", EXPORT.replace(",Language", heading))

    assert import_demographics(study, export) == Demographics(2, 1, ("Other",))
    assert query(study, "SELECT languages FROM workers ORDER BY id") == [("en|pl|ru",), ("en",)]
    assert aggregate(study, method="vote").left_out == 3


def test_an_export_without_languages_is_refused(tmp_path):
    export = write(tmp_path / "export.csv", "Participant id,Age\n007,31\n")
    with pytest.raises(InputError, match="Fluent languages"):
        import_demographics(make_served_study(tmp_path), export)
