"""Where a study stands, without fitting anything."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwspot.errors import StrPath
from kwspot.study.answers import count_by_task
from kwspot.study.labels import read_labels
from kwspot.study.results import current_results, is_fresh
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks
from kwspot.terms import NONE, UNKNOWN, KeywordMethod

CONFIDENT = 0.9


@dataclass(frozen=True)
class Status:
    """Counts for a study."""

    # By language: tasks, keyword and none (by key), no_key, answers, left_out, unanswered;
    # with up-to-date results also found (tasks with a keyword) and confident.
    languages: pd.DataFrame
    workers: int
    without_audio: int
    gold: int
    simulated: bool
    method: KeywordMethod | None  # of the stored results
    stale: bool  # they were made before the latest answers or tasks


def status(study: StrPath) -> Status:
    """Count a study's tasks, answers, workers and results."""
    with Study.open(study) as opened, opened.transaction(write=False):
        tasks = read_tasks(opened, "language", "key", "clip")
        answers, left_out = count_by_task(opened)
        counts = pd.DataFrame(
            {
                "tasks": 1,
                "keyword": tasks["key"] >= 0,
                "none": tasks["key"] == NONE,
                "no_key": tasks["key"] == UNKNOWN,
                "answers": answers,
                "left_out": left_out,
                "unanswered": answers == left_out,
            }
        )
        if fresh := is_fresh(opened):
            results = current_results(opened).tasks
            counts["found"] = results["choice"] >= 0
            counts["confident"] = results["confidence"] >= CONFIDENT
        method = opened.setting("aggregation", {}).get("method")
        return Status(
            languages=counts.groupby(tasks["language"]).sum(),
            workers=opened.value("SELECT count(DISTINCT worker) FROM answers"),
            without_audio=int(tasks["clip"].isna().sum()),
            gold=int(np.sum(read_labels(opened, "gold").choice != UNKNOWN)),
            simulated=opened.simulated,
            method=method,
            stale=method is not None and not fresh,
        )
