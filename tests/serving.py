"""Studies to serve, servers to serve them, and a plain client."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import httpx
import numpy as np
import pandas as pd
from fastapi.testclient import TestClient

from kwspot.aggregation.allocation.terms import Costs, Limits
from kwspot.audio.clips import write_clip
from kwspot.crowd.server.app import create_app
from kwspot.crowd.server.desk import Desk
from kwspot.crowd.server.invitation import settle
from kwspot.crowd.server.terms import Invitation
from kwspot.study.store import Study
from kwspot.study.tasks import add_tasks

KEY, SECRET = "the-key", "the-secret"
OWNER = f"/owner/{SECRET}"
NONE = "None of above"
CLICK = (0.3, 0.4)  # where each clip's one sound is, in seconds
DURATION = 0.8


def make_served_study(folder, tasks=6, **columns):
    """German and Russian tasks in turn. Task n offers an, bn, cn and dn; its key is an."""
    folder = folder / "study"
    numbers = range(tasks)
    rows = {
        "name": [f"secret-name-{n}" for n in numbers],
        "language": [("de", "ru")[n % 2] for n in numbers],
        "duration": DURATION,
        "options": [f"a{n}|b{n}|c{n}|d{n}" for n in numbers],
        "text": "secret transcript",
        "key": 0,
        "clip": [f"clips/secret-file-{n}.wav" for n in numbers],
    }
    table = pd.DataFrame(rows | columns)
    time = np.arange(round(DURATION * 16_000)) / 16_000
    samples = 0.5 * np.cos(2000 * np.pi * time) * (time >= CLICK[0]) * (time < CLICK[1])
    with Study.create(folder) as study:
        add_tasks(study, table)
    for clip in table["clip"].dropna().unique():
        write_clip(folder / clip, samples)
    return folder


def query(study, sql):
    with closing(sqlite3.connect(study / "study.db")) as db, db:
        return db.execute(sql).fetchall()


def count(study, table="answers"):
    return query(study, f"SELECT count(*) FROM {table}")[0][0]


@contextmanager
def app_client(study, policy="even", *, abandon_after=600, invitation=None, **limits):
    """The application in this process."""
    with Study.open(study) as opened:
        rng = np.random.default_rng(0)
        desk = Desk(opened, policy, Limits(**limits), abandon_after=abandon_after, rng=rng)
        given = Invitation(access_key=KEY, owner_secret=SECRET, **invitation or {})
        with TestClient(create_app(desk, settle(opened, given), Costs())) as client:
            yield client


@contextmanager
def server(study, *options):
    """`kwspot serve` in a process of its own: a client for it, and the process."""
    command = [sys.executable, "-m", "kwspot", "serve", study, "--port", "0"]
    command += ["--access-key", KEY, "--owner-secret", SECRET, *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            line = process.stdout.readline()
            assert "link" in line, line + process.stdout.read()
            address = line.split()[-1].split("/?")[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.get("/")
                yield client, process
        finally:
            process.kill()


class Worker:
    """A client that knows nothing but join, next, the audio and answer."""

    def __init__(self, client, name, languages=("en",)):
        body = {"key": KEY, "worker": name, "languages": languages, "consent": True}
        token = client.post("/api/join", json=body).raise_for_status().json()["token"]
        self.client, self.headers = client, {"Authorization": f"Bearer {token}"}

    def get(self, url):
        return self.client.get(url, headers=self.headers)

    def post(self, url, task, **fields):
        body = {"assignment": task["assignment"], **fields}
        return self.client.post(url, json=body, headers=self.headers)

    def next(self):
        return self.get("/api/next").raise_for_status().json()

    def answer(self, task, **fields):
        """By default, the right answer."""
        right = {"word": min(task["options"]), "start": CLICK[0], "end": CLICK[1]}
        return self.post("/api/answer", task, **fields or right)

    def finish(self, **fields):
        """Answer until done; give the tasks and the last reply."""
        tasks = []
        while not (task := self.next()).get("done"):
            self.answer(task, **fields).raise_for_status()
            tasks.append(task)
        return tasks, task


def number(task):
    return int(min(task["options"])[1:])
