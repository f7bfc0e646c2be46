"""Any crowd's categorical answers, from a table of task, worker and label to one label a task."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from kwspot.aggregation.categorical.auto import AutoAggregator
from kwspot.aggregation.categorical.base import Aggregator
from kwspot.aggregation.categorical.bounds import fano_of_labels
from kwspot.aggregation.categorical.clustering import WorkerClustering
from kwspot.aggregation.categorical.dawid_skene import DawidSkene
from kwspot.aggregation.categorical.table import COLUMNS, LabelTable
from kwspot.aggregation.categorical.vote import MajorityVote
from kwspot.aggregation.fano import Fano
from kwspot.errors import InputError, KwspotError, StrPath
from kwspot.files.tables import read_table, write_table
from kwspot.study.destinations import check_holds_no_answers
from kwspot.terms import Progress, no_progress

ALIASES = {
    **dict.fromkeys(["task id", "item", "item id", "question", "unit id"], "task"),
    **dict.fromkeys(["worker id", "annotator", "annotator id", "performer", "rater"], "worker"),
    **dict.fromkeys(["answer", "response", "truth"], "label"),
}


@dataclass(frozen=True)
class Labeling:
    """What `label_table` found."""

    labels: pd.DataFrame  # task, label, confidence
    workers: pd.DataFrame  # worker, answers, agreement with the labels and, from "wc", cluster
    fano: Fano
    answers: int
    known: int  # tasks whose label was given
    lookalikes: list[str]  # labels, such as Dog and dog, that were kept apart but may be one


def label_table(
    path: StrPath,
    output: StrPath | None = None,
    *,
    method: Literal["auto", "ds", "wc", "vote"] = "auto",
    clusters: int | Literal["least-r"] = 10,
    known: StrPath | None = None,
    workers_output: StrPath | None = None,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Labeling:
    """Aggregate the answers in `path`, and write each task's label and confidence to `output`.

    `clusters` is for the method "wc". `known` is a table of task and label: those labels are kept,
    and help to grade the workers. Ids and labels are text, so `007` is not `7`.
    """
    aggregators: dict[str, Aggregator] = {
        "auto": AutoAggregator(seed=seed),
        "ds": DawidSkene(seed=seed),
        "wc": WorkerClustering(clusters, seed=seed),
        "vote": MajorityVote(seed=seed),
    }
    if method not in aggregators:
        raise KwspotError(f"there is no method {method!r}. Choose from {', '.join(aggregators)}.")
    _refuse_overwriting([path, known], [output, workers_output])

    progress("Labelling", 0, 3)
    answers = _read(path, COLUMNS, encoding)
    true_labels = None if known is None else _read_known(known, answers["task"], encoding)
    try:
        table = LabelTable(answers, true_labels)
    except KwspotError as error:
        raise InputError(path, str(error)) from error
    progress("Labelling", 1, 3)
    fano = fano_of_labels(table, seed=seed)
    progress("Labelling", 2, 3)
    fit = aggregators[method].fit_table(table)

    confidence = fit.probas_.max(axis=1).round(6)
    labels = _by_id(pd.DataFrame({"label": fit.labels_, "confidence": confidence}))
    grades = table.grades(fit.labels_).round(6)
    if isinstance(fit, WorkerClustering):
        grades["cluster"] = fit.clusters_
    workers = _by_id(grades)
    for frame, target in ((labels, output), (workers, workers_output)):
        if target is not None:
            write_table(frame, target)
    progress("Labelling", 3, 3)
    return Labeling(labels, workers, fano, len(table), len(table.known_task), _lookalikes(table))


def _refuse_overwriting(
    inputs: Sequence[StrPath | None], outputs: Sequence[StrPath | None]
) -> None:
    taken = [Path(path).resolve() for path in inputs if path is not None]
    for path in filter(None, outputs):
        if Path(path).resolve() in taken:
            raise InputError(path, "this would overwrite another of the tables. Name a new file.")
        check_holds_no_answers(Path(path))
        taken.append(Path(path).resolve())


def _read(path: StrPath, columns: list[str], encoding: str | None) -> pd.DataFrame:
    table = read_table(path, required=columns, aliases=ALIASES, encoding=encoding, categorical=True)
    if table.empty:
        raise InputError(path, "there are no rows below the header.")
    blank = table.eq("")
    if len(rows := table.index[blank.any(axis=1)]):
        cause = f"the {blank.loc[rows[0]].idxmax()} is empty. Fill it in, or take the row out."
        raise InputError(path, cause, int(rows[0]))
    return table


def _read_known(path: StrPath, tasks: pd.Series, encoding: str | None) -> pd.Series:
    table = _read(path, ["task", "label"], encoding).astype(object).drop_duplicates()
    if len(again := table["task"][table["task"].duplicated()]):
        cause = f"task {again.iloc[0]!r} already has another label. Keep one."
        raise InputError(path, cause, int(again.index[0]))
    if not table["task"].isin(tasks.unique()).any():
        raise InputError(
            path, "none of these tasks has an answer. Spell the ids as the answers do."
        )
    return table.set_index("task")["label"]


def _lookalikes(table: LabelTable) -> list[str]:
    plain = table.classes.str.normalize("NFKC").str.casefold().str.replace(r"\.0*$", "", regex=True)
    return table.classes[plain.duplicated(keep=False)].tolist()


def _by_id(frame: pd.DataFrame) -> pd.DataFrame:
    """Make the sorted index a column; where ids are numbers, 2 comes before 10."""
    if frame.index.str.isdecimal().all():
        frame = frame.iloc[frame.index.str.len().argsort(kind="stable")]
    return frame.reset_index()
