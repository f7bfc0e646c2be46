import pandas as pd
import pytest

from kwspot.errors import InputError
from kwspot.files.tables import read_table
from kwspot.labeling import label_table
from tests.aggregation.categorical.crowds import crowd, error

HEADER = "task,worker,label\n"


def write(path, text, encoding="utf-8"):
    path.write_text(text, encoding=encoding)
    return path


@pytest.mark.parametrize("method", ["auto", "ds", "wc", "vote"])
def test_writes_one_label_a_task_whatever_the_row_order(tmp_path, method):
    answers, truth, _ = crowd(each=4, spammers=0.1)
    outputs = []
    for name, rows in (("a", answers), ("b", answers.sample(frac=1, random_state=0))):
        rows.to_csv(tmp_path / name, index=False)
        found = label_table(tmp_path / name, tmp_path / "out.csv", method=method)
        outputs.append(((tmp_path / "out.csv").read_bytes(), round(found.fano.error_floor, 9)))
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written) == ["task", "label", "confidence"]
    assert written["task"].tolist() == list(range(300))
    assert error(written["label"], truth) < 0.15
    assert outputs[0] == outputs[1]


def test_ids_and_labels_stay_text(tmp_path):
    rows = "007;a;null\n7;a;=1+1\nё;a;да\n" + "007;b;null\n7;b;=1+1\nё;b;да\n"
    path = write(tmp_path / "in.csv", "Item;Annotator;Answer\n" + rows, "utf-16")
    label_table(path, tmp_path / "out.csv")
    written = read_table(tmp_path / "out.csv", required=["task", "label"])
    assert dict(written.to_numpy()) == {"007": "null", "7": "=1+1", "ё": "да"}
    assert ",=1+1" not in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_known_labels_and_the_workers_table(tmp_path):
    path = write(tmp_path / "in.csv", HEADER + "1,a,x\n1,b,x\n1,c,y\n2,c,y\n")
    known = write(tmp_path / "known.csv", "task,label\n1,y\n1,y\n9,x\n")
    found = label_table(path, known=known, method="vote", workers_output=tmp_path / "w.csv")
    assert found.labels.to_numpy().tolist() == [["1", "y", 1], ["2", "y", 1]]
    assert found.known == 1
    workers = pd.read_csv(tmp_path / "w.csv").to_numpy().tolist()
    assert workers == [["a", 1, 0], ["b", 1, 0], ["c", 2, 1]]


@pytest.mark.parametrize(
    ("rows", "known", "cause"),
    [
        ("", None, "in.csv: there are no rows"),
        ("1,a,x\n1,b,\n", None, "in.csv, row 3: the label is empty"),
        ("".join(f"{i},a,{i}\n" for i in range(2001)), None, "in.csv: 2,001 different labels"),
        ("1,a,x\n", "1,x\n1,y\n", "known.csv, row 3: task '1' already has another label"),
        ("1,a,x\n", "01,x\n", "known.csv: none of these tasks"),
    ],
    ids=["no rows", "empty cell", "free text", "two truths", "other ids"],
)
def test_bad_input_names_file_row_and_cause(tmp_path, rows, known, cause):
    path = write(tmp_path / "in.csv", HEADER + rows)
    known = known and write(tmp_path / "known.csv", "task,label\n" + known)
    with pytest.raises(InputError, match=cause):
        label_table(path, tmp_path / "out.csv", known=known)
    assert not (tmp_path / "out.csv").exists()


def test_never_overwrites_the_answers(tmp_path):
    path = write(tmp_path / "in.csv", HEADER + "1,a,x\n")
    with pytest.raises(InputError, match="overwrite"):
        label_table(path, tmp_path / "." / "in.csv")
    assert path.read_text() == HEADER + "1,a,x\n"


def test_labels_that_look_alike_are_kept_apart_and_named(tmp_path):
    names = ["dog", "Dog", "cat", "1", "1.0", "10"]
    rows = "".join(f"{task},a,{name}\n" for task, name in enumerate(names))
    found = label_table(write(tmp_path / "in.csv", HEADER + rows), method="vote")
    assert found.labels["label"].tolist() == names
    assert found.lookalikes == ["1", "1.0", "Dog", "dog"]
