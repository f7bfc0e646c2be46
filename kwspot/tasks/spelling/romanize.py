"""Spell words as they sound, and prepare them for eSpeak.

Each word is read into IPA, by this package's module for its language, else by eSpeak's voice,
else letter by letter. `respell` then writes the IPA in plain letters, alike for every language.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

import regex

from kwspot.audio import espeak
from kwspot.languages import language_code
from kwspot.tasks.spelling import (
    arabic,
    chinese,
    hebrew,
    japanese,
    korean,
    letters,
    russian,
    thai,
    voices,
)
from kwspot.tasks.spelling.respell import respell
from kwspot.tasks.words import in_own_script, lower, split_words

_READERS: dict[str, Callable[[str], str]] = {
    "ar": arabic.ipa,
    "he": hebrew.ipa,
    "ja": japanese.ipa,
    "ko": korean.ipa,
    "ru": russian.ipa,
    "th": thai.ipa,
    "zh": chinese.ipa,
}
_FOR_ESPEAK: dict[str, Callable[[str], str]] = {
    "ar": arabic.pronounceable,
    "ja": japanese.pronounceable,
    "ru": russian.pronounceable,
    "zh": chinese.pronounceable,
}
# These voices are stubs that misread most words.
_POOR_VOICES = {"chr", "fo", "hak", "he", "ht", "kaa", "mt", "my", "shn", "th"}
# Swahili's alphabet is almost exactly that of our spellings, so its voice can read them out.
_STAND_IN_VOICE = "sw"
_LONGEST_WORD = 64
# Consonants alone are an abbreviation (km, т), said in ways that the letters do not show. But in
# some languages r, l or w can carry a syllable (Czech krk, Welsh cwm).
_CONSONANTS = regex.compile("[b-df-hj-np-tv-xzб-джзк-нп-тф-щ]+")
_VOWELLESS_WORDS = {"bs", "cs", "cy", "hr", "mk", "sh", "sk", "sl", "sr"}


def romanize(words: Iterable[str], *, language: str) -> list[str]:
    """A lower-case ASCII spelling of each word as it sounds; "" where it cannot be read."""
    if isinstance(words, str):
        raise TypeError("romanize takes a list of words, not one string")
    language = language_code(language)
    return [_spell(word, language) for word in words]


def romanize_lines(text: str, *, language: str) -> list[tuple[str, str]]:
    """Each line of `text` with its spelling. Of a tab-separated line, only the first cell is read.

    A line may have punctuation or several words. It has a spelling only if each word has.
    """
    language = language_code(language)
    rows = []
    for line in text.splitlines():
        entry = line.split("\t")[0].strip()
        words = [entry] if in_own_script(entry, language) else split_words(entry, language)
        spellings = romanize(words, language=language)
        rows.append((entry, " ".join(spellings) if all(spellings) else ""))
    return rows


@lru_cache(maxsize=200_000)
def pronounceable(word: str, language: str) -> str:
    """The text that makes the voice `voice_for(language)` say the word as well as it can."""
    plain = lower(word, language)
    if not _is_word(plain, language):
        return word
    if voice_for(language) != language:
        return _spell(word, language) or word
    if language in _FOR_ESPEAK:
        return _FOR_ESPEAK[language](plain)
    return voices.pronounceable(plain, language)


def voice_for(language: str) -> str:
    """The eSpeak voice that reads what `pronounceable` returns. Every language has one."""
    usable = espeak.has_voice(language) and language not in _POOR_VOICES
    return language if usable else _STAND_IN_VOICE


@lru_cache(maxsize=200_000)
def _spell(word: str, language: str) -> str:
    word = lower(word, language)
    if not _is_word(word, language):
        return ""
    if language in _READERS:
        ipa = _READERS[language](word)
    elif voice_for(language) == language and language not in letters.ALPHABETS:
        ipa = voices.ipa(word, language)
    else:
        ipa = letters.ipa(word, language)
    spelling = respell(ipa)
    return spelling if regex.search("[aeiou]", spelling) else ""


def _is_word(word: str, language: str) -> bool:
    if len(word) > _LONGEST_WORD or not in_own_script(word, language):
        return False
    return language in _VOWELLESS_WORDS or not _CONSONANTS.fullmatch(word)
