"""Languages, by one code each however users name them."""

import re
from collections.abc import Iterable
from functools import cache

from kwspot.errors import KwspotError

# Codes that differ on paper, though who speaks one follows the others' everyday speech.
_SPOKEN_ALIKE = [{"no", "nb", "nn"}, {"hi", "ur"}, {"bs", "hr", "sr"}, {"id", "ms"}, {"fa", "tg"}]
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*")


class UnknownLanguageError(KwspotError):
    """A name or code stands for no language."""


@cache
def language_code(name: str) -> str:
    """The shortest ISO 639 code: "Russian", "русский", "ru-RU" and "rus" all give "ru"."""
    import langcodes

    text = name.strip().casefold()
    try:
        if _TAG.fullmatch(text):
            language = langcodes.get(re.split("[-_]", text)[0])
        else:
            # English names first: the search in all languages takes the nearest word in any.
            try:
                language = langcodes.find(text, language="en")
            except LookupError:
                language = langcodes.find(text)
        if code := language.prefer_macrolanguage().language:
            return code
    except (LookupError, ValueError):
        pass
    raise UnknownLanguageError(f"{name!r} is not a known language. Give its code, such as 'ru'.")


def language_codes(names: str) -> list[str]:
    """The codes of a list of languages, separated by commas, semicolons, bars or slashes."""
    return sorted({language_code(name) for name in re.split("[,;|/]", names) if name.strip()})


def understood(codes: Iterable[str]) -> frozenset[str]:
    """The languages whose speech is no mystery to someone who knows these."""
    known = frozenset(codes)
    return known.union(*(group for group in _SPOKEN_ALIKE if group & known))


def language_name(code: str) -> str:
    """The language's name in English, or the code if it has none."""
    import langcodes

    return langcodes.get(code).display_name() if langcodes.tag_is_valid(code) else code
