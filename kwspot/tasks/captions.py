"""The timed blocks of SRT, WebVTT, ASS and TTML files, before any cleaning.

pysubs2 reads ASS. For the others it gives no line numbers, takes WebVTT notes and cue ids for
text, drops a cue whose time has no fraction, and knows neither TTML frames nor ticks.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import pysubs2

from kwspot.errors import InputError

_CLOCK = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,:]\d{1,6})?"
_TIMING = re.compile(rf"\s*({_CLOCK})\s*[-–—]+\s?>\s*({_CLOCK})(?![\d:])")
_BROKEN = re.compile(r"\s*-?\d+:\S*\s*-->")  # meant as a timing
_VTT_ASIDE = re.compile(r"NOTE\b|STYLE$|REGION$")
_TTML_OFFSET = re.compile(r"([\d.]+)(h|ms|m|s|f|t)")


@dataclass(frozen=True)
class Cue:
    """Text with its time in the recording, in seconds. `row` is its line in the file."""

    start: float
    end: float
    text: str
    row: int


def parse_captions(text: str, path: Path) -> list[Cue]:
    """Every cue in `text`, in the file's order, with NaN for a time that cannot be read.

    The content decides the format, since files are often renamed.
    """
    if text.lstrip().startswith("<"):
        return list(_ttml(text, path))
    if re.search(r"^\[(Script Info|Events)\]", text, re.MULTILINE | re.IGNORECASE):
        return _substation(text, path)
    return list(_subrip(text))


def _subrip(text: str) -> Iterator[Cue]:
    """SRT and WebVTT, which differ only in what may stand between cues."""
    lines = text.split("\n")
    is_vtt = text.lstrip().startswith("WEBVTT")
    marks = [at for at, line in enumerate(lines) if _TIMING.match(line) or _BROKEN.match(line)]
    for at, following in zip(marks, [*marks[1:], len(lines)], strict=False):
        body = [line.strip() for line in lines[at + 1 : following]]
        if body and following < len(lines):
            is_id = is_vtt and lines[following - 2] == "" and len(body) > 2
            if is_id or body[-1].isdecimal():
                body.pop()  # the next cue's number or id
        if is_vtt:
            asides = (
                n for n in range(1, len(body)) if not body[n - 1] and _VTT_ASIDE.match(body[n])
            )
            body = body[: next(asides, None)]
        timing = _TIMING.match(lines[at])
        start, end = map(_subrip_seconds, timing.groups()) if timing else [float("nan")] * 2
        yield Cue(start, end, "\n".join(body), at + 1)


def _subrip_seconds(clock: str) -> float:
    if clock.count(":") == 3:  # 00:00:01:500
        clock = ".".join(clock.rsplit(":", 1))
    return _clock_seconds(clock.replace(",", ".").split(":"))


def _clock_seconds(parts: list[str]) -> float:
    return round(sum(float(part) * 60**place for place, part in enumerate(reversed(parts))), 6)


def _substation(text: str, path: Path) -> list[Cue]:
    lines = enumerate(text.split("\n"), 1)
    rows = [row for row, line in lines if line.strip().startswith(("Dialogue:", "Comment:"))]
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not use
            events = pysubs2.SSAFile.from_string(text, "ass")
    except (ValueError, IndexError, pysubs2.Pysubs2Error) as error:
        raise InputError(path, f"is not valid ASS ({error}). Export it again.") from error
    return [
        Cue(event.start / 1000, event.end / 1000, event.plaintext, row)
        for event, row in zip(events, rows, strict=False)
        if event.is_text
    ]


def _ttml(text: str, path: Path) -> Iterator[Cue]:
    rows = _elements(text, path)
    root = next(iter(rows))
    is_apple = "timing" in root.attrib  # its lyrics time every element from the very start

    def seconds(element: Element, name: str) -> float:
        try:
            return _ttml_seconds(element.get(name, "0"), root)
        except (ValueError, ZeroDivisionError):
            return float("nan")

    waiting = [(root, 0.0)]
    while waiting:
        element, origin = waiting.pop()
        start = origin + seconds(element, "begin")
        if element.tag != "p":
            waiting += [(child, 0.0 if is_apple else start) for child in reversed(element)]
            continue
        spans = element.findall("*[@end]")
        if "end" in element.attrib:
            end = origin + seconds(element, "end")
        elif "dur" in element.attrib or not spans:
            end = start + seconds(element, "dur")
        else:
            start, end = start + seconds(spans[0], "begin"), start + seconds(spans[-1], "end")
        yield Cue(start, end, _ttml_text(element), rows[element])


def _elements(text: str, path: Path) -> dict[Element, int]:
    """The document's elements with their lines. Files differ in namespaces, or leave them out."""
    builder, parser, rows = TreeBuilder(), expat.ParserCreate(), {}
    blank = text[: text.index("<")].count("\n")

    def start(tag: str, attributes: dict[str, str]) -> None:
        bare = {name.rpartition(":")[2]: value for name, value in attributes.items()}
        rows[builder.start(tag.rpartition(":")[2], bare)] = blank + parser.CurrentLineNumber

    parser.StartElementHandler, parser.CharacterDataHandler = start, builder.data
    parser.EndElementHandler = builder.end
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        cause = f"is not valid TTML ({expat.ErrorString(error.code)}). Export it again."
        raise InputError(path, cause, blank + error.lineno) from error
    return rows


def _ttml_seconds(time: str, root: Element) -> float:
    above, below = re.split(r"[ :]", root.get("frameRateMultiplier", "1 1"))
    frame = float(below) / float(above) / float(root.get("frameRate", 30))
    if offset := _TTML_OFFSET.fullmatch(time):
        tick = 1 / float(root.get("tickRate", 1))
        unit = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": frame, "t": tick}[offset[2]]
        return round(float(offset[1]) * unit, 6)
    parts = time.split(":")
    return _clock_seconds(parts[:3]) + sum(float(frames) * frame for frames in parts[3:])


def _ttml_text(paragraph: Element) -> str:
    for element in paragraph.iter():
        if element.tag == "br":
            element.text = "\0"  # XML cannot hold this, so it tells breaks from indentation
        elif element.tag in ("metadata", "desc") or element.get("ruby") == "text":
            element[:], element.text = [], ""
    return " ".join("".join(paragraph.itertext()).split()).replace("\0", "\n")
