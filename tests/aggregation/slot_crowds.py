"""Simulated choices on keyword tasks, from workers who spam at known rates."""

from dataclasses import replace

import numpy as np

from kwspot.aggregation.records import Answers, Tasks
from kwspot.terms import NONE


def choices(*, tasks=600, workers=60, each=8, options=4, presence=(0.5,), seed=0):
    """Tasks, answers, the true choices, and each worker's spam and bias."""
    rng = np.random.default_rng(seed)
    language = np.arange(tasks) % len(presence)
    made = replace(Tasks.plain(np.ones(tasks), options), language=language)
    present = rng.random(tasks) < np.array(presence)[language]
    truth = np.where(present, rng.integers(made.options), NONE)
    spam, bias = rng.uniform(0.1, 1, workers), rng.uniform(0.1, 0.9, workers)
    task = np.arange(tasks).repeat(each)
    worker = rng.random((tasks, workers)).argsort()[:, :each].ravel()
    guess = np.where(rng.random(len(task)) < bias[worker], NONE, rng.integers(made.options[task]))
    choice = np.where(rng.random(len(task)) < spam[worker], guess, truth[task])
    times = np.full(len(task), np.nan)
    return made, Answers(task, worker, choice, times, times, choice, workers), truth, spam, bias


def shuffled(answers):
    """The same answers in another order, from workers with other numbers."""
    rng = np.random.default_rng(1)
    order, numbers = rng.permutation(len(answers)), rng.permutation(answers.workers)
    worker = numbers[answers.worker[order]]
    return replace(answers, task=answers.task[order], worker=worker, choice=answers.choice[order])
