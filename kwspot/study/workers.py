"""A study's workers. Everything that leaves the study knows them by pseudonym."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Flags, Ints
from kwspot.study.store import Study

PSEUDONYM = re.compile("(w|sim)-[0-9a-f]{12}")
SIMULATED_PSEUDONYM = re.compile("sim-[0-9a-f]{12}")


def pseudonyms(study: Study, names: Iterable[str], *, simulated: bool = False) -> list[str]:
    """Keyed digests of workers' names: stable within a study, and unlike those of any other."""
    salt = bytes.fromhex(study.setting("salt"))
    prefix = "sim" if simulated else "w"
    return [
        f"{prefix}-{hashlib.blake2b(name.encode(), key=salt, digest_size=6).hexdigest()}"
        for name in names
    ]


def erased(study: Study, names: Sequence[str]) -> Flags:
    """Which of these names or pseudonyms belong to workers who withdrew."""
    if not (gone := set(study.setting("erased", []))):
        return np.zeros(len(names), bool)
    pairs = zip(names, pseudonyms(study, names), strict=True)
    return np.array([not gone.isdisjoint(pair) for pair in pairs], bool)


def read_workers(study: Study) -> pd.DataFrame:
    """Columns name, pseudonym, languages and simulated, indexed by id."""
    query = "SELECT id, name, pseudonym, languages, simulated FROM workers ORDER BY id"
    return study.frame(
        query, id=int, name=object, pseudonym=object, languages=object, simulated=bool
    ).set_index("id")


def names_of(study: Study, ids: Ints) -> dict[int, str]:
    query = "SELECT id, name FROM workers WHERE id IN (SELECT value FROM json_each(?))"
    return dict(study.db.execute(query, (json.dumps(ids.tolist()),)))


def find_worker(study: Study, name: str, *, simulated: bool = False) -> int | None:
    """The id of the worker with this name or pseudonym."""
    return _find_workers(study, [name], simulated).get(name)


def add_workers(study: Study, names: Sequence[str], *, simulated: bool = False) -> Ints:
    """The id for each name or pseudonym, storing the workers who are new."""
    with study.transaction():
        ids = _find_workers(study, names, simulated)
        if new := sorted({*names} - ids.keys()):
            hidden = pseudonyms(study, new, simulated=simulated)
            rows = pd.DataFrame({"name": new, "pseudonym": hidden}, dtype=object)
            study.insert("workers", rows.assign(simulated=simulated))
            query = "SELECT id FROM workers ORDER BY id DESC LIMIT ?"
            ids.update(zip(reversed(new), study.frame(query, len(new), id=int)["id"], strict=True))
    return np.array([ids[name] for name in names], np.intp)


def _find_workers(study: Study, names: Iterable[str], simulated: bool) -> dict[str, int]:
    query = " UNION ALL ".join(
        f"SELECT value, workers.id FROM json_each(?1) CROSS JOIN workers"
        f" ON {column} = value AND simulated = ?2"
        for column in ("pseudonym", "name")
    )
    return dict(study.db.execute(query, (json.dumps(list(names), ensure_ascii=False), simulated)))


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
