"""Dawid-Skene and worker clustering for keyword tasks, whose classes are slots and "none".

A slot is no word, so a worker treats every slot alike, and a confusion matrix has three free rates
whatever the number of options:

    HEARS    says a word when there is one
    PICKS    having said a word when there is one, says the right one
    REJECTS  says "none" when there is none

Wrong words are equally likely. Only choices are used: no spans and no keys.
"""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.logspace import entropy, softmax
from kwspot.aggregation.records import Answers, Floats, Ints, Tasks
from kwspot.terms import NONE

HEARS, PICKS, REJECTS = range(3)

# Imagined answers behind each rate, at the crowd's level: a worker gives only a few real ones.
SMOOTHING = 2.0
# Imagined successes and failures behind the crowd's level: people do better than chance.
OPTIMISM = np.array([2.0, 1.0])
MAX_ITERATIONS = 200
TOLERANCE = 1e-6  # least gain in the objective, an answer


@dataclass(frozen=True)
class SlotFit:
    """Posteriors and workers' rates under a slot-tied model."""

    # (tasks, most options + 1). "None" is last, so a choice is its own column; unused slots hold 0.
    probabilities: Floats
    rates: Floats  # (workers, 3) HEARS, PICKS, REJECTS
    presence: Floats  # (languages,) prior probability of a keyword
    spam: Floats  # (workers,) the bias-aware model's two parameters, as the rates imply them
    bias: Floats
    history: list[float]  # the objective after each iteration

    def confusion(self, worker: Ints, truth: Ints, said: Ints, *, options: int) -> Floats:
        """P(said | truth, worker), broadcast. Classes are the slots, then `options` for "none"."""
        hears, picks, rejects = np.moveaxis(self.rates[worker], -1, 0)
        which = np.where(said == truth, picks, (1 - picks) / (options - 1)) if options > 1 else 1
        if_word = np.where(said == options, 1 - hears, hears * which)
        if_none = np.where(said == options, rejects, (1 - rejects) / options)
        return np.where(truth == options, if_none, if_word)


def fit_slots(tasks: Tasks, answers: Answers, *, clusters: int | None = None) -> SlotFit:
    """Fit Dawid-Skene by EM or, given `clusters`, worker clustering by variational EM."""
    table = _Table(tasks, answers)
    probabilities = table.vote_shares()
    counts = table.count(probabilities)
    imagined = SMOOTHING * _shares(counts.sum(axis=0) + OPTIMISM)
    if clusters is not None:
        membership = _first_clusters(_shares(counts + imagined), clusters)

    history: list[float] = []
    for _ in range(MAX_ITERATIONS):
        presence = table.presence(probabilities)
        if clusters is None:
            rates = _shares(counts + imagined)
            logs = np.log(rates)
            objective = float(np.sum(imagined * logs))
        else:
            rates, logs, membership, objective = _cluster_step(counts, imagined, membership)
        probabilities, evidence = softmax(table.log_joint(logs, presence))
        counts = table.count(probabilities)
        history.append(float(evidence + objective + np.log(presence * (1 - presence)).sum()))
        if len(history) > 1 and history[-1] - history[-2] <= TOLERANCE * len(answers):
            break

    rates = rates[..., 0]
    spam, bias = _spam_and_bias(rates, tasks, presence)
    return SlotFit(probabilities, rates, presence, spam, bias, history)


