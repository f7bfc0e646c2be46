"""Arabic, whose writing leaves out the short vowels.

They come from the writer if marked, else from eSpeak's dictionary, else from a small neural
diacritiser. Case endings depend on the sentence and are often unsaid, so they are dropped; fixed
endings (a past verb's -a, an adverb's -an, a pronoun's vowel) stay.
"""

from functools import lru_cache

import regex

from kwspot.audio import espeak
from kwspot.tasks.spelling.rules import Rewrite, look_up, table

_A, _U, _I, _AN, _UN, _IN, _DOUBLE, _NO_VOWEL = "\u064e\u064f\u0650\u064b\u064c\u064d\u0651\u0652"
_MARK = "[\u064b-\u0652]"
_ARTICLE = f"^(?:[وف]{_MARK}?)?(?:(?:[بك]{_MARK}?)?ا{_MARK}?|ل{_MARK}?)ل"

_SOUNDS = table(
    f"""ء,أ,إ,ؤ,ئ=ʔ ب=b ت,ط=t ث=θ ج=ɟ ح=ħ خ=χ د,ض=d ذ,ظ=ð ر=r ز=z س,ص=s ش=ʃ ع=ʕ غ=ɣ ف=f ق=q
    ك=k ل=l م=m ن=n ه=h و=w ي=j پ=p چ=tʃ ڤ=v گ=ɡ ا,ى=aː آ=ʔaː
    {_A}=a {_U}=u {_I}=i {_AN}=an {_NO_VOWEL}= {_DOUBLE}=ː"""
)
_PLAIN_LETTERS = Rewrite(
    ("ٱ", "ا"), ("ی", "ي"), ("ک", "ك"), ("\u0670", _A), (rf"(?!{_MARK})[\p{{M}}\u200c\u200d]", "")
)
_PAUSAL = Rewrite(
    (f"({_MARK}){_DOUBLE}", rf"{_DOUBLE}\1"),
    (f"([اى]){_AN}", rf"{_AN}\1"),
    (f"(?<={_ARTICLE}...+)[{_A}{_U}{_I}]$", ""),
    (f"(?:[{_UN}{_IN}]|(?<![^{_NO_VOWEL}]ه)[{_U}{_I}]|(?<![كيو]){_A})$", ""),
    (f"(?<=ا)ة{_MARK}*$", "ه"),
    (f"{_A}?ة{_MARK}*$", _A),
    ("ة", "ت"),
)
_SILENT_LETTERS = Rewrite(
    (f"(?<={_ARTICLE}){_MARK}?ا{_MARK}?", _I),  # al-iqtisad
    (f"(?<=^[وفبك]{_MARK})ا(?=ل{_NO_VOWEL}|ل.{_DOUBLE}|.{_NO_VOWEL})", ""),  # bi-l-fi'l
    (f"^ا{_MARK}?(?=ل)", _A),
    (f"(?<=^(?:.{_MARK}){{0,2}}{_A}?)ل(?=[تثدذرزسشصضطظلن]{_DOUBLE})", ""),  # ash-shams
    (f"^ا(?=[{_A}{_U}{_I}])", ""),
    ("^ا(?=و)", _U),
    ("^ا", _I),
    (f"(?<={_AN})[اى]|(?<=و{_NO_VOWEL}?)ا$", ""),
    (f"إ(?!{_MARK})", f"إ{_I}"),
    (f"^أ(?!{_MARK}|و)", f"أ{_A}"),
)
_LONG_VOWELS = Rewrite(
    ("([^aiu])ː", r"\1\1"),
    ("a+ːa?", "aː"),
    ("(?:u|(?<=[^aiuːw]))w(?![aiuw])", "uː"),
    ("(?:i|(?<=[^aiuːj]))j(?![aiuj])", "iː"),
    (r"(?<=[^aiuː])([^aiuː])\1|([^aiuː])\2(?=[^aiuː])", r"\1\2"),  # no doubling in a cluster
)
_FROM_ESPEAK = Rewrite(
    (r"(?!ː)[\p{Lm}\p{M}\p{P}]", ""),
    ("dʒ", "ɟ"),
    ("([^aiu])ː", r"\1\1"),
    ("iː(?=a)", "ij"),
    ("iːj+$", "ij"),
)
# Syllables are CV, CVV or CVC; a word may end in one more consonant.
_SAYABLE = regex.compile(r"[^aiu]?[aiu]ː?(?:[^aiuː]{1,2}[aiu]ː?)*[^aiuː]{0,2}")
# The pausal forms of kataba, istaqbala, radda and kana; not nouns with al- or ma-.
_PAST_VERB = regex.compile(r"(?<!^(?:(?:[wf]a|[bl]i)?ʔ?a?l|m...).*)a([^aiuː])\1?$|^[^aiu]aː[^aiu]$")
# What eSpeak makes of a word it lacks: a cluster after a long vowel, or ة sounded as t.
_GUESSED = regex.compile(r"ː([^aiu])(?!\1)[^aiu]|[^aiuː]{2}$(?<=[tmn])(?<!(.)\2)")


def ipa(word: str) -> str:
    word = _PLAIN_LETTERS(word)
    sounds = _from_dictionary(word) or _from_marks(_with_vowels(word))
    if _PAST_VERB.search(sounds) and _diacritised(word).endswith(_A):
        return sounds + "a"
    return sounds if _SAYABLE.fullmatch(sounds) else ""


def pronounceable(word: str) -> str:
    word = _PLAIN_LETTERS(word)
    return word if _from_dictionary(word) else _with_vowels(word)


def _from_dictionary(word: str) -> str:
    # A last alif is often the adverb's -an, which the dictionary does not have.
    if regex.search(f"{_MARK}|...ا$|^[^وفبل].ا$", word):
        return ""
    sounds = _FROM_ESPEAK(espeak.phonemes(word, "ar"))
    if word.endswith("ة"):
        sounds = sounds.removesuffix("h") if not word.endswith("اة") else sounds
    guessed = _GUESSED.search(sounds) or (word.endswith("ة") and sounds.endswith("t"))
    return sounds if _SAYABLE.fullmatch(sounds) and not guessed else ""


def _from_marks(word: str) -> str:
    return _LONG_VOWELS("".join(look_up(_SILENT_LETTERS(word), _SOUNDS)))


def _with_vowels(word: str) -> str:
    return _PAUSAL(_diacritised(word))


@lru_cache(maxsize=100_000)
def _diacritised(word: str) -> str:
    from dengjen_tashkeel_py import tashkeel

    # The model reads sentences. Before "the man", it takes a word for a past verb or a subject.
    # Each word goes alone, so that its spelling never depends on the others in a batch.
    return tashkeel(f"{word} الرجل").split()[0]
