"""Two small notations for sound rules: look-up tables and ordered rewrites."""

from collections.abc import Mapping
from functools import cached_property

import regex


def table(entries: str) -> dict[str, str]:
    """Parse "a,b=x c=": a and b become x, and c becomes nothing."""
    pairs = (entry.split("=") for entry in entries.split())
    return {key: value for keys, value in pairs for key in keys.split(",")}


def look_up(text: str, entries: Mapping[str, str]) -> list[str]:
    """Cut `text` into the longest keys (up to three letters) and give their values.

    The list is empty if any part of the text has no entry.
    """
    values, start = [], 0
    while start < len(text):
        key = next((k for size in (3, 2, 1) if (k := text[start : start + size]) in entries), None)
        if key is None:
            return []
        values.append(entries[key])
        start += len(key)
    return values


class Rewrite:
    """Regular expressions and their replacements, applied in order; compiled on first use."""

    def __init__(self, *rules: tuple[str, str]) -> None:
        self._rules = rules

    @cached_property
    def _compiled(self) -> list[regex.Pattern[str]]:
        return [regex.compile(pattern) for pattern, _ in self._rules]

    def __call__(self, text: str) -> str:
        for pattern, (_, replacement) in zip(self._compiled, self._rules, strict=True):
            text = pattern.sub(replacement, text)
        return text
