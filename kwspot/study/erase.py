"""Erasing a worker who withdraws."""

from dataclasses import dataclass

from kwspot.errors import InputError, StrPath
from kwspot.study.store import Study
from kwspot.study.workers import find_worker


@dataclass(frozen=True)
class Erased:
    pseudonym: str  # what earlier exports call them
    answers: int


def erase_worker(study: StrPath, worker: str) -> Erased:
    """Remove the worker with this id or pseudonym, with their answers, consent and timings.

    No byte of them stays in the study's database. Results are made afresh when next used.
    """
    with Study.open(study) as opened:
        with opened.transaction():
            found = find_worker(opened, worker.strip())
            if found is None:
                cause = f"no worker has the id or pseudonym {worker!r}. Nothing was erased."
                raise InputError(study, cause)
            pseudonym = opened.value("SELECT pseudonym FROM workers WHERE id = ?", found)
            answers = opened.db.execute("DELETE FROM answers WHERE worker = ?", (found,)).rowcount
            opened.db.execute("DELETE FROM workers WHERE id = ?", (found,))
            opened.touch()
        # Old copies of the rows linger in pages' unused space and in the write-ahead log.
        opened.db.execute("VACUUM")
        if opened.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            cause = "the worker is erased, but the log keeps a copy until all commands have ended."
            raise InputError(study, cause)
    return Erased(pseudonym, answers)
