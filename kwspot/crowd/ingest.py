"""Taking in answers that were collected elsewhere."""

from collections.abc import Iterable, Mapping

from kwspot.crowd.platforms.label_studio import read_label_studio
from kwspot.crowd.platforms.tables import read_answer_table
from kwspot.errors import InputError, StrPath
from kwspot.files.paths import as_paths
from kwspot.study.intake import Batch, Ingested, take_in
from kwspot.study.store import Study
from kwspot.study.tasks import read_recordings, read_tasks
from kwspot.terms import Progress, Unit, no_progress


def ingest(
    study: StrPath,
    files: StrPath | Iterable[StrPath],
    *,
    unit: Unit = "s",
    columns: Mapping[str, str] | None = None,
    worker: str | None = None,
    skip_invalid: bool = False,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> list[Ingested]:
    """Store the new answers in tables, Label Studio exports and TextGrids: all of them or none.

    `unit` is that of the tables' times, and `columns` maps our column names to their headings.
    `worker` names who marked the TextGrids. With `skip_invalid`, bad rows are written to the
    study's `rejected` folder, and the rest are stored.
    """
    paths = as_paths(files)
    with Study.open(study) as opened:
        tasks = read_tasks(
            opened, "name", "duration", "options", "native", "recording", "offset", "clip"
        )
        if tasks.empty:
            raise InputError(study, "the study has no tasks. Add some with `build` or `init`.")
        # Files are read before the study is locked, so that a running server waits the least.
        batches: list[Batch] = []
        for done, path in enumerate(paths):
            progress("Reading", done, len(paths))
            if path.is_dir() or path.suffix.lower() == ".textgrid":
                from kwspot.crowd.platforms.praat import read_worker_textgrids

                batches += read_worker_textgrids(
                    path, tasks, read_recordings(opened), worker=worker, encoding=encoding
                )
            elif path.suffix.lower() == ".json":
                batches.append(read_label_studio(path, encoding=encoding))
            else:
                batches.append(
                    read_answer_table(
                        path, tasks, columns=columns or {}, unit=unit, encoding=encoding
                    )
                )
        ingested, tasks = [], tasks.set_index("name")
        with opened.transaction():
            for done, batch in enumerate(batches):
                progress("Storing", done, len(batches))
                ingested.append(take_in(opened, tasks, batch, skip_invalid=skip_invalid))
        return ingested
