"""From IPA to plain letters: English consonants and Spanish vowels, without stress or tone."""

import unicodedata

from kwspot.tasks.spelling.rules import Rewrite, look_up, table

# The capitals are eSpeak's own symbols, which some voices leave in their IPA.
_LETTERS = {letter: letter for letter in "abdefghiklmnoprstuvwz"} | table(
    """ɑ,ɐ,æ,ʌ=a ɛ,ε,ə,ɜ,ɘ,ø,œ=e ɪ,ɨ,ᵻ=i ɔ,ɒ,ɵ,ɤ=o ʊ,ʉ,ɯ,y,ʏ=u ɚ,ɝ=er j,ʝ=y ɥ,ɰ,ʍ,ʷ=w
    ɓ=b ʈ=t ɖ,ɗ=d c,q=k ɡ,ɠ=g ʔ,ʕ=' ɱ=m ɳ,ɴ,\u0303=n ɲ=ny ŋ=ng ɫ,ɭ,ɬ,ɮ=l ʎ=ly ɾ,ɹ,ʀ,ʁ,ɻ,ɽ=r
    ʋ,β=v ɸ=ph θ=th ð=dh ʃ,ʂ,ɕ=sh ʒ,ʐ,ʑ=zh x,χ,ç=kh ɣ,ɢ=gh ħ,ɦ=h
    tʃ,tɕ,tʂ,ʈʂ=ch dʒ,dʑ,dʐ,ɖʐ,ɟ=j ʲ=y ʰ= kʰ=kh ɡʰ=gh bʰ=bh dʰ,ɖʰ=dh
    S=sh Z=zh X=kh N=ng A=a tS=ch dZ=j"""
)
_VOWEL = "[aeiouɑɐæʌɛεəɜɘøœɪɨᵻɔɒɵɤʊʉɯyʏ]"

_SIMPLIFY = Rewrite(
    ("c\u0327", "ç"),
    (r"([lrnm])\u0329", r"ə\1"),  # a syllabic consonant needs a vowel to be sayable
    (r"(?![ʰʲʷː\u0303])[\p{Lm}\p{M}\p{P}\p{S}\d\s]", ""),  # stress, tone and fine detail
    (r"(?<![tʈdɖ])([pbtʈdɖkɡqfvszmnɳlɭr])ː", r"\1\1"),
    ("ː", ""),
    (rf"ʲ+(?!{_VOWEL})|ʲ(?=[iɪ])|(?<=[ʃʒɕʑɲʎjʲ])ʲ", ""),  # softness shows only as a glide
    (rf"ɲ(?!{_VOWEL})|ɲ(?=[iɪ])", "n"),
    (rf"ʎ(?!{_VOWEL})|ʎ(?=[iɪ])", "l"),
    ("\u0303(?=[nɳŋɲm])", ""),
    ("\u0303(?=[pb])", "m"),
    ("ŋ(?=[kɡg])", "n"),
)
# These see letters, with a space after each sound.
_TIDY = Rewrite(
    (r"(?<=([aeiou]) )' (?=\1)", "- "),  # ta-allam
    ("' ", ""),
    (r"(?<!\S)([aeiouhwy] |\S\S |t s )\1+", r"\1"),
    (r"(?<!\S)(\S )\1+", r"\1\1"),
    (r"(?<![aeiou] )(?<!\S)(\S )\1|(?<!\S)(\S )\2(?![aeiou])", r"\1\2"),  # double between vowels
    (r"(?<!\S)([sztdpkg]) (?=h )", r"\1-"),  # as-hal, which is not ash-al
    (" ", ""),
)


def respell(ipa: str) -> str:
    """The spelling of `ipa`, or "" if it holds a sound that has none."""
    sounds = look_up(_SIMPLIFY(unicodedata.normalize("NFD", ipa)), _LETTERS)
    return _TIDY("".join(f"{sound} " for sound in sounds if sound))
