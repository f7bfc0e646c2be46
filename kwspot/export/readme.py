"""The note in an exported folder, for what not every format has a place to say."""

from pathlib import Path

from kwspot.export.findings import Findings


def write_readme(findings: Findings, folder: Path, format: str) -> None:
    lists = {
        "Accepted or corrected by the owner": [
            f"{each.name}\t{k.start:.3f}\t{k.word}\t{k.review}"
            for each in findings.recordings
            for k in each.keywords
            if k.review
        ],
        "From the text and the aligner alone, as nobody has answered these tasks": [
            f"{k.task}\t{k.word}"
            for each in findings.recordings
            for k in each.keywords
            if findings.answered and not k.heard
        ],
        "Present in these tasks, but never located": [
            f"{k.task}\t{k.word}" for each in findings.recordings for k in each.unlocated
        ],
    }
    lines = [
        "# Keywords from kwspot\n",
        findings.notice,
        "Times are seconds from the start of each recording.",
        f"The confidence threshold is {findings.min_confidence:g}.",
    ]
    for heading, rows in lists.items():
        if rows:
            lines += [f"\n## {heading}\n", *(f"    {row}" for row in rows)]
    # Formats may share a folder, but Hugging Face passes over no other name than README.md.
    name = "README.md" if format == "clips" else f"README-{format}.md"
    (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
