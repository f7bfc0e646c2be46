"""A study's workers. Everything that leaves the study knows them by pseudonym."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Ints
from kwspot.study.store import Study

SIMULATED_PSEUDONYM = re.compile("sim-[0-9a-f]{12}")


def pseudonyms(study: Study, names: Iterable[str], *, simulated: bool = False) -> list[str]:
    """Keyed digests of workers' names: stable within a study, and unlike those of any other."""
    salt = bytes.fromhex(study.setting("salt"))
    prefix = "sim" if simulated else "w"
    return [
        f"{prefix}-{hashlib.blake2b(name.encode(), key=salt, digest_size=6).hexdigest()}"
        for name in names
    ]


def read_workers(study: Study) -> pd.DataFrame:
    """Columns name, pseudonym, languages and simulated, indexed by id."""
    query = "SELECT id, name, pseudonym, languages, simulated FROM workers ORDER BY id"
    return study.frame(
        query, id=int, name=object, pseudonym=object, languages=object, simulated=bool
    ).set_index("id")


def find_worker(study: Study, name: str, *, simulated: bool = False) -> int | None:
    """The id of the worker with this name or pseudonym."""
    query = (
        "SELECT id FROM workers WHERE name = ?1 AND simulated = ?2"
        " UNION ALL SELECT id FROM workers WHERE pseudonym = ?1 AND simulated = ?2"
    )
    found: int | None = study.value(query, name, simulated)
    return found


def add_workers(study: Study, names: Sequence[str], *, simulated: bool = False) -> Ints:
    """The id for each name or pseudonym, storing the workers who are new."""
    insert = "INSERT INTO workers (name, pseudonym, simulated) VALUES (?, ?, ?)"
    with study.transaction():
        ids = {name: find_worker(study, name, simulated=simulated) for name in names}
        new = sorted(name for name, known in ids.items() if known is None)
        for name, pseudonym in zip(new, pseudonyms(study, new, simulated=simulated), strict=True):
            ids[name] = study.db.execute(insert, (name, pseudonym, simulated)).lastrowid
    return np.array([ids[name] for name in names], np.intp)


def add_languages(study: Study, languages: Mapping[int, Iterable[str]]) -> None:
    """Add to the language codes that workers, by id, are known to know."""
    with study.transaction():
        for worker, codes in languages.items():
            stored = study.value("SELECT languages FROM workers WHERE id = ?", int(worker))
            known = "|".join(sorted({*stored.split("|"), *codes} - {""}))
            if known != stored:
                update = "UPDATE workers SET languages = ? WHERE id = ?"
                study.db.execute(update, (known, int(worker)))
                study.touch()
