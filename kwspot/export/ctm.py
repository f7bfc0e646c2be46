"""CTM: one file of `recording channel start duration word confidence`, sorted as sclite wants."""

from pathlib import Path

from kwspot.export.findings import Findings
from kwspot.files.paths import replacing


def write(findings: Findings, path: Path) -> None:
    ids = findings.ids()
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f";; {findings.notice}\n")
        for recording in sorted(findings, key=lambda each: ids[each.name]):
            for k in recording.keywords:
                if k.review:
                    file.write(f";; The next word was {k.review} by the owner.\n")
                span, word = f"{k.start:.3f} {k.end - k.start:.3f}", "_".join(k.word.split())
                file.write(f"{ids[recording.name]} 1 {span} {word} {k.confidence:.4f}\n")
