"""Languages that eSpeak lacks, read letter by letter where that is safe."""

import unicodedata
from functools import cache
from typing import Any

from kwspot.tasks.spelling.rules import Rewrite, look_up, table
from kwspot.tasks.words import scripts

# These scripts leave out vowels or keep long-silent letters, so letters do not give the sound.
_OPAQUE_SCRIPTS = {"Arab", "Hebr", "Syrc", "Han", "Tibt", "Khmr", "Mymr", "Thai"}

# Letters that nearly every Latin alphabet uses alike. Not c, j, q or x: each may be a click, a
# throat sound or several others, so a word with one is left out.
_COMMON = {letter: letter for letter in "abdefghiklmnoprstuvwzɛɔəɓɗŋɲɣ"} | table(
    "y=j ch=tʃ sh=ʃ zh=ʒ kh=x gh=ɣ ng=ŋɡ ng'=ŋ ny=ɲ ph=p th=t ƙ=k '=ʔ -="
)
_RWANDA_RUNDI = _COMMON | table("c=tʃ j=ʒ cy=kj jy=ɡj shy=ʃ l=r '=")
_ALPHABETS = {"rw": _RWANDA_RUNDI, "rn": _RWANDA_RUNDI, "lg": _COMMON | table("c=tʃ j=ɟ")}
_TRANSLITERATED = _COMMON | table("c=tʃ j=ɟ q=k x=x")
_WITHOUT_TONES = Rewrite(("(?<=[aeiouɛɔə])\\p{M}+", ""))


def ipa(word: str, language: str) -> str:
    script = scripts(language)[0]
    if script in _OPAQUE_SCRIPTS:
        return ""
    if script != "Latn":
        return "".join(look_up(_uroman().romanize_string(word).lower(), _TRANSLITERATED))
    word = _WITHOUT_TONES(unicodedata.normalize("NFD", word))
    return "".join(look_up(word, _ALPHABETS.get(language, _COMMON)))


@cache
def _uroman() -> Any:
    """Loading takes seconds, so no language with another way to be read comes here."""
    from uroman import Uroman

    return Uroman()
