"""Tasks for utterances whose text is known, so that each has a key."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from kwspot.tasks import balance
from kwspot.tasks.distractors import Deck, shuffled
from kwspot.tasks.records import Design, Keyword, OnDrop, Task
from kwspot.tasks.sounds import Word, Words
from kwspot.tasks.utterances import Utterance
from kwspot.tasks.vocabulary import Vocabulary
from kwspot.terms import NONE

MIN_SECONDS = 0.2  # a shorter word is hard to hear, and harder to mark
MIN_LISTED_SECONDS = 0.1  # for a word that the user asked for
LIKELY, SURE = 0.5, 0.9  # the aligner's confidence from which a word is used, and preferred
_ADJOINING = 0.5  # seconds between clips below which a word could spill from one to the other

# An utterance's number, and the keyword to ask about or None.
_Plan = tuple[int, Keyword | None]


@dataclass(frozen=True)
class KeyedTasks:
    """Makes the tasks of one language. `owed` is as in `balance`."""

    utterances: Sequence[Utterance]
    vocabulary: Vocabulary
    design: Design
    rng: np.random.Generator
    on_drop: OnDrop
    owed: float = 0.0

    def of_any_words(self) -> list[Task]:
        """`tasks_per_utterance` tasks for each utterance, with keywords chosen at random."""
        each, size = self.design.tasks_per_utterance, self.design.options
        hands = []  # for each task, the keywords that it could have
        for number in range(len(self.utterances)):
            found = shuffled(self._candidates(number), self.rng)
            hands += [(number, found[turn::each]) for turn in range(each)]
        hands = self._within_share(hands)
        stock = [hand for _, hand in hands if hand]
        if not stock:
            for number, _ in hands:
                self.on_drop(number, "has no word that could be a keyword")
            return []
        durations = np.array([self._duration(number) for number, _ in hands])
        possible = np.array([bool(hand) for _, hand in hands])
        keyed = balance.choose_keyed(durations, possible, self._share, self.owed, self.rng)
        plans: list[_Plan] = []
        cards = []
        for (number, hand), has_keyword in zip(hands, keyed, strict=True):
            hand = hand or stock[self.rng.integers(len(stock))]
            drawn = shuffled(list(islice(cycle(hand), size)), self.rng)
            plans.append((number, drawn.pop() if has_keyword else None))
            cards += [keyword.word for keyword in drawn]
        return self._dealt(plans, cards)

    def of_listed_words(self, listed: Sequence[Word]) -> list[Task]:
        """A task wherever a `listed` word is said, and their share of tasks without one."""
        by_letters = {word.letters: word for word in listed}
        longest = max(map(len, by_letters), default=0)
        plans: list[_Plan] = []
        silent = []
        for number in range(len(self.utterances)):
            found = list(self._occurrences(number, by_letters, longest))
            plans += [(number, keyword) for keyword in self._markable(number, found)]
            if not found:
                silent.append(number)
        keys = [keyword.word for _, keyword in plans if keyword]
        if not keys:
            return []
        missing = max(round((len(keys) - self.owed) / self._share) - len(keys), 0)
        models = list(islice(cycle(shuffled([number for number, _ in plans], self.rng)), missing))
        # A clip with a keyword is asked about other words too, if no clip without one is as long.
        durations = list(map(self._duration, range(len(self.utterances))))
        plans += [(number, None) for number in balance.like_in_length(models, silent, durations)]
        slots = len(plans) * self.design.options - len(keys)
        return self._dealt(plans, list(islice(cycle(shuffled(keys, self.rng)), slots)), listed)

    @property
    def _share(self) -> float:
        return 1 - self.design.none_share

    def _duration(self, number: int) -> float:
        return self.utterances[number].end - self.utterances[number].start

    def _words(self, number: int) -> list[Word]:
        return [self.vocabulary.word(word) for word in self.utterances[number].words]

    def _margins(self, number: int) -> tuple[list[Word], list[Word]]:
        """The words just before and after the clip, which an imperfect cut would let in."""

        def adjoin(first: int) -> bool:
            if not 0 <= first < len(self.utterances) - 1:
                return False
            one, other = self.utterances[first], self.utterances[first + 1]
            return one.clip.parent == other.clip.parent and other.start - one.end < _ADJOINING

        before = self._words(number - 1)[-2:] if adjoin(number - 1) else []
        return before, self._words(number + 1)[:2] if adjoin(number) else []

    def _keyword(self, number: int, word: Word, first: int, last: int) -> Keyword:
        spans, confidences = self.utterances[number].spans, self.utterances[number].confidences
        if spans is None or confidences is None:
            return Keyword(word)
        return Keyword(word, spans[first][0], spans[last][1], min(confidences[first : last + 1]))

    def _candidates(self, number: int) -> list[Keyword]:
        """The utterance's words that make good keywords: said once, distinct and long enough."""
        words = self._words(number)
        before, after = self._margins(number)
        found = [
            keyword
            for at, word in enumerate(words)
            if self.vocabulary.suits(word)
            and _is_clear(keyword := self._keyword(number, word, at, at), MIN_SECONDS)
            and not Words(before + words[:at] + words[at + 1 :] + after).resemble(word)
        ]
        # Unlisted words are often names, whose spelling may not match how they are said.
        common = [keyword for keyword in found if self.vocabulary.is_listed(keyword.word)]
        sure = [keyword for keyword in common if (keyword.confidence or 0) >= SURE]
        enough = self.design.tasks_per_utterance
        return next((tier for tier in (sure, common) if len(tier) >= enough), found)

    def _within_share(
        self, hands: list[tuple[int, list[Keyword]]]
    ) -> list[tuple[int, list[Keyword]]]:
        """Without the shortest of the empty hands, if there are too many to keep the share."""
        possible = np.array([bool(hand) for _, hand in hands], bool)
        empty = sorted(np.flatnonzero(~possible), key=lambda at: self._duration(hands[at][0]))
        dropped = set(empty[: balance.surplus(possible, self._share, self.owed)])
        stocked = {number for number, hand in hands if hand}
        for number in (hands[at][0] for at in sorted(dropped)):
            other = "other " if number in stocked else ""
            self.on_drop(number, f"has no {other}word that could be a keyword")
        return [hand for at, hand in enumerate(hands) if at not in dropped]

    def _occurrences(
        self, number: int, by_letters: dict[str, Word], longest: int
    ) -> Iterator[tuple[Word, int, int]]:
        """Each listed word or phrase in the utterance, with its first and last word's place."""
        words = self._words(number)
        for first in range(len(words)):
            letters = ""
            for last in range(first, len(words)):
                if len(letters := letters + words[last].letters) > longest:
                    break
                if letters in by_letters:
                    yield by_letters[letters], first, last

    def _markable(self, number: int, found: list[tuple[Word, int, int]]) -> Iterator[Keyword]:
        words = self._words(number)
        counts = Counter(word for word, _, _ in found)
        for word, first, last in {place[0]: place for place in found}.values():
            keyword = self._keyword(number, word, first, last)
            others = words[:first] + words[last + 1 :]
            if counts[word] > 1 or any(word.letters in other.letters for other in others):
                self.on_drop(number, f"says '{word.native}' more than once, or in another word too")
            elif not _is_clear(keyword, MIN_LISTED_SECONDS):
                self.on_drop(number, f"says '{word.native}' too briefly or unclearly to mark")
            else:
                yield keyword

    def _dealt(
        self, plans: list[_Plan], cards: list[Word], spare: Sequence[Word] = ()
    ) -> list[Task]:
        keys = [keyword.word for _, keyword in plans if keyword]
        closeness = 0.5 if self.design.closeness is None else self.design.closeness
        deck = Deck(cards, keys, self.vocabulary, self.rng, closeness=closeness, spare=spare)
        spoken = {number: self._around(number) for number, _ in plans}
        dealt = [[keyword.word] if keyword else [] for _, keyword in plans]
        # Slot by slot in random order, so that no task is left with all the cards that fit badly.
        slots = [
            at for at, words in enumerate(dealt) for _ in range(self.design.options - len(words))
        ]
        for at in shuffled(slots, self.rng):
            dealt[at].append(deck.deal(spoken[plans[at][0]], dealt[at]))
        tasks = []
        for (number, keyword), words in zip(plans, dealt, strict=True):
            options = tuple(shuffled(words, self.rng))
            tasks.append(
                Task(number, options, options.index(keyword.word) if keyword else NONE, keyword)
            )
        return shuffled(tasks, self.rng)  # nor does their order show which have keywords

    def _around(self, number: int) -> Words:
        before, after = self._margins(number)
        return Words(before + self._words(number) + after)


def _is_clear(keyword: Keyword, seconds: float) -> bool:
    """Whether it lasts that long and is likely where the aligner says. Unaligned words pass."""
    if keyword.start is None or keyword.end is None or keyword.confidence is None:
        return True
    return keyword.end - keyword.start >= seconds and keyword.confidence >= LIKELY
