"""Each task's posterior over its keyword, its lure, and how often listeners mark them.

Every hypothesis is a cell (hearing level, pull level, keyword's slot, lure's slot), the two slots
being different. At level 0 the sound is absent and its slot means nothing. The likelihood factors
over the slots, so the sum over cells costs no more than the slots do.
"""

from dataclasses import dataclass

import numpy as np

from kwspot.aggregation.keywords.auto import crowd as model
from kwspot.aggregation.keywords.auto.crowd import HEARING, PULL, Crowd
from kwspot.aggregation.keywords.auto.sounds import REFERENCE_RATE, TINY, Sounds, normalised
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.records import Ints, Reals, Tasks
from kwspot.terms import NONE, UNKNOWN

CELLS = 8192  # tasks × slots at a time
IMPOSSIBLE = -1e9
_LURE_RATE = np.outer(1 - HEARING, PULL)
_RATES = np.r_[HEARING, _LURE_RATE.ravel()].astype(np.float32)
_NONE_RATE = np.outer(1 - HEARING, 1 - PULL).reshape(-1, 1).astype(np.float32)


@dataclass(frozen=True)
class Truths:
    """Posterior probabilities."""

    choice: Reals  # (tasks, slots + 1), "none" last
    levels: Reals  # (HEARING, PULL, tasks)
    located: Reals  # (groups,) the word is the keyword, and some mark is on it
    sound: Reals  # (groups,) it is the keyword or the lure, and some mark is on it
    unplaced: Reals  # (groups,) it is one of them, and nobody can place it
    rate: Reals  # (groups,) expected rate at which listeners choose this word
    real: Reals  # (groups,) it is the keyword or the lure
    listened: Reals  # (nones,) this "none" came from a listener


