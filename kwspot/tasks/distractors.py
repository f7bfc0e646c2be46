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
from functools import cache
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from kwspot.tasks.sounds import Word, Words
from kwspot.tasks.vocabulary import Vocabulary

Item = TypeVar("Item")

_LOOK_AHEAD = 200  # cards tried for one slot
# The easiest distractor is the least alike of a few words, and the hardest the most alike of many.
_EASIEST_OF, _HARDEST_OF = 6, 200
_CLOSE_SPREAD = 25  # centibels of frequency given up for that many words


class TooFewWordsError(Exception):
    """Neither the study's text nor a corpus can fill a task."""


class Deck:
    """Deals `cards` as distractors. `keys` are the words that were taken out.

    `closeness` above 0.5 prefers words that sound like the clip's, and below it words that do
    not. `spare` words are used when no card fits.
    """

    def __init__(
        self,
        cards: Sequence[Word],
        keys: Sequence[Word],
        vocabulary: Vocabulary,
        rng: np.random.Generator,
        *,
        closeness: float,
        spare: Sequence[Word] = (),
    ) -> None:
        self._vocabulary, self._rng, self._hard = vocabulary, rng, closeness > 0.5
        self._choices = round(
            (_HARDEST_OF if self._hard else _EASIEST_OF) ** abs(2 * closeness - 1)
        )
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

        @cache  # a short keyword list makes a deck of few words
        def fits(word: Word) -> bool:
            return not (spoken.resemble(word) or offered.resemble(word))

        def best(words: Iterator[Word]) -> Word | None:
            choices = list(islice(words, self._choices))
            if len(choices) > 1:
                # Each option answers to another spoken word, or some would resemble each other.
                likeness = dict(
                    zip(choices, spoken.similarity(choices, besides=options), strict=True)
                )
                choices.sort(key=likeness.__getitem__, reverse=self._hard)
            return next(filter(fits, chain(choices, words)), None)

        model = self._order.pop()
        for length in sorted(self._piles, key=lambda size: abs(size - len(model.spelling))):
            pile = self._piles[length]
            top = pile[: -_LOOK_AHEAD - 1 : -1]
            if card := best(iter(top)):
                del pile[-1 - top.index(card)]
                return self._from_corpus(card, best) if self._shown[card] == 1 else card
        again = (self._all[at] for at in self._rng.integers(len(self._all), size=_LOOK_AHEAD))
        last_resort = chain(again, self._spare, self._vocabulary.stand_ins(model))
        return first_fitting(last_resort, fits)

    def _from_corpus(self, card: Word, best: Callable[[Iterator[Word]], Word | None]) -> Word:
        twins = self._vocabulary.twins(card, spread=_CLOSE_SPREAD * self._choices // _HARDEST_OF)
        word = best(chain((twin for twin in twins if twin not in self._shown), [card])) or card
        self._shown[word] = 1
        return word


def first_fitting(words: Iterable[Word], fits: Callable[[Word], bool]) -> Word:
    for word in filter(fits, words):
        return word
    raise TooFewWordsError


def shuffled(items: Sequence[Item], rng: np.random.Generator) -> list[Item]:
    return [items[at] for at in rng.permutation(len(items)).tolist()]
