"""Arabic, whose writing leaves out the short vowels.

They come from the writer if marked, else from the grammar's closed classes, else from eSpeak's
dictionary and a small neural diacritiser. Case endings depend on the sentence and are often unsaid,
so they are dropped; fixed endings (a past verb's -a, an adverb's -an, a pronoun's vowel) stay.
"""

from functools import lru_cache

import regex

from kwspot.audio import espeak
from kwspot.tasks.corpus import corpus, frequency
from kwspot.tasks.spelling.arabic_marks import AN, MARK, A, read_marks, write_marks
from kwspot.tasks.spelling.rules import Rewrite, table

_PLAIN_LETTERS = Rewrite(
    ("ٱ", "ا"),
    ("ی", "ي"),
    ("ک", "ك"),
    ("\u0670", A),
    (rf"(?!{MARK})[\p{{M}}\u200c\u200d]", ""),
)

_PRONOUNS = table("ه=hu ها=haː هما=humaː هم=hum هن=hunna ك=ka كم=kum نا=naː")
_PREPOSITIONS = table(
    """أمام=ʔamaːma بعد=baʕda بين=bajna تجاه=tuɟaːha تحت=taħta حول=ħawla خلف=χalfa دون=duːna عن=ʕan
    عند=ʕinda فوق=fawqa في=fiː قبل=qabla مع=maʕa من=min نحو=naħwa"""
)
_BEFORE_PRONOUNS = _PREPOSITIONS | table(
    """ب=bi ل=la إلي=ʔilaj علي=ʕalaj لدي=ladaj أن=ʔanna إن=ʔinna كأن=kaʔanna لأن=liʔanna
    لكن=laːkinna لعل=laʕalla"""
)
_AFTER_I = Rewrite(("(?<=iː?|j)hu", "hi"))
_FUNCTION_WORDS = (
    {
        host + pronoun: _AFTER_I(host_sounds + pronoun_sounds)
        for host, host_sounds in _BEFORE_PRONOUNS.items()
        for pronoun, pronoun_sounds in _PRONOUNS.items()
    }
    | _PREPOSITIONS
    | table(
        """أن=ʔan أو=ʔaw أي=ʔajj بل=bal كي=kaj لم=lam لن=lan لو=law لي=liː
        في,فى=fiː هو=huwa هي=hija و=wa أثناء=ʔaθnaːʔa خلال=χilaːla
        ضمن=dimna عبر=ʕabra بدون=biduːn هناك=hunaːka تلك=tilka ثم=θumma كلا=kallaː أنا=ʔanaː"""
    )
)
_PREFIXES = table("و=wa ف=fa ب=bi ل=li")

_FROM_ESPEAK = Rewrite(
    (r"(?!ː)[\p{Lm}\p{M}\p{P}]", ""),
    ("dʒ", "ɟ"),
    ("x", "χ"),
    ("([^aiu])ː", r"\1\1"),
    ("iː(?=a)|iːj+$", "ij"),
    ("^ʔ(?=al|a([^aiu])\\1)", ""),
)
# Syllables are CV, CVV or CVC; a word may end in one more consonant.
_SAYABLE = regex.compile(r"[^aiu]?[aiu]ː?(?:[^aiuː]{1,2}[aiu]ː?)*[^aiuː]{0,2}")
# What eSpeak makes of a word it lacks: a cluster after a long vowel, or a suffix with no vowel.
_GUESSED = regex.compile(r"ː([^aiu])(?!\1)[^aiu]|([^aiuː])(?!\2)[tmnh]$")
# A doubled consonant or a w or y, which the same letters can also be read without.
_HEAVY = regex.compile(r"(?<!^a)([^aiuː])\1(?!$)|a[wj]|[wj]a")
# The pausal forms of kataba, istaqbala, radda and kana; not nouns with al- or ma-.
_VERB_SHAPE = regex.compile(r"(?<!^(?:al|m...).*)a([^aiuː])\1?$|^[^aiu]aː[^aiu]$")


