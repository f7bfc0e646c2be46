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

# wordfreq folds case, which turns ß into ss. German has ß after a diphthong or ie, unless two parts
# of a compound meet there (aus-sehen, Kreis-stadt), and after the long vowel of a few stems.
_SHARP_S = regex.compile(
    r"""(?<= ei|ie|eu|äu ) (?<! \b(?:ei|die) | (?:p|k)rei | glei | (?:be|hin|aus|nach)wei ) ss
        (?! ch | p | t[aäioöuür] )
      | (?<= au ) ss (?= er | en(?!d[eu]) ) | (?<= strau ) ss
      | (?<= gr[oöuü] | stra | spa | sü | bl[oö] | st[oö] | mä | gefä | verga ) ss
      | (?<= \b(?:b[uü]|fra|klo) ) ss
      | (?<= f[uü] ) ss (?! el )
      | (?<= \bso ) ss (?= en?\b )
      | (?<= \b(?:a|sa|besa) ) ss (?= (?:en)?\b )
      | (?<= ma ) ss (?! [aeio] ) | (?<= (?:er|aus|an|glied)ma ) ss (?= e )""",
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
    words = _thai_list() if language == "th" else _wordfreq_list(language)
    return [(_unfold(w, language), share) for w, share in words if in_own_script(w, language)]


def wordfreq_bands(language: str, size: str) -> list[tuple[list[str], float]]:
    """wordfreq's "small" or "large" list as it stands: the words of each share, commonest first."""
    import wordfreq

    # Asked by language, wordfreq would answer with the nearest one it has.
    file = wordfreq.available_languages(size).get(_WORDFREQ_NAMES.get(language, language))
    bands = wordfreq.read_cBpack(file) if file else []
    return [(words, wordfreq.cB_to_freq(-centibels)) for centibels, words in enumerate(bands)]


def _wordfreq_list(language: str) -> Iterator[tuple[str, float]]:
    return ((word, share) for words, share in wordfreq_bands(language, "small") for word in words)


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
