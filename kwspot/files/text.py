"""Text files, in whatever encoding they were saved."""

import unicodedata
from pathlib import Path

import chardet

from kwspot.errors import InputError, StrPath

MAX_BYTES = 512 * 2**20  # about twelve million answers


def read_bytes(path: StrPath, *, limit: int = MAX_BYTES) -> bytes:
    """A file's content, unless it is missing or larger than `limit`."""
    try:
        size = Path(path).stat().st_size
        if size > limit:
            sizes = f"{size / 2**20:,.0f} MB, and the limit is {limit / 2**20:,.0f} MB"
            raise InputError(path, f"the file has {sizes}. Split it.")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror}). Check the path.") from error


def decode(data: bytes, path: StrPath, *, encoding: str | None = None) -> str:
    """The text in `data`, in NFC, with no BOM and with \\n ending each line."""
    if encoding is None:
        era = chardet.EncodingEra.MODERN_WEB
        encoding = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise InputError(path, "this is not text. If it is, name its encoding with --encoding.")
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        cause = f"cannot be read as {encoding}. Name its encoding with --encoding."
        raise InputError(path, cause) from error
    if "\0" in text:
        raise InputError(path, "this is not text, or it is damaged: it holds NUL characters.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def read_text(path: StrPath, *, encoding: str | None = None, limit: int = MAX_BYTES) -> str:
    """A file's text, as `decode` gives it. The encoding is detected unless it is named."""
    return decode(read_bytes(path, limit=limit), path, encoding=encoding)
