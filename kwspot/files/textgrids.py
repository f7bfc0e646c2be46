"""Praat TextGrids, in the long and the short text form.

A tier cannot hold spans that overlap or have no length. Those are written to further tiers,
"NAME #2", "NAME #3" and "NAME #points", and reading puts them back under NAME.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from praatio.utilities.constants import INTERVAL_TIER, POINT_TIER
from praatio.utilities.textgrid_io import getTextgridAsStr

from kwspot.errors import InputError, StrPath
from kwspot.files.paths import replacing
from kwspot.files.text import read_text

Interval = tuple[float, float, str]  # start, end, label

# Both forms are one sequence of quoted strings and free-standing numbers; the rest is comment.
# praatio's reader is not used: it fails on 6.25e-05, drops minus signs and accepts a cut-off file.
_VALUE = re.compile(r'("[^"]*(?:""[^"]*)*")|(?<![^\s=])([-+]?\.?\d\S*)|![^\n]*')
_FURTHER = re.compile(r" #(\d+|points)$")
_WORD_TIER = re.compile(r"(?<![a-z])(words?|wort|wörter|mots?|слова|ort)(?![a-z])", re.IGNORECASE)
_SOUND_TIER = re.compile(r"phon|segment|syll", re.IGNORECASE)
_PAUSES = {"sp", "sil", "<eps>", "<sil>", "<p:>"}  # as forced aligners write them


def read_tiers(path: StrPath, *, encoding: str | None = None) -> dict[str, list[Interval]]:
    """The labelled intervals of each interval tier, in time order.

    Tiers that share a name are joined, so none is lost.
    """
    values = (
        string[1:-1].replace('""', '"').strip() if string else number
        for string, number in _VALUE.findall(read_text(path, encoding=encoding))
        if string or number
    )
    if not next(values, "").startswith("ooTextFile") or next(values, "") != "TextGrid":
        raise InputError(path, "this is not a TextGrid. In Praat, use 'Save as text file'.")
    try:
        return _tiers(values)
    except (StopIteration, ValueError):
        raise InputError(
            path, "this TextGrid is cut short or damaged. Save it again from Praat."
        ) from None


def _tiers(values: Iterator[str]) -> dict[str, list[Interval]]:
    tiers: dict[str, list[Interval]] = {}
    next(values), next(values)  # the grid's extent
    for _ in range(int(next(values))):
        kind, name, _, _, size = [next(values) for _ in range(5)]
        if kind not in (INTERVAL_TIER, POINT_TIER):
            raise ValueError(kind)
        entries = []
        for _ in range(int(size)):
            start = float(next(values))
            end = float(next(values)) if kind == INTERVAL_TIER else start
            if label := next(values):
                entries.append((start, end, label))
        if (base := _FURTHER.sub("", name)) in tiers and base != name:
            tiers[base] += entries
        elif kind == INTERVAL_TIER:
            tiers.setdefault(name, []).extend(entries)
    return {name: sorted(entries) for name, entries in tiers.items()}


def read_words(path: StrPath, *, encoding: str | None = None) -> list[Interval]:
    """The words of every word tier (there may be one a speaker) in time order, without pauses.

    A file's only tier counts under any name, unless it holds phones or sentences.
    """
    tiers = read_tiers(path, encoding=encoding)
    names = [name for name in tiers if _WORD_TIER.search(name)]
    if not names and len(tiers) == 1:
        [(name, entries)] = tiers.items()
        sentences = sum(len(label.split()) > 3 for _, _, label in entries)
        if not _SOUND_TIER.search(name) and 2 * sentences <= len(entries):
            names = [name]
    if not names:
        found = ", ".join(f"'{name}'" for name in tiers) or "none"
        raise InputError(
            path, f"no word tier (its interval tiers: {found}). Name the tier of words 'words'."
        )
    return sorted(word for name in names for word in tiers[name] if word[2] not in _PAUSES)


class _Time(float):
    """Is written without an exponent, so that praatio's users can read our files too."""

    def __repr__(self) -> str:
        usual = super().__repr__()
        return np.format_float_positional(self) if "e" in usual else usual


def write_textgrid(path: StrPath, duration: float, tiers: Mapping[str, Iterable[Interval]]) -> None:
    """Write UTF-8 in the long form. The grid grows to hold a span that lies outside `duration`."""
    spans = {name: list(entries) for name, entries in tiers.items()}
    times = [0, duration, *(time for tier in spans.values() for span in tier for time in span[:2])]
    first, last = min(times), max(times)
    extent = {"xmin": _Time(first), "xmax": _Time(last)}
    written = []
    for name, entries in spans.items():
        intervals = spread(name, [span for span in entries if span[1] > span[0]])
        parts = [(INTERVAL_TIER, n, _filled(lane, first, last)) for n, lane in intervals.items()]
        points = spread(
            name, [(start, start, label) for start, end, label in entries if end <= start]
        )
        parts += [
            (POINT_TIER, f"{name} #points", [(_Time(time), label) for time, _, label in lane])
            for lane in points.values()
            if lane
        ]
        written += [{"class": kind, "name": n, "entries": e, **extent} for kind, n, e in parts]
    text = getTextgridAsStr({"tiers": written, **extent}, "long_textgrid", includeBlankSpaces=False)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def spread(name: str, spans: Iterable[Interval]) -> dict[str, list[Interval]]:
    """Deal spans into as few tiers as keep them apart; always at least one.

    Labels play no part, so tiers that have the same times are dealt alike.
    """
    lanes: list[list[Interval]] = []
    for span in sorted(spans, key=lambda span: span[:2]):
        free = (lane for lane in lanes if lane[-1][1] <= span[0] and lane[-1][0] < span[0])
        if lane := next(free, None):
            lane.append(span)
        else:
            lanes.append([span])
    return {f"{name} #{n}" if n > 1 else name: lane for n, lane in enumerate(lanes or [[]], 1)}


def _filled(lane: list[Interval], first: float, last: float) -> list[tuple]:
    """Praat wants intervals from end to end, so the gaps become blank ones."""
    filled = []
    for start, end, label in [*lane, (last, last, "")]:
        filled += [(first, start, ""), (start, end, label)]
        first = end
    return [(_Time(start), _Time(end), label) for start, end, label in filled if end > start]
