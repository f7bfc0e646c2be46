"""Russian. eSpeak knows the stress; this adds the unwritten ё and the reduction of soft vowels."""

from functools import cache

import regex

from kwspot.audio import espeak
from kwspot.tasks.corpus import wordfreq_bands
from kwspot.tasks.spelling.rules import Rewrite

# Few writers print ё, yet a word that is always said with it has it in one use in fifty or more.
# A smaller share means a slip, or that the plain form is another and far commoner word.
_USUAL_YO_SHARE = 0.016
_PLAIN = frozenset(["все", "всем", "ген", "темно", "чем"])
# Evenly matched pairs (осел "settled", осёл "donkey"), which only a sentence can tell apart.
_EITHER = regex.compile(
    "бедра|берет|ведра|весел|гнезда|жены|звезды|зерна|озера|осел|семена|сестры|слез|стекла|теплом"
    "|черта|(?:у|при)знае(?:шь|т|тся|м|те)"
)

_REPAIR = Rewrite(
    ('"', ""),
    ("ɭ", "l"),
    ("ʑ", "zʲ"),
    ("ɕ", "ʃʲ"),
    ("y", "ɨ"),
    ("dʃ", "tʃ"),
    ("l(?=nts)", ""),
    # After a soft consonant, unstressed я and а sound like и, except in endings.
    ("(?<=ʲ|(?<!ˈ)j)[aʌ](?!(?:m|mʲ[iɪ]|x|t|tsˌ?[aʌ]|jˌ?[aʌ])?$)", "ɪ"),
)
# Unlike other unstressed е, a last one keeps its sound.
_LAST_E = Rewrite(("[iɪɨ]$", "e"))


def ipa(word: str) -> str:
    if _EITHER.fullmatch(word):
        return ""
    word = pronounceable(word)
    sounds = _REPAIR(espeak.phonemes(word, "ru"))
    return _LAST_E(sounds) if word.endswith("е") else sounds


def pronounceable(word: str) -> str:
    word = word.replace("\u0301", "").replace("\u0300", "")
    return word if "е" not in word or word in _PLAIN else _yo_forms().get(word, word)


@cache
def _yo_forms() -> dict[str, str]:
    """From a word's plain spelling to the one with ё, learned from how often each is written."""
    bands = wordfreq_bands("ru", "large")
    # The rarest come first, so that of two ё forms the commoner is kept.
    found = {
        word.replace("ё", "е"): (word, share)
        for words, share in reversed(bands)
        for word in words
        if "ё" in word
    }
    plain = {word: share for words, share in bands for word in found.keys() & words}
    return {
        word: form
        for word, (form, share) in found.items()
        if share >= _USUAL_YO_SHARE * plain.get(word, 0)
    }
