"""One task with all that is known of it, for a person to judge."""

from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path

import numpy as np

from kwspot.aggregation.records import Flags, Labels
from kwspot.study.results import Results
from kwspot.study.store import Study
from kwspot.terms import UNKNOWN


@dataclass(frozen=True)
class Label:
    """A choice and its span, which is NaN for "None of above" or a word never located."""

    choice: int
    start: float
    end: float

    @property
    def located(self) -> bool:
        return not isnan(self.start)


@dataclass(frozen=True)
class Mark(Label):
    """One worker's answer."""

    worker: str  # their pseudonym
    trust: float  # 1 - spam; NaN if they have no estimate yet


@dataclass(frozen=True)
class Case:
    name: str
    language: str
    duration: float
    options: list[str]
    native: list[str]
    text: str
    key: int
    clip: Path | None
    result: Label
    confidence: float
    review: str  # "", "accepted" or "corrected"
    gold: Label | None
    gold_name: str  # "Gold", or "Truth" for what a rehearsal's workers were given
    marks: list[Mark]  # by choice, then the most trusted first
    left_out: int  # further answers, from workers who know the language
    simulated: bool

    @property
    def sureness(self) -> str:
        """The confidence; only the owner's decision is shown as certain."""
        return f"{self.confidence if self.review else min(self.confidence, 0.99):.0%}"


def read_case(study: Study, task: int, results: Results, *, gold: Labels | None = None) -> Case:
    """The task with this id. Without `gold`, it gets the study's own gold or rehearsal truth."""
    task = int(task)
    query = "SELECT name, language, duration, options, native, text, key, clip FROM tasks"
    name, language, duration, options, native, text, key, clip = study.db.execute(
        f"{query} WHERE id = ?", (task,)
    ).fetchone()
    answers = study.db.execute(
        "SELECT choice, start, end, pseudonym, id, languages"
        " FROM answers JOIN workers ON worker = id WHERE task = ?",
        (task,),
    ).fetchall()
    spam = results.workers["spam"]
    marks = [
        Mark(choice, *_span(start, end), pseudonym, 1 - spam.get(worker, nan))
        for choice, start, end, pseudonym, worker, known in answers
        if language not in known.split("|")
    ]
    if gold is None:
        query = "SELECT kind, choice, start, end FROM labels WHERE kind IN ('gold', 'rehearsal')"
        held = study.db.execute(f"{query} AND task = ? ORDER BY kind DESC", (task,)).fetchone()
        kind, choice, start, end = held or ("gold", UNKNOWN, None, None)
    else:
        kind, choice, start, end = "gold", gold.choice[task], gold.start[task], gold.end[task]
    row = results.tasks.iloc[task].to_dict()
    return Case(
        name=name,
        language=language,
        duration=duration,
        options=options.split("|"),
        native=native.split("|"),
        text=text,
        key=key,
        clip=study.folder / clip if clip else None,
        result=Label(row["choice"], row["start"], row["end"]),
        confidence=row["confidence"],
        review=row["review"],
        gold=None if choice == UNKNOWN else Label(int(choice), *_span(start, end)),
        gold_name="Gold" if kind == "gold" else "Truth",
        marks=sorted(marks, key=lambda mark: (mark.choice, -mark.trust, mark.worker)),
        left_out=len(answers) - len(marks),
        simulated=results.simulated,
    )


def has_answers(study: Study) -> Flags:
    """For each task, whether anyone has answered it."""
    query = "SELECT EXISTS (SELECT 1 FROM answers WHERE task = id) FROM tasks ORDER BY id"
    return np.asarray(study.frame(query, answered=bool)["answered"])


def _span(start: float | None, end: float | None) -> tuple[float, float]:
    return (nan, nan) if start is None or end is None else (float(start), float(end))
