"""Modern Hebrew, read from its vowel points.

Most writing has none. The `hebrew` extra's model supplies them; without it, a word is left out.
"""

import unicodedata
from functools import cache
from importlib.util import find_spec

import regex

from kwspot.tasks.spelling.rules import Rewrite, look_up, table

_SHVA, _HIRIQ, _TSERE, _SEGOL, _PATAH, _QAMATS, _HOLAM = (
    "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9"
)
_QUBUTS, _DOT, _SHIN, _SIN = "\u05bb\u05bc\u05c1\u05c2"
_POINT = f"[{_SHVA}-{_QUBUTS}\u05c7]"
_A_E_I = f"[{_SHVA}-{_QAMATS}]"

_VOWEL_LETTERS = Rewrite(
    ("[\u0591-\u05af\u05bd\u05bf]", ""),  # chanting marks
    ("'", "׳"),
    # Put each letter's own marks next to it, and its vowel after them.
    (f"({_POINT}*)({_DOT}?)([{_SHIN}{_SIN}]?׳?)", r"\3\2\1"),
    # Without points, the consonants v and y are written twice.
    (rf"(?<=([וי]){_DOT}?{_A_E_I})\1(?!{_POINT}|{_DOT})", ""),
    # Vav and yod also stand for vowels.
    (f"(?<!ו)ו{_DOT}(?!{_POINT}|ו)", "u"),
    (f"(?<!^|{_A_E_I})ו{_HOLAM}|(?<={_HOLAM})ו(?!{_POINT})", "o"),
    (f"(?<={_QUBUTS})ו(?!{_POINT})|(?<={_QAMATS})ו(?!{_POINT}|ו|$)", ""),
    (f"(?<=[{_HIRIQ}{_TSERE}{_SEGOL}])י(?!{_POINT}|{_DOT}|[ou])|(?<={_QAMATS})י(?=ו$)", ""),
    (f"(?<![בכךפ]){_DOT}|ה$", ""),
    (f"([חע]){_PATAH}$", rf"{_PATAH}\1"),  # the last a of ruakh comes before its letter
)
_SOUNDS = table(
    f"""א,ע=ʔ ב=v ב{_DOT}=b ג=ɡ ג׳=ɟ ד=d ה=h ו=v ז=z ז׳=ʒ ח,כ,ך=x ט,ת=t י=j
    כ{_DOT},ך{_DOT},ק=k ל=l מ,ם=m נ,ן=n ס,ש{_SIN}=s פ,ף=f פ{_DOT}=p צ,ץ=ts
    צ׳,ץ׳=tʃ ר=r ש,ש{_SHIN}=ʃ -= {_SHVA}=ə {_HIRIQ}=i u,{_QUBUTS}=u
    {_TSERE},{_SEGOL},\u05b1=e {_PATAH},{_QAMATS},\u05b2=a o,{_HOLAM},\u05b3,\u05ba,\u05c7=o"""
)
# A shva is said only where the consonants around it could not do without.
_SAID_SHVA = Rewrite(
    (r"(?<=^[jlmnrvb])ə|(?<=^[^aeiou]+)ə(?=[ʔh])", "e"),
    (r"(?<=([^aeiou]))ə(?=\1)|(?<=ə[^aeiouə]+)ə(?!$)", "e"),
    ("ə", ""),
)


def ipa(word: str) -> str:
    if not regex.search(_POINT, word):
        if not can_add_points() or regex.search("['׳]", word):  # it misreads loans such as ג׳ירפה
            return ""
        from nakdimon.predict import predict

        # The model was trained on padded sentences, and reads far worse without stop or padding.
        word = predict(f"{word}.", maxlen=len(word) + 16).strip(". ")
    letters = _VOWEL_LETTERS(unicodedata.normalize("NFD", word))
    return _SAID_SHVA("".join(look_up(letters, _SOUNDS)))


@cache
def can_add_points() -> bool:
    return find_spec("nakdimon") is not None
