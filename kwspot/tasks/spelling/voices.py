"""Reading with eSpeak's own voices, and what to mend in the IPA that each one prints."""

import regex

from kwspot.audio import espeak
from kwspot.tasks.spelling.rules import Rewrite
from kwspot.tasks.words import scripts

_V = "[aeiouəʌɪʊɛɔ]"
_INDIC_RULES = (
    (r"[ˈˌ]", ""),
    (r"r\.", "ɽ"),
    ("c(?:ʰ?c|ː)?", "tʃ"),
    ("ə", "a"),
)
_INDIC = Rewrite(*_INDIC_RULES)
_PALATAL_STOPS = Rewrite(("c", "tʲ"), ("ɟ", "dʲ"), ("r\u031d\u030a", "ʃ"), ("r\u031d", "rʒ"))
_SOFT_VELARS = Rewrite(("ɟ", "ɡ"))

_BEFORE = {
    # The second part of a compound begins with sht or shp, as it does alone.
    "de": Rewrite(
        (
            r"(?<=\w{2}[^aeos]|\w{2}[^aeiou]e)s(?=t(?:eig|ift|adt|ädt|ück|raß|ein\b|ell|[aä]nd|und|off|uhl"
            r"|imm|reit|rom|rich|raf|reck|ärk|urm)|p(?:iel|r[aä]ch|rech|ort|itz|r[uü]ch|rung))",
            "sch",
        ),
    ),
    "fa": Rewrite(("[يى]", "ی"), ("ك", "ک")),
    "ur": Rewrite(("[يى]", "ی"), ("ك", "ک")),
}
_AFTER = {
    "de": Rewrite(
        (r"(?<=(?<!a)ʊ|ɔ)[ɐɜ]", "r"),
        (r"\?\?", "ʊr"),
        ("(?<=^f|[^aɔ]f)ɜ(?=...)", "ɛr"),
        ("ɜ", "a"),
        ("ɔø", "ɔj"),
        ("(?<=[eɛø]ː)(?=ə)", "j"),  # gehen
        ("(?<=[əa])(?=[ˈˌ][eɛaɑ])", "ʔ"),  # beenden
        ("b(?=[ptkfsʃɡ]|l[ˈˌ]?ɪç)", "p"),
        ("d(?=[ptkfsʃɡbv]|l[ˈˌ]?ɪç)", "t"),
        ("ɡ(?=[ptkfsʃb]|l[ˈˌ]?ɪç)", "k"),
        ("h(?![ˈˌ]?[aeiouyøœɑɛɪɔʊəʏ])", ""),
        ("(?<=[pk])z", "s"),
    ),
    "en": Rewrite(("ɾ", "t"), ("ð", "θ"), ("ɜːɹ?|ɚɹ?", "er"), ("ə(?!l)", "a"), ("ʔ", "t"), ("ɔɪ", "ɔj")),
    "fa": Rewrite(("q1", "ɢ"), ("(?<=iː?)(?=[ˈˌ]?[aɑeou])", "j"), ("n(?=b)", "m")),
    "hi": Rewrite(
        (r"[ˈˌ]", ""),
        (r"r\.h?", "ɽ"),
        ("ʌɛj", "ʌj"),
        ("(?<=\u0303)ː?n", ""),
        # The unwritten a falls between two syllables (from the right), and at the end.
        (rf"(?r)({_V}[ː\u0303]*[^aeiouəʌɪʊɛɔː]ʰ?)ə(?=[^aeiouəʌɪʊɛɔ]ʰ?{_V})", r"\1"),
        (rf"(?<={_V}.*[^jɾʋ])ə$", ""),
        *_INDIC_RULES,
        ("pʰ", "ɸ"),
    ),
    "ta": Rewrite(("^ʲ", ""), ("ɖ(?=tʃ|s)", "ʈ")),
    "tr": Rewrite(("ɟ", "ɡ"), ("æ", "e")),
    "el": _SOFT_VELARS,
    "is": _SOFT_VELARS,
} | dict.fromkeys(["cs", "sk", "hu", "lv", "sq"], _PALATAL_STOPS) | dict.fromkeys(
    ["as", "bn", "bpy", "gu", "kn", "kok", "ml", "mr", "ne", "or", "pa", "sd", "si", "te", "ur"], _INDIC
)
_OTHER_LANGUAGE = regex.compile(r"\(([a-z-]+)\)([^(]*)(?:\([a-z-]+\))?")


def ipa(word: str, language: str) -> str:
    sounds = espeak.phonemes(pronounceable(word, language), language)
    if "(" in sounds:
        # In a Latin alphabet, eSpeak knows the word for a loan. In another, it is naming letters.
        loan = _OTHER_LANGUAGE.fullmatch(sounds)
        if not loan or "Latn" not in scripts(language):
            return ""
        language, sounds = loan.groups()
    return _AFTER[language](sounds) if language in _AFTER else sounds


def pronounceable(word: str, language: str) -> str:
    return _BEFORE[language](word) if language in _BEFORE else word
