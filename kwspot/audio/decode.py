"""Decode any audio or video file to 16 kHz mono, a block at a time.

Time 0 is where a player starts, which is what subtitles refer to: an encoder's delay is removed,
and a sound track that starts late or has holes is padded with silence.
"""

import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr
from av.container import InputContainer

from kwspot.errors import InputError, StrPath
from kwspot.terms import SAMPLE_RATE

FULL_SCALE = 32_768
MAX_HOURS = 100

_BLOCK = 1 << 18  # samples resampled at once
_HOLE = 0.06  # seconds; timestamps that jump by less are only rounded
_MISSING = 0.25  # seconds that a whole file may fall short of its header
# Playlists, which FFmpeg would follow to other files and hosts, are left out on purpose.
_CONTAINERS = (
    "wav,w64,flac,mp3,ogg,mov,matroska,aac,aiff,amr,au,caf,nistsphere,avi,asf,mpeg,mpegts,flv"
)
# Before version 19, which needs Python 3.12, PyAV refuses tags that are not UTF-8 unless told.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def stream(path: StrPath) -> Iterator[np.ndarray]:
    """Yield the recording as consecutive blocks of 16 kHz mono int16 samples.

    Raises InputError, at the latest after the last block, if it is not whole, readable audio.
    """
    with _open(path) as container:
        declared = _declared_duration(container, Path(path))
        origin = max(container.start_time or 0, 0) / av.time_base
        done = 0
        # Joined files can change their rate or channels midway.
        for _, frames in groupby(_frames(container), key=_sample_format):
            for block in _resample(_mono(frames, origin + done / SAMPLE_RATE)):
                done += len(block)
                if done > MAX_HOURS * 3600 * SAMPLE_RATE:
                    raise InputError(path, f"is longer than {MAX_HOURS} hours; split it")
                yield to_int16(block)
    if not done:
        raise InputError(path, "holds no audio that can be decoded; copy or export it again")
    if done / SAMPLE_RATE + origin < 0.99 * declared - _MISSING:
        cause = f"is truncated: the audio stops at {done / SAMPLE_RATE:.1f} s"
        raise InputError(path, f"{cause}; copy or export it again")


def duration(path: StrPath) -> float:
    """The recording's exact length in seconds. Headers can be wrong, so this decodes it."""
    return sum(len(block) for block in stream(path)) / SAMPLE_RATE


def to_int16(samples: np.ndarray) -> np.ndarray:
    """Quantise samples in -1..1, so that 16-bit input comes back unchanged."""
    scaled = np.rint(np.nan_to_num(samples) * FULL_SCALE)
    return scaled.clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


@contextmanager
def _open(path: StrPath) -> Iterator[InputContainer]:
    file = Path(path).absolute()  # FFmpeg takes a relative "a:b.mp3" for a URL
    if not file.is_file():
        raise InputError(path, "no such file")
    if not file.stat().st_size:
        raise InputError(path, "is empty; copy or export it again")
    try:
        options = {"format_whitelist": _CONTAINERS}
        with av.open(str(file), container_options=options, **_ANY_TAGS) as container:
            if not container.streams.audio:
                raise InputError(path, "has no sound track")
            yield container
    except PermissionError:
        raise InputError(path, "cannot be read: permission denied") from None
    except av.FFmpegError:
        raise InputError(
            path, "is not audio or video, or is truncated or damaged; copy or export it again"
        ) from None


def _declared_duration(container: InputContainer, path: Path) -> float:
    """The sound track's length by the file's own header, 0 if that does not say, inf if cut."""
    track = container.streams.audio[0]
    size = path.stat().st_size
    if track.duration and track.time_base:
        seconds = float(track.duration * track.time_base)
    elif clock := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", track.metadata.get("DURATION", "")):
        seconds = 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])  # Matroska
    else:
        seconds = (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0
    if container.format.name == "ogg":
        return 0 if _ends_with_whole_page(path) else math.inf
    if container.format.name == "wav":
        # FFmpeg measures what is left of a WAV file. One written to a pipe declares 2 GB or more.
        with path.open("rb") as file:
            (whole,) = struct.unpack("<4xI", file.read(8))
        return seconds * whole / size if whole < 0x7FFF0000 else 0
    if (
        container.format.name in ("mp3", "aac")
        and seconds * (track.codec_context.bit_rate or 0) / 8 < 1.02 * size
    ):
        return 0  # every byte is there, or the length is only a guess from the first frames
    return seconds


def _ends_with_whole_page(ogg: Path) -> bool:
    """Ogg states no length, but each page states its own size (RFC 3533)."""
    with ogg.open("rb") as file:
        file.seek(max(ogg.stat().st_size - 2**16, 0))
        page = file.read().rpartition(b"OggS")[2]
    return len(page) > 22 and len(page) >= 23 + page[22] + sum(page[23 : 23 + page[22]])


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    for packet in container.demux(container.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # a damaged packet leaves a hole, as it does in a player


def _sample_format(frame: av.AudioFrame) -> tuple[int, str, int]:
    return frame.sample_rate, frame.format.name, frame.layout.nb_channels


def _mono(frames: Iterator[av.AudioFrame], clock: float) -> Iterator[tuple[np.ndarray, int]]:
    """Gather frames that start at time `clock` into (mono float32 block, its rate)."""
    queue, to_float = av.AudioFifo(), av.AudioResampler(format="fltp")

    def drain() -> Iterator[tuple[np.ndarray, int]]:
        if queue.samples:
            for block in to_float.resample(queue.read()):
                yield block.to_ndarray().mean(axis=0), block.sample_rate

    for frame in frames:
        rate, hole = frame.sample_rate, (frame.time or 0) - clock
        if hole > _HOLE or (hole > 0.002 and not queue.samples_written):
            yield from drain()
            for left in range(round(hole * rate), 0, -_BLOCK):
                yield np.zeros(min(left, _BLOCK), np.float32), rate
            clock += hole
        clock += frame.samples / rate
        frame.pts = None  # the queue refuses timestamps that do not start at 0
        queue.write(frame)
        if queue.samples >= _BLOCK:
            yield from drain()
    yield from drain()


def _resample(blocks: Iterator[tuple[np.ndarray, int]]) -> Iterator[np.ndarray]:
    resampler = None
    for block, rate in blocks:
        if rate == SAMPLE_RATE:
            yield block
        else:
            resampler = resampler or soxr.ResampleStream(rate, SAMPLE_RATE, 1)
            yield resampler.resample_chunk(block)
    if resampler:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
