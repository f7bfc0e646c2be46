"""File names made from users' text, and writes that are whole or absent."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pathvalidate import FileNameSanitizer

from kwspot.errors import InputError, StrPath

_SANITIZER = FileNameSanitizer(max_len=150, platform="universal")
SQLITE_MARK = b"SQLite format 3\0"


def as_paths(given: StrPath | Iterable[StrPath]) -> list[Path]:
    """One path or several, as a list."""
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def safe_name(text: str) -> str:
    """`text` as one visible file name on any system, with room left for an extension.

    Text that had to change gets a short digest, so that `a/b` and `a:b` stay apart.
    """
    name = _SANITIZER.sanitize(text, replacement_text="_").strip(". ").lstrip("-")
    if name and name == text:
        return name
    return f"{name}_{hashlib.blake2b(text.encode(), digest_size=3).hexdigest()}"


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to; it takes the place of `path` only if the block finishes."""
    path = Path(path)
    if path.is_dir():
        raise InputError(path, "this is a folder. Name a file to write.")
    if path.is_file():
        with path.open("rb") as old:
            if old.read(len(SQLITE_MARK)) == SQLITE_MARK:
                raise InputError(path, "this is a database. Name another file to write.")
    elif path.exists():  # a pipe or a device, such as /dev/stdout, must not be replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
