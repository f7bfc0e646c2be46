"""Reading with eSpeak's own voices, and what to mend in the IPA that each one prints."""

import regex

from kwspot.audio import espeak
from kwspot.tasks.spelling.rules import Rewrite
from kwspot.tasks.words import scripts

# The varieties that most speakers use, which also keep closest to the written word.
_VARIETIES = {"es": "es-419", "pt": "pt-BR"}


def _by_language(rewrites: dict[str, Rewrite]) -> dict[str, Rewrite]:
    return {code: rewrite for codes, rewrite in rewrites.items() for code in codes.split()}


_GERMAN_HEADS = (
    r"t(?:eig|ift|[aä]dt|ück|raß|ein\b|ell|[aä]nd|und|off|uhl|imm|reit|rom|rich|raf|reck|ärk|urm)"
    r"|p(?:iel|r[aäuü]ch|rech|ort|itz|rung)"
)
_BEFORE = _by_language(
    {
        # The last part of a compound begins with sht or shp, as it does alone.
        "de": Rewrite((rf"(?<=\w\w[^aeos]|\w\w[^aeiou]e)s(?={_GERMAN_HEADS})", "sch")),
        "fa ur": Rewrite(("[يى]", "ی"), ("ك", "ک")),
        # eSpeak knows these letters only in the one-character forms that NFC takes apart.
        "as bn bpy or": Rewrite(
            ("য\u09bc|(?<=\u09cd)য", "\u09df"),
            ("ড\u09bc", "\u09dc"),
            ("ঢ\u09bc", "\u09dd"),
            ("ଡ\u0b3c", "\u0b5c"),
            ("ଢ\u0b3c", "\u0b5d"),
        ),
    }
)

_V, _C = "[aeiouəʌɪʊɛɔ]", "[^aeiouəʌɪʊɛɔː]ʰ?"
_INDIC = ((r"[ˈˌ]", ""), (r"r\.h?", "ɽ"), ("c(?:ʰ?c|ː)?", "tʃ"))
_AFTER = _by_language(
    {
        "de": Rewrite(
            (r"(?<=(?<!a)ʊ|ɔ)[ɐɜ]", "r"),
            ("(?<=^f|[^aɔ]f)ɜ(?=...)", "ɛr"),  # the prefix ver-
            ("ɜ", "a"),  # the ending -er
            ("ɔø", "ɔj"),
            ("(?<=[eɛø]ː)(?=ə)", "j"),  # gehen
            ("(?<=[əa])(?=[ˈˌ][eɛaɑ])", "ʔ"),  # beenden
            # A syllable's last stop is voiceless.
            ("b(?=[ptkfsʃɡ]|l[ˈˌ]?ɪç)", "p"),
            ("d(?=[ptkfsʃɡbv]|l[ˈˌ]?ɪç)", "t"),
            ("ɡ(?=[ptkfsʃb]|l[ˈˌ]?ɪç)", "k"),
            ("(?<=[pk])z", "s"),
            ("h(?![ˈˌ]?[aeiouyøœɑɛɪɔʊəʏ])", ""),
        ),
        "hi": Rewrite(
            *_INDIC[:2],
            ("ʌɛj", "ʌj"),
            ("(?<=\u0303)ː?n", ""),
            # The unwritten a drops between two syllables, working from the right, and at the end.
            (rf"(?r)({_V}[ː\u0303]*{_C})ə(?={_C}{_V})", r"\1"),
            (rf"(?<={_V}.*[^jɾʋ])ə$", ""),
            *_INDIC[2:],
            ("ə", "a"),
            ("pʰ", "ɸ"),
        ),
        "as bn bpy gu kn kok ml mr ne or pa sd si te ur": Rewrite(*_INDIC, ("ə", "a")),
        "en": Rewrite(("[ɾʔ]", "t"), ("ð", "θ"), ("ɜːɹ?|ɚɹ?", "er"), ("ə(?!l)", "a"), ("ɔɪ", "ɔj")),
        "fa": Rewrite(("q1", "ɢ"), ("(?<=iː?)(?=[ˈˌ]?[aɑeou])", "j"), ("n(?=b)", "m")),
        "ta": Rewrite(("^ʲ", ""), ("ɖ(?=tʃ|s)", "ʈ")),
        "es": Rewrite(("β", "b"), ("ð", "d"), ("ɣ", "ɡ")),
        "ca": Rewrite(("β", "b"), ("ð", "d"), ("ɣ", "ɡ"), ("ə", "a")),
        "pt": Rewrite(
            ("eɪŋ", "en"),
            ("ŋ", "n"),
            ("\u0303(?=[ʊɪ])", ""),
            ("(?<=ɾ)ə", ""),
            ("y", "i"),
            ("x", "h"),
        ),
        "ga gd": Rewrite(("c", "tʃ")),
        "nl": Rewrite(("ɵ", "u")),
        "cs sk hu lv": Rewrite(("c", "tʲ"), ("ɟ", "dʲ"), ("r\u031d\u030a", "ʃ"), ("r\u031d", "rʒ")),
        "el": Rewrite(("ɟ", "ɡ")),
        "is": Rewrite(("ɟ", "ɡ"), ("bh", "p"), ("(?<=[sxhf])d", "t"), ("(?<=s)b", "p")),
        "lt": Rewrite(("ʂ", "s"), ("ʲ(?=[ˈˌ]?[eɛ])", ""), ("e[aɑ]", "e"), ("\u0329", "")),
        "hy ka": Rewrite(("ʰ", ""), ("ʀ", "ɣ")),
        "ba kk ky nog tt ug": Rewrite(("ʁ", "ɣ"), ("ɒ", "a")),
        "yue": Rewrite(
            ("[cz]", "ts"), ("eo|oe", "ø"), ("jyu|yu", "ju"), ("ɜ", "")
        ),  # from Jyutping
    }
)
_LOAN = regex.compile(r"\(([a-z-]+)\)([^(]*)(?:\([a-z-]+\))?")


def ipa(word: str, language: str) -> str:
    sounds = espeak.phonemes(pronounceable(word, language), _VARIETIES.get(language, language))
    # eSpeak changes language for a loan word that it knows, but also to name a strange letter.
    if "(" in sounds and "Latn" not in scripts(language):
        return ""
    named = sounds.count(" ") > len(word) // 2 or (len(word) == 1 and len(sounds) > 5)
    if named and "Han" not in scripts(language):
        return ""  # "e accent aigu"
    native, *rest = _LOAN.split(sounds)
    loans = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return _mend(native, language) + "".join(
        _mend(loan, source) + _mend(after, language) for source, loan, after in loans
    )


def pronounceable(word: str, language: str) -> str:
    return _BEFORE[language](word) if language in _BEFORE else word


def _mend(sounds: str, language: str) -> str:
    return _AFTER[language](sounds) if language in _AFTER else sounds
