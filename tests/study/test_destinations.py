import pytest

from kwspot.errors import InputError
from kwspot.export.formats import write_export
from kwspot.study.destinations import output_folder
from kwspot.study.store import Study
from tests.factories import ANSWERS, make_audio_study, make_study, write


def put(study, folder, files, kind="test"):
    with Study.open(study) as opened, output_folder(opened, folder, kind) as draft:
        for name, text in files.items():
            write(draft / name, text)


def contents(folder):
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_only_the_last_output_of_the_same_kind_is_replaced(tmp_path):
    study, out = make_study(tmp_path), tmp_path / "out"
    put(study, out, {"a": "old", "stale/b": "old", "mixed/c": "old"})
    put(study, out, {"other": "kept"}, kind="other")
    write(out / "mixed" / "mine", "kept")
    put(study, out, {"a": "new"})
    assert contents(out) == {"a": b"new", "other": b"kept", "mixed/mine": b"kept"}
    assert not (out / "stale").exists()


@pytest.mark.parametrize(("name", "cause"), [("a", "was edited"), ("gold", "in the way")])
def test_a_users_work_is_never_overwritten(tmp_path, name, cause):
    study, out = make_study(tmp_path), tmp_path / "out"
    put(study, out, {"a": "old", "b": "old"})
    write(out / name, "hours of work")
    before = contents(out)
    with pytest.raises(InputError, match=cause):
        put(study, out, {"a": "new", "gold": "new"})
    assert contents(out) == before


def test_an_interruption_leaves_the_last_output_whole(tmp_path):
    study, out = make_study(tmp_path), tmp_path / "out"
    put(study, out, {"a": "old"})
    with (
        pytest.raises(KeyboardInterrupt),
        Study.open(study) as opened,
        output_folder(opened, out, "test") as draft,
    ):
        write(draft / "a", "new")
        raise KeyboardInterrupt
    assert contents(out) == {"a": b"old"}


@pytest.mark.parametrize("format", ["results", "ctm", "clips"])
@pytest.mark.parametrize(
    "place", ["study/study.db", "study/study.db-wal", "study/clips", "talk.wav"]
)
def test_the_studys_own_files_are_refused(tmp_path, place, format):
    study = make_audio_study(tmp_path, ANSWERS)
    with pytest.raises(InputError, match="needs this for itself"):
        write_export(study, tmp_path / place, format=format)
