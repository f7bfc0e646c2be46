"""Training clips as in Speech Commands: WORD/*.wav, one second at 16 kHz, and metadata.csv."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pandas as pd

from kwspot.audio.clips import read_clip, write_clip
from kwspot.errors import InputError
from kwspot.export.findings import Findings, distinct_names
from kwspot.files.paths import safe_name
from kwspot.files.tables import write_table
from kwspot.terms import SAMPLE_RATE

_COLUMNS = "file_name word spelling language confidence recording start end whole task review"
# Hugging Face takes a folder with such a name, in lower case, for a split and drops the others.
_SPLIT = re.compile(
    r"(?<![^-._ 0-9])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-._ 0-9])"
)


def write(findings: Findings, folder: Path) -> None:
    keywords = [k for recording in findings.recordings for k in recording.keywords]
    if silent := next((k for k in keywords if not k.clip), None):
        cause = f"task {silent.task} has no audio to cut. Give it some with `kwspot init`."
        raise InputError(findings.study, cause)
    words = sorted({k.word for k in keywords})
    names = distinct_names({word: _folder_name(word) for word in words})
    rows = []
    for recording in findings:
        # Speech Commands splits by what precedes "_nohash_", so a recording stays in one split.
        source = hashlib.blake2b(recording.name.encode(), digest_size=8).hexdigest()
        for number, k in enumerate(recording.keywords):
            name = f"{names[k.word]}/{source}_nohash_{number}.wav"
            samples = read_clip(findings.study / str(k.clip))
            write_clip(folder / name, _second_around(samples, (k.start + k.end) / 2 - k.offset))
            about = (k.word, k.spelling, k.language, k.confidence, recording.name)
            rows.append((name, *about, k.start, k.end, k.end - k.start <= 1, k.task, k.review))
    table = pd.DataFrame(rows, columns=_COLUMNS.split())
    write_table(table.assign(note=findings.notice), folder / "metadata.csv")


def _folder_name(word: str) -> str:
    return _SPLIT.sub(lambda split: split[0].upper(), safe_name(word))


def _second_around(samples: np.ndarray, middle: float) -> np.ndarray:
    """Centred as far as the clip allows; a shorter clip is padded with silence."""
    first = max(min(round((middle - 0.5) * SAMPLE_RATE), len(samples) - SAMPLE_RATE), 0)
    second = samples[first : first + SAMPLE_RATE]
    return np.pad(second, (0, SAMPLE_RATE - len(second)))
