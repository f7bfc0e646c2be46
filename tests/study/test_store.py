import sqlite3

import pytest

from kwspot.crowd.ingest import ingest
from kwspot.errors import InputError
from kwspot.study.status import status
from kwspot.study.store import SCHEMA_VERSION, Study
from tests.factories import ANSWERS, make_study, write


def test_a_study_is_one_file_with_a_version(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    assert [file.name for file in study.iterdir()] == ["study.db"]
    with Study.open(study) as opened:
        assert opened.value("PRAGMA user_version") == SCHEMA_VERSION


def test_a_newer_study_is_refused(tmp_path):
    with Study.open(make_study(tmp_path)) as study:
        study.db.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    with pytest.raises(InputError, match="a newer kwspot"):
        status(study.folder)


def test_what_is_no_study_is_named_so(tmp_path):
    with pytest.raises(InputError, match="no study is here"):
        Study.open(tmp_path)
    write(tmp_path / "study.db", "not a database, " * 100)
    with pytest.raises(InputError, match="not a database"):
        Study.open(tmp_path)


def test_a_full_disk_leaves_the_study_whole(tmp_path, monkeypatch):
    study = make_study(tmp_path, answers=ANSWERS)
    rows = "".join(f"t1,worker{number},voda,1,2\n" for number in range(3000))
    connect = sqlite3.connect

    def connect_without_room(*args, **options):
        db = connect(*args, **options)
        db.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the present size
        return db

    monkeypatch.setattr(sqlite3, "connect", connect_without_room)
    with pytest.raises(InputError, match="disk is full"):
        ingest(study, write(tmp_path / "more.csv", ANSWERS + rows))
    assert (status(study).workers, status(study).languages["answers"].sum()) == (3, 7)


def test_ctrl_c_between_files_stores_none_of_them(tmp_path):
    study, path = make_study(tmp_path), write(tmp_path / "a.csv", ANSWERS)

    def interrupt(stage, done, total):
        if (stage, done) == ("Storing", 1):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(study, [path, path], progress=interrupt)
    assert status(study).languages["answers"].sum() == 0
