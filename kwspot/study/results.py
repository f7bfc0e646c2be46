"""Aggregating a study's answers, and the stored results."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Labels
from kwspot.errors import InputError, KwspotError, StrPath
from kwspot.study.answers import count_answers, usable_answers
from kwspot.study.labels import Decision, read_labels
from kwspot.study.store import Study
from kwspot.study.tasks import task_arrays
from kwspot.terms import UNKNOWN, KeywordMethod, Progress, no_progress

_COLUMNS: dict[str, type] = {
    "choice": int,
    **dict.fromkeys(["start", "end", "confidence", "presence"], float),
    "answers": int,
}


@dataclass(frozen=True)
class Results:
    """A result for every task, and the estimates for every worker who answered."""

    # By task id: choice, start, end, confidence, presence (as in `Fit`), answers (those used), and
    # review ("", "accepted" or "corrected").
    tasks: pd.DataFrame
    workers: pd.DataFrame  # by worker id: spam, bias and any other trait of the method's
    method: KeywordMethod
    blind: bool
    simulated: bool
    answers: int  # how many were used
    left_out: int  # how many were not, as their workers know the language

    @property
    def labels(self) -> Labels:
        return Labels(*(self.tasks[name].to_numpy() for name in ("choice", "start", "end")))

    @property
    def unusual_method(self) -> str:
        """The method, for an output to name. Empty for the default."""
        if self.method != "auto":
            return self.method
        return "auto, blind" if self.blind else ""


def aggregate(
    study: StrPath,
    *,
    method: KeywordMethod = "auto",
    blind: bool = False,
    progress: Progress = no_progress,
) -> Results:
    """Turn the study's answers into results, and store them.

    `blind` keeps the keys and the aligner's spans from `auto`, the only method that uses them.
    """
    if method not in get_args(KeywordMethod):
        raise KwspotError(f"{method!r} is no method. Choose from {get_args(KeywordMethod)}.")
    with Study.open(study) as opened:
        if not count_answers(opened):
            cause = (
                "there are no answers yet. Get some with `kwspot serve`, `ingest` or `simulate`."
            )
            raise InputError(study, cause)
        return _aggregate(opened, method, blind, progress)


def is_fresh(study: Study) -> bool:
    """Whether the stored results were made from the tasks and answers as they are now."""
    return bool(study.setting("aggregation", {}).get("state") == _state(study))


def current_results(study: Study) -> Results:
    """The stored results; if they are stale or missing, new ones by the method last used."""
    with study.transaction(write=False):
        run = study.setting("aggregation", {"method": "auto", "blind": False})
        if is_fresh(study):
            query = f"SELECT {', '.join(_COLUMNS)} FROM results ORDER BY task"
            tasks = study.frame(query, **_COLUMNS)
            query = "SELECT worker, trait, value FROM estimates"
            traits = study.frame(query, worker=int, trait=object, value=float)
            workers = traits.pivot(index="worker", columns="trait", values="value")
            return _results(study, tasks, workers.reindex(columns=run["traits"]), run)
    return _aggregate(study, run["method"], run["blind"])


def _state(study: Study) -> list[int]:
    return [study.setting("revision", 0), count_answers(study)]


def _aggregate(
    study: Study, method: KeywordMethod, blind: bool, progress: Progress = no_progress
) -> Results:
    from kwspot.aggregation.keywords.methods import fit_keywords

    progress("Aggregating", 0, 3)
    with study.transaction(write=False):
        state, simulated = _state(study), study.simulated
        arrays, usable = task_arrays(study), usable_answers(study)
    progress("Aggregating", 1, 3)
    fit = fit_keywords(arrays.blind() if blind else arrays, usable.answers, method=method)
    progress("Aggregating", 2, 3)

    # The other methods' confidence is in the choice alone already.
    presence = fit.confidence if fit.presence is None else fit.presence
    tasks = pd.DataFrame({**vars(fit.labels), "confidence": fit.confidence, "presence": presence})
    tasks["answers"] = np.bincount(usable.answers.task, minlength=len(tasks))
    workers = pd.DataFrame(
        {"spam": fit.spam, "bias": fit.bias, **fit.traits}, usable.workers.index.rename("worker")
    )
    run = {
        "method": method,
        "blind": blind,
        "simulated": simulated,
        "state": state,
        "answers": len(usable.answers),
        "left_out": len(usable.left_out),
        "traits": list(workers.columns),
    }
    with study.transaction():
        study.db.execute("DELETE FROM results")
        study.db.execute("DELETE FROM estimates")
        study.insert("results", tasks.assign(task=tasks.index))
        # A worker may have been erased while the model ran.
        present = study.frame("SELECT id FROM workers", id=int)["id"]
        traits = workers[workers.index.isin(present)].melt(var_name="trait", ignore_index=False)
        study.insert("estimates", traits.reset_index().sort_values(["worker", "trait"]))
        study.set_setting("aggregation", run)
        return _results(study, tasks, workers, run)


def _results(study: Study, tasks: pd.DataFrame, workers: pd.DataFrame, run: dict) -> Results:
    """The crowd's results, with the owner's decisions laid over them."""
    tasks = tasks.assign(review=pd.Series("", tasks.index, dtype=object))
    for decision in get_args(Decision):
        labels = read_labels(study, decision)
        decided = np.flatnonzero(labels.choice[: len(tasks)] != UNKNOWN)
        for name, values in vars(labels).items():
            tasks.loc[decided, name] = values[decided]
        tasks.loc[decided, ["confidence", "presence", "review"]] = (1.0, 1.0, decision)
    facts = {name: run[name] for name in ("method", "blind", "simulated", "answers", "left_out")}
    return Results(tasks, workers.rename_axis(columns=None), **facts)
