"""Words that no worker should be shown."""

import tomllib
from functools import cache
from importlib.resources import files

import regex

from kwspot.tasks.words import fold


def is_swearing(word: str, language: str) -> bool:
    """Whether the word, in any inflected form, is an obscenity or a slur in its language."""
    return _pattern(language).fullmatch(fold(word, language)) is not None


def reads_as_swearing(spelling: str) -> bool:
    """Whether a romanised spelling looks or sounds obscene to a reader of English."""
    return is_swearing(spelling, "en")


@cache
def _pattern(language: str) -> regex.Pattern[str]:
    lists = tomllib.loads(files(__package__).joinpath("swearing.toml").read_text("utf-8"))
    return regex.compile("|".join(lists.get(language, "").replace("*", ".*").split()))
