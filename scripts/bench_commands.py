"""Time every command and its library call on studies of three sizes, with peak memory.

Inputs are drawn afresh from `--seed`: made-up words, and a simulated crowd. `build`, `align`,
`demo` and `romanize` take no study, and run once on the demo's speech. Needs a Unix.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from kwspot.crowd.simulator import HUMAN, made_up_tasks, simulate_batch
from kwspot.demo.recordings import write_recordings
from kwspot.tasks.corpus import corpus

KWSPOT = [sys.executable, "-m", "kwspot"]
TASKS_A_RECORDING = 200

# Name, command line, library call. Each runs in a folder with the files that `write_inputs` makes.
ON_A_STUDY = [
    ("init", "init {s} tasks.csv", "init('{s}', 'tasks.csv')"),
    ("plan, before", "plan {s}", "plan('{s}')"),
    (
        "simulate, even",
        "simulate {s} --gold gold.csv --allocation even",
        "simulate('{s}', gold='gold.csv', allocation='even')",
    ),
    ("simulate", "simulate {s} --gold gold.csv", "simulate('{s}', gold='gold.csv')"),
    ("ingest", "ingest {s} answers.csv", "ingest('{s}', 'answers.csv')"),
    ("status", "status {s}", "status('{s}')"),
    ("aggregate, paper", "aggregate {s} --method paper", "aggregate('{s}', method='paper')"),
    ("aggregate", "aggregate {s}", "aggregate('{s}')"),
    ("plan, after", "plan {s}", "plan('{s}')"),
    *(
        (
            f"export {name}",
            f"export {{s}} --format {name} -o {{s}}-{name}",
            f"write_export('{{s}}', '{{s}}-{name}', format='{name}')",
        )
        for name in ("results", "answers", "textgrid")
    ),
    ("report", "report {s} --gold gold.csv", "write_report('{s}', gold='gold.csv')"),
    ("review", "review {s}", "write_review('{s}')"),
    ("labels", "labels labels.csv -o {s}.csv", "label_table('labels.csv', '{s}.csv')"),
]
ON_SPEECH = [
    ("build", "build {s} speech", "build('{s}', 'speech')"),
    ("align", "align speech -o {s}-grids", "align('speech', '{s}-grids')"),
    (
        "romanize",
        "romanize --language ru words.txt",
        "romanize(open('words.txt', encoding='utf-8').read().split(), language='ru')",
    ),
    ("demo", "demo {s}-demo", "run_demo('{s}-demo')"),
]


def write_inputs(folder, size, per_task, rng):
    tasks, truth = made_up_tasks(size, rng)
    answers, _ = simulate_batch(tasks, truth, HUMAN, rng, per_task=int(np.ceil(per_task)))
    syllables = rng.choice([c + v for c in "bdgklmnprstvz" for v in "aeiou"], (size, 4, 2))
    words = [[a + b + end for (a, b), end in zip(row, "lmnr", strict=True)] for row in syllables]
    words = np.array([[*row, "None of above"] for row in words], object)
    names = np.array([f"t{number}" for number in range(size)], object)

    def marks(task, labels):
        times = {"start": labels.start.round(3), "end": labels.end.round(3)}
        return pd.DataFrame({"task": names[task], "word": words[task, labels.choice], **times})

    table = pd.DataFrame({"task": names, "duration": tasks.duration.round(3) + 0.001})
    table["language"] = np.array(["ar", "de", "hi", "ru"])[np.arange(size) % 4]
    table["options"] = ["|".join(row[:4]) for row in words]
    # Only the first recording is there: clips for 100,000 tasks would fill 13 GB.
    table["audio"] = [f"{number // TASKS_A_RECORDING}.wav" for number in range(size)]
    table["offset"] = np.arange(size) % TASKS_A_RECORDING * 4.0
    noise = rng.normal(0, 0.1, 16_000 * (4 * TASKS_A_RECORDING + 20))
    soundfile.write(folder / "0.wav", noise, 16_000)
    table.to_csv(folder / "tasks.csv", index=False)
    marks(np.arange(size), truth).to_csv(folder / "gold.csv", index=False)
    rows = marks(answers.task, answers).assign(worker=[f"w{w}" for w in answers.worker])
    rows = rows.sample(int(size * per_task), random_state=rng)
    rows.to_csv(folder / "answers.csv", index=False)
    labels = rows[["task", "worker"]].assign(label=answers.choice[rows.index])
    labels.to_csv(folder / "labels.csv", index=False)


def run(command, folder):
    """Seconds, peak MB and the last line printed."""
    # Started from a small process, or the peak would be that of this one at the fork.
    probe = (
        "import resource, subprocess, sys, time; t = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", probe, *command], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    *lines, figures = done.stdout.splitlines()
    seconds, peak = map(float, figures.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), "".join(lines[-1:])


def time_call(call, folder):
    """Seconds for one call in a fresh process, after its imports."""
    name = call.split("(")[0]
    code = (
        f"import time; from kwspot import {name}; t = time.perf_counter(); {call};"
        "print(time.perf_counter() - t)"
    )
    return float(run([sys.executable, "-c", code], folder)[2])


def time_steps(steps, folder, only):
    cells = {}
    for name, line, call in steps:
        if only and name not in ("init", "ingest") and name.split(",")[0] not in only:
            continue
        seconds, peak, _ = run([*KWSPOT, *line.format(s="a").split()], folder)
        cells[name] = f"{seconds:.2f} / {time_call(call.format(s='b'), folder):.2f} / {peak:,.0f}"
        print(f"{folder.name}: {name}: {cells[name]}", file=sys.stderr)
    return cells


def time_serve(folder):
    """Seconds until the server prints its link."""
    start = time.perf_counter()
    command = [*KWSPOT, "serve", "a", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        next(line for line in server.stdout if "http://" in line)
        seconds = time.perf_counter() - start
        server.send_signal(signal.SIGINT)
    return f"{seconds:.2f}"


def print_ratios(small, large):
    """The start-up targets, and ingest beside pandas. Each time is the least of several."""

    def least(command, folder=small, fresh=False, times=7):
        seconds = []
        for _ in range(times):
            if fresh:
                shutil.rmtree(folder / "c", ignore_errors=True)
                run([*KWSPOT, "init", "c", "tasks.csv"], folder)
            is_call = isinstance(command, str)
            seconds.append(time_call(command, folder) if is_call else run(command, folder)[0])
        return min(seconds)

    def python(code):
        return [sys.executable, "-c", code]

    def row(name, seconds, against, base):
        print(f"| {name} | {seconds:.2f} s | {against}, {base:.2f} s | {seconds / base:.1f} |")

    print("\n| What | Time | Beside | Ratio |\n|---|---|---|---|")
    row("`--help`", least([*KWSPOT, "--help"]), "importing typer", least(python("import typer")))
    pandas = least(python("import pandas"))
    for line in (
        "ingest c answers.csv",
        "aggregate c",
        "status c",
        "export c --format results -o c.csv",
        "export c --format textgrid -o c-grids",
    ):
        seconds = least([*KWSPOT, *line.split()], fresh=line.startswith("ingest"))
        name = line.replace(" c", "", 1).split(" -o")[0].removesuffix(" answers.csv")
        row(f"`{name}`, smallest study", seconds, "importing pandas", pandas)
    read = "import time, pandas; t = time.perf_counter(); pandas.read_csv('answers.csv')"
    reads = [run(python(f"{read}; print(time.perf_counter() - t)"), large) for _ in range(3)]
    seconds = least([*KWSPOT, "ingest", "c", "answers.csv"], large, fresh=True, times=3)
    row("`ingest`, largest study", seconds, "Python running `read_csv`", min(reads)[0])
    seconds = least("ingest('c', 'answers.csv')", large, fresh=True, times=3)
    row("`kwspot.ingest`, likewise", seconds, "`read_csv`", min(float(r[2]) for r in reads))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, nargs="+", default=[200, 10_000, 100_000])
    parser.add_argument("--only", nargs="+", help="time just these, such as: status plan")
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(2)))
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in args.tasks}
        columns = {}
        for size, folder in folders.items():
            folder.mkdir()
            per_task = 12.5 if size == 200 else 10  # the paper's study has 2,500 answers
            write_inputs(folder, size, per_task, rng)
            cells = time_steps(ON_A_STUDY, folder, args.only)
            columns[f"{size:,} tasks"] = {**cells, "serve, until ready": time_serve(folder)}

        speech = Path(scratch, "speech")
        write_recordings(speech / "speech", speech / "gold")
        (speech / "words.txt").write_text("\n".join(list(corpus("ru"))[:10_000]), "utf-8")
        on_speech = time_steps(ON_SPEECH, speech, args.only)

        print(f"Seed {args.seed}. Seconds as a command / seconds as a call / peak MB\n")
        print(f"| Command | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
        for name, cells in pd.DataFrame(columns).iterrows():
            print(f"| {name} | {' | '.join(cells)} |")
        print("\n| Command | The demo's speech, or 10,000 words |\n|---|---|")
        for name, cell in on_speech.items():
            print(f"| {name} | {cell} |")
        print_ratios(folders[min(folders)], folders[max(folders)])


if __name__ == "__main__":
    main()
