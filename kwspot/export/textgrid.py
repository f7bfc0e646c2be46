"""Praat: NAME.TextGrid for each recording."""

from pathlib import Path

from kwspot.export.findings import Findings
from kwspot.export.tiers import tiers_of
from kwspot.files.textgrids import write_textgrid


def write(findings: Findings, folder: Path) -> None:
    for recording in findings:
        tiers = tiers_of(recording, findings.notice)
        write_textgrid(folder / f"{recording.name}.TextGrid", recording.duration, tiers)
