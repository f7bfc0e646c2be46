"""A study's folder and its SQLite file."""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from kwspot.errors import InputError, StrPath

DATABASE = "study.db"
SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"kwsp")
LOCK_WAIT = 120  # seconds; a large ingest beside a running server must outlast neither
_ROWS_AT_ONCE = 200


def check_is_no_file(folder: StrPath) -> None:
    if Path(folder).is_file():
        raise InputError(folder, "this is a file. The first argument is the study's folder.")


class Study:
    """An open study. Use it as a context manager, from one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with self._explained():
            self.db = sqlite3.connect(
                folder / DATABASE, timeout=LOCK_WAIT, isolation_level=None, check_same_thread=False
            )
            # FULL: a commit that returned is on the disk. secure_delete: erased means gone.
            for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
                self.db.execute(f"PRAGMA {pragma}")

    @staticmethod
    def exists(folder: StrPath) -> bool:
        """Whether `folder` holds a study."""
        return (Path(folder) / DATABASE).is_file()

    @classmethod
    def open(cls, folder: StrPath) -> Self:
        """Open the study in `folder`."""
        check_is_no_file(folder)
        if not cls.exists(folder):
            raise InputError(folder, "no study is here. Make one with `kwspot build` or `init`.")
        study = cls(Path(folder))
        try:
            study._check_version()
        except InputError:
            study.close()
            raise
        return study

    @classmethod
    def create(cls, folder: StrPath) -> Self:
        """Open the study in `folder`, making an empty one if there is none."""
        check_is_no_file(folder)
        Path(folder).mkdir(parents=True, exist_ok=True)
        with cls(Path(folder)) as study:
            if not study.value("SELECT count(*) FROM sqlite_master"):
                study._write_schema()
        return cls.open(folder)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            with self._explained():
                raise error

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All of the block's changes, or none; its reads see one moment. Blocks may nest."""
        if self.db.in_transaction:
            yield
            return
        with self._explained():
            self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                self.db.commit()
            finally:
                self.db.rollback()

    def value(self, query: str, *parameters: object) -> Any:
        """The first cell that a query gives, or None."""
        row = self.db.execute(query, parameters).fetchone()
        return row[0] if row else None

    def frame(self, query: str, *parameters: object, **types: type) -> pd.DataFrame:
        """A query's rows. `types` names its columns in order; NULL becomes NaN in a float."""
        rows = np.fromiter(self.db.execute(query, parameters), list(types.items()))
        return pd.DataFrame({name: pd.Series(rows[name], dtype=types[name]) for name in types})

    def insert(self, table: str, rows: pd.DataFrame, *, replace: bool = False) -> None:
        """Add `rows` to `table`, matching columns by name. NaN and None become NULL."""
        verb = "REPLACE" if replace else "INSERT"
        head = f"{verb} INTO {table} ({', '.join(rows.columns)}) VALUES "
        marks = f"({', '.join('?' * rows.shape[1])})"
        # Many rows a statement go in twice as fast as `executemany`.
        for first in range(0, len(rows), 500 * _ROWS_AT_ONCE):
            block = rows.iloc[first : first + 500 * _ROWS_AT_ONCE].to_numpy(object)
            for at in range(0, len(block), _ROWS_AT_ONCE):
                batch = block[at : at + _ROWS_AT_ONCE]
                self.db.execute(head + ",".join([marks] * len(batch)), batch.ravel().tolist())

    def setting(self, name: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def set_setting(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def touch(self) -> None:
        """Note that tasks, answers or workers' languages changed, so that results are stale."""
        self.set_setting("revision", self.setting("revision", 0) + 1)

    @property
    def simulated(self) -> bool:
        """Whether the answers in the study are a rehearsal's."""
        return self.setting("rehearsal") is not None

    def _write_schema(self) -> None:
        here = Path(__file__).parent
        scripts = sorted(here.glob("*.sql"), key=lambda path: (path.name != "schema.sql", path))
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.executescript(
            f"BEGIN; {''.join(path.read_text('utf-8') for path in scripts)}\n"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
            f"INSERT INTO settings VALUES ('salt', '\"{secrets.token_hex(16)}\"'); COMMIT;"
        )

    def _check_version(self) -> None:
        with self._explained():
            version = self.value("PRAGMA user_version")
            ours = self.value("PRAGMA application_id") == APPLICATION_ID
        if not ours:
            raise InputError(self.folder / DATABASE, "this is not a kwspot study.")
        if version > SCHEMA_VERSION:
            cause = f"a newer kwspot made this study (format {version}). Upgrade kwspot to open it."
            raise InputError(self.folder, cause)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn faults of the disk or the file into messages. Faults of our SQL pass through."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            fault = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if fault not in _ADVICE:
                raise
            raise InputError(self.folder / DATABASE, f"{error}. {_ADVICE[fault]}") from error


_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another command is writing to it; try again when that has finished.",
    sqlite3.SQLITE_FULL: "The study is whole. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "The study is whole. Check that the disk has space, and try again.",
    sqlite3.SQLITE_READONLY: "Check that you may write to the study's folder.",
    sqlite3.SQLITE_CANTOPEN: "Check that you may write to the study's folder.",
    sqlite3.SQLITE_CORRUPT: "Restore it from a backup.",
    sqlite3.SQLITE_NOTADB: "Restore it from a backup.",
}
