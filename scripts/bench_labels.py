"""Error of the categorical aggregators, beside their peers.

    python scripts/bench_labels.py              # the real sets, with gold
    python scripts/bench_labels.py thinned      # the same, with half their answers or workers
    python scripts/bench_labels.py simulated    # crowds of eight kinds
    python scripts/bench_labels.py leave-out    # models chosen without the set that scores them

Crowd-Kit runs if it is installed. EBCC has no package, so it is written out below; it gives the
figures of its authors' code.
"""

import argparse
import importlib.util
import warnings
from collections.abc import Callable, Iterator
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import digamma, gammaln, softmax

from kwspot.aggregation import AutoAggregator, DawidSkene, MajorityVote, WorkerClustering
from kwspot.aggregation.categorical.shrinkage import Shrinkage, fit_shrunken
from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.logspace import entropy
from kwspot.aggregation.scoring import calibration_error

Sets = Iterator[tuple[str, pd.DataFrame, pd.Series]]  # name, answers, gold


def real_sets(shared: Path) -> Sets:
    files = sorted(shared.glob("labels/*/labels.csv"))
    if not files:
        raise SystemExit(f"{shared} has no labels/NAME/labels.csv; name the folder with --shared")
    for file in files:
        gold = pd.read_csv(file.with_name("gold.csv"), index_col="task")["label"]
        yield file.parent.name, pd.read_csv(file), gold


def thinned_sets(shared: Path, rng: np.random.Generator) -> Sets:
    for name, answers, gold in real_sets(shared):
        workers = answers["worker"].drop_duplicates().sample(frac=0.5, random_state=rng)
        halves = {
            "answers": answers.sample(frac=0.5, random_state=rng),
            "workers": answers[answers["worker"].isin(workers)],
        }
        for what, kept in halves.items():
            yield f"{name}, half the {what}", kept, gold[gold.index.isin(kept["task"])]


def simulated_sets(rng: np.random.Generator) -> Sets:
    for classes in (2, 4, 8):
        yield from _crowds(classes, rng)


def _crowds(classes: int, rng: np.random.Generator, tasks: int = 1500, workers: int = 100) -> Sets:
    """Five answers a task from workers with Zipf workloads, under each kind of behaviour."""
    truth = rng.choice(classes, tasks, p=rng.dirichlet(np.full(classes, 3)))
    busy = -np.log(np.arange(1, workers + 1)) + rng.gumbel(size=(tasks, workers))
    worker, task = np.argsort(-busy)[:, :5].ravel(), np.arange(tasks).repeat(5)
    eye = np.eye(classes)
    right = eye[truth[task]]

    def each(values: np.ndarray, index: np.ndarray = worker) -> np.ndarray:
        return values.reshape(len(values), -1)[index]

    skill, keen = each(rng.beta(3, 2.5, workers)), each(rng.gamma(3, 1 / 3, workers))
    honest = skill * right + (1 - skill) / classes
    habit = each(rng.dirichlet(np.ones(classes), workers))
    own = rng.gamma(1 + 3 * classes**0.5 * eye, size=(workers, classes, classes))
    pattern = rng.dirichlet(np.full(classes, 0.3), classes)
    looks = each(rng.normal(size=(tasks, classes)), task)
    seen = truth[task, None] + each(rng.normal(0, 0.4, workers))
    behaviours = {
        "one rate a worker": honest,
        "spammers": np.where(each(rng.random(workers)) < 0.4, habit, honest + right),
        "adversaries": np.where(each(rng.random(workers)) < 0.15, 1 - 0.85 * right, honest),
        "own matrices": own[worker, truth[task]],
        "shared confusions": honest + pattern[truth[task]] / 3,
        "hard tasks": np.exp(2 * right * keen * each(rng.lognormal(0, 0.7, tasks), task)),
        "misleading tasks": softmax(keen * (2.6 * right + looks), axis=1),
        "ratings": np.exp(-keen * (np.arange(classes) - seen) ** 2),
    }
    for name, weights in behaviours.items():
        label = np.argmax(weights / rng.exponential(size=weights.shape), axis=1)
        answers = pd.DataFrame({"task": task, "worker": worker, "label": label})
        yield f"{name}, {classes} classes", answers, pd.Series(truth)


