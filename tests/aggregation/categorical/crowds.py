"""Small simulated tables of task, worker and label."""

import numpy as np
import pandas as pd


def crowd(*, tasks=300, workers=30, each=5, classes=3, spammers=0.3, seed=0):
    """Answers, the true labels, and which workers only guess."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=tasks)
    spams = np.arange(workers) < spammers * workers
    skill = np.where(spams, 0, rng.uniform(0.5, 0.9, workers))
    task = np.arange(tasks).repeat(each)
    worker = rng.random((tasks, workers)).argsort()[:, :each].ravel()
    knows = rng.random(len(task)) < skill[worker]
    label = np.where(knows, truth[task], rng.integers(classes, size=len(task)))
    return pd.DataFrame({"task": task, "worker": worker, "label": label}), pd.Series(truth), spams


def table(*rows):
    return pd.DataFrame(list(rows), columns=["task", "worker", "label"])


def real(shared, name):
    folder = shared / "labels" / name
    return pd.read_csv(folder / "labels.csv"), pd.read_csv(folder / "gold.csv", index_col=0)[
        "label"
    ]


def error(labels, gold):
    return (labels[gold.index] != gold).mean()
