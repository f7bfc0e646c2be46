"""Workers who came through the marking page: their consent, their tokens, and how they ended."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from kwspot.languages import understood
from kwspot.study.store import Study

Outcome = Literal["finished", "stopped", "screened out"]

LONGEST_STEP = 600  # seconds; any more on the practice or on one task was a break, not work


@dataclass(frozen=True)
class Participant:
    """The worker behind a token."""

    id: int
    languages: frozenset[str]  # those they know, and those spoken alike
    outcome: Outcome | None


def start_session(study: Study, worker: int, consent: str) -> str:
    """Store that the worker agreed to this text just now, and give them a token."""
    token = secrets.token_urlsafe(32)
    study.db.execute("INSERT OR IGNORE INTO consents (text) VALUES (?)", (consent,))
    study.db.execute(
        "INSERT INTO sessions SELECT ?, ?, id, ? FROM consents WHERE text = ?",
        (_digest(token), worker, time.time(), consent),
    )
    return token


def find_participant(study: Study, token: str) -> Participant | None:
    row = study.db.execute(
        "SELECT id, languages, outcome FROM sessions JOIN workers ON id = sessions.worker"
        " LEFT JOIN endings ON id = endings.worker WHERE token = ?",
        (_digest(token),),
    ).fetchone()
    return Participant(row[0], understood(row[1].split("|")), row[2]) if row else None


def is_pseudonym(study: Study, name: str) -> bool:
    return bool(study.value("SELECT 1 FROM workers WHERE pseudonym = ?", name))


def end_run(study: Study, worker: int, outcome: Outcome) -> None:
    """Note that the worker has earned a code. Asking for it again changes nothing."""
    study.db.execute(
        "INSERT INTO endings VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
        " SET outcome = excluded.outcome"
        " WHERE excluded.outcome = 'stopped' OR outcome = 'screened out'",
        (worker, outcome, time.time()),
    )


def read_participants(study: Study) -> pd.DataFrame:
    """One row for each worker who joined, by worker id, in the order they came."""
    query = """
        SELECT id, name, pseudonym, languages, coalesce(outcome, 'unfinished'),
            coalesce(answers, 0), coalesce(reports, 0), joins, consented,
            coalesce(min(began - consented, ?1) + working, 0) / 60, listened
        FROM workers
        JOIN (
            SELECT worker AS id, count(*) AS joins, min(consented) AS consented
            FROM sessions GROUP BY worker
        ) USING (id)
        LEFT JOIN endings ON worker = id
        LEFT JOIN (
            SELECT worker AS id, sum(state = 'answered') AS answers, avg(listened) AS listened,
                sum(state = 'reported') AS reports, min(shown) AS began,
                total(min(closed - shown, ?1)) AS working
            FROM assignments WHERE state IN ('answered', 'reported') GROUP BY worker
        ) USING (id)
        ORDER BY consented
    """
    texts = dict.fromkeys(["name", "pseudonym", "languages", "outcome"], object)
    counts = dict.fromkeys(["answers", "reports", "joins"], int)
    times = dict.fromkeys(["consented", "minutes", "listened"], float)
    return study.frame(query, LONGEST_STEP, id=int, **texts, **counts, **times).set_index("id")


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
