"""Modern Hebrew, read from its vowel points.

Most writing has none. The `hebrew` extra's model supplies them; without it, a word is left out.
"""

import unicodedata
from functools import cache
from importlib.util import find_spec

import regex

from kwspot.tasks.spelling.rules import Rewrite, look_up, table

_POINT = "[\u05b0-\u05bb\u05c7]"
_DOT = "\u05bc"
# Each letter is followed by its own marks (dot, shin's dot, geresh) and then by its vowel.
_ORDER = Rewrite(
    ("[\u0591-\u05af\u05bd\u05bf]", ""),
    ("'", "׳"),
    (f"({_POINT}*)({_DOT}?)([\u05c1\u05c2]?׳?)", r"\3\2\1"),
    (
        f"(?<=([וי]){_DOT}?[\u05b0-\u05b8])\\1(?!{_POINT}|{_DOT})",
        "",
    ),  # one consonant, written twice
    (
        f"(?<=[^ו]{_POINT})ו{_DOT}(?!{_POINT})|(?<=[^ו])ו{_DOT}(?!{_POINT}|ו)|^ו{_DOT}(?!{_POINT})",
        "u",
    ),
    (f"(?<!^|[\u05b0-\u05b8])ו\u05b9|(?<=\u05b9)ו(?!{_POINT})", "o"),
    (f"(?<=\u05bb)ו(?!{_POINT})", ""),
    (f"(?<=\u05b8)ו(?!{_POINT}|ו|$)", ""),  # the model's way of marking a short o written with vav
    (f"(?<=[\u05b4-\u05b6])י(?!{_POINT}|{_DOT}|[ou])|(?<=\u05b8)י(?=ו$)", ""),
    (f"(?<![בכךפ]){_DOT}", ""),
    ("([חע])\u05b7$", "\u05b7\\1"),  # the last a of ruakh comes before its letter
    ("ה$", ""),
)
_SOUNDS = table(
    f"""א,ע=ʔ ב=v ב{_DOT}=b ג=ɡ ג׳=ɟ ד=d ה=h ו=v ז=z ז׳=ʒ ח,כ,ך=x ט,ת=t י=j
    כ{_DOT},ך{_DOT},ק=k ל=l מ,ם=m נ,ן=n ס,ש\u05c2=s פ,ף=f פ{_DOT}=p צ,ץ=ts
    צ׳,ץ׳=tʃ ר=r ש,ש\u05c1=ʃ u,\u05bb=u -= \u05b0=ə
    \u05b1,\u05b5,\u05b6=e \u05b2,\u05b7,\u05b8=a o,\u05b3,\u05b9,\u05ba,\u05c7=o \u05b4=i"""
)
# A shva is said only where the consonants around it could not do without.
_SHVA = Rewrite(
    (
        r"(?<=^[jlmnrvb])ə|(?<=^[^aeiou]+)ə(?=[ʔh])|(?<=([^aeiou]))ə(?=\1)|(?<=ə[^aeiouə]+)ə(?!$)",
        "e",
    ),
    ("ə", ""),
)


def ipa(word: str) -> str:
    if not regex.search(_POINT, word):
        if not can_add_points():
            return ""
        from nakdimon.predict import predict

        # The model was trained on padded sentences, and reads far worse without stop or padding.
        word = predict(f"{word}.", maxlen=len(word) + 16).strip(". ")
    return _SHVA("".join(look_up(_ORDER(unicodedata.normalize("NFD", word)), _SOUNDS)))


@cache
def can_add_points() -> bool:
    return find_spec("nakdimon") is not None
