"""The M-step: the crowd's parameters from expected counts, pulled toward the prior.

The first constants say how many observations the prior is worth.
"""

from dataclasses import replace

import numpy as np

from kwspot.aggregation.keywords.auto.crowd import PRIOR, Crowd
from kwspot.aggregation.keywords.auto.habits import SHORT, STYLES, Guesses
from kwspot.aggregation.keywords.auto.sounds import normalised
from kwspot.aggregation.keywords.auto.tasks import Judgement, aligner_band
from kwspot.aggregation.keywords.auto.truths import count_truths
from kwspot.aggregation.keywords.auto.workers import Hands, Workers
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.records import Reals

TRUTHS = np.array([[4], [40], [40]])  # tasks; a study's share of keywords is anyone's guess
LEVELS = 200  # tasks; answers alone can hardly tell a faint keyword from a strong lure
WORKERS = 10
BIASES = 50  # workers; a listener's "none" and a spammer's look much alike
INDEPENDENCE = 2000  # workers, for ε and β being unrelated
STRAYS = 100  # marks, or sounds
SPANS = 4

# Studies have this many times the prior's share of faint keywords and lures, with these chances.
DIFFICULTY = np.array([0.01, 0.3, 0.6, 1, 1.4])
DIFFICULTY_SHARES = np.array([0.35, 0.1, 0.15, 0.3, 0.1])

FINEST = 0.001  # seconds; identical marks must not drive a scale to zero
LEAST_DEVIATION = 0.15  # of log lengths, likewise
MOMENTUM = 0.85


def learn(
    layout: Layout, guesses: Guesses, workers: Workers, judged: Judgement, crowd: Crowd
) -> Crowd:
    truths, sounds, size = judged.truths, judged.sounds, len(layout.task)
    sound = truths.sound[layout.group]
    spammers = layout.by_worker(marks=judged.spam) > 1
    short = judged.spam * (STYLES[:, SHORT] @ workers.styles.without)
    short *= guesses.spans(crowd)[SHORT] / workers.styles.density
    log_length = np.log(guesses.length)
    hearing, pull = _levels(truths.levels, crowd)
    learned = replace(
        crowd,
        truths=_shares(count_truths(layout.tasks, truths.choice), PRIOR.truths, TRUTHS),
        hearing=hearing,
        pull=pull,
        word_length=_lognormal(truths.sound, sounds.log_length, PRIOR.word_length),
        types=_types((layout.answered > 0).astype(np.float32) @ workers.types),
        scale=_scale(
            crowd.scale**2 * (sounds.square[:, :size] @ sound),
            sounds.weight[:size] @ sound,
            PRIOR.scale,
        ),
        offset_spread=_offset_spread(workers.hands, crowd),
        astray=_rarity(judged.strayed, judged.evidence.honest, PRIOR.astray),
        unplaced=_rarity(truths.unplaced, truths.real - truths.unplaced, PRIOR.unplaced),
        picks=_shares(workers.picks.kinds @ spammers, PRIOR.picks, WORKERS),
        styles=_shares(workers.styles.kinds @ spammers, PRIOR.styles, WORKERS),
        short_length=_lognormal(short, np.stack([log_length, log_length**2]), PRIOR.short_length),
    )
    return _learn_aligner(layout, judged, learned)


def hasten(learned: Crowd, before: Crowd, step: int) -> Crowd:
    """Carry on in the direction from `before` to `learned`, by Nesterov's rule.

    Fewer listeners who hear more look much like more who hear less, and along that ridge plain EM
    would need hundreds of steps.
    """
    momentum = min(MOMENTUM, step / (step + 3))

    def further(now: Reals, then: Reals, axis: int | None = None) -> Reals:
        ahead = now * ((now + 1e-9) / (then + 1e-9)) ** momentum
        return ahead / ahead.sum(axis, keepdims=True)

    return replace(
        learned,
        truths=further(learned.truths, before.truths, axis=1),
        hearing=further(learned.hearing, before.hearing),
        pull=further(learned.pull, before.pull),
        types=further(learned.types, before.types),
    )


