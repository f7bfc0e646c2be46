"""What counts as a word: splitting text, telling when two tokens are the same, and scripts."""

import importlib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

import langcodes
import regex

from kwspot.errors import MissingExtraError
from kwspot.languages import UnknownLanguageError

_TOKEN = regex.compile(
    r"""[\p{L}\p{N}]
    (?: [\p{L}\p{M}\p{N}]
      | [-'·\u200c\u200d]+ (?=[\p{L}\p{N}])      # кто-то, don't, Persian's half space
      | (?<=\d) [.,:٫٬] (?=\d)                   # 3.14, 10:30
      | (?<=\p{Hebrew}) (?: ['׳] | ["״] (?=\p{Hebrew}) )
    )*""",
    regex.VERBOSE,
)
# Bidi marks, soft hyphens, emoji selectors and Arabic's stretching stroke say nothing.
_SILENT = regex.compile(r"(?![\u200b-\u200d])[\p{Cf}\p{Variation_Selector}ـ]")
_DISPLAY_FORMS = regex.compile(r"[\ufb00-\ufdef\ufe70-\uffef]+")
_PLAIN_JOINERS = str.maketrans("’ʼʻ‐‑", "'''--")
_HAN_KANA_THAI = regex.compile(r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]+)")

# Writers type these letters for one another, often because of their keyboard.
_PERSIAN_LETTERS = str.maketrans("يىك", "ییک")
_SAME_LETTERS: dict[str, Mapping[int, int | None]] = {
    "ar": str.maketrans("أإآٱةىیک", "ااااهييك"),
    "fa": _PERSIAN_LETTERS,
    "ur": _PERSIAN_LETTERS,
    "ru": str.maketrans("ё", "е"),
    "ro": str.maketrans("şţ", "șț"),
    "hi": str.maketrans("ँ", "ं", "़"),
}
_OPTIONAL_MARKS = regex.compile(
    r"(?<=[\p{Arabic}\p{Hebrew}])\p{Mn}+|(?<=\p{Cyrillic})[\u0300\u0301]|[\u200c\u200d]"
)

_JAPANESE_LINKS = {"て", "で", "ば", "たり", "だり"}

# Where a language is not written in just the one Unicode script that CLDR names for it.
_SCRIPTS = {
    "Hans": ("Han",),
    "Hant": ("Han",),
    "Jpan": ("Han", "Hiragana", "Katakana"),
    "Kore": ("Hangul",),
}
_LANGUAGE_SCRIPTS = {"sr": ("Cyrl", "Latn"), "sh": ("Latn",), "grc": ("Grek",), "kaa": ("Latn",)}


def split_words(text: str, language: str) -> list[str]:
    """The spoken tokens of `text` in order, in NFC, with their case and without punctuation.

    Numbers stay tokens. Chinese, Japanese and Thai need the `asian` extra.
    """
    text = _DISPLAY_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    text = unicodedata.normalize("NFC", _SILENT.sub("", text)).translate(_PLAIN_JOINERS)
    if segment := _SEGMENTERS.get(language):
        text = _HAN_KANA_THAI.sub(lambda run: f" {' '.join(segment(run[0]))} ", text)
    return _TOKEN.findall(text)


@lru_cache(maxsize=200_000)
def fold(word: str, language: str) -> str:
    """The form under which two tokens are the same word. It is for comparing, not for showing."""
    word = _OPTIONAL_MARKS.sub("", lower(word, language).casefold())
    word = word.translate(_SAME_LETTERS.get(language, {}))
    return unicodedata.normalize("NFC", word)


def lower(word: str, language: str) -> str:
    """The word in NFC and lower case, as the corpus has it. In Turkish, I is the capital of ı."""
    word = unicodedata.normalize("NFC", word).translate(_PLAIN_JOINERS).replace("İ", "i")
    return (word.replace("I", "ı") if language in ("tr", "az") else word).lower()


def in_own_script(word: str, language: str) -> bool:
    """Whether `word` is all letters of the language's script: no digit, emoji or foreign name."""
    return _own_script(language).fullmatch(word) is not None


@cache
def scripts(language: str) -> tuple[str, ...]:
    """The Unicode scripts that the language is written in."""
    if language in _LANGUAGE_SCRIPTS:
        return _LANGUAGE_SCRIPTS[language]
    if not (language.isalpha() and len(language) <= 3 and langcodes.tag_is_valid(language)):
        raise UnknownLanguageError(f"{language!r} is not a language code. Use one such as 'ru'.")
    script = langcodes.get(language, normalize=False).maximize().script or "Latn"
    return _SCRIPTS.get(script, (script,))


def asian_package(name: str) -> ModuleType:
    """Import a package of the `asian` extra."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise MissingExtraError("Reading Chinese, Japanese or Thai", "asian") from error


@cache
def japanese_tagger() -> Any:
    """MeCab with IPAdic, the pair that also cut wordfreq's Japanese list."""
    return asian_package("fugashi").GenericTagger(asian_package("ipadic").MECAB_ARGS)


@cache
def _own_script(language: str) -> regex.Pattern[str]:
    letter = "".join(rf"\p{{Script={script}}}" for script in scripts(language))
    letters = rf"(?:(?=[\p{{L}}\p{{M}}])[{letter}\p{{Inherited}}ー])+"
    return regex.compile(rf"(?=\p{{L}}){letters}(?:[-'·׳\u200c\u200d]{letters})*")


def _chinese_words(text: str) -> Iterable[str]:
    return asian_package("rjieba").cut(text)


def _japanese_words(text: str) -> Iterable[str]:
    """MeCab's pieces, with a verb's or adjective's endings joined back on (使っ + て)."""
    words: list[str] = []
    inflecting = False
    for node in japanese_tagger()(text):
        part, kind = node.feature[:2]
        if inflecting and (part == "助動詞" or kind == "接尾" or node.surface in _JAPANESE_LINKS):
            words[-1] += node.surface
        else:
            words.append(node.surface)
        inflecting = part in ("動詞", "形容詞", "助動詞")
    return words


def _thai_words(text: str) -> Iterable[str]:
    return asian_package("pythainlp.tokenize").word_tokenize(text)


_SEGMENTERS: dict[str, Callable[[str], Iterable[str]]] = {
    "zh": _chinese_words,
    "yue": _chinese_words,
    "ja": _japanese_words,
    "th": _thai_words,
}
