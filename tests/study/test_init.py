import pytest
import soundfile

from kwspot.errors import InputError
from kwspot.files.tables import write_table
from kwspot.study.init import init
from kwspot.study.status import status
from kwspot.study.store import Study
from kwspot.study.tables import tasks_table
from kwspot.study.tasks import read_tasks
from tests.factories import ANSWERS, TASKS, make_audio_study, make_study, write, write_noise


def stored(study):
    with Study.open(study) as opened:
        return read_tasks(opened)


def test_words_and_names_stay_text(tmp_path):
    tasks = stored(make_study(tmp_path))
    assert tasks["name"].tolist() == ["t1", "t2", "007", "7"]
    assert tasks["options"][1] == "null|nan|hunt|katse"
    assert tasks["key"].tolist() == [1, -1, -2, 2]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t1,ru,3,a|b,,", "an earlier row is task 't1'"),
        (",ru,3,a|b,,", "no name"),
        ("t9,whatever I hear,3,a|b,,", "not a known language"),
        ("t9,ru,4200,a|b,,", "milliseconds"),
        ("t9,ru,,a|b,,", "duration"),
        ("t9,ru,3,a|A,,", "spelled alike"),
        ("t9,ru,3,a||b,,", "empty"),
        ("t9,ru,3,a; b,,", "joined by"),
        (f"t9,ru,3,{'|'.join(map(str, range(21)))},,", "1 to 20 options"),
        ("t9,ru,3,a|b,а,", "native has 1"),
        ("t9,ru,3,a|b,,c", "the key 'c'"),
    ],
)
def test_a_bad_row_makes_no_study(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"tasks.csv, row 6: .*{cause}"):
        make_study(tmp_path, TASKS + row)
    assert not (tmp_path / "study").exists()


def test_a_second_table_adds_tasks_and_changes_none(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    done = init(study, write(tmp_path / "more.csv", TASKS + "t9,ru,3,a|b,,"))
    assert (done.added, done.known) == (1, 4)
    with pytest.raises(InputError, match="row 2: the study has another task named 't1'"):
        init(study, write(tmp_path / "more.csv", TASKS.replace("kniga|voda", "voda|kniga")))
    assert status(study).languages[["tasks", "answers"]].sum().tolist() == [5, 7]


def test_audio_can_come_later_and_is_cut_exactly(tmp_path):
    table = "task,language,duration,options,audio,offset\nt,ru,2,a|b,talk.wav,1.5\n"
    study = make_study(tmp_path, table)
    assert status(study).without_audio == 1
    samples = write_noise(tmp_path / "talk.wav", 5)
    init(study, tmp_path / "tasks.csv")
    clip, rate = soundfile.read(study / stored(study)["clip"][0], dtype="int16")
    assert rate == 16_000
    assert (clip == samples[24_000:56_000]).all()

    (study / stored(study)["clip"][0]).unlink()
    init(study, tmp_path / "tasks.csv")
    assert (study / stored(study)["clip"][0]).is_file()


def test_exported_tasks_make_the_same_study(tmp_path):
    study = make_audio_study(tmp_path)
    with Study.open(study) as opened:
        write_table(tasks_table(opened, tmp_path / "out"), tmp_path / "out" / "tasks.csv")
    init(tmp_path / "copy", tmp_path / "out" / "tasks.csv")
    assert stored(tmp_path / "copy").equals(stored(study))
