"""The four tables that a study gives out. Workers appear by pseudonym only."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.study.answers import knows_language, read_answers
from kwspot.study.options import words_of
from kwspot.study.results import Results, current_results
from kwspot.study.store import Study
from kwspot.study.tasks import ALIGNED, read_recordings, read_tasks
from kwspot.study.workers import read_workers


def tasks_table(study: Study, folder: Path) -> pd.DataFrame:
    """The tasks, as `init` reads them. Paths are relative to `folder`, where the table will be."""
    tasks = read_tasks(study)
    sources = read_recordings(study)["path"]
    audio = {id: _relative(path, folder) for id, path in sources.items() if Path(path).is_file()}
    home = _relative(study.folder, folder)
    clips = tasks["clip"].map(lambda clip: f"{home}/{clip}" if clip else "")
    # Where the recording has gone, the study's own clip stands in for it.
    found = tasks["recording"].isin(audio)
    return pd.DataFrame(
        {
            "task": tasks["name"],
            **{name: tasks[name] for name in ("language", "duration", "options")},
            "audio": tasks["recording"].map(audio).astype(object).where(found, clips),
            "offset": tasks["offset"].where(found | (clips == ""), 0.0),
            "text": tasks["text"],
            "native": tasks["native"],
            "key": words_of(tasks["options"], tasks.index.to_numpy(), tasks["key"].to_numpy()),
            "clip": clips,
            **{name: tasks[name] for name in ALIGNED},
        }
    )


def answers_table(study: Study) -> pd.DataFrame:
    """Every answer, as `ingest` reads them."""
    with study.transaction(write=False):
        answers, workers = read_answers(study), read_workers(study)
        tasks, simulated = read_tasks(study, "name", "options"), study.simulated
    task = answers["task"].to_numpy()
    by_answer = workers.loc[answers["worker"]].reset_index()
    table = pd.DataFrame(
        {
            "task": tasks["name"].take(task).reset_index(drop=True),
            "worker": by_answer["pseudonym"],
            "word": pd.Series(
                words_of(tasks["options"], task, answers["choice"].to_numpy()), dtype=object
            ),
            "start": answers["start"],
            "end": answers["end"],
            "position": answers["position"].astype("Int64"),
            "languages": by_answer["languages"],
        }
    )
    return _marked(table, simulated)


def results_table(study: Study, results: Results | None = None) -> pd.DataFrame:
    """One row a task. A word with no times is present, but was never located."""
    results = results or current_results(study)
    rows = results.tasks
    tasks = read_tasks(study).loc[rows.index]
    task, choice = rows.index.to_numpy(), rows["choice"].to_numpy()
    table = pd.DataFrame(
        {
            "task": tasks["name"],
            "word": words_of(tasks["options"], task, choice),
            **{name: rows[name].round(4) for name in ("start", "end", "confidence")},
            "word_confidence": rows["presence"].round(4),
            "native": np.where(choice >= 0, words_of(tasks["native"], task, choice), ""),
            "language": tasks["language"],
            "review": rows["review"],
            "answers": rows["answers"],
        }
    )
    return _marked(table, results.simulated)


def workers_table(study: Study, results: Results | None = None) -> pd.DataFrame:
    """One row for each worker who answered: counts, and the method's estimates."""
    results = results or current_results(study)
    with study.transaction(write=False):
        answers, workers = read_answers(study), read_workers(study)
        left_out = knows_language(answers, read_tasks(study, "language"), workers)
    counts = answers.assign(left_out=left_out).groupby("worker")["left_out"].agg(["size", "sum"])
    table = (
        workers[["pseudonym", "languages"]]
        .rename(columns={"pseudonym": "worker"})
        .join(counts.set_axis(["answers", "left_out"], axis=1), how="inner")
        .join(results.workers.round(4))
    )
    return _marked(table.reset_index(drop=True), results.simulated)


def _marked(table: pd.DataFrame, simulated: bool) -> pd.DataFrame:
    return table.assign(source="simulated") if simulated else table


def _relative(path: str | Path, folder: Path) -> str:
    path, folder = Path(path).resolve(), folder.resolve()
    # Windows has no relative path from one drive to another.
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
