"""From a task's posterior: how sure its label is, and what another answer is worth."""

import numpy as np
from numpy.typing import NDArray

from kwspot.aggregation.allocation.sites import KEYWORD, LURE, RATES, TINY, SiteModel, Sites
from kwspot.aggregation.records import Flags, Floats

BELIEF = np.dtype(
    [
        ("confidence", float),  # that the likeliest label is right
        ("none", float),  # that no keyword is spoken
        ("gain", float),  # the expected rise in the Brier score from a good worker's answer
        ("power", float),  # that a listener would give an answer which spam hardly ever matches
        ("listeners", float),  # how many of its answers are expected to be listeners'
    ]
)

ATTENTION = 0.9  # how often a good worker listens
FALSE_MARKS = 0.04  # how often they spam a mark that could pass for a listener's
KEY_ALONE = 0.8  # picking the key's word proves less than marking a known place


def believe(model: SiteModel, sites: Sites, keyed: Flags, listeners: Floats) -> NDArray[np.void]:
    """A `BELIEF` for each task of `sites`; the `keyed` ones have a word for their key."""
    none = sites.no_site + (sites.best + sites.other)[LURE].sum(0)
    found = sites.best[KEYWORD].sum(0)
    placed, better = (model.located(sites.length, sites.marks + more) for more in (0, 1))
    first = model.located(np.exp(model.crowd.word_length[0]), 1)

    # The next answer marks the best site, marks another place, or says nothing new.
    best, lure_at_best, other, other_lure = (
        ATTENTION * RATES[kind] @ where[kind]
        for where in (sites.best, sites.other)
        for kind in (KEYWORD, LURE)
    )
    confirms, finds = best + lure_at_best, other + other_lure + FALSE_MARKS
    after = (
        _brier(confirms, lure_at_best, best * better)
        + _brier(
            finds, other_lure + FALSE_MARKS * none, other * first, FALSE_MARKS * found * placed
        )
        + _brier(
            1 - confirms - finds,
            none * (1 - FALSE_MARKS) - lure_at_best - other_lure,
            (found * (1 - FALSE_MARKS) - best) * placed,
        )
    )
    beliefs = np.empty(len(none), BELIEF)
    beliefs["confidence"] = np.maximum(none, found * placed)
    beliefs["none"] = none
    beliefs["gain"] = after - _brier(1, none, found * placed)
    beliefs["power"] = (best + KEY_ALONE * keyed * other) / ATTENTION
    beliefs["listeners"] = listeners
    return beliefs


def _brier(outcome: Floats | float, *right: Floats) -> Floats:
    """An outcome's share of the score, from its chance and its joint chances with each label."""
    return np.square(right).sum(0) / (outcome + TINY)
