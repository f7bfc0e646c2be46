import numpy as np
import pytest
import soundfile

from kwspot.audio import clips
from kwspot.audio.clips import cut_clips, read_clip
from kwspot.errors import InputError

SAMPLES = np.random.default_rng(0).integers(-32_768, 32_768, 20 * 16_000).astype(np.int16)


@pytest.fixture
def recording(tmp_path):
    soundfile.write(tmp_path / "a.flac", SAMPLES, 16_000)
    return tmp_path / "a.flac"


@pytest.mark.parametrize("in_memory", [1, 2**30])
def test_clips_are_sample_exact_in_any_order(recording, tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr(clips, "_IN_MEMORY", in_memory)
    spans = [(15.0, 20.0), (0.0, 0.5), (0.2500625, 17.123)]
    targets = [tmp_path / "clips" / f"{number}.wav" for number in range(3)]
    assert cut_clips(recording, spans, targets) == 20
    for (start, end), target in zip(spans, targets, strict=True):
        info = soundfile.info(target)
        assert (info.samplerate, info.channels, info.subtype) == (16_000, 1, "PCM_16")
        expected = SAMPLES[round(start * 16_000) : round(end * 16_000)]
        np.testing.assert_array_equal(read_clip(target) * 32_768, expected)


def test_a_span_outside_the_audio_writes_nothing(recording, tmp_path):
    with pytest.raises(InputError, match=r"lasts 20\.00 s"):
        cut_clips(recording, [(0, 1), (19, 21)], [tmp_path / "0.wav", tmp_path / "1.wav"])
    assert not list(tmp_path.glob("*.wav"))


def test_missing_and_damaged_clips(tmp_path):
    with pytest.raises(InputError, match="missing"):
        read_clip(tmp_path / "0.wav")
    (tmp_path / "0.wav").write_bytes(b"RIFF")
    with pytest.raises(InputError, match="damaged"):
        read_clip(tmp_path / "0.wav")
