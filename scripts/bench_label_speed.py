"""Time the categorical aggregators, from a shuffled DataFrame to a Series of labels.

The input is simulated: 1M labels of 5 classes on 100,000 tasks, from 10,000 workers with Zipf
workloads. Times are CPU seconds, the best of a few runs; Crowd-Kit, if installed, runs once.
"""

import argparse
import importlib.util
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from kwspot.aggregation import AutoAggregator, DawidSkene, WorkerClustering

METHODS = {
    "DS, 20 iterations": DawidSkene(n_iter=20, tol=0),
    "WC, 10 clusters": WorkerClustering(clusters=10),
    "auto": AutoAggregator(),
}
INPUTS = {
    "1M, integer ids": {},
    "1M, string ids": {"text": True},
    "2,500": {"tasks": 250, "workers": 100},
    "100,000": {"tasks": 10_000, "workers": 1_000},
    "1M, 500 a task": {"tasks": 2_000, "each": 500},
    "200,000, 200 classes": {"tasks": 20_000, "workers": 2_000, "classes": 200},
    "10M, same workers": {"tasks": 1_000_000},
    "10M, 100,000 workers": {"tasks": 1_000_000, "workers": 100_000},
}


def crowd(
    *,
    tasks: int = 100_000,
    workers: int = 10_000,
    each: int = 10,
    classes: int = 5,
    text: bool = False,
) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    task = rng.permutation(np.arange(tasks).repeat(each))
    workload = 1 / rng.permutation(np.arange(1, workers + 1))
    worker = rng.choice(workers, len(task), p=workload / workload.sum())
    knows = rng.random(len(task)) < rng.beta(4, 3, workers)[worker]
    truth, guess = rng.integers(classes, size=tasks), rng.integers(classes, size=len(task))
    label = np.where(knows, truth[task], guess)
    frame = pd.DataFrame({"task": task, "worker": worker, "label": label})
    return frame.apply(lambda column: column.name + column.astype(str)) if text else frame


def seconds(aggregator: object, frame: pd.DataFrame) -> float:
    start = time.process_time()
    aggregator.fit_predict(frame)
    return time.process_time() - start


def measure(name: str, peer: bool, full: bool) -> dict[str, str]:
    """One row of the table. It runs in a process of its own, to show a first call and memory."""
    frame = crowd(**INPUTS[name])
    first = seconds(METHODS["DS, 20 iterations"], frame)
    best = {}
    for method, aggregator in METHODS.items():
        if method == "auto" and len(frame) > 5_000_000 and not full:
            continue
        runs = [seconds(aggregator, frame)]
        while len(runs) < 5 and sum(runs) < 2:
            runs.append(seconds(aggregator, frame))
        best[method] = min(runs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    row = dict.fromkeys(METHODS, "") | {method: f"{took:.3g}" for method, took in best.items()}
    row["DS, first call"] = f"{first:.3g}"
    row["Peak GB"] = f"{peak / (1e9 if sys.platform == 'darwin' else 1e6):.1f}"
    row["Crowd-Kit DS, 20 iterations"] = ""
    if peer and name.endswith("ids"):
        from crowdkit.aggregation import DawidSkene as Peer

        warnings.filterwarnings("ignore", module="crowdkit")
        theirs = seconds(Peer(n_iter=20, tol=-np.inf), frame)  # with tol=0 it may stop early
        ratio = theirs / best["DS, 20 iterations"]
        row["Crowd-Kit DS, 20 iterations"] = f"{theirs:.3g} ({ratio:.0f}x)"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=INPUTS, default=list(INPUTS), metavar="INPUT")
    parser.add_argument("--no-peer", action="store_true", help="leave Crowd-Kit out")
    parser.add_argument("--full", action="store_true", help="run auto on 10M answers too")
    options = parser.parse_args()
    peer = not options.no_peer and importlib.util.find_spec("crowdkit") is not None
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in options.only:
            row = pool.submit(measure, name, peer, options.full).result()
            if name == options.only[0]:
                print("| Answers |", " | ".join(row), "|\n|---|" + "---:|" * len(row))
            print(f"| {name} |", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()
