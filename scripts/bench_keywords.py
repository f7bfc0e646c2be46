"""Error and calibration of the keyword methods, on simulated crowds.

The first table is for the crowds in the shared folder, and the second for others drawn here.
Tasks have no keys unless a row says so; then 3% of them are wrong, and only `auto` reads them.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import kwspot
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.records import Answers, Labels, Tasks
from kwspot.aggregation.scoring import calibration_error, is_right
from kwspot.crowd.simulator import HUMAN, PAPER, Crowd, made_up_tasks, simulate_batch, with_keys
from kwspot.study.answers import usable_answers
from kwspot.study.gold import read_gold
from kwspot.study.store import Study
from kwspot.study.tasks import task_arrays

Case = tuple[Tasks, Answers, Labels]

METHODS = "vote", "multiclass", "ds", "wc", "unbiased", "paper", "auto"
# % of tasks wrong for an oracle that is told every worker's true habits, as given with the data.
ORACLE = {"paper": 7.0, "human": 12.0, "zipf": 14.9, "rare": 6.5}
SLOPPY = replace(HUMAN, spammers=0.6, lapse=0.45, scale=0.08)
CAREFUL = replace(HUMAN, spammers=0.2, lapse=0.15, scale=0.025)
DRAWN = {
    "sloppy": {"crowd": SLOPPY},
    "sloppy, rare keywords": {"crowd": SLOPPY, "keywords": 0.1},
    "careful": {"crowd": CAREFUL},
    "careful, rare keywords": {"crowd": CAREFUL, "keywords": 0.1},
    "paper, sloppy": {"crowd": replace(PAPER, spammers=0.6, scale=0.09)},
    "paper, rare keywords": {"crowd": PAPER, "keywords": 0.1},
    "human, 3 answers a task": {"crowd": HUMAN, "per_task": 3},
    "human, 5 answers a task": {"crowd": HUMAN, "per_task": 5},
    "paper, 200 tasks": {"crowd": PAPER, "size": 200},
    "human, 200 tasks": {"crowd": HUMAN, "size": 200},
    "human, keys": {"crowd": HUMAN, "keys": True},
    "human, keys, 3 answers a task": {"crowd": HUMAN, "keys": True, "per_task": 3},
}


def read_crowd(folder: Path) -> Case:
    with tempfile.TemporaryDirectory() as temporary:
        kwspot.init(temporary, folder / "tasks.csv")
        kwspot.ingest(temporary, [folder / "answers.csv"])
        with Study.open(temporary) as study:
            gold = read_gold(study, folder / "gold.csv")
            return task_arrays(study).blind(), usable_answers(study).answers, gold


def draw(
    rng: np.random.Generator,
    *,
    crowd: Crowd,
    size: int = 3000,
    keywords: float = 0.5,
    per_task: int = 10,
    keys: bool = False,
) -> list[Case]:
    """As many studies of this size as make 6,000 tasks."""
    cases = []
    for _ in range(6000 // size):
        tasks, truth = made_up_tasks(size, rng, keywords=keywords)
        answers, _ = simulate_batch(tasks, truth, crowd, rng, per_task=per_task)
        cases.append((with_keys(tasks, truth, rng) if keys else tasks, answers, truth))
    return cases


def score(cases: list[Case], method: str) -> tuple[float, float]:
    """% of tasks wrong, and the calibration error."""
    confidence, right = [], []
    for tasks, answers, truth in cases:
        fit = fit_keywords(tasks, answers, method=method)
        confidence.extend(fit.confidence)
        right.extend(is_right(fit.labels, truth))
    return 100 - 100 * np.mean(right), calibration_error(np.array(confidence), np.array(right))


def table(crowds: dict[str, list[Case]]) -> dict[str, float]:
    """Print a row a crowd, and return each method's summed error."""
    print("| Crowd |", " | ".join(METHODS), "| Calibration error of auto |")
    print("|---|" + "---:|" * (len(METHODS) + 1))
    total = dict.fromkeys(METHODS, 0.0)
    for name, cases in crowds.items():
        scores = {method: score(cases, method) for method in METHODS}
        errors = " | ".join(f"{error:.1f}" for error, _ in scores.values())
        print(f"| {name} | {errors} | {scores['auto'][1]:.3f} |", flush=True)
        total = {method: total[method] + scores[method][0] for method in METHODS}
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    total = table({name: [read_crowd(options.shared / "crowds" / name)] for name in ORACLE})
    closed = (total["paper"] - total["auto"]) / (total["paper"] - sum(ORACLE.values()))
    print(f"\nauto closes {closed:.0%} of the gap between paper and the oracle.\n")
    rng = np.random.default_rng(options.seed)
    table({name: draw(rng, **settings) for name, settings in DRAWN.items()})


if __name__ == "__main__":
    main()
