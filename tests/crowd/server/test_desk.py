import pytest

from kwspot.crowd.ingest import ingest
from kwspot.crowd.prolific import payment_list
from kwspot.crowd.rehearsal import simulate
from tests.factories import write
from tests.serving import NONE, Worker, app_client, count, make_served_study, number, query


def let_an_hour_pass(study):
    query(study, "UPDATE assignments SET renewed = renewed - 3600")


def test_even_allocation_gives_every_task_ten_answers(tmp_path):
    study = make_served_study(tmp_path, 3)
    with app_client(study, per_worker=2) as client:
        for name in range(18):
            Worker(client, f"w{name}").finish()
    assert query(study, "SELECT count(*) FROM answers GROUP BY task") == [(10,)] * 3


@pytest.mark.parametrize("policy", ["even", "adaptive"])
def test_nobody_hears_an_utterance_twice_even_over_a_restart(tmp_path, policy):
    study = make_served_study(tmp_path, 8, utterance=list("aabbccdd"), key=-2)
    with app_client(study, policy) as client:
        worker = Worker(client, "w")
        worker.answer(answered := worker.next())
        worker.post("/api/report", reported := worker.next())
        abandoned = worker.next()
        let_an_hour_pass(study)
        worker.next()
    with app_client(study, policy) as worker.client:
        rest, _ = worker.finish()
    assert sorted(number(task) // 2 for task in (answered, reported, abandoned, *rest)) == [
        *range(4)
    ]


def test_an_abandoned_task_returns_and_a_late_answer_cannot_break_the_budget(tmp_path):
    study = make_served_study(tmp_path, 1)
    with app_client(study, budget=1) as client:
        slow = Worker(client, "slow")
        task = slow.next()
        assert Worker(client, "early").next()["done"]
        let_an_hour_pass(study)
        assert len(Worker(client, "later").finish()[0]) == 1
        assert slow.answer(task).status_code == 409
    assert count(study) == 1


def test_a_late_answer_is_kept_while_there_is_room(tmp_path):
    study = make_served_study(tmp_path)
    with app_client(study) as client:
        slow = Worker(client, "slow")
        task = slow.next()
        let_an_hour_pass(study)
        assert slow.answer(task).status_code == 200
    assert count(study) == 1


def test_preloading_holds_one_more_task_and_keeps_the_limit(tmp_path):
    with app_client(make_served_study(tmp_path), per_worker=2) as client:
        worker = Worker(client, "w")
        first, second = worker.next(), worker.get("/api/next?ahead=true").json()
        assert worker.get("/api/next?ahead=true").json() == second != first == worker.next()
        assert worker.get(second["audio"]).status_code == 200
        worker.answer(first)
        assert worker.next()["assignment"] == second["assignment"]
        assert worker.get("/api/next?ahead=true").json() == {}


def test_broken_audio_is_no_answer_and_leaves_the_pool(tmp_path):
    study = make_served_study(tmp_path, 1)
    with app_client(study) as client:
        for name in "abc":
            worker = Worker(client, name)
            task = worker.next()
            for _ in range(2):
                assert worker.post("/api/report", task, reason="silent").status_code == 200
        assert worker.answer(task).status_code == 409
        assert Worker(client, "d").next()["done"]
    with app_client(study) as client:
        assert Worker(client, "e").next()["done"]
    assert count(study) == 0


def test_reporting_everything_does_not_page_through_the_study(tmp_path):
    study = make_served_study(tmp_path, 20, clip="clips/one.wav")
    with app_client(study, per_worker=2) as client:
        worker = Worker(client, "w")
        while not (task := worker.next()).get("done"):
            worker.post("/api/report", task)
    assert count(study, "assignments") == 6


@pytest.mark.parametrize("policy", ["even", "adaptive"])
def test_a_rehearsal_costs_no_budget_and_ends_with_the_first_real_answer(tmp_path, policy):
    study = make_served_study(tmp_path)
    simulate(study, allocation="even")
    with app_client(study, policy, budget=2) as client:
        worker = Worker(client, "w")
        worker.next()
        assert count(study) == 60
        assert len(worker.finish()[0]) == 2
    assert count(study) == 2
    assert query(study, "SELECT name FROM workers") == [("w",)]


def test_answers_ingested_while_serving_count(tmp_path):
    study = make_served_study(tmp_path)
    rows = "".join(f"secret-name-{n},w,{NONE},,,de\n" for n in range(3))
    answers = write(tmp_path / "answers.csv", f"task,worker,word,start,end,languages\n{rows}")
    with app_client(study, budget=5) as client:
        worker = Worker(client, "w")
        ingest(study, answers)
        assert sorted(map(number, worker.finish()[0])) == [3, 5]
        assert Worker(client, "other").next()["done"]


def test_a_spammer_is_stopped_politely_stays_stopped_and_is_paid(tmp_path):
    study = make_served_study(tmp_path, 200, clip="clips/one.wav", key=[0, -1] * 100)
    with app_client(study, "adaptive") as client:
        tasks, last = Worker(client, "spammer").finish(word=NONE)
        assert len(tasks) < 25
    with app_client(study, per_worker=1) as client:
        assert Worker(client, "honest").finish()[1] == last
    with app_client(study) as client:
        assert Worker(client, "spammer").next() == last
    people = payment_list(study)
    assert people[["outcome", "approve"]].to_numpy().tolist() == [["stopped", 1], ["finished", 1]]
