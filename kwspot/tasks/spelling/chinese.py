"""Mandarin, through pinyin. Pinyin's own letters mislead (x, q, c, zh), so they are respelled."""

import regex

from kwspot.tasks.spelling.rules import Rewrite
from kwspot.tasks.words import asian_package

# Alone, each of these has two common readings.
_EITHER = frozenset("行长長重得地还還着著调調传傳藏朝降弹彈曾差乐樂省薄便率觉覺系校角")

_SOUNDS = Rewrite(
    (r"(?<![iuy])e5", "ə"),
    (r"\d", ""),
    (r"(?<=\b[jqxy])u", "v"),
    (r"(?<=[zcs]h|r)i\b", "ɚ"),
    (r"(?<=[zcs])i\b", "ɯ"),
    (r"(?<=[iyv])an\b", "en"),
    (r"(?<![iyv])e\b", "ɤ"),
    (r"ui\b", "wei"),
    (r"iu\b", "iou"),
    ("ong", "uŋ"),
    ("ng", "ŋ"),
    ("ao", "au"),
    ("^yi", "i"),
    ("^wu", "u"),
    (r"\b(?:zh|ch|j|q)", "tʃ"),
    (r"\b(?:sh|x)", "ʃ"),
    (r"\b[zc]", "ts"),
    # The plain stops are voiceless.
    ("b", "p"),
    ("d", "t"),
    ("g", "k"),
    (r"y|(?<!ʃ)i(?=[aeou])", "j"),
    (r"(?<!j)[uv](?=[aeo])", "w"),
    ("v", "u"),
    (r"(?<=([aiu])) (?=\1)", "ʔ"),
)


def ipa(word: str) -> str:
    syllables = pronounceable(word)
    if word in _EITHER or not regex.fullmatch(r"[a-z\d ]+", syllables):
        return ""
    return _SOUNDS(syllables)


def pronounceable(word: str) -> str:
    """Pinyin with tone numbers, as eSpeak's voice wants it."""
    pypinyin = asian_package("pypinyin")
    return " ".join(pypinyin.lazy_pinyin(word, pypinyin.Style.TONE3, neutral_tone_with_five=True))
