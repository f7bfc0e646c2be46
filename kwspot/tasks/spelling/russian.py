"""Russian. eSpeak knows the stress; this adds the unwritten ё and the reduction of soft vowels."""

from functools import cache

from kwspot.audio import espeak
from kwspot.tasks.corpus import wordfreq_list
from kwspot.tasks.spelling.rules import Rewrite

# Writers who print ё are a minority. Where a word always has it, its ё form is still about a
# quarter of its uses; a far smaller share means that the plain form is another, commoner word.
_USUAL_YO_SHARE = 0.06
# Pairs too evenly matched for that (осел "settled", осёл "donkey"). Only a sentence can tell.
_EITHER = frozenset(
    """берет ведра весел жены звезды озера осел передохнем признаем признает признаете признается
    признаешь сестры села слез стекла узнаем узнает узнаете узнаешь""".split()
)

_REPAIR = Rewrite(
    ('"', ""),
    ("ɭ", "l"),
    ("ʑ", "zʲ"),
    ("ɕ", "ʃʲ"),
    ("y", "ɨ"),
    ("dʃ", "tʃ"),
    # After a soft consonant, unstressed я and а sound like и, except in endings.
    ("(?<=ʲ|(?<!ˈ)j)[aʌ](?!(?:m|mʲ[iɪ]|x|t|tsˌ?[aʌ]|jˌ?[aʌ])?$)", "ɪ"),
)
_FINAL_E = Rewrite(("(?<![ʃʒ]ˌ?|tsˌ?)[iɪ]$", "e"))


def ipa(word: str) -> str:
    if word in _EITHER:
        return ""
    word = pronounceable(word)
    sounds = _REPAIR(espeak.phonemes(word, "ru"))
    return _FINAL_E(sounds) if word.endswith("е") else sounds


def pronounceable(word: str) -> str:
    word = word.replace("\u0301", "").replace("\u0300", "")
    return word if word == "все" else _yo_forms().get(word, word)


@cache
def _yo_forms() -> dict[str, str]:
    """From a word's plain spelling to the one with ё, learned from how often each is written."""
    shares = dict(wordfreq_list("ru", "large"))
    forms: dict[str, str] = {}
    for word, share in shares.items():
        if "ё" in word and share >= _USUAL_YO_SHARE * shares.get(plain := word.replace("ё", "е"), 0):
            forms.setdefault(plain, word)
    return forms
