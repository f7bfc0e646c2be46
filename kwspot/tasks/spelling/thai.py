"""Thai, through PyThaiNLP's model of the Royal Thai romanisation."""

from kwspot.tasks.spelling.rules import Rewrite
from kwspot.tasks.words import asian_package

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
    return _SOUNDS(asian_package("pythainlp.transliterate.thai2rom_onnx").romanize(word))
