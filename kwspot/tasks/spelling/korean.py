"""Korean, by the Standard Pronunciation rules for sounds that meet between syllables."""

import unicodedata

from kwspot.tasks.spelling.rules import Rewrite

# In the order of Unicode's jamo. Capitals are the lax stops, which are voiced between vowels.
_ONSETS = ".K .k .n .T .t .l .m .P .p .s .s ._ .C .c .c .k .t .p .h"
_VOWELS = "a e ja je o e jo je o wa we we jo u wo we wi ju u ɯi i"
_CODAS = "K k Ks n nC nh T l lK lm lP ls lθ lp lh m P Ps s s ŋ C c k θ p h"
_JAMO = {
    code: sound
    for first, sounds in [(0x1100, _ONSETS), (0x1161, _VOWELS), (0x11A8, _CODAS)]
    for code, sound in enumerate(sounds.split(), first)
}

# "." is a syllable's edge, "_" a silent onset, c is ch, and θ a final ㅌ.
_SANDHI = Rewrite(
    (r"(?<=\.[^_])ɯi", "i"),
    (r"T\._i", ".Ci"),
    (r"(?:θ\._|T\.h)i", ".ci"),
    (r"h\._", "._"),
    (r"([KTPCskθpcnml])\._", r".\1"),  # a final consonant moves to a following vowel
    (r"h\.K|[Kk]\.h", ".k"),
    (r"h\.T|[Tsθc]\.h", ".t"),
    (r"h\.C|C\.h", ".c"),
    (r"[Pp]\.h", ".p"),
    (r"h\.s", ".s"),
    (r"lK(?=\.K)|l[Psθh](?=\.|$)", "l"),  # a final cluster keeps one consonant
    (r"l(?=[Kmp](?:\.|$))|(?<=n)[Ch](?=\.|$)|(?<=[KP])s(?=\.|$)", ""),
    (r"K(?=\.|$)", "k"),
    (r"P(?=\.|$)", "p"),
    (r"[TCscθh](?=\.|$)|θ", "t"),
    (r"(?<=[kptmŋ]\.)l", "n"),
    (r"k(?=\.[nm])", "ŋ"),
    (r"t(?=\.[nm])", "n"),
    (r"p(?=\.[nm])", "m"),
    (r"n\.l|l\.n", "l.l"),
    (r"(?<!l\.)l(?=[aeiouɯjw])", "r"),
    (r"t\.s", ".s"),
    (r"(?<=[aeiounmŋl]\.)K", "ɡ"),
    (r"(?<=[aeiounmŋl]\.)T", "d"),
    (r"(?<=[aeiounmŋl]\.)P", "b"),
    (r"(?<=[aeiounmŋl]\.)C", "ɟ"),
    (r"(?<=[Ccɟ])j", ""),
    (r"s(?:j|(?=w?i))", "ʃ"),
    (r"t?\.[Cc]", "tʃ"),
    (r"(?<=([aeiou])\.)_(?=\1)", "ʔ"),
)


def ipa(word: str) -> str:
    return _SANDHI(unicodedata.normalize("NFD", word).translate(_JAMO)).lower()
