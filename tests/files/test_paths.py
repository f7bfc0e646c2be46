import pytest

from kwspot.errors import InputError
from kwspot.files.paths import replacing, safe_name
from tests.factories import make_study


def test_names_stay_in_their_folder_and_apart(tmp_path):
    texts = ["../x", "a/b", "a:b", "a\\b", "..", "", "CON", ".hidden", "-rf", "я" * 400, "книга"]
    names = [safe_name(text) for text in texts]
    for name in names:
        (tmp_path / f"{name}.TextGrid").touch()
    assert len(list(tmp_path.glob("[!.-]*"))) == len(texts)
    assert names[-1] == "книга"


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("ne")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_no_output_takes_the_place_of_a_study(tmp_path):
    with pytest.raises(InputError, match="database"), replacing(make_study(tmp_path) / "study.db"):
        pass