def ebcc(answers: pd.DataFrame, *, types: int = 10, restarts: int = 3) -> pd.Series:
    """Li, Rubinstein and Cohn (2019) at its published settings: the restart with the best bound."""
    table = LabelTable(answers)
    votes = table.vote_shares()
    classes = len(table.classes)
    pseudo = (1 + 3 * np.eye(classes)).repeat(types, axis=1)
    pairs = table.pair_worker, table.pair_label

    def dirichlets(states: np.ndarray) -> list[np.ndarray]:
        """Posteriors of the matrices, type shares and class shares, each along its last axis."""
        matrices = np.tile(pseudo, (len(table.workers), 1, 1))
        matrices[pairs] += table.count(states)
        sizes = states.sum(axis=0).reshape(classes, types)
        return [matrices.swapaxes(1, 2), sizes + 0.1 / types, sizes.sum(axis=1) + votes.sum(axis=0)]

    def run(seed: int) -> tuple[float, np.ndarray]:
        # The legacy generator gives the authors' starting points.
        split = np.random.RandomState(seed).dirichlet(np.ones(types), votes.shape)
        states, merged = (votes[:, :, None] * split).reshape(len(votes), -1), votes
        for _ in range(500):
            matrices, sizes, shares = (
                digamma(d) - digamma(d.sum(axis=-1, keepdims=True)) for d in dirichlets(states)
            )
            prior = np.exp(sizes + shares[:, None]).ravel()
            states, _ = table.posterior(matrices.swapaxes(1, 2)[pairs], prior)
            before, merged = merged, states.reshape(*votes.shape, types).sum(axis=2)
            if np.allclose(before, merged, atol=1e-3):
                break
        bound = sum(gammaln(d).sum() - gammaln(d.sum(axis=-1)).sum() for d in dirichlets(states))
        return bound + entropy(states), merged

    _, best = max(map(run, range(restarts)), key=lambda found: found[0])
    return pd.Series(table.classes[best.argmax(axis=1)], table.tasks)


def error(labels: pd.Series, gold: pd.Series) -> float:
    return 100 * float((labels[gold.index] != gold).mean())


def compare(sets: Sets) -> pd.DataFrame:
    methods: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
        "vote": MajorityVote().fit_predict,
        "ds": DawidSkene().fit_predict,
        "wc": WorkerClustering().fit_predict,
        "EBCC": ebcc,
    }
    if importlib.util.find_spec("crowdkit"):
        from crowdkit.aggregation import DawidSkene as Peer

        warnings.filterwarnings("ignore", module="crowdkit")
        methods["Crowd-Kit DS"] = Peer().fit_predict
    rows = {}
    for name, answers, gold in sets:
        auto = AutoAggregator().fit(answers)
        confidence = auto.probas_.max(axis=1)[gold.index].to_numpy()
        right = (auto.labels_[gold.index] == gold).to_numpy()
        rows[name] = {
            **{method: error(fit(answers), gold) for method, fit in methods.items()},
            "auto": error(auto.labels_, gold),
            "auto's ECE": 100 * calibration_error(confidence, right),
        }
    return pd.DataFrame(rows).T


def leave_out(sets: Sets) -> pd.DataFrame:
    """Choose three models of a grid on the other sets, and score their average on this one.

    Sets whose names start alike are a family, with tasks in common. As in `auto`, sets of two
    classes and of more are chosen for apart.
    """
    settings = product((1, 4, 8), (2, 5, 15), (1, 30))
    grid = [Shrinkage(types, rate=rate, pattern=pattern) for types, rate, pattern in settings]
    errors, binary = {}, {}
    for name, answers, gold in sets:
        table = LabelTable(answers)
        rows, truth = table.tasks.get_indexer(gold.index), table.classes.get_indexer(gold)
        fits = [fit_shrunken(table, model, np.random.default_rng(0))[rows] for model in grid]
        wrong = [np.mean(sum(three).argmax(axis=1) != truth) for three in combinations(fits, 3)]
        errors[name], binary[name] = 100 * np.array(wrong), len(table.classes) == 2

    def score(name: str, group: Callable[[str], str]) -> float:
        alike = [other for other in errors if binary[other] == binary[name]]
        others = [errors[other] for other in alike if group(other) != group(name)]
        return errors[name][np.mean(others, axis=0).argmin()]

    groups = {"set left out": str, "family left out": lambda name: name.split("_")[0]}
    scores = {title: [score(name, group) for name in errors] for title, group in groups.items()}
    return pd.DataFrame(scores, list(errors))


def print_table(table: pd.DataFrame) -> None:
    print("| |", " | ".join(table.columns), "|\n|---|" + "---:|" * len(table.columns))
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join(f"{value:.2f}" for value in row), "|")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    suites = ["real", "thinned", "simulated", "leave-out"]
    parser.add_argument("suite", nargs="?", choices=suites, default="real")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    if options.suite == "simulated":
        table = compare(simulated_sets(rng))
    elif options.suite == "thinned":
        table = compare(thinned_sets(options.shared, rng))
    else:
        table = (compare if options.suite == "real" else leave_out)(real_sets(options.shared))
        recorded = pd.read_csv(options.shared / "labels/peers.csv", index_col=0)
        table["EBCC, authors' code"] = recorded["ebcc"]
    table.loc["**mean**"] = table.mean()
    print(f"% of tasks wrong: {options.suite}\n")
    print_table(table)


if __name__ == "__main__":
    main()
