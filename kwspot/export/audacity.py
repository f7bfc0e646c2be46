"""Audacity: a label track for each recording, as lines of `start<TAB>end<TAB>label`."""

from pathlib import Path

from kwspot.export.findings import Findings


def write(findings: Findings, folder: Path) -> None:
    # The format has no comments, but Audacity names the track after the file. Plain NAME.txt
    # would also be taken for the recording's transcript.
    kind = "simulated-keywords" if findings.simulated else "keywords"
    for recording in findings:
        lines = "".join(f"{k.start:.6f}\t{k.end:.6f}\t{k.word}\n" for k in recording.keywords)
        (folder / f"{recording.name}.{kind}.txt").write_text(lines, "utf-8")
