import re

from kwspot.crowd.rehearsal import simulate
from kwspot.study.results import aggregate
from kwspot.study.store import Study
from kwspot.study.tables import results_table
from tests.serving import (
    CLICK,
    KEY,
    NONE,
    OWNER,
    Worker,
    app_client,
    make_served_study,
    number,
    query,
)


def text_of(page):
    return " ".join(re.sub("<[^>]*>", " ", page.raise_for_status().text).split())


def listed(page):
    return [int(task) for task in re.findall(r'data-url="[^"]*/(\d+)"', page.text)]


def test_every_page_needs_the_owners_secret(tmp_path):
    with app_client(make_served_study(tmp_path)) as client:
        worker = Worker(client, "w")
        worker.finish()
        for path in ("/", "/review", "/tasks/0", "/tasks/0/plot", "/tasks/0/audio"):
            assert worker.get(f"/owner/{KEY}{path}").status_code == 403
            assert client.get(OWNER + path).status_code == 200
        for path in ("/tasks/0", "/tasks/0/undo"):
            body = {"decision": "corrected", "word": NONE}
            assert client.post(f"/owner/{KEY}{path}", json=body).status_code == 403
        assert client.get(f"{OWNER}/tasks/6").status_code == 404
        assert client.get(f"{OWNER}/tasks/0/plot").content.startswith(b"\x89PNG")


def test_progress_counts_real_answers_and_shows_no_real_id(tmp_path):
    study = make_served_study(tmp_path)
    simulate(study, allocation="even")
    with app_client(study, budget=6) as client:
        assert "Answers 0 of a budget of 6" in text_of(client.get(f"{OWNER}/"))
        assert listed(client.get(f"{OWNER}/review")) == []
        Worker(client, "real-id", ["de"]).finish()
        query(study, "UPDATE assignments SET closed = shown + 400")
        Worker(client, "did nothing")
        text = text_of(client.get(f"{OWNER}/"))
    assert "Spend 3.75 0.3 hours" in text  # 20 minutes at 9 an hour, and one least fee
    assert "Answers 3 of a budget of 6" in text
    assert "German 3 0 0 0 0 Russian 3 3 3 0 0" in text
    assert "de finished 3" in text
    assert "real-id" not in text


def test_decisions_outlive_aggregation_are_marked_and_can_be_undone(tmp_path):
    study = make_served_study(tmp_path, 3)
    with app_client(study) as client:
        Worker(client, "w").finish()
        accepted = {"decision": "accepted", "word": "a0", "start": CLICK[0], "end": CLICK[1]}
        corrected = {"decision": "corrected", "word": "c1", "start": 0.5, "end": 0.7}
        assert client.post(f"{OWNER}/tasks/2", json=corrected).status_code == 422
        client.post(f"{OWNER}/tasks/0", json=accepted).raise_for_status()
        client.post(f"{OWNER}/tasks/1", json=corrected).raise_for_status()
        assert listed(client.get(f"{OWNER}/review")) == [2]
        assert listed(client.get(f"{OWNER}/review?decided=true")) == [0, 1]
        assert [number(task) for task in Worker(client, "next").finish()[0]] == [2]

        aggregate(study, method="vote")
        with Study.open(study) as opened:
            rows = results_table(opened)[["word", "start", "review"]].to_numpy().tolist()
        assert rows == [["a0", 0.3, "accepted"], ["c1", 0.5, "corrected"], ["a2", 0.3, ""]]

        client.post(f"{OWNER}/tasks/1/undo").raise_for_status()
        assert sorted(listed(client.get(f"{OWNER}/review"))) == [1, 2]
        assert sorted(map(number, Worker(client, "last").finish()[0])) == [1, 2]


def test_stored_text_stays_text(tmp_path):
    markup = "'\"><img src=x>"
    texts = {"name": [f"{markup}0", f"{markup}1"], "text": markup, "options": f"{markup}|b|c|d"}
    with app_client(make_served_study(tmp_path, 2, **texts)) as client:
        worker = Worker(client, markup)
        worker.post("/api/report", worker.next(), reason=markup)
        worker.finish()
        for path in ("/", "/review", "/tasks/0", "/tasks/1"):
            page = client.get(OWNER + path).text
            assert "<img src=x>" not in page
            assert "&lt;img src=x&gt;" in page
