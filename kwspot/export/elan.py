"""ELAN: NAME.eaf for each recording, linked to its media. Times are whole milliseconds."""

import mimetypes
from pathlib import Path

from pympi.Elan import Eaf

from kwspot.export.findings import Findings
from kwspot.export.tiers import tiers_of
from kwspot.files.textgrids import spread


def write(findings: Findings, folder: Path) -> None:
    for recording in findings:
        document = Eaf(author="kwspot")
        document.remove_tier("default")
        if media := recording.path:
            kind = mimetypes.guess_type(media.name)[0] or "unknown"
            document.add_linked_file(media.as_uri(), mimetype=kind)
        for name, spans in tiers_of(recording, findings.notice).items():
            # ELAN has no annotation without length, and none that overlap on a tier.
            whole = [(round(start * 1000), round(end * 1000), label) for start, end, label in spans]
            lasting = [(start, max(end, start + 1), label) for start, end, label in whole]
            for tier, annotations in spread(name, lasting).items():
                document.add_tier(tier)
                for annotation in annotations:
                    document.add_annotation(tier, *annotation)
        document.to_file(str(folder / f"{recording.name}.eaf"))
