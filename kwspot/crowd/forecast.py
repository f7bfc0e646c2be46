"""What further answers would bring, found by rehearsing the study. Arrays only.

The rehearsal starts from nothing, on a sample of the tasks, so it takes the same few seconds at any
size. Answers already in hand count as the number that it needed to become as sure as they are.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from kwspot.aggregation.allocation.terms import Limits, Policy
from kwspot.aggregation.allocation.tracker import WARM_SWEEPS, affordable_sweeps
from kwspot.aggregation.keywords.auto import crowd as auto
from kwspot.aggregation.keywords.auto.habits import STYLES
from kwspot.aggregation.keywords.auto.model import fit_model
from kwspot.aggregation.keywords.auto.tasks import aligner_marks
from kwspot.aggregation.keywords.auto.truths import choice_prior
from kwspot.aggregation.keywords.layout import Layout, to_point, to_span
from kwspot.aggregation.records import Answers, Floats, Ints, Labels, Tasks
from kwspot.aggregation.scoring import is_right
from kwspot.aggregation.subsets import take
from kwspot.crowd.collection import collect
from kwspot.crowd.simulator import Crowd, Simulation, made_up_spans
from kwspot.terms import NONE, Progress, no_progress

SAMPLE = 2000  # tasks
STEPS = np.array([0, 0.5, 1, 2, 3, 4, 5, 7, 10])  # answers a task at which it is scored
Z = 1.645  # 90% intervals


@dataclass(frozen=True)
class Forecast:
    """Shapes are (further, languages + 1); the last column is for the whole study."""

    accuracy: Floats
    low: Floats
    high: Floats
    answers: Floats  # how many more are really asked for; settled tasks get none
    runs: Floats  # (per_worker + 1,) the share of workers who give 0, 1, 2, ... answers


def forecast(
    tasks: Tasks,
    answers: Answers,
    further: Floats,
    default: Crowd,
    rng: Generator,
    *,
    policy: Policy = "adaptive",
    limits: Limits,
    progress: Progress = no_progress,
) -> Forecast:
    """The accuracy to expect from each budget of `further` answers a task, up to ten.

    The crowd is the one fitted to `answers`, or `default` if there are none.
    """
    sample, budget = _sample(tasks, rng), round(STEPS[-1] * SAMPLE)
    if len(answers):
        model = fit_model(Layout.of(tasks, answers), sweeps=affordable_sweeps(len(answers)))
        simulation, sure = _as_fitted(sample, model.crowd, budget, rng), model.results().confidence
    else:
        truth = _draw_truth(sample, auto.PRIOR, rng)
        simulation = Simulation.draw(*truth, default, workers=budget, rng=rng)
        sure = np.zeros(len(tasks))
    # Nobody hears an utterance twice, so a small study has short runs and needs more workers.
    run = min(limits.per_worker, len(np.unique(tasks.utterance)))
    limits = replace(limits, budget=budget, per_worker=run)
    given = collect(simulation, rng, policy=policy, limits=limits, progress=progress).answers

    # Relative doubts: of how far an answer goes, and of the error that difficult tasks leave.
    pace_doubt = (len(np.unique(answers.worker)) + 8) ** -0.5
    floor_doubt = min(25 / np.sqrt(len(answers) + 1), 0.6)
    paces = np.outer(np.exp([0, -Z * pace_doubt, Z * pace_doubt]), further)
    begun, sizes = np.isin(np.arange(len(tasks)), answers.task), np.bincount(tasks.language)
    reached, bought = np.empty((*paces.shape, len(sizes))), np.empty((len(further), len(sizes)))
    for language, (confidence, accuracy, asked) in enumerate(_curves(simulation, given)):
        own = tasks.language == language
        worth = 0.0
        if (own & begun).any():
            worth = np.interp(sure[own & begun].mean(), confidence, STEPS) * begun[own].mean()
        ahead = np.interp(worth + paces, STEPS, accuracy) * (further > 0)
        reached[..., language] = np.maximum(ahead, sure[own].mean())
        totals = np.interp(worth + np.r_[0, further], STEPS, asked) * sizes[language]
        bought[:, language] = totals[1:] - totals[0]

    expected, slow, fast = (np.c_[rows, rows @ sizes / sizes.sum()] for rows in reached)
    luck = expected * (1 - expected) * (1 / np.r_[sizes, sizes.sum()] + 1 / SAMPLE)
    noise = Z * np.hypot(np.sqrt(luck), floor_doubt * np.minimum(1 - expected, 0.08))
    loads = np.bincount(np.bincount(given.worker))
    return Forecast(
        accuracy=expected,
        low=np.maximum(expected - np.hypot(expected - slow, noise), 0),
        high=np.minimum(expected + np.hypot(fast - expected, noise), 1),
        answers=np.c_[bought, bought.sum(1)],
        runs=loads / loads.sum(),
    )


def _sample(tasks: Tasks, rng: Generator) -> Tasks:
    """`SAMPLE` tasks from all over the study, with at least a few of each language."""
    order = np.lexsort([rng.random(len(tasks)), tasks.key, tasks.language])
    sizes = np.bincount(tasks.language)
    weight = np.cumsum(np.maximum(1 / len(tasks), 20 / SAMPLE / sizes)[tasks.language[order]])
    chosen = order[np.searchsorted(weight, (np.arange(SAMPLE) + 0.5) / SAMPLE * weight[-1])]
    return replace(take(tasks, chosen), utterance=np.arange(SAMPLE))


def _draw_truth(tasks: Tasks, crowd: auto.Crowd, rng: Generator) -> tuple[Tasks, Labels]:
    """A truth that fits the keys, and `tasks` with aligned spans as near to it as usual."""
    prior = choice_prior(tasks, int(tasks.options.max()), crowd)
    choice = (np.log(prior + 1e-300) + rng.gumbel(size=prior.shape)).argmax(1)
    choice[choice == prior.shape[1] - 1] = NONE
    typical, spread = np.exp(crowd.word_length[0]), crowd.word_length[1]
    span, astray = (
        made_up_spans(tasks.duration, rng, typical=typical, spread=spread) for _ in range(2)
    )
    aligner = aligner_marks(tasks, crowd)
    near = to_span(to_point(*span) + aligner.scale * rng.standard_t(4, (2, len(tasks))))
    aligned = np.where(rng.random(len(tasks)) < aligner.weight, near, astray)
    start, end = np.where(aligner.weight > 0, aligned, np.nan)
    truth = Labels(choice, *np.where(choice == NONE, np.nan, span))
    return replace(tasks, aligned_start=start, aligned_end=end), truth


def _as_fitted(tasks: Tasks, fitted: auto.Crowd, workers: int, rng: Generator) -> Simulation:
    """Simulated workers and tasks that behave as `auto` found the real ones to."""

    def draw(shares: Floats, size: int) -> Ints:
        """Indices in just these shares, so that the luck of the draw adds little."""
        edges = np.cumsum(shares) / shares.sum()
        return np.searchsorted(edges, (np.arange(size) * 0.6180339887 + rng.random()) % 1)

    crowd = Crowd(
        styles=tuple((styles := fitted.styles @ STYLES.astype(float)) / styles.sum()),
        first_option=fitted.picks[1],
        scale=np.hypot(fitted.scale[0], fitted.scale[1] / 2),
        tails=4,
        offset_spread=fitted.offset_spread[0],
    )
    simulation = Simulation.draw(*_draw_truth(tasks, fitted, rng), crowd, workers=workers, rng=rng)
    kind = draw(fitted.types.ravel(), workers)
    return replace(
        simulation,
        miss=1 - auto.HEARING[1:][rng.permutation(draw(fitted.hearing, len(tasks)))],
        pull=auto.PULL[rng.permutation(draw(fitted.pull, len(tasks)))],
        habits=replace(simulation.habits, spam=auto.SPAM[kind], bias=auto.BIAS[kind]),
    )


def _curves(simulation: Simulation, answers: Answers) -> Floats:
    """(languages, 3, STEPS) mean confidence, accuracy, and answers a task."""
    tasks, crowd, curves = simulation.tasks, auto.PRIOR, []
    sizes = np.bincount(tasks.language)
    for step in STEPS:
        first = take(answers, slice(round(step * SAMPLE)))
        first = replace(first, workers=int(first.worker.max(initial=0)) + 1)
        model = fit_model(Layout.of(tasks, first), crowd=crowd, sweeps=WARM_SWEEPS)
        crowd, fit = model.crowd, model.results()
        # Confidence tells languages apart with far less noise than their own accuracy would.
        confidence = np.bincount(tasks.language, fit.confidence) / sizes
        offset = is_right(fit.labels, simulation.truth).mean() - fit.confidence.mean()
        asked = np.bincount(tasks.language[first.task], minlength=len(sizes)) / sizes
        curves.append([confidence, np.clip(confidence + offset, 0, 0.999), asked])
    return np.maximum.accumulate(curves).T
