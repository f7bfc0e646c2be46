"""All that a report is made from: the answers, each method's labels, and what to score against."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwspot.aggregation.fano import Fano, fano_by_language
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.records import Flags, Labels
from kwspot.study.answers import Usable, usable_answers
from kwspot.study.labels import read_labels, unlabelled
from kwspot.study.results import Results, current_results
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks, task_arrays
from kwspot.terms import UNKNOWN, KeywordMethod, Progress

METHODS: tuple[KeywordMethod, ...] = ("vote", "multiclass", "ds", "wc", "unbiased", "paper", "auto")
KEYED = "auto_keyed"  # `auto` with the keys and the aligner's spans
REVIEWED = "reviewed"  # the study's results with the owner's decisions

_REHEARSAL_TRUTHS = {
    "gold": "gold",
    "aligner": "the keys, with the aligner's spans",
    "made-up": "the keys, with made-up spans",
}


@dataclass(frozen=True)
class Reference:
    """Labels to score against; UNKNOWN where they say nothing."""

    name: str
    description: str
    labels: Labels
    is_truth: bool  # if not, it has no spans to trust, and a score is mere agreement


@dataclass(frozen=True)
class Evidence:
    tasks: pd.DataFrame  # as `read_tasks`
    usable: Usable
    answered: Flags  # for each task, whether it has a usable answer
    results: Results
    methods: dict[str, Labels]  # each blind, then KEYED and REVIEWED where they apply
    references: list[Reference]  # the best first
    fano: dict[str, Fano]  # by language


def gather(study: Study, gold: Labels, *, gold_first: bool, progress: Progress) -> Evidence:
    """Run every method. With `gold_first`, gold outranks a rehearsal's own truth."""
    progress("Aggregating", 0, 1)
    results = current_results(study)
    progress("Aggregating", 1, 1)
    with study.transaction(write=False):
        tasks, usable = read_tasks(study), usable_answers(study)
        arrays, references = task_arrays(study, tasks), _references(study, gold, gold_first)
    answers, reviewed = usable.answers, (results.tasks["review"] != "").any()

    runs: dict[str, tuple[KeywordMethod, bool]] = {method: (method, True) for method in METHODS}
    if (arrays.key != UNKNOWN).any():
        runs[KEYED] = ("auto", False)
    methods: dict[str, Labels] = {}
    for name, (method, blind) in runs.items() if len(answers) else ():
        progress("Comparing methods", len(methods), len(runs))
        was_blind = results.blind or results.method != "auto" or KEYED not in runs
        if (method, blind) == (results.method, was_blind) and not reviewed:
            methods[name] = results.labels
        else:
            fit = fit_keywords(arrays.blind() if blind else arrays, answers, method=method)
            methods[name] = fit.labels
    progress("Comparing methods", len(runs), len(runs))
    if reviewed:
        methods[REVIEWED] = results.labels

    no_spans = unlabelled(len(tasks))
    keys = Labels(arrays.key, no_spans.start, no_spans.end)
    references += [
        Reference("keys", "the keys (what the text says is spoken)", keys, is_truth=False),
        Reference("results", "the study's own results", results.labels, is_truth=False),
    ]
    codes = sorted(set(tasks["language"]))
    fano = {codes[number]: each for number, each in fano_by_language(arrays, answers).items()}
    answered = np.bincount(answers.task, minlength=len(tasks)) > 0
    return Evidence(tasks, usable, answered, results, methods, references, fano)


def _references(study: Study, gold: Labels, gold_first: bool) -> list[Reference]:
    origin = _REHEARSAL_TRUTHS.get((study.setting("rehearsal") or {}).get("truth", ""))
    given = f"the truth that the simulated workers were given ({origin})"
    rehearsal = Reference("rehearsal", given, read_labels(study, "rehearsal"), is_truth=True)
    caveat = f", although the simulated workers were given {origin}"
    description = "gold" if origin in (None, "gold") else f"gold{caveat}"
    expert = Reference("gold", description, gold, is_truth=True)
    return [expert, rehearsal] if gold_first else [rehearsal, expert]
