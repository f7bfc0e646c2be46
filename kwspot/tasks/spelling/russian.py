"""Russian. eSpeak knows the stress; this adds the unwritten ё and the reduction of soft vowels."""

from functools import cache

from kwspot.audio import espeak
from kwspot.tasks.corpus import wordfreq_list
from kwspot.tasks.spelling.rules import Rewrite

# Few writers print ё, yet a word that is always said with it has it in one use in fifty or more.
# A smaller share means a slip, or that the plain form is another and far commoner word.
_USUAL_YO_SHARE = 0.016
_PLAIN = frozenset(["все", "всем", "ген", "темно", "чем"])
# Evenly matched pairs (осел "settled", осёл "donkey"), which only a sentence can tell apart.
_EITHER = frozenset(
    """бедра берет ведра весел гнезда жены звезды зерна озера осел признаем признает признаете
    признается признаешь семена сестры слез стекла теплом узнаем узнает узнаете узнаешь черта""".split()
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
    if word in _EITHER:
        return ""
    word = pronounceable(word)
    sounds = _REPAIR(espeak.phonemes(word, "ru"))
    return _LAST_E(sounds) if word.endswith("е") else sounds


def pronounceable(word: str) -> str:
    word = word.replace("\u0301", "").replace("\u0300", "")
    return word if word in _PLAIN else _yo_forms().get(word, word)


@cache
def _yo_forms() -> dict[str, str]:
    """From a word's plain spelling to the one with ё, learned from how often each is written."""
    shares = dict(wordfreq_list("ru", "large"))
    forms: dict[str, str] = {}
    for word, share in shares.items():
        if "ё" in word and share >= _USUAL_YO_SHARE * shares.get(
            plain := word.replace("ё", "е"), 0
        ):
            forms.setdefault(plain, word)
    return forms
