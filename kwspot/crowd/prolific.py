"""Paying the workers who came through the marking page, and Prolific's own formats."""

from dataclasses import dataclass

import pandas as pd

from kwspot.errors import InputError, StrPath
from kwspot.files.tables import read_table
from kwspot.languages import UnknownLanguageError, language_code
from kwspot.study.sessions import read_participants
from kwspot.study.store import Study
from kwspot.study.workers import add_languages, find_worker

_ID = "Participant id"
_LANGUAGES = ["Language", "First language", "Primary language", "Fluent languages"]
_WITHHELD = {"consent_revoked", "data_expired"}


@dataclass(frozen=True)
class Demographics:
    matched: int  # rows whose participant is a worker in the study
    unmatched: int
    unknown_languages: tuple[str, ...]  # names that were passed over, such as "Other"


def payment_list(study: StrPath) -> pd.DataFrame:
    """Everyone who joined, by their real id. `approve` holds for all who finished or were stopped.

    How well anyone answered has no bearing on it.
    """
    with Study.open(study) as opened:
        people = read_participants(opened).reset_index(drop=True)
    consented = pd.to_datetime(people["consented"], unit="s").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return pd.DataFrame(
        {
            "worker": people["name"],
            "pseudonym": people["pseudonym"],
            "approve": people["outcome"].isin(["finished", "stopped"]),
            "outcome": people["outcome"],
            "answers": people["answers"],
            "minutes": people["minutes"].round(1),
            "consented": consented,
        }
    )


def import_demographics(
    study: StrPath, export: StrPath, *, encoding: str | None = None
) -> Demographics:
    """Add the languages in Prolific's demographic export to those that workers declared.

    Nothing else in the file is stored.
    """
    table = read_table(export, required=[_ID], optional=_LANGUAGES, encoding=encoding)
    if table.shape[1] == 1:
        cause = "no column is headed 'Language', 'First language' or 'Fluent languages'."
        raise InputError(export, f"{cause} Download the demographic data from Prolific.")

    known: dict[int, set[str]] = {}
    unknown: set[str] = set()
    matched = 0
    with Study.open(study) as opened, opened.transaction():
        for name, cells in zip(table[_ID], table.drop(columns=_ID).to_numpy(), strict=True):
            if (worker := find_worker(opened, name)) is None:
                continue
            matched += 1
            for language in {part.strip() for part in ",".join(cells).split(",")}:
                if language and language.casefold() not in _WITHHELD:
                    try:
                        known.setdefault(worker, set()).add(language_code(language))
                    except UnknownLanguageError:
                        unknown.add(language)
        add_languages(opened, known)
    return Demographics(matched, len(table) - matched, tuple(sorted(unknown)))
