"""Lhotse: recordings.jsonl and supervisions.jsonl, with one supervision a keyword."""

import json
from pathlib import Path
from typing import Any

import soundfile

from kwspot.audio.clips import write_blocks
from kwspot.audio.decode import stream
from kwspot.errors import InputError
from kwspot.export.findings import Findings, Recording
from kwspot.terms import SAMPLE_RATE

_LOSSLESS = ("WAV", "WAVEX", "FLAC")


def write(findings: Findings, folder: Path) -> None:
    ids = findings.ids()
    recordings, supervisions = [], []
    for recording in findings:
        if not recording.keywords:
            continue
        id = ids[recording.name]
        audio = _audio(recording, folder, findings.output)
        recordings.append({"id": id, **audio})
        supervisions += [
            {
                "id": f"{id}-{number:05d}",
                "recording_id": id,
                "start": k.start,
                "duration": round(min(k.end, audio["duration"]) - k.start, 7),
                "channel": 0,
                "text": k.word,
                "language": k.language,
                "custom": {
                    "spelling": k.spelling,
                    "confidence": k.confidence,
                    "task": k.task,
                    "review": k.review,
                    "note": findings.notice,
                },
            }
            for number, k in enumerate(recording.keywords)
        ]
    for name, rows in (("recordings", recordings), ("supervisions", supervisions)):
        # ASCII, since Lhotse opens manifests in the locale's encoding.
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def _audio(recording: Recording, folder: Path, final: Path) -> dict[str, Any]:
    """A manifest's audio fields. Other decoders shift or refuse lossy media, so it is copied."""
    rate, channels, sources = SAMPLE_RATE, [0], []
    samples = round(recording.duration * rate)
    if source := recording.path:
        if not source.is_file():
            advice = "Put it back, or run `build` on its new place."
            raise InputError(source, f"Lhotse needs this recording, and it has gone. {advice}")
        if not _is_lossless(source):
            copy = Path("audio", f"{recording.name}.wav")
            write_blocks(folder / copy, stream(source))
            info, source = soundfile.info(folder / copy), final.absolute() / copy
        else:
            info = soundfile.info(source)
        rate, channels, samples = info.samplerate, list(range(info.channels)), info.frames
        sources = [{"type": "file", "channels": channels, "source": str(source)}]
    return {
        "sources": sources,
        "sampling_rate": rate,
        "num_samples": samples,
        "duration": samples / rate,
        "channel_ids": channels,
    }


def _is_lossless(path: Path) -> bool:
    try:
        return soundfile.info(path).format in _LOSSLESS
    except soundfile.LibsndfileError:
        return False
