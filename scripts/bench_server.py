"""Load `kwspot serve` on loopback with simulated workers; check that each answer is kept once.

Each worker makes the page's requests: the task, the next one and its clip, then the answer. One who
finishes or is stopped is replaced. A request is timed from sending it to its reply's last byte.
"""

import argparse
import http.client
import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.audio.clips import write_clip
from kwspot.crowd.simulator import HUMAN, Simulation, made_up_tasks, simulate_batch
from kwspot.study.answers import add_answers, read_answers
from kwspot.study.store import Study
from kwspot.study.tasks import add_tasks
from kwspot.study.workers import add_workers, read_workers
from kwspot.terms import NONE, NONE_OF_ABOVE, SAMPLE_RATE

MOST_WORKERS = 20_000


def make_study(folder, tasks, truth, stored_per_task, rng):
    """Option `slot` of task `n` is spelled "n-slot", so a simulated worker knows what they hear."""
    write_clip(folder / "clips/noise.wav", rng.uniform(-0.3, 0.3, 4 * SAMPLE_RATE))
    numbers = range(len(tasks))
    rows = {
        "name": [f"task-{n}" for n in numbers],
        "language": rng.choice(["ar", "de", "hi", "ru"], len(tasks)),
        "duration": tasks.duration,
        "options": ["|".join(f"{n}-{slot}" for slot in range(4)) for n in numbers],
        "clip": "clips/noise.wav",
    }
    with Study.create(folder) as study:
        add_tasks(study, pd.DataFrame(rows))
        if stored_per_task:
            answers, _ = simulate_batch(tasks, truth, HUMAN, rng, per_task=stored_per_task)
            ids = add_workers(study, [f"earlier-{n}" for n in range(answers.workers)])
            add_answers(study, pd.DataFrame(vars(answers)).assign(worker=ids[answers.worker]))


class Load:
    def __init__(self, port, simulation, seconds, pace):
        self.port, self.simulation, self.pace = port, simulation, pace
        self.end = time.monotonic() + seconds
        self.newcomers = itertools.count()
        self.times = defaultdict(list)
        self.acknowledged = []

    def send(self, connection, kind, url, token="", body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        began = time.perf_counter()
        connection.request(
            "POST" if body else "GET", url, body and json.dumps(body).encode(), headers
        )
        reply = connection.getresponse()
        content = reply.read()
        self.times[kind].append(time.perf_counter() - began)
        if reply.status != 200:
            raise RuntimeError(f"{url} gave {reply.status}: {content!r}")
        return json.loads(content) if content.startswith(b"{") else content

    def work(self, seed):
        """One seat, taken by one worker after another."""
        rng = np.random.default_rng(seed)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        due, token = time.monotonic() + rng.uniform(0, self.pace), ""
        time.sleep(max(due - time.monotonic(), 0))
        while time.monotonic() < self.end:
            if not token:
                worker = next(self.newcomers)
                body = {"key": "k", "worker": str(worker), "languages": ["en"], "consent": True}
                token = self.send(connection, "join", "/api/join", body=body)["token"]
            task = self.send(connection, "next", "/api/next", token)
            if task.get("done"):
                token = ""
                continue
            if ahead := self.send(connection, "next", "/api/next?ahead=true", token):
                self.send(connection, "audio", ahead["audio"], token)
            number = int(task["options"][0].split("-")[0])
            answer = self.simulation.answer(np.array([number]), np.array([worker]), rng)
            body = {"assignment": task["assignment"], "word": NONE_OF_ABOVE}
            if (choice := int(answer.choice[0])) != NONE:
                body |= {
                    "word": f"{number}-{choice}",
                    "start": answer.start[0],
                    "end": answer.end[0],
                }
            due += self.pace
            time.sleep(max(due - time.monotonic(), 0))
            for _ in range(1 + (rng.random() < 0.05)):  # as after a dropped reply
                self.send(connection, "answer", "/api/answer", token, body)
            self.acknowledged.append((number, str(worker), choice))

    def watch(self):
        """The owner, reloading the progress page."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        while time.monotonic() < self.end - 10:
            time.sleep(10)
            self.send(connection, "owner's page", "/owner/s/")


def stored_answers(folder):
    with Study.open(folder) as study:
        answers, workers = read_answers(study), read_workers(study)
    answers["worker"] = workers["name"][answers["worker"]].to_numpy()
    answers = answers[answers["worker"].str.isdigit()]
    return list(answers[["task", "worker", "choice"]].itertuples(index=False, name=None))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=200)
    parser.add_argument("--pace", type=float, default=2, help="seconds between a worker's answers")
    parser.add_argument("--seconds", type=float, default=55)
    parser.add_argument("--stored", type=int, default=0, help="answers a task at the start")
    parser.add_argument("--allocation", default="adaptive")
    parser.add_argument("--owner", action="store_true", help="also reload the owner's page")
    given = parser.parse_args()

    rng = np.random.default_rng(0)
    tasks, truth = made_up_tasks(given.tasks, rng)
    simulation = Simulation.draw(tasks, truth, HUMAN, workers=MOST_WORKERS, rng=rng)
    with tempfile.TemporaryDirectory(dir=".") as folder:  # /tmp may be in memory
        make_study(Path(folder), tasks, truth, given.stored, rng)
        command = [sys.executable, "-m", "kwspot", "serve", folder, "--port", "0"]
        command += ["--access-key", "k", "--owner-secret", "s", "--allocation", given.allocation]
        began = time.perf_counter()
        # In a session of its own, the server does not share one ration of CPU with its load.
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, start_new_session=True
        ) as server:
            try:
                port = int(server.stdout.readline().rpartition(":")[2].partition("/")[0])
                startup = time.perf_counter() - began
                load = Load(port, simulation, given.seconds, given.pace)
                with ThreadPoolExecutor(given.workers + 1) as pool:
                    seats = [pool.submit(load.work, seed) for seed in range(given.workers)]
                    for seat in seats + ([pool.submit(load.watch)] if given.owner else []):
                        seat.result()
            finally:
                server.kill()  # whatever was acknowledged must outlive this
        stored = stored_answers(folder)

    lost = len(set(load.acknowledged) - set(stored))
    doubled = len(stored) - len(set(load.acknowledged) & set(stored))
    print(
        f"{given.workers} simulated workers, {given.tasks:,} tasks, {given.allocation} allocation; "
        f"started in {startup:.1f} s. {len(load.acknowledged):,} answers in {given.seconds:g} s: "
        f"{lost} lost, {doubled} doubled.\n"
    )
    print("| Request | Count | Median (ms) | p95 (ms) | p99 (ms) |\n|---|---|---|---|---|")
    for kind, times in load.times.items():
        figures = " | ".join(f"{1000 * time:.1f}" for time in np.percentile(times, [50, 95, 99]))
        print(f"| {kind} | {len(times):,} | {figures} |")
    sys.exit(bool(lost or doubled))


if __name__ == "__main__":
    main()
