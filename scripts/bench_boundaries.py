"""Boundary error on real people: note onsets that 23 listeners marked, against an expert's.

Each mark is grouped with the expert's nearest onset. For every onset five of the people who marked
it are drawn, and a method combines their marks. These go through `fit_keywords` as the starts of
spans, each in a clip of its own. A span's end is off by the same person's error on their next
onset, or, in the second column, follows its start by a fixed time.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.records import Answers, Tasks

PEOPLE = 5
CLIP = 4.0  # seconds


def read_marks(folder: Path) -> pd.DataFrame:
    """Each person's mark nearest to each onset: its `error`, and that of their next mark."""
    gold = pd.read_csv(folder / "gold.csv").sort_values(["task", "time"], ignore_index=True)
    gold = gold.assign(onset=gold.index, true=gold["time"])
    marks = pd.merge_asof(
        pd.read_csv(folder / "onsets.csv").sort_values("time"),
        gold.sort_values("time"),
        on="time",
        by="task",
        direction="nearest",
    )
    marks["error"] = marks["time"] - marks["true"]
    marks = marks.sort_values("error", key=abs).drop_duplicates(["onset", "worker"])
    marks = marks.sort_values("onset", kind="stable")
    marks["next_error"] = marks.groupby("worker")["error"].shift(-1, fill_value=0.0)
    return marks[marks.groupby("onset")["worker"].transform("size") >= PEOPLE]


def errors(marks: pd.DataFrame, rng: np.random.Generator, *, paired: bool) -> dict[str, float]:
    """Each method's mean absolute error of the start, in ms, for one draw of people."""
    drawn = marks.groupby("onset").sample(PEOPLE, random_state=rng)
    task, onsets = pd.factorize(drawn["onset"])
    worker, people = pd.factorize(drawn["worker"])
    true = rng.uniform(1, CLIP - 1.5, len(onsets))
    start = true[task] + drawn["error"].to_numpy()
    end = (true[task] + drawn["next_error"].to_numpy() if paired else start) + 0.45
    word = np.zeros(len(task), np.intp)
    answers = Answers(task, worker, word, start, np.maximum(end, start + 0.02), word, len(people))
    tasks = Tasks.plain(np.full(len(onsets), CLIP))
    by_onset = pd.Series(start).groupby(task)
    found = {"mean": by_onset.mean().to_numpy(), "median": by_onset.median().to_numpy()}
    for method in "paper", "auto":
        found[method] = fit_keywords(tasks, answers, method=method).labels.start
    return {name: 1000 * np.abs(starts - true).mean() for name, starts in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--draws", type=int, default=20)
    options = parser.parse_args()
    marks, rng = read_marks(options.shared / "boundaries"), np.random.default_rng(0)
    paired, fixed = (
        pd.DataFrame([errors(marks, rng, paired=paired) for _ in range(options.draws)]).mean()
        for paired in (True, False)
    )
    print("| Method | Mean error, ms | With spans of one length |\n|---|---:|---:|")
    for method in paired.index:
        print(f"| {method} | {paired[method]:.2f} | {fixed[method]:.2f} |")


if __name__ == "__main__":
    main()
