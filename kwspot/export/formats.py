"""Export a study in any format."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import get_args

from kwspot.errors import KwspotError, StrPath
from kwspot.export import label_studio
from kwspot.export.findings import Findings, read_findings
from kwspot.export.names import Format, KeywordFormat, TableFormat
from kwspot.export.readme import write_readme
from kwspot.files.tables import write_table
from kwspot.study import tables
from kwspot.study.destinations import check_destination, output_folder
from kwspot.study.results import current_results
from kwspot.study.store import Study
from kwspot.study.tasks import count_tasks
from kwspot.terms import Progress, no_progress


@dataclass(frozen=True)
class Export:
    """What was written."""

    path: Path
    count: int  # keywords, or rows
    simulated: bool
    doubtful: int = 0  # keywords below the confidence threshold
    unheard: int = 0  # keywords that nobody answered on: keys, where the aligner puts them
    method: str = ""  # of aggregation, unless it is the default
    unlocated: int = 0  # keywords that are present, but have no span to export


def write_export(
    study: StrPath,
    output: StrPath,
    *,
    format: Format,
    min_confidence: float = 0.0,
    marks: bool = False,
    audio_url: str | None = None,
    progress: Progress = no_progress,
) -> Export:
    """Write a table or a CTM to the file `output`, or any other format into that folder.

    The keyword formats are in each recording's own time, and leave out keywords whose confidence
    is below `min_confidence`. `marks` adds a tier for each worker to TextGrids and ELAN files.
    `audio_url` is where Label Studio finds the study's folder.
    """
    _check_options(format, min_confidence, marks, audio_url)
    path = Path(output)
    with Study.open(study) as opened:
        if format in get_args(TableFormat):
            return _write_table(opened, _file(opened, path, f"{format}.csv"), format)
        if format == "label-studio":
            with output_folder(opened, path, format) as draft:
                label_studio.write(opened, draft, audio_url=audio_url or label_studio.LOCAL_FILES)
            return Export(path, count_tasks(opened), simulated=False)
        findings = read_findings(
            opened, path, min_confidence=min_confidence, marks=marks, progress=progress
        )
        return _write_keywords(opened, findings, format)


def _check_options(format: str, min_confidence: float, marks: bool, audio_url: str | None) -> None:
    if format not in get_args(Format):
        raise KwspotError(f"{format!r} is no format. Choose from {', '.join(get_args(Format))}.")
    if not 0 <= min_confidence <= 1:
        raise KwspotError("--min-confidence is a probability. Give one from 0 to 1, such as 0.9.")
    for option, given, formats in (
        ("--min-confidence", min_confidence, get_args(KeywordFormat)),
        ("--marks", marks, ("textgrid", "elan")),
        ("--audio-url", audio_url, ("label-studio",)),
    ):
        if given and format not in formats:
            raise KwspotError(f"{option} is for {', '.join(formats)}. Leave it out for {format}.")


def _file(study: Study, path: Path, name: str) -> Path:
    """`path`, or the file `name` in it if it is a folder."""
    file = path / name if path.is_dir() else path
    check_destination(study, file)
    return file


def _write_table(study: Study, path: Path, name: str) -> Export:
    method = ""
    if name == "tasks":
        table = tables.tasks_table(study, path.parent)
    elif name == "answers":
        table = tables.answers_table(study)
    else:
        results = current_results(study)
        make = tables.results_table if name == "results" else tables.workers_table
        table, method = make(study, results), results.unusual_method
    write_table(table, path)
    return Export(path, len(table), simulated=study.simulated and name != "tasks", method=method)


def _write_keywords(study: Study, findings: Findings, format: str) -> Export:
    # Imported by name, so that no format waits for another's libraries.
    write, path = import_module(f"kwspot.export.{format}").write, findings.output
    if format == "ctm":
        path = _file(study, path, "keywords.ctm")
        write(findings, path)
    else:
        with output_folder(study, path, format) as draft:
            write(findings, draft)
            write_readme(findings, draft, format)
    return Export(
        path,
        count=sum(len(each.keywords) for each in findings.recordings),
        simulated=findings.simulated,
        unheard=sum(not word.heard for each in findings.recordings for word in each.keywords),
        method=findings.method,
        doubtful=sum(len(each.doubtful) for each in findings.recordings),
        unlocated=sum(len(each.unlocated) for each in findings.recordings),
    )
