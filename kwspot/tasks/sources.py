"""Finding recordings, the text that goes with each, and its language."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kwspot.errors import InputError, StrPath
from kwspot.files.paths import as_paths, safe_name
from kwspot.languages import language_code
from kwspot.tasks.sidecars import (
    COMMON_VOICE_TABLE,
    MEDIA_SUFFIXES,
    TEXT_SUFFIXES,
    TextFinder,
    fold_name,
)
from kwspot.tasks.skips import OnSkip, Skip, ignore_skip
from kwspot.terms import SUBTITLE_SUFFIXES

_NO_RECORDING = (
    "is text for none of the recordings given. Keep the two together, named like talk.mp3 and "
    "talk.de.srt"
)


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

    @property
    def told_in(self) -> Path:
        """The file to name in a message about the text."""
        return self.text_file or self.path


def find_sources(
    media: StrPath | Iterable[StrPath],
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
    finder = TextFinder(language, encoding)
    sources = []
    for path in _one_form_each(_recordings(as_paths(media), exclude, finder, on_skip), on_skip):
        try:
            sources.append(_source(path, finder))
        except InputError as error:
            on_skip(Skip.of(error))
    return _named_apart(list(_with_language(sources, language, on_skip)))


def _source(path: Path, finder: TextFinder) -> Source:
    if (legible := os.fsencode(path).decode(errors="replace")) != str(path):
        raise InputError(legible, "its name is not in this system's encoding. Rename it")
    source = Source(
        path, safe_name(path.stem), finder.named_language(path), encoding=finder.encoding
    )
    if not (text := finder.find(path)):
        return source
    return replace(
        source,
        language=text.language or source.language,
        subtitles=None if text.words else text.file,
        text=text.words,
        text_file=text.file,
        row=text.row,
    )


def _recordings(
    media: Iterable[Path],
    exclude: Callable[[Path], bool],
    finder: TextFinder,
    on_skip: OnSkip,
) -> set[Path]:
    found, texts = set(), set()
    for given in media:
        path = Path(os.path.abspath(given))  # noqa: PTH100 (a link's text lies beside the link)
        if not path.exists():
            raise InputError(given, "no such file or folder. Check the path.")
        if path.name.lower() == COMMON_VOICE_TABLE:
            path = path.parent
        if path.is_dir():
            inside = set(_walk(path, exclude, finder, on_skip))
            subtitles = {file for file in inside if file.suffix.lower() in SUBTITLE_SUFFIXES}
            if inside == subtitles:
                on_skip(Skip(path, "holds no recordings (WAV, FLAC, MP3, Ogg, M4A, MP4, WebM)"))
            found |= inside - subtitles
            texts |= subtitles
        elif path.suffix.lower() in TEXT_SUFFIXES:  # as a shell's `*` names them
            texts.add(path)
        else:
            found.add(path)
    stems = {path.parent / fold_name(path.stem) for path in found}
    for path in sorted(texts):
        if not stems & finder.recordings_of(path):
            on_skip(Skip(path, _NO_RECORDING))
    return found


def _walk(
    top: Path, exclude: Callable[[Path], bool], finder: TextFinder, on_skip: OnSkip
) -> Iterator[Path]:
    """The recordings and subtitle files below `top`."""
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
            elif name.lower().endswith(MEDIA_SUFFIXES + SUBTITLE_SUFFIXES) and name[0] != ".":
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
            on_skip(Skip(source.path, cause if source.has_text else f"has no text, and {cause}"))
        elif is_among and source.language not in ("", language):
            on_skip(Skip(source.path, f"is marked as {source.language}, not --language {language}"))
        else:
            yield replace(source, language=language or source.language)


def _named_apart(sources: list[Source]) -> list[Source]:
    """Put folders before the names that clash: a/talk.mp3 and b/talk.mp3 give a_talk and b_talk."""
    for depth in range(1, max((len(source.path.parts) for source in sources), default=0)):
        counts = Counter(fold_name(source.name) for source in sources)
        if len(counts) == len(sources):
            break
        sources = [
            replace(
                source, name=safe_name("_".join(source.path.with_suffix("").parts[-depth - 1 :]))
            )
            if counts[fold_name(source.name)] > 1
            else source
            for source in sources
        ]
    taken: Counter[str] = Counter()
    named = []
    for source in sorted(sources, key=lambda source: (source.name, source.path)):
        taken[fold_name(source.name)] += 1
        count = taken[fold_name(source.name)]  # above 1 for Talk.mp3 beside talk.mp3
        named.append(replace(source, name=f"{source.name}_{count}") if count > 1 else source)
    return named
