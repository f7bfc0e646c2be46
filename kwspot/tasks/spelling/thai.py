"""Thai, through PyThaiNLP's model of the Royal Thai romanisation."""

import regex

from kwspot.tasks.spelling.rules import Rewrite
from kwspot.tasks.words import asian_package

# The model sometimes garbles a long word into something that no Thai syllables can make.
_SYLLABLES = regex.compile(
    r"(?:(?:[ptk]h?[rlw]?|[bdf][rl]?|ch|ng|[mnshyrlw])?[aeiou]++(?:ng|[ptkmnfs])?[- ]?)+"
)
_SOUNDS = Rewrite(
    ("(?<=[ptk])h", ""),  # a breath, which a reader of English would take for f or th
    ("ch", "tʃ"),
    ("ng", "ŋ"),
    ("y", "j"),
    ("[ao]e", "e"),
    ("ue", "ɯ"),
    ("-", "ʔ"),
)


def ipa(word: str) -> str:
    roman = asian_package("pythainlp.transliterate.thai2rom_onnx").romanize(word)
    return _SOUNDS(roman) if _SYLLABLES.fullmatch(roman) else ""