def ipa(word: str) -> str:
    word = _PLAIN_LETTERS(word)
    bare = regex.sub(MARK, "", word)
    sounds = _read(_with_hamza(bare))
    if len(word) < 1.5 * len(bare) and regex.search(f"(?!{AN}){MARK}(?!{MARK}|$)", word):
        word = _diacritised(word)  # a few marks inside a word are hints, which the model completes
    # Full marks are the writer's own reading. Ours stands only if it is that plus a fixed ending.
    if len(word) >= 1.5 * len(bare) and _SAYABLE.fullmatch(marked := read_marks(word)):
        marked += "a" if _VERB_SHAPE.search(marked) and word.endswith(A) else ""
        return sounds if sounds[:-1] == marked else marked
    return regex.sub("aː$", "an", sounds) if AN in word else sounds


def pronounceable(word: str) -> str:
    return write_marks(ipa(word)) or word


def _read(word: str) -> str:
    if word in _FUNCTION_WORDS:
        return _FUNCTION_WORDS[word]
    if _has_prefix(word) and (rest := _read(_with_hamza(word[1:]))):
        return _PREFIXES[word[0]] + rest.lstrip("aiu")
    if _is_adverb(word) and (noun := _stem(word[:-1])):
        return noun + "an"
    sounds = _stem(word)
    return sounds + "a" if _VERB_SHAPE.search(sounds) and _is_past_verb(word) else sounds


def _stem(word: str) -> str:
    """The dictionary is right more often, but of several readings it may list a rare, heavy one."""
    listed = _from_dictionary(word)
    if listed and not _HEAVY.search(listed):
        return listed
    guess = read_marks(_diacritised(word))
    if not _SAYABLE.fullmatch(guess):
        return listed
    return listed if listed and _weight(listed) <= _weight(guess) else guess


def _weight(sounds: str) -> int:
    return len(_HEAVY.findall(sounds))


def _with_hamza(word: str) -> str:
    """Restore the hamza that quick writers leave off a first alif."""
    shares = corpus("ar")
    forms = [regex.sub("(?<=^|^ال)ا(?!ل..)", alif, word, count=1) for alif in "اأإ"]
    return max(forms, key=lambda form: shares.get(form, 0))


def _has_prefix(word: str) -> bool:
    """Whether it is "and", "so", "with" or "to" before a commoner word."""
    if word[0] not in _PREFIXES or len(word) < 3 or word.startswith("لل"):
        return False
    if frequency(word[1:], "ar") <= 4 * frequency(word, "ar"):
        return False
    return bool(regex.match(f"{_PREFIXES[word[0]]}(?!ː)", read_marks(_diacritised(word))))


def _is_adverb(word: str) -> bool:
    """Whether a last alif is -an: the rest is a noun, and it is no pronoun or country's -iya."""
    return bool(regex.fullmatch(".+[^نهميو]ا", word)) and frequency(f"ال{word[:-1]}", "ar") > 0


def _is_past_verb(word: str) -> bool:
    """Verbs also occur with the -at of "she", and nouns with the article. Else ask the model."""
    as_verb, as_noun = frequency(f"{word}ت", "ar"), frequency(f"ال{word}", "ar")
    if as_verb or as_noun:
        return as_verb > max(as_noun, frequency(word, "ar") / 50)
    return _diacritised(word).endswith(A)


def _from_dictionary(word: str) -> str:
    # It lacks a last alif's -an and -na, and misreads present verbs and the pronoun -hu.
    if regex.search("..ا$|^ي|..ه$(?<!ا.)", word):
        return ""
    sounds = _FROM_ESPEAK(espeak.phonemes(word, "ar"))
    if regex.search("[^ا]ة$", word):
        sounds = sounds.removesuffix("h") if not sounds.endswith("t") else ""
    return sounds if _SAYABLE.fullmatch(sounds) and not _GUESSED.search(sounds) else ""


@lru_cache(maxsize=1024)
def _diacritised(word: str) -> str:
    from dengjen_tashkeel_py import tashkeel

    # The model reads sentences. Before "the man", it takes a word for a past verb or a subject.
    # Each word goes alone, so that its spelling never depends on the others in a batch.
    return tashkeel(f"{word} الرجل").split()[0]
