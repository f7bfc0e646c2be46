import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kwspot.crowd.ingest import ingest
from kwspot.errors import InputError
from kwspot.export.formats import write_export
from kwspot.files.tables import write_table
from kwspot.study.store import Study
from kwspot.study.tables import answers_table
from tests.factories import ANSWERS, make_study, read_csv, write


def stored(study):
    with Study.open(study) as opened:
        return answers_table(opened)


def marks(study):
    return sorted(stored(study)[["task", "word", "start", "end"]].fillna(-1).values.tolist())


def test_a_file_read_again_or_exported_adds_nothing(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    assert stored(study)["worker"].nunique() == 3
    write_table(stored(study), tmp_path / "export.csv")
    assert "Jürgen" not in (tmp_path / "export.csv").read_text("utf-8")
    again = ingest(study, [tmp_path / "answers.csv", tmp_path / "export.csv"])
    assert [(file.added, file.known) for file in again] == [(0, 7), (0, 7)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t9,w,voda,1,2", "no task 't9'"),
        ("t1,w,hunt,1,2", "'hunt' is not listed"),
        ("t1,w,None,,", "'None' is not listed"),
        ("t1,w,,,", "no word is given"),
        ("t1,,voda,1,2", "names no worker"),
        ("t1,w,voda,1,", "no start or end"),
        ("t1,w,voda,2,1", "reversed"),
        ("t1,w,voda,1,1", "empty"),
        ("t1,w,voda,one,2", "not two numbers"),
        ("t1,w,voda,-1,2", "leaves the clip"),
        ("t1,w,voda,1,3.2", "leaves the clip, which has 3 s"),
        ("t1,w,None of above,1,2", "has no span"),
        ("t1,007,utra,1,2", "already answered"),
    ],
)
def test_a_bad_row_stops_everything_unless_it_is_skipped(tmp_path, row, cause):
    study = make_study(tmp_path)
    files = [write(tmp_path / "a.csv", ANSWERS), write(tmp_path / "b.csv", ANSWERS + row)]
    with pytest.raises(InputError, match=f"b.csv, row 9: .*{cause}"):
        ingest(study, files)
    assert stored(study).empty

    (done,) = ingest(study, files[1], skip_invalid=True)
    assert (done.added, done.invalid) == (7, 1)
    (rejected,) = read_csv(done.rejected).values.tolist()
    assert rejected[:6] == [*row.split(","), "9"]
    assert cause in rejected[6]


@pytest.mark.parametrize(("unit", "scale"), [("ms", 1000), ("samples", 16_000)])
def test_other_units_are_read_when_named_and_never_guessed(tmp_path, unit, scale):
    clean = make_study(tmp_path / "clean", answers=ANSWERS)
    table = read_csv(tmp_path / "clean" / "answers.csv")
    for ours, theirs in [("start", "a1"), ("end", "a2")]:
        table[theirs] = pd.to_numeric(table.pop(ours)) * scale
    study, path = make_study(tmp_path), write(tmp_path / "a.csv", table.to_csv(index=False))
    with pytest.raises(InputError, match=f"--unit {unit}"):
        ingest(study, path, skip_invalid=True)
    with pytest.raises(InputError, match=r"--unit s\."):
        ingest(study, tmp_path / "clean" / "answers.csv", unit=unit)
    ingest(study, path, unit=unit)
    assert marks(study) == marks(clean)


@pytest.mark.parametrize("span", ['800,"1,200"', "800,1.200", "800,1 200", "800.000,1200.000"])
def test_milliseconds_may_have_their_thousands_marked(tmp_path, span):
    study = make_study(tmp_path)
    path = write(tmp_path / "a.csv", f"task,worker,word,start,end\nt1,w,voda,{span}")
    ingest(study, path, unit="ms")
    assert marks(study) == [["t1", "voda", 0.8, 1.2]]


@pytest.mark.parametrize(
    ("first", "second", "refused"),
    [("007", "7", True), ("Jürgen", "JŸrgen", True), ("A", "B", False), ("Иван", "Пётр", False)],
)
def test_an_id_that_saving_changed_does_not_double_its_answers(tmp_path, first, second, refused):
    rows = "task,worker,word,start,end\nt1,{0},voda,1,1.5\n7,{0},bayt,2,{1}\nt2,{0},None of above,,"
    study = make_study(tmp_path, answers=rows.format(first, 2.5))
    again = write(tmp_path / "again.csv", rows.format(second, 2.5))
    if refused:
        with pytest.raises(InputError, match=f"row 2: worker '{second}' .* marks of '{first}'"):
            ingest(study, again)
        write(again, rows.format(second, 2.6))  # another person after all
    assert ingest(study, again)[0].added == 3


def test_one_row_is_enough_to_doubt_the_unit(tmp_path):
    with pytest.raises(InputError, match=r"row 2: .*--unit ms"):
        make_study(tmp_path, answers="task,worker,word,start,end\nt1,w,voda,800,1200")


def test_an_export_replaces_an_export_but_never_collected_answers(tmp_path):
    study = make_study(tmp_path, answers=ANSWERS)
    for _ in range(2):
        write_export(study, tmp_path / "export.tsv", format="answers")
    assert (tmp_path / "export.tsv").read_text().startswith("task\tworker")
    with pytest.raises(InputError, match="holds collected answers"):
        write_export(study, tmp_path, format="answers")
    with pytest.raises(InputError, match="CSV"):
        write_export(study, tmp_path / "export.xlsx", format="answers")
    assert (tmp_path / "answers.csv").read_text("utf-8") == ANSWERS


def test_words_match_as_people_type_them(tmp_path):
    typed = ANSWERS.replace("voda", " VODA").replace("bayt", "بيت")
    typed = typed.replace("None of above,,", "none of  the above,NA,NA")
    clean = make_study(tmp_path / "clean", answers=ANSWERS)
    assert marks(make_study(tmp_path, answers=typed)) == marks(clean)


@pytest.mark.parametrize("first", [0, 1])
def test_positions_count_from_zero_or_one(tmp_path, first):
    rows = "".join(f"t1,w{place},voda,1,2,{place + first}\n" for place in range(4))
    study = make_study(tmp_path, answers="task,worker,word,start,end,position\n" + rows)
    assert sorted(stored(study)["position"]) == [0, 1, 2, 3]


names = st.sampled_from(["=1+1", "<b>", "../x", "'; DROP TABLE tasks--", "007", "7", "nan", "я"])
spans = st.tuples(st.floats(0, 1), st.floats(1.1, 2))


@given(st.dictionaries(st.tuples(names, names), st.tuples(names, spans), min_size=1))
def test_any_text_survives_an_export_into_another_study(tmp_path_factory, given):
    folder = tmp_path_factory.mktemp("study")
    options = "|".join({word for word, _ in given.values()})
    tasks = pd.DataFrame({"task": sorted({task for task, _ in given})})
    tasks = tasks.assign(language="ru", duration=2, options=f"{options}|other").to_csv()
    rows = [[*pair, word, *span] for pair, (word, span) in given.items()]
    answers = pd.DataFrame(rows, columns=["task", "worker", "word", "start", "end"]).to_csv()
    write_table(stored(make_study(folder / "a", tasks, answers)), folder / "export.csv")
    copy = make_study(folder / "b", tasks)
    ingest(copy, folder / "export.csv")
    assert marks(copy) == sorted([task, *rest] for task, _, *rest in rows)
