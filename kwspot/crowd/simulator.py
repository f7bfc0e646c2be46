"""Simulated workers, for rehearsals and benchmarks. Arrays only.

`PAPER` behaves as the keyword paper's model says: a worker either spams or is right, with Gaussian
boundaries. `HUMAN` adds what that model leaves out. In both, single answers are right about as
often as the paper reports: 28% with a keyword, 71% without. Vary them with `dataclasses.replace`.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from kwspot.aggregation.records import Answers, Flags, Floats, Ints, Labels, Tasks
from kwspot.errors import KwspotError
from kwspot.terms import NONE

# How a worker marks a span when not listening.
ANYWHERE, WORD_SIZED, SAME_REGION, WHOLE_CLIP = range(4)

_EDGE_CORRELATION = 0.3
_SHORTEST_MARK = 0.02


@dataclass(frozen=True)
class Crowd:
    """The population that workers are drawn from. Times are seconds."""

    spammers: float = 0.46  # share of workers who nearly always answer without listening
    lapse: float = 0.535  # how often the others do, on average
    none_bias: float = 0.6  # how often such an answer is "None of above", on average
    styles: tuple[float, float, float, float] = (1, 0, 0, 0)  # shares of ANYWHERE, WORD_SIZED, ...
    first_option: float = 0.0  # share of workers who, not listening, pick the first word shown
    miss: float = 0.0  # how often a listener misses the keyword, on average over tasks
    lures: float = 0.0  # share of tasks where a distractor sounds like something spoken
    lure_pull: float = 0.3  # how often a listener who heard no keyword then marks it, on average
    scale: float = 0.052  # of the typical worker's boundary errors
    scale_spread: float = 0.0  # standard deviation of its logarithm between workers
    tails: float = np.inf  # degrees of freedom of those errors; infinite is Gaussian
    padding: float = 0.0  # how far outside the word each edge is put, on average
    offset_spread: float = 0.0  # standard deviation of padding and of lag between workers


PAPER = Crowd()
HUMAN = Crowd(
    lapse=0.365,
    none_bias=0.59,
    styles=(0.25, 0.5, 0.12, 0.13),
    first_option=0.25,
    miss=0.24,
    lures=0.25,
    scale=0.046,
    scale_spread=0.35,
    tails=3,
    padding=0.03,
    offset_spread=0.022,
)
CROWDS = {"paper": PAPER, "human": HUMAN}


def find_crowd(name: str) -> Crowd:
    """The crowd of that name."""
    if name not in CROWDS:
        raise KwspotError(f"There is no crowd {name!r}. Choose from {', '.join(CROWDS)}.")
    return CROWDS[name]


@dataclass(frozen=True)
class Habits:
    """Each worker's true habits. Every array has shape (workers,)."""

    spam: Floats
    bias: Floats
    style: Ints
    first_option: Flags
    region_start: Floats  # where a SAME_REGION worker marks, as shares of the clip
    region_end: Floats
    scale: Floats
    padding: Floats
    lag: Floats


@dataclass(frozen=True)
class Simulation:
    """Tasks as listeners hear them, and the workers who may be asked."""

    crowd: Crowd
    tasks: Tasks
    truth: Labels
    miss: Floats  # (tasks,) how often a listener misses the keyword
    lure: Labels  # the sound-alike distractor and where it seems to be said
    pull: Floats  # (tasks,) how often it takes in a listener who heard no keyword; 0 if none
    habits: Habits

    @classmethod
    def draw(
        cls, tasks: Tasks, truth: Labels, crowd: Crowd, *, workers: int, rng: Generator
    ) -> "Simulation":
        """Draw each task's difficulty and the habits of `workers` workers."""
        size = len(tasks)
        spoken = truth.choice != NONE
        step = 1 + rng.integers(np.maximum(tasks.options - spoken, 1))
        slot = (truth.choice + step) % tasks.options
        lured = (rng.random(size) < crowd.lures) & (slot != truth.choice)
        return cls(
            crowd=crowd,
            tasks=tasks,
            truth=truth,
            miss=_beta(crowd.miss, 3, size, rng),
            lure=Labels(slot, *made_up_spans(tasks.duration, rng)),
            pull=lured * _beta(crowd.lure_pull, 8, size, rng),
            habits=_draw_habits(crowd, workers, rng),
        )

    def answer(self, task: Ints, worker: Ints, rng: Generator) -> Answers:
        """What each `worker` says of the `task` at the same index. Options are shown in order."""
        spams, hears, is_lured = rng.random((3, len(task)))
        spams = spams < self.habits.spam[worker]
        hears = (hears >= self.miss[task]) & (self.truth.choice[task] != NONE)
        lure = np.where(is_lured < self.pull[task], self.lure.choice[task], NONE)
        heard = np.where(
            hears,
            [self.truth.start[task], self.truth.end[task]],
            [self.lure.start[task], self.lure.end[task]],
        )

        guess, guessed_span = self._guess(task, worker, rng)
        choice = np.where(spams, guess, np.where(hears, self.truth.choice[task], lure))
        span = np.where(spams, guessed_span, heard + self._edge_errors(worker, rng))
        duration = np.floor(self.tasks.duration[task] * 1000) / 1000
        start, end = np.sort(span, axis=0).round(3)
        start = np.clip(start, 0, np.maximum(duration - _SHORTEST_MARK, 0))
        end = np.clip(end, start + _SHORTEST_MARK, duration)
        start[choice == NONE] = end[choice == NONE] = np.nan
        return Answers(task, worker, choice, start, end, choice, len(self.habits.spam))

    def _edge_errors(self, worker: Ints, rng: Generator) -> Floats:
        """Shape (2, answers): how far a listener's start and end fall from the true ones."""
        habits, tails = self.habits, self.crowd.tails
        noise = rng.standard_normal((3, len(worker)))
        noise = np.sqrt(_EDGE_CORRELATION) * noise[0] + np.sqrt(1 - _EDGE_CORRELATION) * noise[1:]
        if np.isfinite(tails):
            noise /= np.sqrt(rng.chisquare(tails, len(worker)) / tails)
        outwards = np.outer([-1, 1], habits.padding[worker])
        return habits.lag[worker] + outwards + habits.scale[worker] * noise

    def _guess(self, task: Ints, worker: Ints, rng: Generator) -> tuple[Ints, Floats]:
        """The choices, and the spans of shape (2, answers), of workers who did not listen."""
        habits, duration = self.habits, self.tasks.duration[task]
        slot = rng.integers(self.tasks.options[task]) * ~habits.first_option[worker]
        choice = np.where(rng.random(len(task)) < habits.bias[worker], NONE, slot)
        shares = rng.random((2, len(task)))
        region = np.array([habits.region_start[worker], habits.region_end[worker]])
        spans = [
            shares * duration,
            np.array(made_up_spans(duration, rng, typical=0.5, spread=0.5)),
            (region + 0.03 * (shares - 0.5)) * duration,
            (np.array([[0], [0.97]]) + 0.03 * shares) * duration,
        ]
        return choice, np.choose(habits.style[worker], spans)


