import io
import json
import time
import wave

import pytest

from kwspot.crowd.server.terms import MAX_BODY
from kwspot.study.erase import erase_worker
from tests.serving import (
    CLICK,
    DURATION,
    KEY,
    NONE,
    Worker,
    app_client,
    count,
    make_served_study,
    number,
    query,
)

JOIN = {"key": KEY, "worker": "w", "languages": ["en"], "consent": True}


@pytest.fixture
def study(tmp_path):
    return make_served_study(tmp_path)


@pytest.fixture
def client(study):
    with app_client(study, invitation={"consent": "May we?", "completion_code": "DONE"}) as client:
        yield client


def test_a_plain_client_gets_through_and_all_is_stored(client, study):
    began = time.time()
    worker = Worker(client, "007")
    task = worker.next()
    with wave.open(io.BytesIO(worker.get(task["audio"]).content)) as clip:
        assert clip.getnframes() / clip.getframerate() == task["duration"] == DURATION
    tasks, last = worker.finish()

    assert (last["done"], last["code"]) == (True, "DONE")
    assert sorted(map(number, tasks)) == list(range(6))
    for task in tasks:
        n = number(task)
        [stored] = query(
            study, f"SELECT choice, start, end, position FROM answers WHERE task = {n}"
        )
        assert stored == (0, *CLICK, task["options"].index(f"a{n}"))
        [(slots, took)] = query(
            study, f"SELECT slots, closed - shown FROM assignments WHERE task={n}"
        )
        assert [f"{'abcd'[slot]}{n}" for slot in json.loads(slots)] == task["options"]
        assert took > 0
    assert len({task["options"].index(min(task["options"])) for task in tasks}) > 1
    [(text, moment)] = query(study, "SELECT text, consented FROM sessions, consents")
    assert text == "May we?"
    assert began <= moment <= time.time()


def test_bad_joins_store_nothing(client, study):
    for change, status in [
        ({"key": "wrong"}, 403),
        ({"key": "ключ", "consent": False}, 403),
        ({"key": None}, 403),
        ({"consent": False}, 422),
        ({"worker": " "}, 422),
        ({"worker": "two\nlines"}, 422),
        ({"worker": "\ud800"}, 422),
        ({"worker": "x" * 201}, 422),
        ({"languages": None}, 422),
        ({"languages": ["zzzzqq"]}, 422),
    ]:
        body, headers = json.dumps(JOIN | change), {"Content-Type": "application/json"}
        assert client.post("/api/join", content=body, headers=headers).status_code == status, change
    assert client.get("/api/study?key=wrong").status_code == 403
    assert count(study, "workers") == 0


def test_an_invalid_answer_is_refused_and_never_read_as_none(client, study):
    worker = Worker(client, "w")
    task = worker.next()
    word = task["options"][0]
    for fields in [
        {},
        {"word": ""},
        {"word": None},
        {"word": word},
        {"word": word, "start": 0.1},
        {"word": "unlisted", "start": 0.1, "end": 0.2},
        {"word": word, "start": 0.2, "end": 0.1},
        {"word": word, "start": 0.2, "end": 0.2},
        {"word": word, "start": -0.1, "end": 0.2},
        {"word": word, "start": 0.1, "end": DURATION + 0.1},
        {"word": word, "start": float("nan"), "end": 0.2},
        {"word": word, "start": False, "end": 0.2},
        {"word": NONE, "start": 0.1, "end": 0.2},
    ]:
        body = json.dumps({"assignment": task["assignment"], **fields})
        headers = {**worker.headers, "Content-Type": "application/json"}
        assert client.post("/api/answer", content=body, headers=headers).status_code == 422, fields
    assert count(study) == 0
    assert worker.next() == task


def test_a_repeat_changes_nothing(client, study):
    worker = Worker(client, "w")
    task = worker.next()
    for fields in ({"word": NONE}, {"word": NONE}, {}):
        assert worker.answer(task, **fields).status_code == 200
    assert query(study, "SELECT choice, start, position FROM answers") == [(-1, None, None)]


