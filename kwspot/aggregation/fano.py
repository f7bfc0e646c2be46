"""Lower bounds on the error of any aggregator, from Fano's inequality. Logarithms are natural.

Theorem 1 of Imamura, Sato and Sugiyama, "Analysis of Minimax Error Rate for Crowdsourcing and Its
Application to Worker Clustering Model" (2018), for n tasks, K classes with prior ρ, and workers j
with confusion matrices π_j:

    R = H(ρ) − Σ_j Σ_gg′ ρ_g ρ_g′ KL(π_jg ‖ π_jg′)
    minimax error ≥ (R − ln 2 / n) / (n ln K)

R charges every task with every worker, so it is negative for most crowds. The error floor charges
a task with the workers it had: it is the p that solves h(p) + p ln(K − 1) = H(truth | answers).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from kwspot.aggregation.logspace import entropy, safe_log, softmax
from kwspot.aggregation.records import Answers, Floats, Ints, Tasks
from kwspot.aggregation.slots import fit_slots

# P(said | truth, worker) for arrays (worker, truth, said) that broadcast together.
Confusion = Callable[[Ints, Ints, Ints], Floats]

DRAWS = 20_000  # simulated tasks behind an entropy: a standard error near 0.002 nats
BLOCK = 1 << 20  # numbers worked on at a time
MAX_BLOCKS = 16  # with many classes or answers a task, fewer tasks are drawn

EXPLANATIONS = {
    "R": (
        "R is the uncertainty about a task's truth, in nats, less what all the workers together "
        "could tell about it; the lower it is, the more informative the crowd."
    ),
    "minimax_bound": (
        "The minimax bound, which follows from R, is a share of tasks that every aggregator must "
        "get wrong in the worst case; at or below zero it is vacuous, and rules nothing out."
    ),
    "error_floor": (
        "The error floor is the least share of tasks that an aggregator of choices alone can "
        "expect to get wrong, given the workers that each task had, if they behave as fitted; "
        "a method that knows more, such as marked spans or keys, can do better."
    ),
}


@dataclass(frozen=True)
class Fano:
    """The bounds for one set of tasks. `EXPLANATIONS` has a sentence on each."""

    R: float
    minimax_bound: float
    vacuous: bool  # the minimax bound is not above zero
    error_floor: float

    @classmethod
    def of(cls, r: float, uncertainty: float, *, tasks: int, classes: int) -> "Fano":
        """The bounds that follow from R and from H(truth | answers)."""
        bound = float((r - np.log(2) / tasks) / (tasks * np.log(max(classes, 2))))
        return cls(r, bound, bound <= 0, error_floor(uncertainty, classes))


def fano_by_language(tasks: Tasks, answers: Answers, *, seed: int = 0) -> dict[int, Fano]:
    """The bounds for each language that has tasks, by its number in `tasks.language`.

    The matrices are smoothed, slot-tied and fitted blind on the whole study; the prior, tasks and
    workers are the language's own. Where tasks differ in their options, K counts the most.
    """
    fit = fit_slots(tasks, answers)
    skill = fit.rates.sum(axis=1)
    bounds = {}
    for language in np.unique(tasks.language).tolist():
        rng = np.random.default_rng(seed)
        own = tasks.language == language
        present = fit.presence[language]
        uncertainty = 0.0
        for options in np.unique(tasks.options[own]).tolist():
            alike = own & (tasks.options == options)
            prior = np.append(np.full(options, present / options), 1 - present)
            confusion = partial(fit.confusion, options=options)
            panels = Panels.of(answers.task, answers.worker, np.flatnonzero(alike), skill)
            share = alike.sum() / own.sum()
            draws = round(share * DRAWS)
            uncertainty += share * conditional_entropy(prior, confusion, panels, rng, draws=draws)
        workers = np.unique(answers.worker[own[answers.task]])
        r = minimax_r(prior, confusion, workers)
        bounds[language] = Fano.of(r, uncertainty, tasks=int(own.sum()), classes=len(prior))
    return bounds


def minimax_r(prior: Floats, confusion: Confusion, workers: Ints, times: Ints | float = 1) -> float:
    """R of Theorem 1 for the given workers, each counted that many `times`."""
    classes = np.arange(len(prior))
    divergences = []
    for some in np.array_split(workers, 1 + len(workers) * len(prior) ** 2 // BLOCK):
        matrices = confusion(some[:, None, None], classes[:, None], classes)
        logs = safe_log(matrices)
        by_label = prior @ (matrices * logs) - (prior @ matrices) * (prior @ logs)
        divergences.append(by_label.sum(axis=1))
    return entropy(prior) - float(np.sum(times * np.concatenate(divergences)))


@dataclass(frozen=True)
class Panels:
    """Who answered each of some tasks: task i had `workers[first[i]:first[i] + size[i]]`."""

    workers: Ints
    first: Ints
    size: Ints

    @classmethod
    def of(cls, task: Ints, worker: Ints, chosen: Ints, skill: Floats) -> "Panels":
        """The panels of the `chosen` tasks.

        Each is in order of `skill`, so that what is drawn for it depends neither on the order of
        the answers nor on how workers are numbered.
        """
        kept = np.isin(task, chosen)
        ranking = np.argsort(skill.round(9))
        base = max(len(skill), 1)
        task, rank = np.divmod(np.sort(task[kept] * base + np.argsort(ranking)[worker[kept]]), base)
        first = np.searchsorted(task, chosen)
        return cls(ranking[rank], first, np.searchsorted(task, chosen, side="right") - first)


def conditional_entropy(
    prior: Floats,
    confusion: Confusion,
    panels: Panels,
    rng: np.random.Generator,
    *,
    draws: int = DRAWS,
) -> float:
    """H(truth | answers), averaged over tasks, by simulating the answers of each task's panel.

    The answers really given would understate it, since the matrices were fitted to them.
    """
    classes = np.arange(len(prior))
    cost = len(prior) * max(panels.size.mean(), 1)
    draws = max(1, min(draws, int(MAX_BLOCKS * BLOCK / cost)))
    # Evenly through the panels by size, which is what their entropy most depends on.
    drawn = np.argsort(panels.size, kind="stable")[np.arange(draws) * len(panels.size) // draws]
    total = 0.0
    for some in np.array_split(drawn, min(draws, 1 + int(draws * cost / BLOCK))):
        size = panels.size[some]
        start = np.cumsum(size) - size
        task = np.repeat(np.arange(len(some)), size)
        worker = panels.workers[np.arange(len(task)) + (panels.first[some] - start)[task], None]
        truth = rng.choice(classes, len(some), p=prior)[task, None]
        below = confusion(worker, truth, classes)[:, :-1].cumsum(axis=1)
        said = (below < rng.random((len(task), 1))).sum(axis=1, keepdims=True)
        joint = np.tile(safe_log(prior), (len(some), 1))
        logs = safe_log(confusion(worker, classes, said))
        joint[size > 0] += np.add.reduceat(logs, start[size > 0])
        total += entropy(softmax(joint)[0])
    return total / draws


def error_floor(uncertainty: float, classes: int) -> float:
    """The least error rate that Fano's inequality allows when H(truth | answers) is as given."""
    low, high = 0.0, 1 - 1 / classes
    for _ in range(50):
        p = (low + high) / 2
        allowed = entropy(np.array([p, 1 - p])) + p * np.log(max(classes - 1, 1))
        low, high = (p, high) if allowed < uncertainty else (low, p)
    return low
