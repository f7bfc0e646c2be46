"""Erasing a worker who withdraws."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from kwspot.errors import InputError, StrPath
from kwspot.files.tables import read_table, write_table
from kwspot.study.intake import REJECTED
from kwspot.study.store import Study
from kwspot.study.workers import find_worker, pseudonyms

_REJECTED_COLUMNS = [
    "task",
    "word",
    "start",
    "end",
    "position",
    "languages",
    "source",
    "row",
    "cause",
]


@dataclass(frozen=True)
class Erased:
    pseudonym: str  # what earlier exports call them
    answers: int


def erase_worker(study: StrPath, worker: str) -> Erased:
    """Remove the worker with this id or pseudonym, with their answers, consent and timings.

    Their id stays in none of the study's files. Results are made afresh when next used.
    """
    given = unicodedata.normalize("NFC", worker).strip()
    with Study.open(study) as opened:
        with opened.transaction():
            found = find_worker(opened, given)
            name = opened.value("SELECT name FROM workers WHERE id = ?", found) or given
            [pseudonym] = pseudonyms(opened, [name])
            # Someone whose every row was invalid is in these files alone.
            files = (opened.folder / REJECTED).glob("*.csv")
            rejected = sum(_drop_rows(path, {name, pseudonym}) for path in list(files))
            if found is None and not rejected:
                cause = f"no worker has the id or pseudonym {worker!r}. Nothing was erased."
                raise InputError(study, cause)
            answers = opened.db.execute("DELETE FROM answers WHERE worker = ?", (found,)).rowcount
            opened.db.execute("DELETE FROM workers WHERE id = ?", (found,))
            # By this list, neither an old file nor a new visit brings them back.
            opened.set_setting("erased", sorted({*opened.setting("erased", []), pseudonym}))
            opened.touch()
        # Old copies of the rows linger in pages' unused space and in the write-ahead log.
        opened.db.execute("VACUUM")
        if opened.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            cause = "the worker is erased, but the log keeps a copy until all commands have ended."
            raise InputError(study, cause)
    return Erased(pseudonym, answers)


def _drop_rows(path: Path, names: set[str]) -> int:
    """Take a worker's rows out of a table of rejected answers, and count them."""
    table = read_table(path, required=["worker"], optional=_REJECTED_COLUMNS)
    theirs = table["worker"].isin(names)
    if theirs.all():
        path.unlink()
    elif theirs.any():
        write_table(table[~theirs], path)
    return int(theirs.sum())
