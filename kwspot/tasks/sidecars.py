"""The text that goes with a recording: a file beside it, or a row of a Common Voice table."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kwspot.audio.espeak import has_voice
from kwspot.errors import InputError
from kwspot.files.tables import read_table
from kwspot.languages import UnknownLanguageError, language_code, language_name
from kwspot.tasks.cleaning import plain_lines
from kwspot.tasks.skips import OnSkip, Skip
from kwspot.tasks.subtitles import read_transcript
from kwspot.terms import SUBTITLE_SUFFIXES

# Each in order of preference, for when one recording comes in several forms.
MEDIA_SUFFIXES = (
    *(".wav", ".flac", ".aiff", ".aif", ".sph", ".opus", ".ogg", ".oga", ".m4a", ".aac", ".mp3"),
    *(".wma", ".amr", ".mka", ".mp4", ".m4v", ".webm", ".mkv", ".mov", ".avi", ".mpg", ".3gp"),
)
TEXT_SUFFIXES = (*SUBTITLE_SUFFIXES, ".txt", ".lab")
COMMON_VOICE_TABLE = "validated.tsv"

_SUBTITLE_FLAGS = {"sdh", "cc", "forced", "default", "auto", "orig"}  # as in talk.de.sdh.srt


@dataclass(frozen=True)
class Text:
    """A subtitle file, or the untimed `words` that another file holds."""

    file: Path
    language: str  # "" if it names none
    words: str | None = None
    row: int | None = None


class TextFinder:
    """Matches recordings with text, listing each folder and reading each table once."""

    def __init__(self, language: str | None, encoding: str | None) -> None:
        self.language, self.encoding = language, encoding
        self._texts: dict[Path, dict[str, list[tuple[Path, str]]]] = {}
        self._table_files: dict[Path, Path] = {}
        self._tables: dict[Path, dict[str, tuple[int, str, str]] | InputError] = {}

    def find(self, path: Path) -> Text | None:
        """What is said in the recording, if any file says so."""
        if texts := self._beside(path.parent).get(fold_name(path.stem)):
            file, language = self._choose(path, texts)
            if file.suffix.lower() in SUBTITLE_SUFFIXES:
                return Text(file, language)
            if words := read_transcript(file, encoding=self.encoding):
                return Text(file, language, words)
            raise InputError(file, "holds no speech. Add the text, or remove the file")
        folder = path.parent.parent if path.parent.name.lower() == "clips" else path.parent
        if (rows := self._table(folder)) is None:
            return None
        if fold_name(path.stem) not in rows:
            raise InputError(path, f"is not listed in {COMMON_VOICE_TABLE}")
        row, sentence, locale = rows[fold_name(path.stem)]
        if not (words := " ".join(plain_lines(sentence))):
            raise InputError(self._table_files[folder], "holds no speech", row)
        return Text(self._table_files[folder], _language_tag(locale), words, row)

    def named_language(self, path: Path) -> str:
        """The language in a name such as talk.de.mp3, or ""."""
        _, dot, tag = path.stem.rpartition(".")
        return _name_tag(tag, self.language) if dot else ""

    def recordings_of(self, file: Path) -> set[Path]:
        """The recordings that a text file could belong to, with folded names and no suffix."""
        return {file.parent / stem for stem, _ in _readings(file, self.language)}

    def report_missing(self, folder: Path, on_skip: OnSkip) -> None:
        """Name the rows of `folder`'s Common Voice table that have no clip."""
        try:
            rows = self._table(folder) or {}
        except InputError:
            return  # its clips report it
        present = {fold_name(path.stem) for glob in ("*", "*/*") for path in folder.glob(glob)}
        for stem, (row, _, _) in rows.items():
            if stem not in present:
                on_skip(Skip(self._table_files[folder], "its clip is missing", row))

    def _choose(self, path: Path, texts: list[tuple[Path, str]]) -> tuple[Path, str]:
        if self.language:
            matching = [text for text in texts if text[1] == self.language]
            texts = matching or [text for text in texts if not text[1]] or texts
        named = sorted({language for _, language in texts if language})
        if len(named) > 1:
            cause = f"has text in {' and '.join(named)}. Say which is spoken with --language"
            raise InputError(path, cause)
        return min(texts, key=lambda text: (TEXT_SUFFIXES.index(text[0].suffix.lower()), text))

    def _beside(self, folder: Path) -> dict[str, list[tuple[Path, str]]]:
        if folder not in self._texts:
            texts = self._texts[folder] = defaultdict(list)
            for file in folder.iterdir():
                if file.name.lower() == COMMON_VOICE_TABLE:
                    self._table_files[folder] = file
                elif file.suffix.lower() in TEXT_SUFFIXES:
                    for stem, language in _readings(file, self.language):
                        texts[stem].append((file, language))
        return self._texts[folder]

    def _table(self, folder: Path) -> dict[str, tuple[int, str, str]] | None:
        self._beside(folder)
        if folder not in self._table_files:
            return None
        if folder not in self._tables:
            try:
                self._tables[folder] = _common_voice(self._table_files[folder], self.encoding)
            except InputError as error:
                self._tables[folder] = error
        if isinstance(table := self._tables[folder], InputError):
            raise table.with_traceback(None)
        return table


def _common_voice(table: Path, encoding: str | None) -> dict[str, tuple[int, str, str]]:
    """Row, sentence and locale by the clip's stem, which survives converting the clips to WAV."""
    frame = read_table(
        table, required=["path", "sentence"], optional=["locale"], encoding=encoding, quoted=False
    )
    locales = frame.get("locale", [""] * len(frame))
    rows = zip(frame.index, frame["path"], frame["sentence"], locales, strict=True)
    return {fold_name(Path(clip).stem): (row, text, locale) for row, clip, text, locale in rows}


def _readings(file: Path, expected: str | None) -> Iterator[tuple[str, str]]:
    """The (recording's stem, language) pairs that a text file's name could stand for."""
    stem, language = fold_name(file.stem), ""
    while True:
        yield stem, language
        stem, dot, tag = stem.rpartition(".")
        if tag in _SUBTITLE_FLAGS or f".{tag}" in MEDIA_SUFFIXES:
            tag = ""
        elif language or not (language := _name_tag(tag, expected)):
            return
        if not dot:
            return


def _name_tag(tag: str, expected: str | None) -> str:
    """Most three-letter words are some language's code ("raw", "old"), so those need more."""
    code = _language_tag(tag)
    return code if len(code) == 2 or code == expected or (code and has_voice(code)) else ""


def _language_tag(tag: str) -> str:
    try:
        code = language_code(tag.removesuffix("-orig")) if tag else ""
    except UnknownLanguageError:
        return ""
    return code if code and language_name(code) != code else ""


def fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
