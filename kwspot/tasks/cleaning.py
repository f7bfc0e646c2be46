"""Telling speech from the rest of what subtitles and transcripts hold."""

import html
import unicodedata
from collections import Counter

import regex

_RUBY = regex.compile(r"<rt\b[^<>]*>[^<>]*</rt>", regex.IGNORECASE)  # a reading aid above a word
_BREAK = regex.compile(r"<br\s*/?>|\\[Nn]", regex.IGNORECASE)
_TAG = regex.compile(r"</?\s?[A-Za-z][^<>\n]*>|<[\d:.]+>|\{[^{}]*\}")
# Direction marks, soft hyphens and the like. The two joiners spell words in Persian and Hindi.
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Cc}]--[\u200c\u200d\s]]", regex.VERSION1)
_SOUND = regex.compile(
    r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|【[^【】]*】|［[^［］]*］|(?<!\S)\*[^*\n]+\*(?!\S)"
)
_SONG = regex.compile(r"[♪♫♬][^♪♫♬]*[♪♫♬]|[♪♫♬].*")
_TURN = regex.compile(r"^(?:[-‐–—]|>>+)\s*")
_CAPITALS = regex.compile(
    r"(?:^|(?<=[.!?] ))(?:[-–—] ?)?\p{Lu}[\p{Lu}\p{M}\d .'’#-]{0,30}:(?!\d)\s*"
)
_LABEL = regex.compile(r"^((?:[\p{L}\p{M}\d.'’-]{1,20} ?){1,3}+)[:：](?!\d)\s*")


def plain_lines(text: str) -> list[str]:
    """The lines that a viewer sees: no markup, no entities, single spaces."""
    text = _TAG.sub("", _BREAK.sub("\n", _RUBY.sub("", text)))
    text = _TAG.sub("", html.unescape(text)).replace("\\h", " ")  # tags are sometimes escaped
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]


def speech(passages: list[list[str]]) -> list[str]:
    """What is spoken in each of a file's passages, which are given as `plain_lines`.

    Sound descriptions, songs, dialogue dashes and speakers' names go. A label before a colon is a
    name if each of its words has a capital or, in a script without capitals, if it recurs in the
    file. So "Er sagte: nein" keeps its words.
    """
    passages = [_without_sounds(lines) for lines in passages]
    labels = Counter(
        found[1] for lines in passages for line in lines if (found := _LABEL.match(line))
    )
    names = {
        label
        for label, count in labels.items()
        if label.istitle() or (count > 1 and label.lower() == label.upper())
    }

    def spoken(line: str) -> str:
        label = _LABEL.match(line)
        return _CAPITALS.sub("", line[label.end() :] if label and label[1] in names else line)

    texts = (" ".join(" ".join(map(spoken, lines)).split()) for lines in passages)
    return [text if any(map(str.isalnum, text)) else "" for text in texts]


def _without_sounds(lines: list[str]) -> list[str]:
    text = _SONG.sub(" ", _SOUND.sub(" ", "\n".join(lines)))
    return [_TURN.sub("", " ".join(line.split())).lstrip(": ") for line in text.split("\n")]