def _beta(mean: float, strength: float, size: int, rng: Generator) -> Floats:
    if mean in (0, 1):
        return np.full(size, float(mean))
    return rng.beta(mean * strength, (1 - mean) * strength, size)


def _draw_habits(crowd: Crowd, size: int, rng: Generator) -> Habits:
    spammer = rng.random(size) < crowd.spammers
    region_start = rng.uniform(0.05, 0.7, size)
    return Habits(
        spam=np.where(spammer, _beta(0.94, 20, size, rng), _beta(crowd.lapse, 5, size, rng)),
        bias=_beta(crowd.none_bias, 2, size, rng),
        style=rng.choice(len(crowd.styles), size, p=crowd.styles),
        first_option=rng.random(size) < crowd.first_option,
        region_start=region_start,
        region_end=region_start + rng.uniform(0.08, 0.25, size),
        scale=crowd.scale * rng.lognormal(0, crowd.scale_spread, size),
        padding=rng.normal(crowd.padding, crowd.offset_spread, size),
        lag=rng.normal(0, crowd.offset_spread, size),
    )


def made_up_spans(
    duration: Floats, rng: Generator, *, typical: float = 0.425, spread: float = 0.33
) -> tuple[Floats, Floats]:
    """The start and end of a word-sized span anywhere in each clip."""
    length = np.minimum(typical * rng.lognormal(0, spread, len(duration)), 0.8 * duration)
    start = rng.uniform(0.01, 0.99, len(duration)) * (duration - length)
    return start, start + length


def made_up_truth(choice: Ints, duration: Floats, rng: Generator) -> Labels:
    """The given choices, each keyword with a made-up span."""
    start, end = np.where(choice <= NONE, np.nan, made_up_spans(duration, rng))
    return Labels(choice, start, end)


def made_up_tasks(
    size: int, rng: Generator, *, keywords: float = 0.5, options: int = 4, languages: int = 4
) -> tuple[Tasks, Labels]:
    """Tasks of about 4.2 s without keys, and their truth; a share `keywords` of them hold one."""
    duration = np.clip(4.03 * rng.lognormal(0, 0.3, size), 1.5, 10).round(3)
    tasks = replace(Tasks.plain(duration, options), language=rng.integers(languages, size=size))
    spoken = rng.permutation(size) < round(keywords * size)
    choice = np.where(spoken, rng.integers(options, size=size), NONE)
    return tasks, made_up_truth(choice, duration, rng)


def with_keys(tasks: Tasks, truth: Labels, rng: Generator, *, wrong: float = 0.03) -> Tasks:
    """`tasks` with keys, a share `wrong` of which name another choice than the true one."""
    other = (truth.choice + 2 + rng.integers(tasks.options)) % (tasks.options + 1) - 1
    return replace(tasks, key=np.where(rng.random(len(tasks)) < wrong, other, truth.choice))


def simulate_batch(
    tasks: Tasks,
    truth: Labels,
    crowd: Crowd,
    rng: Generator,
    *,
    per_task: int = 10,
    per_worker: int = 25,
    zipf: bool = False,
) -> tuple[Answers, Simulation]:
    """`per_task` answers to every task, from workers who give `per_worker` on average.

    With `zipf`, a few workers give very many answers and most give few.
    """
    workers = max(per_task, round(len(tasks) * per_task / per_worker))
    simulation = Simulation.draw(tasks, truth, crowd, workers=workers, rng=rng)
    weight = 1 / np.arange(1, workers + 1) if zipf else np.ones(workers)
    chosen = np.empty((per_task, len(tasks)), np.intp)
    for turn in range(per_task):
        pending = np.arange(len(tasks))
        while len(pending):  # nobody answers a task twice
            chosen[turn, pending] = rng.choice(workers, len(pending), p=weight / weight.sum())
            pending = pending[(chosen[:turn, pending] == chosen[turn, pending]).any(axis=0)]
    task = np.tile(np.arange(len(tasks)), per_task)
    return simulation.answer(task, chosen.ravel(), rng), simulation
