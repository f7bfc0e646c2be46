"""Word lists that users bring: the keywords to look for, or a corpus of their own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kwspot.errors import InputError
from kwspot.files.tables import column_key, read_rows
from kwspot.files.text import read_text
from kwspot.languages import UnknownLanguageError, language_code, language_name
from kwspot.tasks.skips import OnSkip, Skip
from kwspot.tasks.vocabulary import Vocabulary
from kwspot.tasks.words import lower, split_words

MAX_KEYWORDS = 20_000
MAX_KEYWORD_CHARACTERS = 80
MAX_CORPUS_BYTES = 100 * 2**20

_HEADINGS = {"keyword", "keywords", "kwtext", "word", "words", "phrase", "term"}
_HEADER_ROWS = 5


@dataclass(frozen=True)
class Entry:
    """One keyword. Without a `language`, it is looked for in every one that can read it."""

    text: str
    row: int
    language: str | None = None


def read_keywords(path: Path, *, encoding: str | None = None) -> list[Entry]:
    """The keywords of a plain list, or of a table with a `keyword` and perhaps a `language` column.

    Rows that start with # are comments.
    """
    filled = (
        (row, cells)
        for row, cells in enumerate(read_rows(path, encoding=encoding), 1)
        if any(cells) and not cells[0].startswith("#")
    )
    rows = dict(islice(filled, 2 * MAX_KEYWORDS))  # so many are too many, whatever the rest hold
    if header := _header(rows):
        entries = _from_table(path, rows, header)
    else:
        entries = [Entry(cell, row) for row in _below_title(rows) for cell in rows[row]]
    entries = [entry for entry in entries if any(map(str.isalpha, entry.text))]
    if not entries:
        raise InputError(path, "holds no keywords. Write one word or phrase a line.")
    if len(entries) > MAX_KEYWORDS or next(filled, None):
        raise InputError(path, f"holds over {MAX_KEYWORDS:,} keywords. Split the list.")
    for entry in entries:
        if len(entry.text) > MAX_KEYWORD_CHARACTERS:
            cause = f"has over {MAX_KEYWORD_CHARACTERS} characters. Write one keyword a line."
            raise InputError(path, cause, entry.row)
    return entries


def usable_keywords(
    path: Path, entries: Sequence[Entry], vocabularies: Iterable[Vocabulary], on_skip: OnSkip
) -> dict[str, tuple[str, ...]]:
    """By language, the keywords that can be shown to workers, sorted and without repeats."""
    usable, served = {}, set()
    for vocabulary in vocabularies:
        language = vocabulary.language
        found: dict[str, str] = {}
        for entry in entries:
            if entry.language in (None, language):
                word = vocabulary.word(_phrase(entry.text, language))
                if vocabulary.can_show(word):
                    found[word.letters] = min(word.native, found.get(word.letters, word.native))
                    served.add(entry)
        usable[language] = tuple(sorted(found.values()))
    languages = " or ".join(map(language_name, usable))
    if not served:
        cause = f"no keyword can be read as {languages}. Write them in the language's own script"
        raise InputError(path, f"{cause}, or name the file's encoding with --encoding.")
    for entry in entries:
        if entry not in served and entry.language in (None, *usable):
            cause = f"'{entry.text}' cannot be read as {languages}, or is a swear word"
            on_skip(Skip(path, cause, entry.row))
    return usable


def read_corpus(path: Path, language: str, *, encoding: str | None = None) -> dict[str, float]:
    """Each word of a text or a word list, with its share of the whole."""
    text = read_text(path, encoding=encoding, limit=MAX_CORPUS_BYTES)
    counts: Counter[str] = Counter()
    for line in text.split("\n"):
        counts.update(lower(word, language) for word in split_words(line, language))
    if not (total := counts.total()):
        raise InputError(path, "holds no words. Give a text or a word list in the language.")
    return {word: count / total for word, count in counts.items()}


def _phrase(text: str, language: str) -> str:
    """The text without punctuation, and with spaces only where it had them."""
    return " ".join(filter(None, ("".join(split_words(part, language)) for part in text.split())))


def _header(rows: dict[int, list[str]]) -> int | None:
    """The row of headings. In the middle of a plain list, "word" is just a keyword."""
    for row, cells in islice(rows.items(), _HEADER_ROWS):
        headings = _HEADINGS.intersection(map(column_key, cells))
        if headings and (row - 1 not in rows or any(cells[1:]) or "keyword" in str(headings)):
            return row
    return None


def _below_title(rows: dict[int, list[str]]) -> list[int]:
    """All rows but a first one that ends in a colon, speaks of keywords, or is set apart."""
    numbers = list(rows)
    first = " ".join(next(iter(rows.values()), [])).strip().casefold()
    apart = len(numbers) > 2 and numbers[1] - numbers[0] > numbers[2] - numbers[1]
    is_title = first.endswith(":") or "keyword" in first or (apart and len(first.split()) > 2)
    return numbers[1:] if is_title else numbers


def _from_table(path: Path, rows: dict[int, list[str]], header: int) -> list[Entry]:
    headings = list(map(column_key, rows[header]))
    column = next(heading for heading in headings if heading in _HEADINGS)
    entries = []
    for row, cells in rows.items():
        if row > header and cells != rows[header]:
            named = dict(zip(headings, cells, strict=False))
            try:
                language = language_code(named["language"]) if named.get("language") else None
            except UnknownLanguageError as error:
                raise InputError(path, str(error), row) from error
            entries.append(Entry(named.get(column, ""), row, language))
    return entries
