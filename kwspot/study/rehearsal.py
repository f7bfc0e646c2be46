"""Simulated answers. A study holds them only until its first real answer."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Answers, Labels
from kwspot.errors import InputError
from kwspot.study.answers import add_answers, count_answers
from kwspot.study.labels import store_labels
from kwspot.study.store import Study
from kwspot.study.workers import add_workers

# Where the simulated workers' truth came from. "file": they were ingested, and it is not known.
Truth = Literal["gold", "aligner", "made-up", "file"]


def check_no_real_answers(study: Study) -> None:
    """Refuse to rehearse where people have answered."""
    if count_answers(study) and not study.simulated:
        raise InputError(
            study.folder,
            "the study has real answers, and simulated ones never mix with them. To rehearse, "
            "`export --format tasks` and `init` a second study.",
        )


def begin_rehearsal(study: Study, truth: Truth, **details: Any) -> None:
    """Drop any earlier rehearsal, and mark the answers to come as simulated."""
    check_no_real_answers(study)
    end_rehearsal(study)
    study.set_setting("rehearsal", {"truth": truth, **details})


def store_rehearsal(
    study: Study, answers: Answers, labels: Labels, *, truth: Truth, **details: Any
) -> None:
    """Replace the rehearsal. `truth` and `details` are kept in the setting "rehearsal"."""
    with study.transaction():
        begin_rehearsal(study, truth, **details)
        names = [f"simulated-{number:07d}" for number in range(answers.workers)]
        ids = add_workers(study, names, simulated=True)
        rows = pd.DataFrame(vars(answers)).assign(
            worker=ids[answers.worker],
            position=np.where(answers.choice >= 0, answers.position, np.nan),
        )
        add_answers(study, rows)
        store_labels(study, "rehearsal", labels)


def end_rehearsal(study: Study) -> None:
    """Drop the simulated answers, if any, and all that was made from them."""
    if not study.simulated:
        return
    with study.transaction():
        for statement in (
            "DELETE FROM answers",
            "DELETE FROM results",
            "DELETE FROM estimates",
            "DELETE FROM workers WHERE simulated",
            "DELETE FROM labels WHERE kind IN ('rehearsal', 'accepted')",
            "DELETE FROM settings WHERE name IN ('rehearsal', 'aggregation')",
        ):
            study.db.execute(statement)
        study.touch()
