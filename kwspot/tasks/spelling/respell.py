"""From IPA to plain letters: English consonants and Spanish vowels, without stress or length."""

from collections.abc import Mapping

import regex


def table(entries: str) -> dict[str, str]:
    """Parse "a,b=x c=": a and b are written x, and c is not written."""
    pairs = (entry.split("=") for entry in entries.split())
    return {key: value for keys, value in pairs for key in keys.split(",")}


_LETTERS = {letter: letter for letter in "abdefghiklmnoprstuvwz"} | table(
    """ɑ,ɐ,æ,ʌ,ɶ=a ɛ,ε,ə,ɜ,ɘ,ø,œ=e ɪ,ɨ,ᵻ=i ɔ,ɒ,ɵ,ɤ=o ʊ,ʉ,ɯ,y,ʏ=u ɚ,ɝ=er j,ʝ=y ɥ,ɰ,ʍ=w ʋ,β=v ɸ=f
    ɓ=b ʈ=t ɖ,ɗ=d θ=th ð=dh c,q=k ɡ,ɢ,ɠ=g ɟ=j ɣ=gh x,χ,ç=kh ħ,ɦ=h ʃ,ʂ,ɕ=sh ʒ,ʐ,ʑ=zh
    tʃ,tɕ,tʂ,ʈʂ=ch dʒ,dʑ,dʐ,ɖʐ=j ɱ=m ɳ,ɴ=n ɲ=ny ŋ=ng ɫ,ɭ,ɬ,ɮ=l ʎ=ly ɾ,ɹ,ʀ,ʁ,ɻ,ɽ=r ʔ,ʕ,ʰ=
    ʲ=y ʷ=w \u0303=n"""
)
# Stress, length, tone and fine detail, with the stray marks that some eSpeak voices print.
_UNWRITTEN = regex.compile(r"(?![ʰʲʷ\u0303])[\p{Lm}\p{M}\p{P}\p{S}\d\s]")
_TIDY = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (r"ng (?=[kg])", "n "),
        (r"n (?=[nm])", ""),
        (r"(?<=[nl])y (?=y |i )", " "),
        (r"(?<!\S)(\S+ )\1+", r"\1"),
        (r"(?<=[sztpkgc]) (?=h )", "-"),
    ]
]


def respell(ipa: str, letters: Mapping[str, str] | None = None) -> str:
    """Spell `ipa`, with `letters` overriding the usual ones; "" if a sound has no spelling."""
    letters = _LETTERS | dict(letters or {})
    ipa = _UNWRITTEN.sub("", ipa)
    spelled, start = [], 0
    while start < len(ipa):
        sound = next((s for n in (3, 2, 1) if (s := ipa[start : start + n]) in letters), None)
        if sound is None:
            return ""
        spelled.append(letters[sound])
        start += len(sound)
    text = "".join(f"{sound} " for sound in spelled if sound)
    for pattern, replacement in _TIDY:
        text = pattern.sub(replacement, text)
    return text.replace(" ", "")
