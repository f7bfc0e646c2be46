"""Rerun the experiments of the worker clustering paper: Table 3, and Figures 2 and 3.

Imamura, Sato and Sugiyama, "Analysis of Minimax Error Rate for Crowdsourcing and Its Application
to Worker Clustering Model" (2018). The paper does not say how many clusters Figure 2 has, nor which
simulated sets Figure 3 has: here they are 10, and three of Figure 2's with 30% adversaries.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from kwspot.aggregation import DawidSkene, MajorityVote, WorkerClustering
from kwspot.aggregation.categorical.base import TIE

TASKS, WORKERS = 1000, 100
WORKLOADS = {"2 each": 2, "10 each": 10, "100 each": 100, "Zipf, 1 to 60": None}
# Each row of Table 3, with the paper's figures for RTE, Bird and Dog.
TABLE_3 = {
    "MV": (MajorityVote(), [8.12, 24.07, 18.46]),
    "DS": (DawidSkene(), [7.62, 15.74, 16.60]),
    "WC, L = 1": (WorkerClustering(1), [11.37, 19.44, 18.71]),
    "WC, L = 2": (WorkerClustering(2), [7.00, 17.59, 18.59]),
    "WC, L = 10": (WorkerClustering(10), [6.75, 11.11, 16.98]),
    "WC, least R": (WorkerClustering("least-r"), [6.75, 11.11, 16.36]),
}

Set = tuple[pd.DataFrame, pd.Series]  # answers, gold


def simulate(workload: int | None, adversaries: float, rng: np.random.Generator) -> Set:
    """Section 6.1 of the paper. Only tasks that got an answer are scored."""
    truth = (rng.random(TASKS) < 0.7).astype(int)
    diagonal = np.where(np.arange(WORKERS) < round(adversaries * WORKERS), 1, 100)
    right = rng.beta(diagonal[:, None], 10, (WORKERS, 2))
    sizes = np.arange(1, 61)
    zipf = rng.choice(sizes, WORKERS, p=(1 / sizes) / (1 / sizes).sum())
    loads = zipf if workload is None else np.full(WORKERS, workload)
    task = np.concatenate([rng.choice(TASKS, load, replace=False) for load in loads])
    worker = np.arange(WORKERS).repeat(loads)
    label = truth[task] ^ (rng.random(len(task)) > right[worker, truth[task]])
    answers = pd.DataFrame({"task": task, "worker": worker, "label": label})
    return answers, pd.Series(truth)[np.unique(task)]


def error(probabilities: pd.DataFrame, gold: pd.Series) -> float:
    """% of tasks wrong, with a tie scored as its expectation."""
    scored = probabilities.loc[gold.index]
    best = scored.ge(scored.max(axis=1) - TIE, axis=0).to_numpy()
    hit = best[np.arange(len(gold)), scored.columns.get_indexer(gold)]
    return 100 * (1 - np.mean(hit / best.sum(axis=1)))


def table_3(real: dict[str, Set]) -> str:
    lines = ["| % wrong (the paper's) | " + " | ".join(real) + " |", "|---|" + "---:|" * len(real)]
    for name, (model, printed) in TABLE_3.items():
        cells = [
            f"{error(model.fit_predict_proba(answers), gold):.2f} ({theirs:.2f})"
            for (answers, gold), theirs in zip(real.values(), printed, strict=True)
        ]
        lines.append(f"| {name} | " + " | ".join(cells) + " |")
    return "\n".join(lines) + "\n"


def figure_2(repeats: int, rng: np.random.Generator) -> Figure:
    models = {"MV": MajorityVote(), "DS": DawidSkene(), "WC": WorkerClustering(10)}
    shares = np.linspace(0, 0.5, 11)
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    panels = figure.subplots(1, len(WORKLOADS), sharey=True)
    for panel, (title, workload) in zip(panels, WORKLOADS.items(), strict=True):
        crowds = [[simulate(workload, share, rng) for _ in range(repeats)] for share in shares]
        for (name, model), marker in zip(models.items(), "os^", strict=True):
            errors = [
                [error(model.fit_predict_proba(a), gold) for a, gold in row] for row in crowds
            ]
            panel.plot(100 * shares, 100 - np.mean(errors, axis=1), marker=marker, label=name)
        panel.set(title=f"Tasks a worker: {title}", xlabel="Adversaries (%)")
    panels[0].set_ylabel("Accuracy (%)")
    panels[0].legend()
    figure.suptitle(f"Figure 2: accuracy against adversaries (simulated, mean of {repeats} crowds)")
    return figure


def figure_3(sets: dict[str, Set]) -> Figure:
    figure = Figure(figsize=(9, 2.1 * len(sets)), layout="constrained")
    panels = figure.subplots(len(sets), 2)
    for (left, right), (name, (answers, gold)) in zip(panels, sets.items(), strict=True):
        sizes = np.unique(np.geomspace(1, answers["worker"].nunique(), 25).round().astype(int))
        fits = [WorkerClustering(size).fit(answers) for size in sizes.tolist()]
        left.semilogx(sizes, [error(fit.probas_, gold) for fit in fits], marker=".")
        right.semilogx(sizes, [fit.r_ for fit in fits], marker=".", color="C1")
        left.set(title=name, ylabel="Error (%)")
        right.set(title=name, ylabel="R")
    figure.supxlabel("Clusters, L")
    figure.suptitle("Figure 3: error and R against the number of clusters")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("-o", "--output", type=Path, default=Path("clustering_paper"))
    parser.add_argument("--repeats", type=int, default=10, help="crowds behind a point of Figure 2")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    real = {}
    for name in ("RTE", "Bird", "Dog"):
        folder = options.shared / "labels" / name.lower()
        if not folder.is_dir():
            parser.error(f"{folder} is missing; name the data's folder with --shared")
        gold = pd.read_csv(folder / "gold.csv", index_col="task")["label"]
        real[name] = pd.read_csv(folder / "labels.csv"), gold
    simulated = {
        f"Simulated, {title}": simulate(workload, 0.3, rng)
        for title, workload in list(WORKLOADS.items())[1:]
    }

    options.output.mkdir(parents=True, exist_ok=True)
    table = table_3(real)
    print(table)
    (options.output / "table_3.md").write_text(table, encoding="utf-8")
    figure_2(options.repeats, rng).savefig(options.output / "figure_2.png", dpi=110)
    figure_3(simulated | real).savefig(options.output / "figure_3.png", dpi=110)
    print(f"The table and the figures are in {options.output}")


if __name__ == "__main__":
    main()
