"""The words of one language that tasks can offer."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import regex

from kwspot.audio import espeak
from kwspot.tasks.corpus import corpus
from kwspot.tasks.sounds import Word, sound_of
from kwspot.tasks.spelling.respell import respell
from kwspot.tasks.spelling.romanize import romanize, voice_for
from kwspot.tasks.swearing import is_swearing, reads_as_swearing
from kwspot.tasks.words import fold, lower

# In letters of the spelling. Shorter words hide in any speech; longer ones tire the reader.
SHORTEST, LONGEST = 4, 18

_STAND_IN_SPREAD = 20  # centibels
_UNWRITTEN = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_VOICE_CHANGE = regex.compile(r"\([\w-]+\)")  # eSpeak's "(en)"


class Vocabulary:
    """Spells words, and finds others like them in the language's corpus or the user's `words`."""

    def __init__(
        self, language: str, rng: np.random.Generator, words: Mapping[str, float] | None = None
    ) -> None:
        self.language, self._rng, self._own = language, rng, words
        self._words: dict[str, Word] = {}
        self._showable: set[Word] = set()
        # The study's own words, with their spellings where those have been worked out.
        self.heard: dict[str, str | None] = {}

    def word(self, text: str) -> Word:
        """A word or phrase in all its forms. One that cannot be read gets a rough spelling."""
        if text not in self._words:
            tokens = text.split() or [text]
            spellings = [self._spell(token) for token in tokens]
            spelling = " ".join(spellings) if all(spellings) else self._rough_spelling(text)
            letters = _UNWRITTEN.sub("", fold(text, self.language))
            word = Word(lower(text, self.language), spelling, letters, sound_of(spelling))
            self._words[text] = word
            rude = any(is_swearing(token, self.language) for token in tokens)
            if all(spellings) and not rude and not any(map(reads_as_swearing, spellings)):
                self._showable.add(word)
        return self._words[text]

    def can_show(self, word: Word) -> bool:
        """Whether its spelling can be trusted, and offends in neither language."""
        return word in self._showable

    def suits(self, word: Word) -> bool:
        """Whether it makes a good option. Keywords and distractors pass this same test."""
        return self.can_show(word) and SHORTEST <= len(word.spelling) <= LONGEST

    def is_listed(self, word: Word) -> bool:
        return word.native in self._shares

    def twins(self, word: Word, *, spread: int = 0) -> Iterator[Word]:
        """Corpus words as long as `word` in both scripts, and within `spread` centibels of it."""
        if self.is_listed(word):
            for native in self._near(word, spread):
                twin = self.word(native)
                if len(twin.spelling) == len(word.spelling) and twin != word and self.suits(twin):
                    yield twin

    def stand_ins(self, word: Word) -> Iterator[Word]:
        """The corpus, then the study's own words: in a fixed order, the most like `word` first."""
        yield from self.twins(word, spread=_STAND_IN_SPREAD)
        level, size = self._level(word), len(word.native)
        cells = sorted(self._cells, key=lambda cell: (abs(cell[1] - size), abs(cell[0] - level)))
        natives = (native for cell in cells for native in self._cells[cell])
        yield from filter(self.suits, map(self.word, natives))
        heard = sorted(self.heard, key=lambda token: (abs(len(token) - size), token))
        yield from filter(self.suits, map(self.word, heard))

    def _spell(self, token: str) -> str:
        known = self.heard.get(token)
        return romanize([token], language=self.language)[0] if known is None else known

    def _near(self, word: Word, spread: int) -> Iterator[str]:
        level = self._level(word)
        for step in sorted(range(-spread, spread + 1), key=abs):
            yield from self._cells.get((level + step, len(word.native)), ())

    def _level(self, word: Word) -> int:
        return _centibels(self._shares.get(word.native, 1e-6))

    @cached_property
    def _shares(self) -> Mapping[str, float]:
        return self._own or corpus(self.language)

    @cached_property
    def _cells(self) -> dict[tuple[int, int], list[str]]:
        """The corpus by frequency and length, each cell in random order."""
        cells, natives = defaultdict(list), list(self._shares)
        for at in self._rng.permutation(len(natives)).tolist():
            native = natives[at]
            cells[_centibels(self._shares[native]), len(native)].append(native)
        return dict(cells)

    def _rough_spelling(self, text: str) -> str:
        """How a number or a foreign name may sound. It keeps distractors away, and is not shown."""
        ipa = _VOICE_CHANGE.sub("", espeak.phonemes(text, voice_for(self.language)))
        return respell(ipa) or "".join(map(respell, ipa))


def _centibels(share: float) -> int:
    """Frequency in wordfreq's own steps."""
    return round(100 * math.log10(share))
