"""Words that no worker should be shown. The lists are in swearing.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from kwspot.tasks.words import fold

_SHARED_LISTS = {
    "no": "nb",
    "nn": "nb",
    "bs": "sh",
    "hr": "sh",
    "sr": "sh",
    "tl": "fil",
    "az": "tr",
}


def is_swearing(word: str, language: str) -> bool:
    """Whether the word, in any inflected form, is an obscenity or a slur in its language.

    The most widely borrowed ones count in every language.
    """
    pattern = _pattern(_SHARED_LISTS.get(language, language), "borrowed")
    return any(pattern.fullmatch(part) for part in re.split("[-']", fold(word, language)))


def reads_as_swearing(spelling: str) -> bool:
    """Whether a romanised spelling looks or sounds obscene to a reader of English."""
    return _pattern("spellings", "en").fullmatch(spelling) is not None


@cache
def _pattern(*names: str) -> re.Pattern[str]:
    lists = tomllib.loads(files(__package__).joinpath("swearing.toml").read_text("utf-8"))
    entries = " ".join(lists.get(name, "") for name in names).split()
    return re.compile("|".join(entries).replace("*", ".*"))
