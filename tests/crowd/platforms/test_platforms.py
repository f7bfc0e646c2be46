import json

import pytest

from kwspot.crowd.ingest import ingest
from kwspot.errors import InputError
from kwspot.export import label_studio
from kwspot.export.formats import write_export
from kwspot.files.textgrids import write_textgrid
from kwspot.study.answers import read_answers
from kwspot.study.store import Study
from kwspot.study.workers import read_workers
from tests.factories import ANSWERS, make_audio_study, make_study, write

EXPECTED = [["A", 0, 1, 1.0, 1.5], ["B", 1, -1, -1, -1]]
COLUMNS = {"word": "choice", "start": "from", "end": "to"}


def stored(study):
    with Study.open(study) as opened:
        answers, names = read_answers(opened), read_workers(opened)["name"]
    answers["worker"] = answers["worker"].map(names).str.removeprefix("label-studio-")
    return answers[["worker", "task", "choice", "start", "end"]].fillna(-1).values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "HITId,WorkerId,AssignmentStatus,Input.task,Input.from,Answer.choice,Answer.from,Answer.to\n"
        "h,A,Approved,t1,9,voda,1,1.5\nh,B,Submitted,t2,9,None of above,{},{}\n"
        "h,C,Rejected,t1,9,utra,1,2\n",
        "_unit_id,_golden,_tainted,_worker_id,_ip,choice,from,to,task\n"
        "1,true,false,A,192.0.2.1,voda,1,1.5,t1\n2,false,false,B,192.0.2.1,none_of_above,,,t2\n"
        "1,false,true,C,192.0.2.1,utra,1,2,t1\n3,true,false,A,192.0.2.1,utra,1,2,quiz\n",
        "INPUT:task\tOUTPUT:choice\tOUTPUT:from\tOUTPUT:to\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
        "t1\tvoda\t1\t1.5\tA\tAPPROVED\n\t\t\t\t\t\nt2\tNone of above\t\t\tB\tSUBMITTED\n"
        "t1\tutra\t1\t2\tC\tREJECTED\n",
    ],
    ids=["mturk", "crowdflower", "toloka"],
)
def test_result_files_are_read_less_what_the_platform_rejected(tmp_path, text):
    study, path = make_study(tmp_path), write(tmp_path / "results.csv", text)
    with pytest.raises(InputError, match="--column"):
        ingest(study, path)
    assert ingest(study, path, columns=COLUMNS)[0].discarded >= 1
    assert stored(study) == EXPECTED
    assert b"192.0.2.1" not in (study / "study.db").read_bytes()


def annotation(who, word, *spans, cancelled=False):
    result = [
        {"from_name": "word", "to_name": "audio", "type": "choices", "value": {"choices": [word]}}
    ]
    for start, end in spans:
        value = {"start": start, "end": end, "labels": ["Word"]}
        result.append({"from_name": "span", "to_name": "audio", "type": "labels", "value": value})
    return {"completed_by": who, "was_cancelled": cancelled, "result": result}


def test_label_studio_tasks_are_valid_and_come_back_as_answers(tmp_path):
    interface = pytest.importorskip("label_studio_sdk.label_interface")
    study = make_audio_study(tmp_path)
    with Study.open(study) as opened:
        label_studio.write(opened, tmp_path / "out")
    config = interface.LabelInterface((tmp_path / "out" / "config.xml").read_text())
    config.validate()
    items = json.loads((tmp_path / "out" / "tasks.json").read_text())
    assert all(config.validate_task(item) for item in items)
    assert {*items[0]["data"]} == {"audio", "task_id", "options"}

    items[0]["annotations"] = [annotation("A", "voda", (1, 1.5)), annotation(3, "", cancelled=True)]
    items[1]["annotations"] = [annotation({"id": "B", "email": "b@example.org"}, "None of above")]
    ingest(study, write(tmp_path / "export.json", json.dumps(items[:2])))
    assert stored(study) == EXPECTED

    items[1]["annotations"].append(annotation(4, "nan", (1, 2), (2, 3)))
    with pytest.raises(InputError, match="item 2, annotation 2: an answer has one word and one"):
        ingest(study, write(tmp_path / "export.json", json.dumps(items[:2])))


@pytest.mark.parametrize(
    "grids",
    [
        {"A/t1": {"words": [(1, 1.5, "voda")]}, "B/t2": {"Mary": [(0, 4, "None of above")]}},
        {"talk": {"A": [(2, 2.5, "вода")], "B": [(7, 8, "none of the above")]}},
    ],
    ids=["a folder a worker", "a tier a worker, in the recording's time"],
)
def test_workers_textgrids_are_read(tmp_path, grids):
    study = make_audio_study(tmp_path)
    for name, tiers in grids.items():
        write_textgrid(tmp_path / "marks" / f"{name}.TextGrid", 4, tiers)
    ingest(study, tmp_path / "marks")
    assert stored(study) == EXPECTED


def test_a_blank_textgrid_is_not_none_of_above(tmp_path):
    write_textgrid(tmp_path / "t1.TextGrid", 3, {"words": []})
    with pytest.raises(InputError, match=r"worker 'A'.*nothing is marked"):
        ingest(make_study(tmp_path), tmp_path / "t1.TextGrid", worker="A")


@pytest.mark.parametrize("marks", [False, True])
def test_our_own_textgrids_add_no_answers(tmp_path, marks):
    study = make_audio_study(tmp_path, ANSWERS)
    write_export(study, tmp_path / "grids", format="textgrid", marks=marks)
    (done,) = ingest(study, tmp_path / "grids")
    assert (done.added, done.known) == (0, 5 if marks else 0)


@pytest.mark.parametrize("text", ['[{"data": ', '{"a": 1}', "[" * 100_000], ids=len)
def test_other_json_is_named_as_such(tmp_path, text):
    with pytest.raises(InputError, match=r"export\.json.*(Label Studio|JSON)"):
        ingest(make_study(tmp_path), write(tmp_path / "export.json", text))