def test_a_worker_reaches_only_their_own_assignments(client, study):
    ann, bob = Worker(client, "ann"), Worker(client, "bob")
    task = ann.next()
    assert bob.get(task["audio"]).status_code == 404
    assert bob.answer(task).status_code == 404
    assert bob.post("/api/report", task).status_code == 404
    for headers in ({}, {"Authorization": "Bearer guess"}):
        assert client.get(task["audio"], headers=headers).status_code == 401
        assert client.get("/api/next", headers=headers).status_code == 401
    assert count(study) == 0


def test_nothing_sent_hints_at_the_task(tmp_path):
    with app_client(make_served_study(tmp_path, 1)) as client:
        ann, bob = Worker(client, "ann"), Worker(client, "bob")
        task = ann.next()
        assert task["audio"] != bob.next()["audio"]
        assert set(task) == {"assignment", "options", "audio", "duration", "answered", "total"}
        audio = ann.get(task["audio"])
        assert set(audio.headers) == {"content-length", "content-type"}
        pages = [client.get(url) for url in ("/", f"/api/study?key={KEY}", "/openapi.json")]
        for reply in (audio, ann.get("/api/next"), ann.answer(task), *pages):
            assert b"secret" not in reply.content


def test_nobody_gets_a_language_that_they_know(client):
    tasks, _ = Worker(client, "w", ["Russian", "en-GB"]).finish()
    assert sorted(map(number, tasks)) == [0, 2, 4]

    tasks, last = Worker(client, "polyglot", ["de-AT", "ru"]).finish()
    assert (tasks, last["outcome"]) == ([], "screened_out")
    assert last["code"] not in ("", "DONE")


def test_a_language_spoken_alike_counts_as_known(tmp_path):
    with app_client(make_served_study(tmp_path, language="hi")) as client:
        assert Worker(client, "w", ["Urdu"]).next()["outcome"] == "screened_out"


def test_joining_again_carries_on_the_same_run(study):
    with app_client(study, per_worker=3) as client:
        first = Worker(client, "w", ["de"])
        first.answer(first.next())
        task = first.next()
        second = Worker(client, "w", [])
        assert second.next() == first.next() == task
        assert [number(task) % 2 for task in second.finish()[0]] == [1, 1]
        assert Worker(client, "w").next()["done"]

        [(pseudonym,)] = query(study, "SELECT pseudonym FROM workers")
        assert client.post("/api/join", json=JOIN | {"worker": pseudonym}).status_code == 422


def test_an_erased_id_cannot_join_again(client, study):
    Worker(client, "w")
    erase_worker(study, "w")
    assert client.post("/api/join", json=JOIN).status_code == 422
    assert count(study, "workers") == 0


def test_a_language_declared_later_takes_back_its_task(client):
    task = Worker(client, "w").next()
    language = ("de", "ru")[number(task) % 2]
    assert number(Worker(client, "w", [language]).next()) % 2 != number(task) % 2


def test_a_large_body_is_refused(client):
    assert client.post("/api/join", json=JOIN | {"x": "x" * MAX_BODY}).status_code == 413
    chunks = (b" " * 1000 for _ in range(MAX_BODY // 1000 + 1))
    assert client.post("/api/join", content=chunks).status_code == 413


def test_a_missing_clip_gets_a_short_message_and_is_not_offered_again(tmp_path, caplog):
    study = make_served_study(tmp_path, 2)
    (study / "clips/secret-file-0.wav").unlink()
    with app_client(study) as client:
        worker = Worker(client, "w")
        task = worker.next()
        assert number(task) == 1
        (study / "clips/secret-file-1.wav").unlink()
        reply = worker.get(task["audio"])
        assert (reply.status_code, reply.json()) == (404, {"detail": "This recording is missing."})
        assert "secret-file-1.wav: this clip is missing" in caplog.text
        assert Worker(client, "other").next()["done"]


def test_the_practice_knows_where_its_words_are(client):
    exercises = client.get(f"/api/study?key={KEY}").json()["practice"]
    assert [exercise["word"] == NONE for exercise in exercises] == [False, True, False]
    wav, first = client.get(exercises[0]["audio"]).content[44:], exercises[0]
    start, end = (2 * round(first[edge] * 16_000) for edge in ("start", "end"))
    assert not any(wav[start - 1000 : start] + wav[end : end + 1000])
    assert any(wav[start : start + 2]) and any(wav[end - 2 : end])
