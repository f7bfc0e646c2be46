"""When a listener could take one word for another.

Words are compared as written, as spelled for workers, and by a coarse sound in which voicing,
length and neighbouring vowels are lost: someone who does not know the language misses those first.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

_SIMILARITY = Levenshtein.normalized_similarity  # 1 - edits / length
ALIKE = 0.65  # from here up
_RUN_ON_ALIKE = 82  # the same in percent, for a stretch of speech that ignores word boundaries

_DIGRAPHS = {"ee": "i", "oo": "u", "sh": "S", "zh": "S", "ch": "C", "kh": "h", "gh": "h"}
_DIGRAPH = re.compile("|".join(_DIGRAPHS))
_NEIGHBOURS = str.maketrans("bdgqzvwjeyo", "ptkksffCiiu", " -'")
_DOUBLED = re.compile(r"(.)\1+")


@dataclass(frozen=True)
class Word:
    """A word or phrase in each form that a task needs."""

    native: str  # in its own script, in lower case
    spelling: str  # what workers read
    letters: str  # folded and run together, for comparing
    sound: str


def sound_of(spelling: str) -> str:
    """The coarse sound of a spelling: "rad" and "raat" share one."""
    single = _DIGRAPH.sub(lambda pair: _DIGRAPHS[pair[0]], spelling)
    return _DOUBLED.sub(r"\1", single.translate(_NEIGHBOURS))


class Words:
    """Words that a further one must be told from: those of a clip, or a task's options."""

    def __init__(self, words: Sequence[Word]) -> None:
        self._letters = [word.letters for word in words]
        self._spellings = [word.spelling for word in words]
        self._sounds = [word.sound for word in words]
        self._written, self._heard = "".join(self._letters), sound_of("".join(self._spellings))

    def hold(self, word: Word) -> bool:
        """Whether `word` is among them, or lies inside one or across two."""
        return word.letters in self._written or word.sound in self._heard

    def resemble(self, word: Word) -> bool:
        """Whether they hold `word`, one lies inside it, or they look or sound like it."""
        return (
            self.hold(word)
            or any(len(part) > 2 and part in word.letters for part in self._letters)
            or any(len(part) > 3 and part in word.sound for part in self._sounds)
            or _any_alike(word.sound, self._sounds)
            or _any_alike(word.letters, self._letters)
            or _any_alike(word.spelling, self._spellings)
            or (
                len(self._heard) > len(word.sound)
                and fuzz.partial_ratio(word.sound, self._heard, score_cutoff=_RUN_ON_ALIKE) > 0
            )
        )

    def similarity(self, words: Iterable[Word], *, besides: Iterable[Word] = ()) -> list[float]:
        """How much each of `words` sounds like the nearest of these, from 0 to 1.

        The nearest one to each word in `besides` does not count.
        """
        targets = list(self._sounds)
        for word in besides:
            if nearest := process.extractOne(word.sound, targets, scorer=_SIMILARITY):
                del targets[nearest[2]]
        table = process.cdist([word.sound for word in words], targets, scorer=_SIMILARITY)
        return table.max(axis=1, initial=0).tolist()


def _any_alike(form: str, others: list[str]) -> bool:
    return process.extractOne(form, others, scorer=_SIMILARITY, score_cutoff=ALIKE) is not None
