"""The real server, in a process of its own."""

import itertools
import os
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest

from kwspot.crowd.server.invitation import settle
from kwspot.crowd.server.run import serve
from kwspot.crowd.server.terms import Invitation
from kwspot.errors import KwspotError
from kwspot.study.results import aggregate
from kwspot.study.store import Study
from tests.serving import OWNER, Worker, count, make_served_study, query, server


@pytest.fixture
def study(tmp_path):
    return make_served_study(tmp_path, 200, clip="clips/one.wav")


@pytest.mark.parametrize("policy", ["adaptive", "even"])
def test_limits_hold_under_concurrent_requests(study, policy):
    options = ("--budget", 50, "--per-worker", 4, "--allocation", policy)
    with server(study, *options) as (client, _), ThreadPoolExecutor(45) as pool:
        # Each worker has three windows open.
        list(pool.map(lambda n: Worker(client, f"w{n // 3}").finish(), range(45)))
    assert count(study) == 50
    assert max(query(study, "SELECT count(*) FROM answers GROUP BY worker")) == (4,)


def test_acknowledged_answers_survive_kill_9(study):
    acknowledged, enough = [], threading.Event()

    def work(worker):
        with suppress(httpx.TransportError):
            while not (task := worker.next()).get("done"):
                worker.answer(task).raise_for_status()
                acknowledged.append(task["assignment"])
                if len(acknowledged) >= 40:
                    enough.set()

    options = ("--allocation", "even")
    with server(study, *options) as (client, process), ThreadPoolExecutor(8) as pool:
        workers = [Worker(client, f"w{n}") for n in range(8)]
        running = pool.map(work, workers)
        assert enough.wait(60)
        process.kill()
        list(running)
    stored = query(study, "SELECT name FROM assignments JOIN answers USING (task, worker)")
    assert set(acknowledged) <= {name for (name,) in stored}

    with server(study, *options) as (workers[0].client, _):
        workers[0].finish()
    assert query(study, "SELECT count(*) FROM answers WHERE worker = 1") == [(25,)]


def test_a_full_disk_is_an_error_and_collection_resumes_after_it(study):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("this system cannot limit another process's files")
    with server(study, "--budget", 2) as (client, process):
        worker = Worker(client, "w")
        task = worker.next()
        usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        assert [worker.answer(task).status_code for _ in range(3)] == [503] * 3
        assert count(study) == 0

        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)
        assert len(worker.finish()[0]) == count(study) == 2
        process.terminate()
        printed = process.stdout.read()
    assert printed.count("Nothing can be saved") == 1
    assert "Traceback" not in printed


def test_other_commands_work_while_it_serves(study):
    with server(study) as (client, _), ThreadPoolExecutor() as pool:
        worker = Worker(client, "w")
        task = worker.next()
        with closing(sqlite3.connect(study / "study.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            reply = pool.submit(worker.answer, task)
            time.sleep(1.5)
            assert client.get("/").status_code == 200
            assert not reply.done()
        assert reply.result().status_code == 200
        assert aggregate(study).answers == 1

        with pytest.raises(KwspotError, match=f"port {client.base_url.port} is in use"):
            serve(study, port=client.base_url.port)
        with pytest.raises(KwspotError, match="being served already"):
            serve(study, port=0)


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
def test_ctrl_c_ends_it_quietly_and_no_address_was_kept(study):
    with server(study) as (client, process):
        assert client.base_url.host == "127.0.0.1"
        client.headers["X-Forwarded-For"] = "203.0.113.9"
        worker = Worker(client, "w")
        worker.answer(worker.next())
        page = client.get(f"{OWNER}/").raise_for_status()
        assert page.headers["Referrer-Policy"] == "no-referrer"
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(20) == 0
        printed = process.stdout.read()
    assert printed.endswith("Press Ctrl-C to stop.\n")
    for path, address in itertools.product(study.glob("*.*"), (b"203.0.113.9", b"127.0.0.1")):
        assert address not in path.read_bytes()


def test_a_study_without_audio_is_refused(tmp_path):
    with pytest.raises(KwspotError, match="no task has its clip"):
        serve(make_served_study(tmp_path, clip=None), port=0)


def test_a_restart_keeps_the_budget_until_another_is_given(study):
    runs = [(["--budget", 3], 3), ([], 0), (["--per-task", 10], 25)]
    for number, (options, given) in enumerate(runs):
        with server(study, "--allocation", "even", *options) as (client, _):
            assert len(Worker(client, f"w{number}").finish()[0]) == given


def test_keys_are_generated_and_outlive_a_restart(study):
    with Study.open(study) as opened:
        first = settle(opened, Invitation(consent="Mine"))
        assert len(first.access_key) >= 16
        assert len({first.completion_code, first.screen_out_code, first.no_consent_code}) == 3
        second = settle(opened, Invitation(title="New"))
        assert (second.access_key, second.consent, second.title) == (
            first.access_key,
            "Mine",
            "New",
        )
        with pytest.raises(KwspotError, match="must differ"):
            settle(opened, Invitation(owner_secret=first.access_key))
        with pytest.raises(KwspotError, match="https://"):
            settle(opened, Invitation(redirect="javascript:alert(1)"))
