"""Time the keyword methods on simulated answers, from arrays to results, in CPU seconds.

Crowd-Kit, if installed, is the yardstick: 20 iterations of its Dawid-Skene on 1M labels. The row of
10M answers takes about three minutes, so it runs only when named.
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

from kwspot.crowd.simulator import HUMAN, made_up_tasks, simulate_batch

INPUTS = {  # tasks, and answers to each
    "2,500": (250, 10),
    "100,000": (10_000, 10),
    "100,000, 500 a task": (200, 500),
    "1M": (100_000, 10),
    "10M": (1_000_000, 10),
}
METHODS = "auto", "paper", "vote"


def measure(size: int, per_task: int) -> list[str]:
    """One row. It runs in a process of its own, so `auto` pays for the imports."""
    rng = np.random.default_rng(0)
    tasks, truth = made_up_tasks(size, rng)
    answers, _ = simulate_batch(tasks, truth, HUMAN, rng, per_task=per_task)
    times = [time.process_time()]
    from kwspot.aggregation.keywords.methods import fit_keywords

    for method in METHODS:
        fit_keywords(tasks, answers, method=method)
        times.append(time.process_time())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    return [*(f"{seconds:.3g}" for seconds in np.diff(times)), f"{gigabytes:.2f}"]


def measure_peer() -> float:
    from bench_label_speed import crowd, seconds
    from crowdkit.aggregation import DawidSkene

    warnings.filterwarnings("ignore", module="crowdkit")
    return seconds(DawidSkene(n_iter=20, tol=-np.inf), crowd())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=INPUTS, default=[*INPUTS][:-1], metavar="ROW")
    parser.add_argument("--no-peer", action="store_true", help="leave Crowd-Kit out")
    options = parser.parse_args()
    print("| Answers |", " | ".join(METHODS), "| Peak GB |\n|---|" + "---:|" * (len(METHODS) + 1))
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in options.only:
            row = pool.submit(measure, *INPUTS[name]).result()
            print(f"| {name} |", " | ".join(row), "|", flush=True)
        if not options.no_peer and importlib.util.find_spec("crowdkit"):
            print(f"\nCrowd-Kit on 1M labels: {pool.submit(measure_peer).result():.3g}")


if __name__ == "__main__":
    main()
