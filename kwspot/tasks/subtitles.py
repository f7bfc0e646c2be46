"""The speech in a subtitle file or a transcript."""

from dataclasses import replace
from pathlib import Path

from kwspot.errors import InputError
from kwspot.files.text import read_text
from kwspot.tasks.captions import Cue, parse_captions
from kwspot.tasks.cleaning import plain_lines, speech
from kwspot.tasks.skips import OnSkip, Skip, ignore_skip

__all__ = ["Cue", "read_cues", "read_transcript"]

MAX_TEXT_BYTES = 20 * 2**20  # ten hours of rolling captions have about 5 MB
MAX_TRANSCRIPT_LINES = 200_000  # twenty hours at a word a line
MAX_CUE_CHARACTERS = 5_000  # markup included
MAX_CUE_SECONDS = 300

_ROLL_GAP = 3.0  # seconds without a cue after which a repeated line was said again


def read_cues(
    path: Path, *, encoding: str | None = None, on_skip: OnSkip = ignore_skip
) -> list[Cue]:
    """The cues of an SRT, WebVTT, ASS or TTML file in time order, holding each spoken word once."""
    captions = parse_captions(read_text(path, encoding=encoding, limit=MAX_TEXT_BYTES), path)
    if not captions:
        raise InputError(path, "holds no subtitles. Give an SRT, VTT, ASS or TTML file.")
    usable = []
    for cue in captions:
        if fault := _fault(cue):
            on_skip(Skip(path, fault, cue.row))
        else:
            usable.append(cue)
    usable.sort(key=lambda cue: cue.start)
    shown = [plain_lines(cue.text) for cue in usable]
    fresh = _unrolled(usable, shown)
    cues = []
    for cue, lines, new, text in zip(usable, shown, fresh, speech(fresh), strict=True):
        if text:
            cues.append(replace(cue, text=text))
        else:
            cause = "repeats the cue before it" if lines and not new else "holds no speech"
            on_skip(Skip(path, cause, cue.row))
    return cues


def read_transcript(path: Path, *, encoding: str | None = None) -> str:
    """The speech in a plain text file, line by line."""
    text = read_text(path, encoding=encoding, limit=MAX_TEXT_BYTES)
    if text.count("\n") > MAX_TRANSCRIPT_LINES:
        raise InputError(path, f"has over {MAX_TRANSCRIPT_LINES:,} lines. Split it and its audio.")
    return "\n".join(filter(None, speech([[line] for line in plain_lines(text)])))


def _fault(cue: Cue) -> str | None:
    if not cue.end >= 0 <= cue.start:  # NaN included
        return "has a time that cannot be read"
    if cue.end <= cue.start:
        return "does not end after it starts"
    if cue.end - cue.start > MAX_CUE_SECONDS:
        return f"lasts over {MAX_CUE_SECONDS} seconds"
    if len(cue.text) > MAX_CUE_CHARACTERS:
        return f"has over {MAX_CUE_CHARACTERS:,} characters"
    return None


def _unrolled(cues: list[Cue], shown: list[list[str]]) -> list[list[str]]:
    """Each cue's lines without those that were merely still on screen.

    Captions roll when lines scroll up or grow word by word. Where few cues do that, a repeat is
    someone saying it again, unless the two cues are on screen together.
    """
    fresh, rolled, overlapping = shown[:1], 0.0, [False]
    for before, cue, old, lines in zip(cues, cues[1:], shown, shown[1:], strict=False):
        new = _new_lines(old, lines)
        if cue.start - before.end > _ROLL_GAP and len(lines) < 2:
            new = lines
        if new != lines != old:
            rolled += 1 if len(lines) > 1 else 0.5  # people, too, start again with more words
        overlapping.append(cue.start < before.end and old == lines)
        fresh.append(new)
    if rolled >= max(1, len(cues) / 4):
        return fresh
    return [[] if twice else lines for lines, twice in zip(shown, overlapping, strict=False)]


def _new_lines(old: list[str], lines: list[str]) -> list[str]:
    for kept in range(min(len(old), len(lines)), 0, -1):
        if old[-kept:-1] != lines[: kept - 1]:
            continue
        if lines[kept - 1] == old[-1]:
            return lines[kept:]
        if lines[kept - 1].startswith(f"{old[-1]} "):
            return [lines[kept - 1][len(old[-1]) + 1 :], *lines[kept:]]
    return lines
