"""A language's common words, cleaned so that nothing sets them apart from a transcript's."""

from collections.abc import Iterator, Mapping
from functools import cache
from types import MappingProxyType

import regex

from kwspot.tasks.swearing import is_swearing
from kwspot.tasks.words import asian_package, fold, in_own_script

# wordfreq's "small" lists hold every word that is used once in a million words or more.
_RAREST = 1e-6
_WORDFREQ_NAMES = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}

# wordfreq folds case, which turns ß into ss. German has ß after a diphthong, unless two parts of a
# compound meet there (aus-sehen, Kreis-stadt), and after the long vowel of a few stems.
_SHARP_S = regex.compile(
    r"""(?: (?<= (?:ei|ie|[eä]u|(?:\b|dr)au|strau) ) (?<! \b(?:ei|die)|prei|krei|bewei|rei|glei )
            ss (?= [eilbr] | t\b | te[mnrst]?\b | \b ) (?<! \bauss(?!er|en\b|en[^d]) )
          | (?<= wei | hei | schlie | schei | \brei | (?:ab|auf|ein|hin|mit|zer)rei | drei ) ss
          | (?<= gr[oöuü] | stra | f[uü] | spa | \bsü | bl[oö] | st[oö] | mä | \bb[uü] | \bso | gefä
               | \bma | (?:aus|ge|er|über|\bun)ma | \b(?:be)?sa | \ba | verga | fra | \bklo ) ss
            (?<! \bmass(?:e\b|en|iv|ag|ak|ie) | \bass(?!\b|en\b) | \bsoss(?!e) | fuss(?=el)
               | spass(?=k) | frass(?=a) )
        )""",
    regex.VERBOSE,
)


@cache
def corpus(language: str) -> Mapping[str, float]:
    """Common words in lower case, the commonest first, each with its share of running text.

    Swear words, numbers, emoji and words in other scripts are left out. A language without a word
    list gives an empty corpus, never a neighbouring language's.
    """
    words = _common_words(language)
    return MappingProxyType({w: share for w, share in words if not is_swearing(w, language)})


def frequency(word: str, language: str) -> float:
    """The word's share of running text: 0 if it is rarer than one in a million, or unknown."""
    return _frequencies(language).get(fold(word, language), 0.0)


@cache
def _frequencies(language: str) -> dict[str, float]:
    shares: dict[str, float] = {}
    for word, share in _common_words(language):
        key = fold(word, language)
        shares[key] = shares.get(key, 0.0) + share
    return shares


@cache
def _common_words(language: str) -> list[tuple[str, float]]:
    words = _thai_list() if language == "th" else wordfreq_list(language)
    return [(_unfold(w, language), share) for w, share in words if in_own_script(w, language)]


def wordfreq_list(language: str, size: str = "small") -> Iterator[tuple[str, float]]:
    """wordfreq's "small" or "large" list as it stands, the commonest word first."""
    import wordfreq

    # Asked by language, wordfreq would answer with the nearest one it has.
    if file := wordfreq.available_languages(size).get(_WORDFREQ_NAMES.get(language, language)):
        for centibels, words in enumerate(wordfreq.read_cBpack(file)):
            share = wordfreq.cB_to_freq(-centibels)
            yield from ((word, share) for word in words)


def _thai_list() -> Iterator[tuple[str, float]]:
    """The Thai National Corpus's counts, which PyThaiNLP ships."""
    counts = asian_package("pythainlp.corpus.tnc").word_freqs()
    total = sum(count for _, count in counts)
    ranked = sorted(counts, key=lambda entry: (-entry[1], entry[0]))
    return ((word, count / total) for word, count in ranked if count / total >= _RAREST)


def _unfold(word: str, language: str) -> str:
    """Restore the letters that case folding took from wordfreq's lists."""
    if language == "de" and "ss" in word:
        return _SHARP_S.sub("ß", word)
    if language == "el" and word.endswith("σ"):
        return word[:-1] + "ς"
    return word