def _learn_aligner(layout: Layout, judged: Judgement, crowd: Crowd) -> Crowd:
    """The aligner is graded on the keys that workers have located too."""
    task, sounds = layout.group_task, judged.sounds
    rows = len(layout.task) + task
    graded = (layout.group_word == layout.tasks.key[task]) & (judged.marks.weight[rows] > 0)
    rows, located = rows[graded], judged.truths.located[graded]
    band = aligner_band(layout.tasks)[task[graded]]
    right, tried = (
        np.bincount(band, counts, len(crowd.aligner_right))
        for counts in (located * sounds.honest[rows], located)
    )
    weight, scale = sounds.weight[rows] @ located, crowd.aligner_scale
    offsets = weight * crowd.aligner_offset + scale * (sounds.error[:, rows] @ located)
    return replace(
        crowd,
        aligner_right=(right + 2 * SPANS * PRIOR.aligner_right) / (tried + 2 * SPANS),
        aligner_offset=offsets / (weight + SPANS),
        aligner_scale=_scale(
            scale**2 * (sounds.square[:, rows] @ located), weight, PRIOR.aligner_scale
        ),
    )


def _shares(counts: Reals, prior: Reals, strength: float | Reals) -> Reals:
    total = counts + strength * prior
    return total / total.sum(-1, keepdims=True)


def _rarity(cases: Reals, others: Reals, prior: float) -> float:
    return float((cases.sum() + STRAYS * prior) / (cases.sum() + others.sum() + STRAYS))


def _levels(levels: Reals, crowd: Crowd) -> tuple[Reals, Reals]:
    """Shares of the hearing and pull levels, pulled toward a prior as difficult as the study is."""
    hearing, pull = np.outer(DIFFICULTY, PRIOR.hearing), np.outer(DIFFICULTY, PRIOR.pull)
    hearing[:, -1] += 1 - DIFFICULTY
    pull[:, 0] += 1 - DIFFICULTY
    change = (
        np.insert(hearing / crowd.hearing, 0, 1, axis=1)[:, :, None] * (pull / crowd.pull)[:, None]
    )
    likelihood = np.log(np.tensordot(change, levels, 2)).sum(1)
    weight, _ = normalised(likelihood + np.log(DIFFICULTY_SHARES))
    counts = levels.sum(2, dtype=float)
    return (
        _shares(counts[1:].sum(1), weight @ hearing, LEVELS),
        _shares(counts.sum(0), weight @ pull, LEVELS),
    )


def _types(counts: Reals) -> Reals:
    table = counts.reshape(PRIOR.types.shape)
    spam = _shares(table.sum(1), PRIOR.types.sum(1), WORKERS)
    bias = _shares(table.sum(0), PRIOR.types.sum(0), BIASES)
    return _shares(counts, np.outer(spam, bias).ravel(), INDEPENDENCE).reshape(table.shape)


def _lognormal(weight: Reals, powers: Reals, prior: Reals) -> Reals:
    """Mean and deviation, from the weighted log lengths and their squares in `powers`."""
    sums = powers @ weight + SPANS * np.array([prior[0], prior @ prior])
    mean, square = sums / (weight.sum() + SPANS)
    return np.array([mean, np.sqrt(max(square - mean**2, LEAST_DEVIATION**2))])


def _scale(squares: Reals, weight: float | Reals, prior: Reals) -> Reals:
    """The prior gives way faster than a count would, or a few ms could never be learned."""
    measured = np.maximum((squares + FINEST**2) / (weight + 1e-3), FINEST**2)
    trust = weight / (weight + SPANS)
    return np.sqrt(measured) ** trust * prior ** (1 - trust)


def _offset_spread(hands: Hands, crowd: Crowd) -> Reals:
    """MacKay's update: the squared offsets over the number of workers whose offset is known."""
    known = (1 - hands.doubt / crowd.offset_spread[:, None] ** 2).sum(1)
    usual = PRIOR.offset_spread / PRIOR.scale * crowd.scale
    return np.sqrt(((hands.offset**2).sum(1) + SPANS * usual**2) / (known + SPANS))