def weigh_truths(
    layout: Layout, sounds: Sounds, word_odds: Reals, none_odds: Reals, crowd: Crowd
) -> Truths:
    """`word_odds` (marks,) and `none_odds` (nones,) are the odds of a listener who is sure to give
    that choice against spam that gives it. Spans have no part in them."""
    size, slots = len(layout.tasks), max(layout.slots, 2)
    choice = np.zeros((size, layout.slots + 1))
    levels = np.zeros((*_LURE_RATE.shape, size), np.float32)
    located, sound, unplaced, rate, real = np.zeros((5, len(layout.group_size)), np.float32)
    listened = np.zeros_like(none_odds)
    prior = choice_prior(layout.tasks, layout.slots, crowd)
    strays = _strays(layout, sounds.honest[: len(word_odds)], word_odds, crowd)

    step = max(CELLS // slots, 1)
    for first in range(0, size, step):
        tasks = slice(first, min(first + step, size))
        width = tasks.stop - first
        groups = slice(*np.searchsorted(layout.group_task, [first, tasks.stop]))
        cell = layout.group_word[groups] * width + layout.group_task[groups] - first
        words: Reals = np.zeros((len(_RATES), slots * width), np.float32)
        cases = _cases(sounds.evidence_at(_RATES, groups), strays[:, groups], crowd)
        (on_sound, nowhere, _), words[:, cell] = normalised(cases)

        edges = np.searchsorted(layout.none_task, np.arange(first, tasks.stop + 1))
        nones, counts = slice(edges[0], edges[-1]), np.diff(edges)
        ratio = _NONE_RATE * none_odds[nones]
        silence = _run_sums(np.log(1 + ratio), counts)

        words, options = words.reshape(-1, slots, width), layout.tasks.options[tasks]
        keyword, lure = _posterior(words, silence, prior[tasks], options, crowd)
        levels[:, :, tasks] = keyword.sum(2)
        level = levels[:, :, tasks].reshape(-1, width).repeat(counts, axis=1)
        listened[nones] = (level * ratio / (1 + ratio)).sum(0)
        choice[tasks, :NONE] = keyword[1:].sum((0, 1)).T[:, : layout.slots]
        choice[tasks, NONE] = keyword[0].sum((0, 1))

        roles = [part.reshape(-1, slots * width) for part in (keyword.sum(1), lure)]
        role = np.concatenate(roles).take(cell, axis=1)  # (rates, groups)
        role[_RATES == 0] = 0  # an absent sound has a slot in name only
        real[groups], rate[groups] = role.sum(0), _RATES @ role
        unplaced[groups] = (role * nowhere).sum(0)
        role *= on_sound
        sound[groups], located[groups] = role.sum(0), role[: len(HEARING)].sum(0)
    return Truths(choice, levels, located, sound, unplaced, rate, real, listened)


def choice_prior(tasks: Tasks, slots: int, crowd: Crowd) -> Reals:
    """(tasks, slots + 1) the probability of each choice before anyone listens."""
    given = crowd.truths[_key_kind(tasks)]
    keyed = np.flatnonzero(tasks.key >= 0)
    others = np.maximum(tasks.options - (tasks.key >= 0), 1)
    offered = np.arange(slots + 1) < tasks.options[:, None]
    prior = offered * (given[:, model.OTHER_WORD] / others)[:, None]
    prior[keyed, tasks.key[keyed]] = given[keyed, model.KEYS_WORD]
    prior[:, NONE] = given[:, model.NO_WORD]
    return prior


def count_truths(tasks: Tasks, choice: Reals) -> Reals:
    """Expected counts for `Crowd.truths`."""
    keys_word = choice[np.arange(len(tasks)), np.maximum(tasks.key, 0)] * (tasks.key >= 0)
    other_word = np.maximum(1 - choice[:, NONE] - keys_word, 0)
    kind = _key_kind(tasks)
    return np.stack([np.bincount(kind, p, 3) for p in (choice[:, NONE], other_word, keys_word)], 1)


def _key_kind(tasks: Tasks) -> Ints:
    keyed = np.where(tasks.key == NONE, model.KEY_IS_NONE, model.KEY_IS_WORD)
    return np.where(tasks.key == UNKNOWN, model.NO_KEY, keyed)


def _strays(layout: Layout, honest: Reals, word_odds: Reals, crowd: Crowd) -> Reals:
    """(5, groups) for `_cases`: the size; the log of what `Marks.weight` was divided by for the
    marks on the sound; and, in each case, a typical mark's likelihood ratio as a stray."""
    size, astray = layout.group_size, crowd.astray * word_odds
    divisor = layout.by_group(honest * np.log1p(REFERENCE_RATE * astray))
    gains = np.log1p(astray) * (1 - honest), np.log1p(word_odds), np.log1p(astray)
    typical = (np.expm1(layout.by_group(gain) / size) for gain in gains)
    return np.stack([size, divisor, *typical], dtype=np.float32)


def _cases(evidence: Reals, strays: Reals, crowd: Crowd) -> Reals:
    """(3, rates, groups) log likelihood ratios of a group's marks: some are on the sound; nobody
    can place it; it could be placed, but no mark is on it."""
    size, divisor, typical = strays[0], strays[1], strays[2:, None]
    cases = size * np.log(1 + _RATES[:, None] * typical)
    cases[0] += evidence + divisor
    placed = 1 - crowd.unplaced
    return cases + np.log([placed, crowd.unplaced, placed], dtype=np.float32)[:, None, None]


def _run_sums(values: Reals, counts: Ints) -> Reals:
    """Sums over consecutive runs of `counts` columns, some of which may be empty."""
    sums = np.zeros((len(values), len(counts)), values.dtype)
    sums[:, counts > 0] = np.add.reduceat(values, (counts.cumsum() - counts)[counts > 0], axis=1)
    return sums


def _posterior(
    words: Reals, silence: Reals, prior: Reals, options: Ints, crowd: Crowd
) -> tuple[Reals, Reals]:
    """Posteriors of shape (HEARING, PULL, slots, tasks), for the keyword's slot and the lure's.

    `words` (rates, slots, tasks) and `silence` (HEARING × PULL, tasks) are the log likelihood
    ratios of each word's marks and of the "none" answers.
    """
    _, slots, size = words.shape
    options = np.maximum(options, 2)  # a task of one word gets a spare slot for its absent lure
    offered = np.where(np.arange(slots)[:, None] < options, 0, IMPOSSIBLE)
    keyword = words[: len(HEARING)].copy()
    keyword[0] = offered + np.log(prior[:, NONE] / options)
    word_prior = np.zeros((slots, size), np.float32)
    word_prior[: prior.shape[1] - 1] = prior[:, :NONE].T
    keyword[1:] += np.where(word_prior > 0, np.log(word_prior + TINY), IMPOSSIBLE)
    lure = words[len(HEARING) :].reshape(*_LURE_RATE.shape, slots, size)
    lure = lure + (offered - np.log(options - 1)).astype(np.float32)

    levels = np.log(np.outer(np.r_[1, crowd.hearing], crowd.pull), dtype=np.float32)
    context = levels[:, :, None, None] + silence.reshape(*levels.shape, 1, size)
    by_keyword = context + keyword[:, None] + _other_slots(lure)
    by_lure = context + lure + _other_slots(keyword)[:, None]
    return (
        normalised(by_keyword.reshape(-1, size))[0].reshape(lure.shape),
        normalised(by_lure.reshape(-1, size))[0].reshape(lure.shape),
    )


def _other_slots(logs: Reals) -> Reals:
    """For each slot (axis −2), the log of the sum over all the others."""

    def relative(values: Reals) -> tuple[Reals, Reals, Reals]:
        top = values.max(-2, keepdims=True)
        weight = np.exp(np.maximum(values - top, -60))
        return top, weight, weight.sum(-2, keepdims=True)

    top, weight, total = relative(logs)
    # Taking a leading slot from the total would leave rounding error, so its rest is summed anew.
    leads = total - weight < 0.5
    second, _, rest = relative(np.where(leads, IMPOSSIBLE, logs))
    return np.where(leads, second + np.log(rest), top + np.log(np.maximum(total - weight, 0.5)))
