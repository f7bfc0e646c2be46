"""Distractors that nothing but listening tells from keywords.

Matching a keyword's length and frequency is not enough: keywords also recur with a talk's topic,
and have the endings of real speech. So every task, with a keyword or without, puts words that
could have been its keyword into one deck, as many as it has options. The keywords are taken out,
and the rest are dealt to other tasks. How often a word is shown, and what it looks like, then say
nothing about whether it is the keyword. A word that would be shown only once gives way to a corpus
word of the same length and frequency.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from kwspot.tasks.sounds import ALIKE, Word, Words
from kwspot.tasks.vocabulary import Vocabulary

Item = TypeVar("Item")

_LOOK_AHEAD = 200  # cards or corpus words weighed for one slot
_CLOSE_SPREAD = 25  # centibels of frequency given up for a wider choice of sounds
_FARTHEST = 0.15  # the similarity that closeness 0 aims at


class TooFewWordsError(Exception):
    """Neither the study's text nor a corpus can fill a task."""


class Deck:
    """Deals `cards` as distractors. `keys` are the words that were taken out.

    `closeness`, from 0 to 1, asks for words that sound ever more like the clip's; `spare` words
    are used when no card fits.
    """

    def __init__(
        self,
        cards: Sequence[Word],
        keys: Sequence[Word],
        vocabulary: Vocabulary,
        rng: np.random.Generator,
        *,
        closeness: float | None = None,
        spare: Sequence[Word] = (),
    ) -> None:
        self._vocabulary, self._closeness, self._rng = vocabulary, closeness, rng
        self._shown = Counter(chain(cards, keys))
        self._all = shuffled([*cards, *keys], rng)
        self._spare = shuffled(spare, rng)
        # Lengths come in a fixed order, so that choosing by sound cannot favour short words.
        self._order = shuffled(cards, rng)
        self._piles: defaultdict[int, list[Word]] = defaultdict(list)
        for card in self._order:
            self._piles[len(card.spelling)].append(card)

    def deal(self, spoken: Words, options: Sequence[Word]) -> Word:
        """One more distractor for a clip, unlike all that is `spoken` and the other `options`."""
        offered = Words(options)

        def fits(word: Word) -> bool:
            return not (spoken.resemble(word) or offered.resemble(word))

        model = self._order.pop()
        for length in sorted(self._piles, key=lambda size: abs(size - len(model.spelling))):
            pile = self._piles[length]
            top = pile[: -_LOOK_AHEAD - 1 : -1]
            if card := self._best(top, spoken, fits):
                del pile[-1 - top.index(card)]
                return self._from_corpus(card, spoken, fits) if self._shown[card] == 1 else card
        again = (self._all[at] for at in self._rng.integers(len(self._all), size=_LOOK_AHEAD))
        last_resort = chain(again, self._spare, self._vocabulary.stand_ins(model))
        return first_fitting(last_resort, fits)

    def _from_corpus(self, card: Word, spoken: Words, fits: Callable[[Word], bool]) -> Word:
        spread = 0 if self._closeness is None else _CLOSE_SPREAD
        twins = self._vocabulary.twins(card, spread=spread)
        unused = islice((twin for twin in twins if twin not in self._shown), _LOOK_AHEAD)
        word = self._best(chain(unused, [card]), spoken, fits) or card
        self._shown[word] = 1
        return word

    def _best(
        self, words: Iterable[Word], spoken: Words, fits: Callable[[Word], bool]
    ) -> Word | None:
        return next(filter(fits, self._by_closeness(words, spoken)), None)

    def _by_closeness(self, words: Iterable[Word], spoken: Words) -> Iterator[Word]:
        if self._closeness is None:
            return iter(words)
        words = list(words)
        wanted = _FARTHEST + self._closeness * (ALIKE - _FARTHEST)
        misses = np.abs(np.array(spoken.similarity(words)) - wanted)
        return (words[at] for at in np.argsort(misses, kind="stable"))


def first_fitting(words: Iterable[Word], fits: Callable[[Word], bool]) -> Word:
    for word in filter(fits, words):
        return word
    raise TooFewWordsError


def shuffled(items: Sequence[Item], rng: np.random.Generator) -> list[Item]:
    return [items[at] for at in rng.permutation(len(items)).tolist()]
