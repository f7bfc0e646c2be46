"""Finding recordings, the text that goes with each, and its language."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kwspot.audio.espeak import has_voice
from kwspot.errors import InputError, StrPath
from kwspot.files.paths import safe_name
from kwspot.files.tables import read_table
from kwspot.languages import UnknownLanguageError, language_code, language_name
from kwspot.tasks.cleaning import plain_lines
from kwspot.tasks.skips import OnSkip, Skip, ignore_skip
from kwspot.tasks.subtitles import read_transcript

# Each in order of preference, for when one recording comes in several forms.
MEDIA_SUFFIXES = (
    *(".wav", ".flac", ".aiff", ".aif", ".sph", ".opus", ".ogg", ".oga", ".m4a", ".aac", ".mp3"),
    *(".wma", ".amr", ".mka", ".mp4", ".m4v", ".webm", ".mkv", ".mov", ".avi", ".mpg", ".3gp"),
)
SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa", ".ttml", ".dfxp")
TEXT_SUFFIXES = (*SUBTITLE_SUFFIXES, ".txt", ".lab")
COMMON_VOICE_TABLE = "validated.tsv"

_SUBTITLE_FLAGS = {"sdh", "cc", "forced", "default", "auto", "orig"}  # as in talk.de.sdh.srt


@dataclass(frozen=True)
class Source:
    """A recording and what is said in it: `subtitles`, an untimed `text`, or neither."""

    path: Path
    name: str  # safe as a file name, and unique among the sources found together
    language: str
    subtitles: Path | None = None
    text: str | None = None
    text_file: Path | None = None  # where either came from, for messages
    row: int | None = None  # the row of `text_file` that holds `text`, if it is a table
    encoding: str | None = None

    @property
    def has_text(self) -> bool:
        return self.subtitles is not None or self.text is not None


def find_sources(
    media: Iterable[StrPath],
    *,
    language: str | None = None,
    encoding: str | None = None,
    exclude: Callable[[Path], bool] = lambda folder: False,
    on_skip: OnSkip = ignore_skip,
) -> list[Source]:
    """The recordings in `media` (files, or folders at any depth), sorted by name.

    Text is found beside a recording (`talk.srt`, `talk.de.vtt`, `talk.txt`) or in a Common Voice
    table. The language is `language`, else the one that the file name or that table gives.
    Inner folders for which `exclude` is true are passed over.
    """
    language = language_code(language) if language else None
    finder = _TextFinder(language, encoding)
    sources = []
    for path in _one_form_each(_recordings(media, exclude, finder, on_skip), on_skip):
        try:
            sources.append(finder.source(path))
        except InputError as error:
            on_skip(Skip.of(error))
    return _named_apart(list(_with_language(sources, language, on_skip)))


def _recordings(
    media: Iterable[StrPath],
    exclude: Callable[[Path], bool],
    finder: "_TextFinder",
    on_skip: OnSkip,
) -> set[Path]:
    found, texts = set(), []
    for given in media:
        path = Path(os.path.abspath(given))  # noqa: PTH100 (a link's text lies beside the link)
        if not path.exists():
            raise InputError(given, "no such file or folder. Check the path.")
        if path.name.lower() == COMMON_VOICE_TABLE:
            path = path.parent
        if path.is_dir():
            inside = set(_walk(path, exclude, finder, on_skip))
            if not inside:
                on_skip(Skip(path, "holds no recordings (WAV, FLAC, MP3, Ogg, M4A, MP4, WebM)"))
            found |= inside
        elif path.suffix.lower() in TEXT_SUFFIXES:
            texts.append(path)
        else:
            found.add(path)
    # A shell's `*` names the text files too; they are read with their recordings.
    stems = {(path.parent, _fold(path.stem)) for path in found} if texts else set()
    for path in texts:
        if not any((path.parent, stem) in stems for stem, _ in _readings(path, finder.language)):
            on_skip(Skip(path, "is text. Give the recording, with this beside it under its name"))
    return found


def _walk(
    top: Path, exclude: Callable[[Path], bool], finder: "_TextFinder", on_skip: OnSkip
) -> Iterator[Path]:
    seen = set()  # links can lead in circles
    for place, folders, files in os.walk(top, followlinks=True):
        folder = Path(place)
        if folder != top and (folder.resolve() in seen or exclude(folder)):
            folders.clear()
            continue
        seen.add(folder.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in files:
            if name.lower() == COMMON_VOICE_TABLE:
                finder.report_missing(folder, on_skip)
            elif name.lower().endswith(MEDIA_SUFFIXES) and not name.startswith("."):
                yield folder / name


def _one_form_each(paths: set[Path], on_skip: OnSkip) -> Iterator[Path]:
    """Of talk.wav and talk.mp4 keep the first, so that nobody pays for one talk twice."""
    rank = {suffix: place for place, suffix in enumerate(MEDIA_SUFFIXES)}
    kept: dict[Path, Path] = {}
    for path in sorted(paths, key=lambda path: (rank.get(path.suffix.lower(), len(rank)), path)):
        first = kept.setdefault(path.with_suffix(""), path)
        if first is path:
            yield path
        else:
            on_skip(Skip(path, f"is taken for another form of {first.name}"))


def _with_language(
    sources: list[Source], language: str | None, on_skip: OnSkip
) -> Iterator[Source]:
    """`language` overrules what files say, but picks among files that name several languages."""
    is_among = language in {source.language for source in sources}
    for source in sources:
        if not (language or source.language):
            cause = "its language is unknown. Pass --language, or name its text like talk.de.srt"
            on_skip(Skip(source.path, cause))
        elif is_among and source.language not in ("", language):
            on_skip(Skip(source.path, f"is marked as {source.language}, not --language {language}"))
        else:
            yield replace(source, language=language or source.language)


def _named_apart(sources: list[Source]) -> list[Source]:
    """Put folders before the names that clash: a/talk.mp3 and b/talk.mp3 give a_talk and b_talk."""
    for depth in range(1, max((len(source.path.parts) for source in sources), default=0)):
        counts = Counter(_fold(source.name) for source in sources)
        if len(counts) == len(sources):
            break
        sources = [
            replace(
                source, name=safe_name("_".join(source.path.with_suffix("").parts[-depth - 1 :]))
            )
            if counts[_fold(source.name)] > 1
            else source
            for source in sources
        ]
    taken: Counter[str] = Counter()
    named = []
    for source in sorted(sources, key=lambda source: (source.name, source.path)):
        taken[_fold(source.name)] += 1
        count = taken[_fold(source.name)]  # above 1 for Talk.mp3 beside talk.mp3
        named.append(replace(source, name=f"{source.name}_{count}") if count > 1 else source)
    return named


class _TextFinder:
    """Matches recordings with text, listing each folder and reading each table once."""

    def __init__(self, language: str | None, encoding: str | None) -> None:
        self.language, self.encoding = language, encoding
        self._texts: dict[Path, dict[str, list[tuple[Path, str]]]] = {}
        self._table_files: dict[Path, Path] = {}
        self._tables: dict[Path, dict[str, tuple[int, str, str]] | InputError] = {}

    def source(self, path: Path) -> Source:
        """The recording with its text, and with the language that they name ("" if none)."""
        language = (
            _name_tag(path.stem.rpartition(".")[2], self.language) if "." in path.stem else ""
        )
        source = Source(path, safe_name(path.stem), language, encoding=self.encoding)
        if texts := self._beside(path.parent).get(_fold(path.stem)):
            file, named = self._choose(path, texts)
            source = replace(source, language=named or language, text_file=file)
            if file.suffix.lower() in SUBTITLE_SUFFIXES:
                return replace(source, subtitles=file)
            if text := read_transcript(file, encoding=self.encoding):
                return replace(source, text=text)
            raise InputError(file, "holds no speech. Add the text, or remove the file")
        in_clips = path.parent.name.lower() == "clips"
        folder = path.parent.parent if in_clips else path.parent
        if (rows := self._table(folder)) is None:
            return source
        if _fold(path.stem) not in rows:
            raise InputError(path, f"is not listed in {COMMON_VOICE_TABLE}")
        row, sentence, locale = rows[_fold(path.stem)]
        file = self._table_files[folder]
        if not (text := " ".join(plain_lines(sentence))):
            raise InputError(file, "holds no speech", row)
        return replace(source, language=_language_tag(locale), text=text, text_file=file, row=row)

    def report_missing(self, folder: Path, on_skip: OnSkip) -> None:
        """Name the rows of `folder`'s Common Voice table that have no clip."""
        try:
            rows = self._table(folder) or {}
        except InputError:
            return  # its clips report it
        present = {_fold(path.stem) for glob in ("*", "*/*") for path in folder.glob(glob)}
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
    return {_fold(Path(clip).stem): (row, text, locale) for row, clip, text, locale in rows}


def _readings(file: Path, expected: str | None) -> Iterator[tuple[str, str]]:
    """The (recording's stem, language) pairs that a text file's name could stand for."""
    stem, language = _fold(file.stem), ""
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


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
