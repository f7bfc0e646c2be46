"""The report's figures, as report.json holds them, and the tables made from them."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Flags, Labels
from kwspot.aggregation.subsets import take
from kwspot.report.evidence import KEYED, REVIEWED, Evidence
from kwspot.report.metrics import mean, score
from kwspot.study.options import words_of
from kwspot.terms import NONE, UNKNOWN

Figures = dict[str, Any]

SPAMMER = 0.8  # the keyword paper's threshold on a worker's spam


def all_figures(evidence: Evidence) -> Figures:
    results, language = evidence.results, evidence.tasks["language"].to_numpy()
    return {
        "kwspot": version("kwspot"),
        "simulated": results.simulated,
        "method": results.method,
        "blind": results.blind,
        "overall": _figures(evidence, np.ones(len(language), bool)),
        "languages": {
            code: {**_figures(evidence, language == code), "fano": asdict(fano)}
            for code, fano in evidence.fano.items()
        },
    }


def workers_of(evidence: Evidence, own: Flags) -> pd.DataFrame:
    """The estimates for the workers who answered any of the tasks flagged in `own`."""
    answers = evidence.usable.answers
    took_part = np.bincount(answers.worker[own[answers.task]], minlength=answers.workers) > 0
    return evidence.results.workers.reindex(evidence.usable.workers.index[took_part])


def overruled(evidence: Evidence) -> Flags:
    """For each task, whether the crowd outweighed its key."""
    key = evidence.tasks["key"].to_numpy()
    choice = evidence.methods[KEYED].choice if KEYED in evidence.methods else key
    return evidence.answered & (key != UNKNOWN) & (choice != key)


def _figures(evidence: Evidence, own: Flags) -> Figures:
    """The figures for the tasks flagged in `own`."""
    rows = evidence.results.tasks[own & evidence.answered]
    spoken, located = rows["choice"] != NONE, rows["start"].notna()
    decisions = evidence.results.tasks["review"][own]
    workers = workers_of(evidence, own)
    return {
        "tasks": int(own.sum()),
        "answered_tasks": len(rows),
        "answers": int(own[evidence.usable.answers.task].sum()),
        "left_out": int(own[evidence.usable.left_out["task"]].sum()),
        "workers": len(workers),
        "spammers": int((workers["spam"] > SPAMMER).sum()),
        "located": int(located.sum()),
        "unlocated": int((spoken & ~located).sum()),
        "mean_confidence": mean(rows["confidence"].to_numpy()),
        "confidence_histogram": np.histogram(rows["confidence"], 10, (0, 1))[0].tolist(),
        "overruled_keys": int((overruled(evidence) & own).sum()),
        "accepted": int((decisions == "accepted").sum()),
        "corrected": int((decisions == "corrected").sum()),
        **_scores(evidence, own & evidence.answered),
    }


def _scores(evidence: Evidence, own: Flags) -> Figures:
    """Single answers and each method, by the best reference that labels any of these tasks."""
    for reference in evidence.references:
        if (scored := own & (reference.labels.choice != UNKNOWN)).any():
            break
    else:
        return {"scored_against": None}
    truth, spans, tasks = reference.labels, reference.is_truth, np.flatnonzero(scored)
    answers = evidence.usable.answers
    rows = np.flatnonzero(scored[answers.task])
    given = take(Labels(answers.choice, answers.start, answers.end), rows)
    clusters = (answers.task[rows], answers.worker[rows])
    scores = {"crowd": score(given, take(truth, clusters[0]), spans=spans, clusters=clusters)}
    for name, labels in evidence.methods.items():
        # Labels that were made from the reference cannot be measured by it.
        circular = name in (KEYED, REVIEWED) or (
            reference.name == "results" and name == evidence.results.method
        )
        if reference.is_truth or not circular:
            scores[name] = score(take(labels, tasks), take(truth, tasks), spans=spans)
    return {
        "scored_against": reference.name,
        "scored_against_text": reference.description,
        "scored_tasks": len(tasks),
        "accuracy" if reference.is_truth else "agreement": scores,
    }


def languages_table(figures: Figures) -> pd.DataFrame:
    """One row a language: every plain figure, and the Fano bounds."""
    rows = [
        {"language": code, **_plain(each), **each["fano"]}
        for code, each in figures["languages"].items()
    ]
    return pd.DataFrame(rows, columns=None if rows else ["language"])


def accuracy_table(figures: Figures) -> pd.DataFrame:
    """One row for each language, method and kind of task."""
    rows = []
    for code, each in {"all": figures["overall"], **figures["languages"]}.items():
        measure = "accuracy" if "accuracy" in each else "agreement"
        for method, scores in each.get(measure, {}).items():
            for part, count in scores["counts"].items():
                low, high = scores["intervals"][part] or (None, None)
                edges = (part == "keyword" and scores["boundary_error_ms"]) or {}
                about = (code, method, part, measure, each["scored_against"], count)
                values = (scores[part], low, high, scores["choice_only"][part])
                rows.append((*about, *values, edges.get("median"), edges.get("mean")))
    columns = (
        "language method tasks measure scored_against count value low high choice_only"
        " boundary_median_ms boundary_mean_ms"
    )
    return pd.DataFrame(rows, columns=columns.split())


def overruled_table(evidence: Evidence) -> pd.DataFrame:
    """The tasks where the crowd outweighed the key, and what it said."""
    ids, tasks = np.flatnonzero(overruled(evidence)), evidence.tasks
    crowd = evidence.methods.get(KEYED, evidence.results.labels)
    key = tasks["key"].to_numpy()[ids]
    return pd.DataFrame(
        {
            "task": tasks["name"].iloc[ids],
            "language": tasks["language"].iloc[ids],
            "text": tasks["text"].iloc[ids],
            "key": words_of(tasks["options"], ids, key),
            "key_native": words_of(tasks["native"], ids, key),
            "word": words_of(tasks["options"], ids, crowd.choice[ids]),
            "native": words_of(tasks["native"], ids, crowd.choice[ids]),
            "start": crowd.start[ids],
            "end": crowd.end[ids],
            "review": evidence.results.tasks["review"].iloc[ids],
        }
    )


def _plain(figures: Figures) -> Figures:
    return {name: value for name, value in figures.items() if not isinstance(value, dict | list)}