class _Table:
    """The answers, laid out for the two passes of an iteration."""

    def __init__(self, tasks: Tasks, answers: Answers) -> None:
        self.tasks, self.workers = tasks, answers.workers
        slots = np.arange(tasks.options.max(initial=1) + 1)
        self.offered = slots < tasks.options[:, None]
        self.offered[:, NONE] = True

        none = answers.choice == NONE
        self.none_task, self.none_worker = answers.task[none], answers.worker[none]
        self.word_task, self.word_worker = answers.task[~none], answers.worker[~none]
        self.word_slot = answers.choice[~none]
        self.words = np.bincount(self.word_task, minlength=len(tasks))
        self.answered = np.bincount(answers.task, minlength=len(tasks)) > 0
        # With one option there is no wrong word to pick.
        self.contested = tasks.options[self.word_task] > 1

    def vote_shares(self) -> Floats:
        votes = np.where(self.offered, 1e-6, 0.0)  # a task without answers is split evenly
        np.add.at(votes, (self.word_task, self.word_slot), 1.0)
        np.add.at(votes[:, NONE], self.none_task, 1.0)
        return _shares(votes)

    def presence(self, probabilities: Floats) -> Floats:
        language = self.tasks.language
        present = np.bincount(language, self.answered * (1 - probabilities[:, NONE]))
        return (present + 1) / (np.bincount(language, self.answered) + 2)

    def count(self, probabilities: Floats) -> Floats:
        """Each worker's expected successes and failures at each rate: (workers, 3, 2)."""
        absent = probabilities[:, NONE].copy()
        rejected, invented = absent[self.none_task], absent[self.word_task]
        right = probabilities[self.word_task, self.word_slot]
        outcomes = [
            (self.word_worker, 1 - invented),
            (self.none_worker, 1 - rejected),
            (self.word_worker, right * self.contested),
            (self.word_worker, np.maximum(1 - invented - right, 0)),
            (self.none_worker, rejected),
            (self.word_worker, invented),
        ]
        sums = [np.bincount(worker, weight, self.workers) for worker, weight in outcomes]
        return np.stack(sums, axis=1, dtype=float).reshape(-1, 3, 2)

    def log_joint(self, logs: Floats, presence: Floats) -> Floats:
        """log P(truth, answers) for each task and class, from log rates shaped as `count`'s."""
        (hears, misses), (picks, slips), (rejects, invents) = logs.transpose(1, 2, 0)
        size, options = len(self.tasks), self.tasks.options
        prior = presence[self.tasks.language]
        others = np.log(np.maximum(options - 1, 1))

        # Score every word as wrong, then make it up to the slot that each names.
        slip = slips[self.word_worker] * self.contested - others[self.word_task]
        any_word = (
            np.log(prior / options)
            + np.bincount(self.none_task, misses[self.none_worker], size)
            + np.bincount(self.word_task, hears[self.word_worker] + slip, size)
        )
        joint = np.where(self.offered, any_word[:, None], -np.inf)
        cell = self.word_task * joint.shape[1] + self.word_slot
        np.add.at(joint.reshape(-1), cell, picks[self.word_worker] * self.contested - slip)
        joint[:, NONE] = (
            np.log(1 - prior)
            + np.bincount(self.none_task, rejects[self.none_worker], size)
            + np.bincount(self.word_task, invents[self.word_worker], size)
            - self.words * np.log(options)
        )
        return joint


def _shares(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def _first_clusters(rates: Floats, clusters: int) -> Floats:
    """Near-equal groups by skill. Workers of equal skill stay together, whatever their numbers."""
    skill = (rates[:, HEARS, 0] * rates[:, PICKS, 0] + rates[:, REJECTS, 0]).round(9)
    rank = np.searchsorted(np.sort(skill), skill)
    return np.eye(clusters)[rank * clusters // max(len(skill), 1)]


def _cluster_step(
    counts: Floats, imagined: Floats, membership: Floats
) -> tuple[Floats, Floats, Floats, float]:
    """Update the clusters, then who is in them.

    Returns each worker's expected rates, expected log rates and membership, and the part of the
    objective that does not depend on the tasks' truths.
    """
    rates = _shares(np.tensordot(membership.T, counts, 1) + imagined)
    logs = np.log(rates)
    log_sizes = np.log(_shares(membership.sum(axis=0) + 1))
    membership, _ = softmax(log_sizes + np.einsum("wro,lro->wl", counts, logs))
    objective = float(np.sum(imagined * logs)) + (membership.sum(axis=0) + 1) @ log_sizes
    expected = np.tensordot(membership, rates, 1), np.tensordot(membership, logs, 1)
    return *expected, membership, objective + entropy(membership)


def _spam_and_bias(rates: Floats, tasks: Tasks, presence: Floats) -> tuple[Floats, Floats]:
    """A spammer misses a keyword at rate spam × bias, and guesses one at spam × (1 − bias)."""
    hears, picks, rejects = rates.T
    present = presence[tasks.language]
    # A guess shows on a task without a keyword, and on one with a keyword unless it is lucky.
    shown = (1 - rejects) * np.sum(1 - present) + hears * (1 - picks) * (
        present @ (tasks.options > 1)
    )
    guesses = shown / max(np.sum(1 - present / tasks.options), 1e-9)
    spam = guesses + 1 - hears
    return np.minimum(spam, 1), (1 - hears) / spam
