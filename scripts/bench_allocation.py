"""Live allocation against the keyword paper's ten answers a task, on simulated crowds.

  curve    error against answers without keys, and the README's picture
  keys     keywords located at five answers a task, when 3% of the keys are wrong
  plan     `plan`'s forecast from a pilot, against the finished study
  server   one study collected through `kwspot serve` on loopback
  speed    the allocation's own calls, on a large study

A study has 1,500 tasks and 30 workers at a time, who give at most 25 answers and hold their next
task while they answer one. Every answer counts. The policy does not look at its budget, so the
first answers of one long run are those of a shorter run.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from http.client import HTTPConnection
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from bench_server import make_study

from kwspot.aggregation.allocation.policies import start_allocation
from kwspot.aggregation.allocation.terms import Limits
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.scoring import calibration_error, is_right
from kwspot.aggregation.subsets import take
from kwspot.crowd.collection import collect
from kwspot.crowd.forecast import forecast
from kwspot.crowd.simulator import (
    HUMAN,
    PAPER,
    Simulation,
    made_up_tasks,
    simulate_batch,
    with_keys,
)
from kwspot.study.results import aggregate
from kwspot.terms import NONE, NONE_OF_ABOVE

TASKS, AT_ONCE = 1500, 30
STEPS = [2, 3, 3.5, 4, 4.5, 5, 7, 10]
# The policy's constants were chosen on the first two alone.
CROWDS = {
    "paper": PAPER,
    "human": HUMAN,
    "sloppier": replace(HUMAN, spammers=0.6, lapse=0.42, none_bias=0.45, scale=0.06, miss=0.2),
    "more careful": replace(HUMAN, spammers=0.25, lapse=0.25, scale=0.03, miss=0.12, lures=0.1),
    "clear audio": replace(HUMAN, none_bias=0.8, miss=0.1, lure_pull=0.15, tails=2),
    "no spammers": replace(HUMAN, spammers=0),
}
LINES = {
    "vote": ("Majority vote", "#999999"),
    "paper": ("The paper's EM", "#d55e00"),
    "auto": ("kwspot, same answers", "#56b4e9"),
    "live": ("kwspot, live allocation", "#0072b2"),
}


def draw(crowd, seed, *, keys=False, tasks=TASKS):
    rng = np.random.default_rng(seed)
    tasks, truth = made_up_tasks(tasks, rng)
    tasks = with_keys(tasks, truth, rng) if keys else tasks
    return Simulation.draw(tasks, truth, crowd, workers=10 * len(tasks), rng=rng), rng


def run(simulation, rng, per_task, policy="adaptive"):
    return collect(
        simulation, rng, policy=policy, limits=Limits(per_task=per_task), at_once=AT_ONCE
    )


def first(answers, per_task):
    answers = take(answers, slice(round(per_task * TASKS)))
    return replace(answers, workers=answers.worker.max() + 1)


def score(simulation, answers, method="auto"):
    fit = fit_keywords(simulation.tasks, answers, method=method)
    return is_right(fit.labels, simulation.truth), fit.confidence


def fairness(simulation, done):
    good = simulation.habits.spam[: done.answers.workers] < 0.3
    return {
        "Good workers stopped (%)": 100 * done.dismissed[good].mean(),
        "Served with no keyword (%)": 100 * np.mean(simulation.truth.choice[done.answers.task] < 0),
    }


def floor(simulation):
    """The error left to one who knows how often listeners mark each task, and where."""
    spoken = simulation.truth.choice != NONE
    rate = np.where(spoken, 1 - simulation.miss, simulation.pull)
    # A keyword task's lure shows as a second site, which gives the keyword away.
    rate[spoken & (simulation.pull > 0) & (simulation.miss < 0.8)] = 1
    return min(np.mean((rate > cut) != spoken) for cut in np.arange(0.2, 0.7, 0.05))


def curve(given):
    rows, curves = {}, {}
    for name in given.crowds:
        errors, scored, figures = [], [], []
        for seed in given.seeds:
            simulation, rng = draw(CROWDS[name], seed)
            done, even = run(simulation, rng, 10), run(simulation, rng, 10, "even").answers
            scored.append([score(simulation, first(done.answers, step)) for step in STEPS])
            lines = {
                (step, "live"): right for step, (right, _) in zip(STEPS, scored[-1], strict=True)
            }
            for step in (2, 3, 4, 5, 7, 10) if given.plot else (10,):
                for method in "vote", "paper", "auto":
                    lines[step, method] = score(simulation, first(even, step), method)[0]
            errors.append({line: 100 - 100 * right.mean() for line, right in lines.items()})
            figures.append({"Floor": 100 * floor(simulation), **fairness(simulation, done)})
        error = curves[name] = pd.Series(pd.DataFrame(errors).mean().to_dict()).unstack()
        paper, live = error.loc[10, "paper"], error["live"]
        calibration = [[calibration_error(sure, right) for right, sure in one] for one in scored]
        calibration = pd.DataFrame(calibration, columns=STEPS)
        rows[name] = {
            "Paper's EM at 10 (% wrong)": paper,
            "Live at 4.5": live[4.5],
            "Live at 10": live[10],
            "Ratio at 10": live[10] / paper,
            "Answers to match": np.interp(-paper, -live.cummin(), STEPS),
            "Calibration at 4.5": calibration[4.5].mean(),
            "The same, worst seed": calibration[4.5].max(),
            "Calibration at 10": calibration[10].mean(),
            **pd.DataFrame(figures).mean(),
        }
    if given.plot:
        plot(curves, len(given.seeds), given.plot)
    return rows


def plot(curves, seeds, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.8), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for axes, (name, error) in zip(panels, curves.items(), strict=True):
        for method, (label, colour) in LINES.items():
            width = 2.5 if method == "live" else 1.5
            axes.plot(error[method].dropna(), "o-", color=colour, label=label, lw=width, ms=3.5)
        axes.axhline(error.loc[10, "paper"], color=LINES["paper"][1], lw=0.8, ls=":")
        axes.set(title=f'Simulated crowd "{name}"', xlabel="Answers a task, spammers' included")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set(ylabel="Tasks wrong (%)", ylim=(0, None))
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=4,
        frameon=False,
        title=f"Simulated: {TASKS:,} tasks without keys, mean of {seeds} seeds",
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def keys(given):
    def measure(crowd, seed):
        simulation, rng = draw(crowd, seed, keys=True)
        done = run(simulation, rng, 5)
        right, confidence = score(simulation, done.answers)
        return {
            "Answers a task": len(done.answers) / TASKS,
            "Keywords located (%)": 100 * right[simulation.truth.choice != NONE].mean(),
            "Tasks wrong (%)": 100 - 100 * right.mean(),
            "Calibration": calibration_error(confidence, right),
            **fairness(simulation, done),
        }

    return {
        name: pd.DataFrame([measure(CROWDS[name], seed) for seed in given.seeds]).mean()
        for name in given.crowds
    }


def plan(given):
    """The pilot is the first fifth of a live run of five answers a task, or of ten."""
    rows = {}
    for name in given.crowds:
        for total in 5, 10:
            found = []
            for seed in given.seeds:
                simulation, rng = draw(CROWDS[name], seed)
                answers = run(simulation, rng, total).answers
                pilot, rest = first(answers, 0.2 * total), np.array([0.8 * total])
                told = forecast(simulation.tasks, pilot, rest, HUMAN, rng, limits=Limits())
                reached = score(simulation, answers)[0].mean()
                inside = told.low[0, -1] <= reached <= told.high[0, -1]
                found.append([told.accuracy[0, -1], reached, inside])
            told, reached, inside = 100 * np.transpose(found)
            rows[f"{name}, {total} a task"] = {
                "Forecast (% right)": told.mean(),
                "Reached": reached.mean(),
                "Mean gap (points)": np.abs(told - reached).mean(),
                "Largest gap": np.abs(told - reached).max(),
                "In the 90% interval (%)": inside.mean(),
            }
    return rows


def through_server(simulation, port, rng):
    """One client answers for 30 workers in turn, as fast as it can. Returns tasks and times."""
    connection, times = HTTPConnection("127.0.0.1", port, timeout=60), []

    def send(url, token="", body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        began = time.perf_counter()
        connection.request("POST" if body else "GET", url, body and json.dumps(body), headers)
        reply = connection.getresponse()
        content = json.load(reply)
        times.append(time.perf_counter() - began)
        if reply.status != 200:
            raise RuntimeError(f"{url} gave {reply.status}: {content}")
        return content

    served, seats, is_open = [], [], True
    while is_open or seats:
        if is_open and len(seats) < AT_ONCE:
            worker = len(served)
            served.append([])
            body = {"key": "k", "worker": str(worker), "languages": ["en"], "consent": True}
            token = send("/api/join", body=body)["token"]
        else:
            worker, token, task = seats.pop(0)
            served[worker].append(number := int(task["options"][0].split("-")[0]))
            said = simulation.answer(np.array([number]), np.array([worker]), rng)
            word = {
                "word": f"{number}-{said.choice[0]}",
                "start": said.start[0],
                "end": said.end[0],
            }
            word = {"word": NONE_OF_ABOVE} if said.choice[0] == NONE else word
            send("/api/answer", token, {"assignment": task["assignment"], **word})
        if "assignment" in (task := send("/api/next", token)):
            send("/api/next?ahead=true", token)
            seats.append((worker, token, task))
        elif not served[worker]:
            is_open = False
    return served, times


def server(given):
    rows = {}
    for name, seed in product(given.crowds, given.seeds):
        simulation, rng = draw(CROWDS[name], seed)
        with tempfile.TemporaryDirectory() as folder:
            make_study(Path(folder), simulation.tasks, simulation.truth, 0, rng)
            command = [sys.executable, "-m", "kwspot", "serve", folder, "--port", "0"]
            command += ["--access-key", "k", "--per-task", "4.5"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                try:
                    port = int(process.stdout.readline().rpartition(":")[2].partition("/")[0])
                    served, times = through_server(simulation, port, rng)
                finally:
                    process.terminate()
            results = aggregate(folder)
        right = is_right(results.labels, simulation.truth)
        paper = score(simulation, run(simulation, rng, 10, "even").answers, "paper")[0]
        # Some of the last to come were sent home by the budget.
        runs = np.array([len(tasks) for tasks in served[: -4 * AT_ONCE]])
        good = simulation.habits.spam[: len(runs)] < 0.3
        none = simulation.truth.choice[[task for tasks in served for task in tasks]] == NONE
        rows[f"{name}, seed {seed}"] = {
            "Answers a task": results.answers / TASKS,
            "Tasks wrong (%)": 100 - 100 * right.mean(),
            "Paper's EM at 10": 100 - 100 * paper.mean(),
            "Calibration": calibration_error(results.tasks["confidence"].to_numpy(), right),
            "Good workers stopped (%)": 100 * np.mean(runs[good] < Limits.per_worker),
            "Served with no keyword (%)": 100 * none.mean(),
            "Requests a second": len(times) / sum(times),
            "p95 (ms)": 1000 * np.percentile(times, 95),
        }
    return rows


def speed(given):
    rows = {}
    for size in 1500, 100_000:
        simulation, rng = draw(HUMAN, 0, tasks=size)
        stored, simulation = simulate_batch(
            simulation.tasks, simulation.truth, HUMAN, rng, per_task=3
        )
        marks = [time.process_time()]
        state = start_allocation("adaptive", simulation.tasks, stored, Limits(per_worker=99), rng)
        marks.append(time.process_time())
        job = state.snapshot()
        marks.append(time.process_time())
        refit = job()
        marks.append(time.process_time())
        state.apply(refit)
        marks.append(time.process_time())
        turns = []
        for worker in rng.integers(stored.workers, size=1000).tolist():
            began = time.process_time()
            if isinstance(task := state.offer(worker), int):
                offered = time.process_time() - began
                said = simulation.answer(np.array([task]), np.array([worker]), rng)
                began = time.process_time()
                state.record(worker, task, said.choice[0], said.start[0], said.end[0], 0)
                state.dismissed(worker)
                turns.append([offered, time.process_time() - began])
        names = "Resume (ms)", "Snapshot", "Refit, outside requests", "Apply", "Offer", "Answer"
        times = 1000 * np.r_[np.diff(marks), np.mean(turns, axis=0)]
        rows[f"{size:,} tasks, {len(stored):,} answers"] = dict(zip(names, times, strict=True))
    return rows


def main():
    parts = {part.__name__: part for part in (curve, keys, plan, server, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts, nargs="?", default="curve")
    parser.add_argument("--crowds", choices=CROWDS, nargs="+", default=["paper", "human"])
    parser.add_argument("--seeds", type=int, help="how many, from 100; default: 10, for server 1")
    parser.add_argument("--plot", type=Path, help="also draw the curve in this file")
    given = parser.parse_args()
    given.seeds = range(100, 100 + (given.seeds or (1 if given.part == "server" else 10)))
    table = pd.DataFrame(parts[given.part](given))
    print(f"| Simulated | {' | '.join(table.columns)} |\n|---{'|---' * table.shape[1]}|")
    for name, row in table.iterrows():
        cells = (f"{value:,.0f}" if value >= 1000 else f"{value:.3g}" for value in row)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
