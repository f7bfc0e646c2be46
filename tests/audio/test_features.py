import librosa
import numpy as np

from kwspot.audio.features import BANDS, decibels, mel_filters, mel_power


def test_the_filters_are_librosas():
    theirs = librosa.filters.mel(
        sr=16_000, n_fft=400, n_mels=BANDS, fmin=60, fmax=7_400, htk=True, norm=None
    )
    np.testing.assert_allclose(mel_filters(), theirs, atol=1e-5)


def test_a_click_falls_in_the_frame_of_its_time():
    samples = np.zeros(16_000, np.float32)
    samples[round(0.505 * 16_000)] = 1
    levels = decibels(mel_power(samples))
    assert (len(levels), levels.argmax()) == (100, 50)
