import numpy as np
import pytest

from kwspot.errors import InputError
from kwspot.files.textgrids import write_textgrid
from kwspot.study.gold import hold_gold, read_gold
from kwspot.study.results import aggregate
from kwspot.study.store import Study
from tests.factories import ANSWERS, make_audio_study, make_study, write

GOLD = "task,word,start,end\nt1,ВОДА,1,1.5\nt2,none of the above,,\n"


def read(study, path):
    with Study.open(study) as opened:
        return read_gold(opened, path)


def test_a_table_may_label_some_tasks_in_their_own_script(tmp_path):
    gold = read(make_study(tmp_path), write(tmp_path / "gold.csv", GOLD))
    assert gold.choice.tolist() == [1, -1, -2, -2]
    assert (gold.start[0], gold.end[0]) == (1, 1.5)


def test_two_labels_for_a_task_are_refused(tmp_path):
    with pytest.raises(InputError, match="row 4: task 't1' has two labels"):
        read(make_study(tmp_path), write(tmp_path / "gold.csv", GOLD + "t1,utra,1,2"))


def test_textgrids_give_each_clip_the_option_that_is_said_in_it(tmp_path):
    words = [(2, 2.5, "Вода,"), (5, 5.5, "Hund"), (7, 8, "Hundehütte"), (17, 17.5, "بَيْت")]
    write_textgrid(tmp_path / "gold" / "talk.TEXTGRID", 21, {"words": words})
    gold = read(make_audio_study(tmp_path), tmp_path / "gold")
    assert gold.choice.tolist() == [1, -1, -2, 2]
    np.testing.assert_allclose(gold.start, [1, np.nan, np.nan, 1])


def test_gold_for_other_recordings_is_refused(tmp_path):
    write_textgrid(tmp_path / "gold" / "other.TextGrid", 3, {"words": [(1, 2, "вода")]})
    with pytest.raises(InputError, match="labels no task"):
        read(make_audio_study(tmp_path), tmp_path / "gold")


def test_held_gold_changes_no_result(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    before = aggregate(study).tasks
    assert hold_gold(study, write(tmp_path / "gold.csv", GOLD.replace("ВОДА", "utra"))) == 2
    assert read(study, None).choice[0] == 3
    assert aggregate(study).tasks.equals(before)
