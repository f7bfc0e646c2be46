"""Reading letter by letter: for regular alphabets, and for languages that eSpeak lacks."""

import unicodedata
from functools import cache
from typing import Any

import regex

from kwspot.tasks.spelling.rules import look_up, table
from kwspot.tasks.words import scripts

# These scripts leave out vowels or keep long-silent letters, so letters do not give the sound.
_OPAQUE_SCRIPTS = {"Arab", "Hebr", "Syrc", "Han", "Tibt", "Khmr", "Laoo", "Mymr", "Thai"}

# Letters that nearly every Latin alphabet uses alike. Not c, j, q or x: each may be a click, a
# throat sound or several others, so a word with one is left out.
_COMMON = {letter: letter for letter in "abdefghiklmnoprstuvwzɛɔəɓɗŋɲɣ"} | table("y=j '= -=")
_DIGRAPHS = _COMMON | table("ch=tʃ sh=ʃ zh=ʒ kh=x gh=ɣ ng=ŋɡ ng'=ŋ ny=ɲ ph=p th=t ƙ=k")
_RWANDA_RUNDI = _DIGRAPHS | table("c=tʃ j=ʒ cy=kj jy=ɡj shy=ʃ l=r")
_TURKISH = _COMMON | table("c=ɟ ç=tʃ ğ=ʔ ı=ɯ j=ʒ ş=ʃ x=ks")
ALPHABETS = {
    "az": _TURKISH | table("ğ=ɣ q=ɡ x=x ə=æ"),
    "ht": _COMMON | table("ch=ʃ j=ʒ ou=u"),
    "lg": _DIGRAPHS | table("c=tʃ j=ɟ"),
    "mt": _COMMON | table("ċ=tʃ ġ=ɟ għ,h= ħ=h ie=i j=j q=ʔ x=ʃ z=ts ż=z"),
    "rn": _RWANDA_RUNDI,
    "rw": _RWANDA_RUNDI,
    "tk": _TURKISH | table("j=ɟ ň=ŋ y=ɯ ý=j ž=ʒ"),
    "tr": _TURKISH,
    "uz": _DIGRAPHS | table("g'=ɣ j=ɟ q=k x=x"),
}
_TRANSLITERATED = _DIGRAPHS | table("c=tʃ j=ɟ q=k x=x")
# Tone, length and the finer shades of a vowel have no letters of their own in a spelling.
_VOWEL_MARKS = regex.compile(r"(?<=[aeiouɛɔə])\p{M}+")


def ipa(word: str, language: str) -> str:
    script = scripts(language)[0]
    if script in _OPAQUE_SCRIPTS:
        return ""
    if script != "Latn":
        return "".join(look_up(_uroman().romanize_string(word).lower(), _TRANSLITERATED))
    word = unicodedata.normalize("NFD", word.replace("ö", "e"))
    word = unicodedata.normalize("NFC", _VOWEL_MARKS.sub("", word))
    return "".join(look_up(word, ALPHABETS.get(language, _DIGRAPHS)))


@cache
def _uroman() -> Any:
    """Loading takes seconds, so no language with another way to be read comes here."""
    from uroman import Uroman

    return Uroman()
