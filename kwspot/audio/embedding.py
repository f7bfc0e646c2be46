"""Put people's speech and eSpeak's into one space, where a dot product compares two frames.

Plain MFCCs align tolerably, but cannot tell the right text from a wrong one: a synthetic voice
is too unlike a person. So each side's log-mel frames pass through a small network of its own
(embedding.npz, made by scripts/train_embedding.py), the same for every language.

`hear(power) @ expect(power).T` is the log-likelihood ratio, in nats, that two frames are the same
sound. `hear(power) @ PAUSE` scores a frame as silence, or else as speech that the text leaves out.
"""

from functools import cache
from pathlib import Path

import numpy as np

from kwspot.audio.features import FRAME_RATE

WEIGHTS = Path(__file__).with_suffix(".npz")
CONTEXT = np.array([-6, -4, -2, -1, 0, 1, 2, 4, 6])  # the frames that a network sees at once
SIZE = 32
PAUSE = np.eye(SIZE + 2, dtype=np.float32)[-1]

_STRETCH = 8 * FRAME_RATE  # frames over which a microphone and a voice are taken to stay the same
_UNWRITTEN = 2.0  # the cost of a frame of speech that is not in the text


def hear(power: np.ndarray) -> np.ndarray:
    """Vectors for a recording's `mel_power`, shaped (frames, SIZE + 2)."""
    output = _network("heard", heard_input(power))
    silence, speech = -np.logaddexp(0, -output[:, 0]), -np.logaddexp(0, output[:, 0])
    scale, bias = weights()["scale_and_bias"]
    share = np.exp(speech)  # a silent frame resembles no sound, whatever its vector
    sound = _unit(output[:, 1:]) * (scale * share[:, None])
    pause = np.logaddexp(silence, speech - _UNWRITTEN)
    return np.column_stack([sound, bias * share + speech, pause])


def expect(power: np.ndarray) -> np.ndarray:
    """Vectors for a rendering's `mel_power`, shaped (frames, SIZE + 2)."""
    vectors = np.zeros((len(power), SIZE + 2), np.float32)
    vectors[:, :SIZE] = _unit(_network("expected", expected_input(power)))
    vectors[:, SIZE] = 1
    return vectors


def heard_input(power: np.ndarray) -> np.ndarray:
    """Log spectra less their local mean, which removes the microphone's gain and colour."""
    stretches = []
    for stretch in np.array_split(power, max(round(len(power) / _STRETCH), 1)):
        level = stretch.sum(axis=1)
        weight = level**0.3 / (level**0.3).sum()  # so that long pauses barely move the mean
        spectra = np.log(stretch + 1e-6 * (weight @ level))
        stretches.append(spectra - weight @ spectra)
    return _in_context(np.concatenate(stretches))


def expected_input(power: np.ndarray) -> np.ndarray:
    """Log spectra as they are: eSpeak always speaks at one level."""
    return _in_context(np.log(power + 1e-3))


def _in_context(spectra: np.ndarray) -> np.ndarray:
    frames, bands = spectra.shape
    around = (np.arange(frames)[:, None] + CONTEXT).clip(0, frames - 1)
    return (spectra / 3).astype(np.float32)[around].reshape(frames, len(CONTEXT) * bands)


def _network(side: str, values: np.ndarray) -> np.ndarray:
    layers = weights()
    for layer in range(3):
        values = np.maximum(values, 0) if layer else values
        values = values @ layers[f"{side}_weight_{layer}"] + layers[f"{side}_bias_{layer}"]
    return values


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def weights() -> dict[str, np.ndarray]:
    """The networks' weights by name, read once."""
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
