"""Spell words as they sound, and prepare them for eSpeak."""

from collections.abc import Iterable
from functools import lru_cache

from kwspot.audio import espeak
from kwspot.tasks.spelling.respell import respell
from kwspot.tasks.words import in_own_script, lower


def romanize(words: Iterable[str], *, language: str) -> list[str]:
    """A lower-case ASCII spelling of each word as it sounds; "" where it cannot be read."""
    return [_spell(word, language) for word in words]


def pronounceable(word: str, language: str) -> str:
    """The text that makes eSpeak's voice `voice_for(language)` say the word rightly."""
    return word


def voice_for(language: str) -> str:
    """The eSpeak voice that reads what `pronounceable` returns. Every language has one."""
    return language if espeak.has_voice(language) else "sw"


@lru_cache(maxsize=200_000)
def _spell(word: str, language: str) -> str:
    word = lower(word, language)
    if not in_own_script(word, language):
        return ""
    ipa = espeak.phonemes(word, voice_for(language))
    return "" if "(" in ipa else respell(ipa, {"y": "i", "ɭ": "l"} if language == "ru" else {})
