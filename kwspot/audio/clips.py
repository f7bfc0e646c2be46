"""Cut recordings into clips: lossless 16-bit 16 kHz mono WAV files.

The clip from `start` to `end` holds samples round(start * 16000) up to round(end * 16000).
Samples in memory are float32 in -1..1.
"""

import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
import soundfile

from kwspot.audio.decode import FULL_SCALE, stream, to_int16
from kwspot.errors import InputError, StrPath
from kwspot.files.paths import replacing
from kwspot.terms import SAMPLE_RATE

_IN_MEMORY = 32 << 20  # bytes: about 17 minutes


@dataclass(frozen=True)
class Audio:
    """A decoded recording, any part of which can be read without holding the rest in memory."""

    path: Path
    duration: float
    peak: float  # of full scale
    _samples: IO[bytes]

    def read(self, start: float, end: float) -> np.ndarray:
        """The samples between two times, as far as the recording has them."""
        first, last = (max(round(time * SAMPLE_RATE), 0) for time in (start, end))
        self._samples.seek(2 * first)
        data = self._samples.read(2 * max(last - first, 0))
        return np.frombuffer(data, np.int16) / np.float32(FULL_SCALE)


@contextmanager
def open_audio(path: StrPath, *, scratch: StrPath | None = None) -> Iterator[Audio]:
    """Decode a recording once. A long one goes to a nameless file in the folder `scratch`."""
    with SpooledTemporaryFile(_IN_MEMORY, dir=str(scratch) if scratch else None) as samples:
        peak = 0
        for block in stream(path):
            samples.write(block.tobytes())
            peak = max(peak, int(block.max(initial=0)), -int(block.min(initial=0)))
        yield Audio(Path(path), samples.tell() / 2 / SAMPLE_RATE, peak / FULL_SCALE, samples)


def cut_clips(
    path: StrPath, spans: Iterable[tuple[float, float]], targets: Iterable[StrPath]
) -> float:
    """Write each (start, end) of the recording to its target; return the recording's duration.

    Spans may overlap and come in any order. If one lies outside the audio, nothing is written.
    """
    cuts = list(zip(spans, targets, strict=True))
    with open_audio(path) as audio:
        for (start, end), _ in cuts:
            # Lengths of compressed audio differ by a frame or two from one program to another.
            if not 0 <= start < min(end, audio.duration) or end > audio.duration + 0.1:
                raise InputError(
                    path,
                    f"lasts {audio.duration:.2f} s, so it has no clip from {start:.2f} s to "
                    f"{end:.2f} s; check the offset and the duration",
                )
        for (start, end), target in cuts:
            samples = audio.read(start, end)
            missing = round(end * SAMPLE_RATE) - round(start * SAMPLE_RATE) - len(samples)
            write_clip(target, np.pad(samples, (0, missing)))
        return audio.duration


def write_clip(path: StrPath, samples: np.ndarray) -> None:
    """Write 16 kHz samples as a clip, whole or not at all."""
    write_blocks(path, [to_int16(samples)])


def write_blocks(path: StrPath, blocks: Iterable[np.ndarray]) -> None:
    """Write consecutive blocks of 16 kHz int16 samples as one WAV file, whole or not at all."""
    # Unlike soundfile, wave reports a full disk as the OSError that callers expect.
    with replacing(path) as partial, wave.open(str(partial), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for block in blocks:
            file.writeframesraw(block.tobytes())


def read_clip(path: StrPath) -> np.ndarray:
    """The samples of a clip that kwspot wrote."""
    try:
        with Path(path).open("rb") as file:
            return soundfile.read(file, dtype="float32")[0]
    except FileNotFoundError:
        raise InputError(
            path, "this clip is missing; restore it or build the study again"
        ) from None
    except soundfile.LibsndfileError:
        raise InputError(
            path, "this clip is damaged; restore it or build the study again"
        ) from None
