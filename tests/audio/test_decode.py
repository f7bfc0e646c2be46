from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import correlate

from kwspot.audio.decode import duration, stream
from kwspot.errors import InputError

SOUND = soxr.resample(np.random.default_rng(0).normal(0, 0.1, 12_000), 4_000, 16_000)
FORMATS = {
    "wav": ("pcm_s24le", 44_100),
    "flac": ("flac", 22_050),
    "mp3": ("libmp3lame", 48_000),
    "ogg": ("libopus", 48_000),
    "m4a": ("aac", 44_100),
    "webm": ("libopus", 48_000),
}


def encode(path, *, rate=None, layout="stereo", video=False, delay=0):
    codec, usual = FORMATS[path.suffix[1:].replace("mp4", "m4a")]
    rate = rate or usual
    with av.open(path, "w") as container:
        picture = container.add_stream("mpeg4", 5, width=16, height=16) if video else None
        track = container.add_stream(codec, rate, layout=layout)
        if picture:
            container.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")) + picture.encode())
        samples = np.tile(
            soxr.resample(SOUND, 16_000, rate), (av.AudioLayout(layout).nb_channels, 1)
        )
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32), "fltp", layout)
        frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), delay * rate
        container.mux(track.encode(frame) + track.encode())
    return path


def lag(path):
    decoded = np.concatenate(list(stream(path))).astype(float)
    return correlate(decoded, SOUND).argmax() - len(SOUND) + 1


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_keeps_its_timeline(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}")
    assert lag(path) == 0
    assert duration(path) == pytest.approx(3, abs=0.03)


@pytest.mark.parametrize(("rate", "layout"), [(8_000, "mono"), (96_000, "5.1")])
def test_any_rate_and_channel_count(tmp_path, rate, layout):
    decoded = np.concatenate(list(stream(encode(tmp_path / "a.wav", rate=rate, layout=layout))))
    assert abs(decoded / 32_768 - SOUND)[200:-200].max() < 0.01


def test_sound_that_starts_after_the_picture_is_padded(tmp_path):
    assert lag(encode(tmp_path / "a.mp4", video=True, delay=1)) == pytest.approx(16_000, abs=16)


def test_joined_files_may_change_their_rate(tmp_path):
    parts = [encode(tmp_path / f"{rate}.mp3", rate=rate).read_bytes() for rate in (48_000, 32_000)]
    (tmp_path / "both.mp3").write_bytes(b"".join(parts))
    assert duration(tmp_path / "both.mp3") == pytest.approx(6, abs=0.2)


@pytest.mark.parametrize("suffix", ["mp3", "wav", "webm"])
def test_tags_in_a_legacy_code_page(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}")
    assert b"Lavf" in path.read_bytes()  # the encoder's tag
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Речь".encode("cp1251")))
    assert duration(path) == pytest.approx(3, abs=0.06)


def test_the_content_counts_and_not_the_name(tmp_path, monkeypatch):
    encode(tmp_path / "a.mp3").rename(tmp_path / "речь 1:2.WAV")
    monkeypatch.chdir(tmp_path)
    assert lag("речь 1:2.WAV") == 0


@pytest.mark.parametrize("suffix", FORMATS)
def test_truncated(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="truncated"):
        duration(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>", "is not audio"),
        (b"ffconcat version 1.0\nfile other.wav\n", "is not audio"),
    ],
)
def test_not_audio(tmp_path, content, cause):
    encode(tmp_path / "other.wav")
    (tmp_path / "a.mp3").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        duration(tmp_path / "a.mp3")


def test_no_sound(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        picture = container.add_stream("mpeg4", 5, width=16, height=16)
        container.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")) + picture.encode())
    soundfile.write(tmp_path / "a.wav", [], 16_000)
    for name, cause in [("a.mp4", "no sound track"), ("a.wav", "no audio"), ("b.wav", "no such")]:
        with pytest.raises(InputError, match=cause):
            duration(tmp_path / name)
