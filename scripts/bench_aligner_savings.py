"""How many answers the aligner's span saves, on real Russian speech with a simulated crowd.

A study is built from the recordings, and scored against their word times. The same simulated
answers, spread evenly, are aggregated with keys alone, and with keys and the aligner's spans.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import kwspot
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.records import Labels, Tasks
from kwspot.aggregation.scoring import calibration_error, is_right
from kwspot.aggregation.subsets import take
from kwspot.crowd.simulator import CROWDS, simulate_batch
from kwspot.study.gold import read_gold
from kwspot.study.store import Study
from kwspot.study.tasks import task_arrays
from kwspot.terms import UNKNOWN

ANSWERS = 0, 1, 2, 3, 4, 5, 7, 10, 15, 20


def build(speech: Path) -> tuple[Tasks, Labels]:
    """The tasks that the word times can label, and those labels."""
    with tempfile.TemporaryDirectory() as folder:
        kwspot.build(folder, speech, language="ru", tasks_per_utterance=8)
        with Study.open(folder) as study:
            tasks, gold = task_arrays(study), read_gold(study, speech / "gold")
    known = gold.choice != UNKNOWN
    return take(tasks, known), take(gold, known)


def score(tasks: Tasks, gold: Labels, crowd: str, per_task: int, seeds: int) -> tuple[float, float]:
    """% of spoken keywords located, and the calibration error over all tasks."""
    right, confidence = [], []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        answers, _ = simulate_batch(tasks, gold, CROWDS[crowd], rng, per_task=per_task)
        fit = fit_keywords(tasks, answers)
        right.append(is_right(fit.labels, gold))
        confidence.append(fit.confidence)
    located = 100 * np.array(right)[:, gold.choice >= 0].mean()
    return located, calibration_error(np.ravel(confidence), np.ravel(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--crowd", choices=CROWDS, default="human")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    aligned, gold = build(options.shared / "speech/word_times/ru")
    keyed = replace(aligned.blind(), key=aligned.key)
    print(f"{len(aligned)} tasks, {(gold.choice >= 0).sum()} with a keyword; % of these located\n")
    print("| Answers a task | Keys | Keys and aligner | Its calibration error |")
    print("|---:" * 4 + "|")
    rows = []
    for per_task in ANSWERS:
        (without, _), (with_aligner, calibration) = (
            score(tasks, gold, options.crowd, per_task, options.seeds) for tasks in (keyed, aligned)
        )
        rows.append((without, with_aligner))
        print(f"| {per_task} | {without:.1f} | {with_aligner:.1f} | {calibration:.3f} |")
    without, with_aligner = np.transpose(rows)
    print()
    for per_task in 10, 20:
        enough = np.compress(with_aligner >= without[ANSWERS.index(per_task)], ANSWERS)
        needed = enough[0] if len(enough) else f"over {ANSWERS[-1]}"
        print(f"With the aligner, {needed} answers a task match {per_task} without it.")


if __name__ == "__main__":
    main()
