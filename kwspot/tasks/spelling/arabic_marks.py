"""Between Arabic written with its vowel marks and IPA. Emphatic consonants count as plain."""

from kwspot.tasks.spelling.rules import Rewrite, look_up, table

A, _U, _I, AN, _UN, _IN, _DOUBLE, _NO_VOWEL = "\u064e\u064f\u0650\u064b\u064c\u064d\u0651\u0652"
MARK = "[\u064b-\u0652]"
_VOWEL = f"[{A}{_U}{_I}]"
_ARTICLE = f"^(?:[وف]{MARK}?)?(?:(?:[بك]{MARK}?)?ا{MARK}?|ل{MARK}?)ل"

_SOUNDS = table(
    f"""ء,أ,إ,ؤ,ئ=ʔ ب=b ت,ط=t ث=θ ج=ɟ ح=ħ خ=χ د,ض=d ذ,ظ=ð ر=r ز=z س,ص=s ش=ʃ ع=ʕ غ=ɣ ف=f ق=q
    ك=k ل=l م=m ن=n ه=h و=w ي=j پ=p چ=tʃ ڤ=v گ=ɡ ا,ى=aː آ=ʔaː
    {A}=a {_U}=u {_I}=i {AN}=an {_NO_VOWEL}= {_DOUBLE}=ː"""
)
_PAUSAL = Rewrite(
    (f"({MARK}){_DOUBLE}", rf"{_DOUBLE}\1"),
    (f"([اى]){AN}", rf"{AN}\1"),
    (f"(?<={_ARTICLE}...+){_VOWEL}$", ""),
    (f"[{_UN}{_IN}]$|(?<!{_VOWEL}[هك]){_VOWEL}$", ""),  # but for the pronouns -hu, -hi, -ka
    (f"(?<=ا)ة{MARK}*$", "ه"),
    (f"{A}?ة{MARK}*$", A),
    ("ة", "ت"),
)
_SILENT_LETTERS = Rewrite(
    (f"(?<={_ARTICLE}){MARK}?ا{MARK}?", _I),  # al-iqtisad
    (f"(?<=^[وفبك]{MARK})ا(?=ل{_NO_VOWEL}|ل.{_DOUBLE}|.{_NO_VOWEL})", ""),  # bi-l-fi'l
    (f"^ا{MARK}?(?=ل)", A),
    (f"(?<=^(?:.{MARK}){{0,2}}{A}?)ل(?=[تثدذرزسشصضطظلن]{_DOUBLE})", ""),  # ash-shams
    (f"^ا(?={_VOWEL})", ""),
    ("^ا(?=و)", _U),
    ("^ا", _I),
    (f"(?<={AN})[اى]|(?<=و{_NO_VOWEL}?)ا$", ""),
    (f"إ(?!{MARK})", f"إ{_I}"),
    (f"^أ(?!{MARK}|و)", f"أ{A}"),
)
_LONG_VOWELS = Rewrite(
    ("([^aiu])ː", r"\1\1"),
    ("a+ːa?", "aː"),
    ("(?:u|(?<=[^aiuːw]))w(?![aiuw])", "uː"),
    ("(?:i|(?<=[^aiuːj]))j(?![aiuj])", "iː"),
    (r"(?<=[^aiuː])([^aiuː])\1|([^aiuː])\2(?=[^aiuː])", r"\1\2"),  # no doubling in a cluster
)
_LETTERS = {sound: letter for letter, sound in reversed(_SOUNDS.items()) if letter != AN} | table(
    f"aː={A}ا uː={_U}و iː={_I}ي"
)
_EXPLICIT = Rewrite(("^(?=[aiu])", "ʔ"), ("(?<=[^aiuː])(?![aiuʃ])", "."))


def read_marks(word: str) -> str:
    """The IPA of a word with vowel marks, as said before a pause: without its case ending."""
    return _LONG_VOWELS("".join(look_up(_SILENT_LETTERS(_PAUSAL(word)), _SOUNDS)))


def write_marks(ipa: str) -> str:
    """Arabic with every vowel marked, and each consonant that has none marked so."""
    return "".join(look_up(_EXPLICIT(ipa), _LETTERS | {".": _NO_VOWEL}))
