"""Train the two networks of kwspot.audio.embedding and write their weights into the package.

They learn from speech/subtitled alone (200 Common Voice clips, CC0) and from eSpeak's own speech.
No word time is read, and word_times and common_voice stay unseen for the benchmark. The first
alignment comes from DTW on MFCCs; each round then realigns with the networks so far.

Needs the `models` extra, and about three minutes on one core.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import wordfreq
from scipy.fft import dct
from scipy.signal import lfilter
from torch import nn
from torch.nn import functional

from kwspot.audio import embedding
from kwspot.audio.clips import open_audio
from kwspot.audio.dtw import warp
from kwspot.audio.features import BANDS, decibels, mel_power
from kwspot.audio.rendering import render
from kwspot.tasks.sources import find_sources
from kwspot.tasks.spelling.romanize import pronounceable, voice_for
from kwspot.tasks.subtitles import read_cues
from kwspot.tasks.words import split_words

ROUNDS, STEPS, HIDDEN = 4, 1_200, 192
SYNTHETIC = "ar de en es fa fi fr hi hu id it ko nl pl pt ru sv ta tr vi"
BAND = np.arange(BANDS)


@dataclass
class Example:
    heard: np.ndarray  # mel power
    rendered: np.ndarray
    states: np.ndarray  # DTW's states, as frames of `rendered`; -1 is a pause
    labels: np.ndarray | None = None  # the same, for each heard frame


def states_of(words):
    states = np.arange(sum(map(len, words)))
    return np.insert(states, np.cumsum([0, *map(len, words)]), -1)


def recorded_examples(folder):
    for source in find_sources([folder]):
        language = source.language
        with open_audio(source.path) as audio:
            for cue in read_cues(source.subtitles):
                spoken = [pronounceable(word, language) for word in split_words(cue.text, language)]
                words = [word for word in render(spoken, voice_for(language)) if len(word)]
                heard = mel_power(audio.read(cue.start, cue.end))
                yield Example(heard, np.concatenate(words), states_of(words))


def synthetic_examples(rng):
    """eSpeak heard as itself: exact labels, and sounds that the four recorded languages lack."""
    for language in SYNTHETIC.split():
        common = wordfreq.top_n_list(language, 3_000)
        for _ in range(15):
            words = [word for word in render(list(rng.choice(common, 7)), language) if len(word)]
            rendered, states = np.concatenate(words), states_of(words)
            pause = rng.integers(5, 30, len(states)) * (rng.random(len(states)) < 0.4)
            stretch = rng.choice(3, len(states), p=[0.05, 0.75, 0.2])
            labels = np.repeat(states, np.where(states < 0, pause, stretch))
            heard = np.vstack([rendered, np.full(BANDS, 1e-7)])[labels]
            yield Example(heard, rendered, states, labels)


def cepstra(power, loud):
    values = dct(np.log(power + 1e-3 * power.mean()), norm="ortho")[:, :13]
    values = (values - values[loud].mean(axis=0)) / values[loud].std(axis=0)
    slopes = lfilter([1, 1, 0, -1, -1], 1, np.roll(values, -2, axis=0), axis=0)
    values = np.hstack([values, 0.7 * slopes / slopes[loud].std(axis=0)])
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def cepstral_scores(example):
    """Each heard frame against each rendered one and, in the last column, a pause."""
    level = decibels(example.heard)
    low, high = np.percentile(level, [10, 97])
    threshold = max(high - 30, low + 0.35 * (high - low))
    likeness = cepstra(example.heard, level > threshold) @ cepstra(example.rendered, ...).T
    return np.column_stack([8 * likeness - 2, np.clip((threshold - level) / 2, -6, 2.5)])


def learned_scores(example):
    expected = np.vstack([embedding.expect(example.rendered), embedding.PAUSE])
    return embedding.hear(example.heard) @ expected.T


def distort(power, noise, others, rng):
    """Another vocal tract, microphone, room and background, all in the mel domain."""

    def colour():
        return np.exp(np.interp(BAND, np.linspace(0, BANDS - 1, 6), rng.normal(size=6)))

    shifts = [0, *rng.normal(rng.uniform(-1.5, 1.5), 0.4, 2), rng.normal(0, 0.7)]
    warped = BAND + np.interp(BAND, [0, 8, 20, BANDS - 1], shifts)
    power = power @ np.array([np.interp(warped, BAND, band) for band in np.eye(BANDS)]) * colour()
    if rng.random() < 0.15:
        power[:, rng.integers(22, 30) :] *= 1e-5
    if rng.random() < 0.3:
        decay = rng.uniform(0.6, 0.92)
        power += rng.uniform(0, 0.4) * lfilter([0, 1 - decay], [1, -decay], power, axis=0)
    if rng.random() < 0.6:
        if rng.random() < 0.2:
            voices = [np.roll(other.heard, rng.integers(300), 0) for other in rng.choice(others, 6)]
            added = sum(np.resize(voice, power.shape) / voice.mean() for voice in voices)
        else:
            added = noise[rng.integers(len(noise) - len(power)) :][: len(power)]
            added = added * colour() * np.exp(-BAND * rng.uniform(0, 0.25))
        power += added * power.mean() / added.mean() * 10 ** (-rng.uniform(5, 30) / 10)
    masked = rng.integers(BANDS)
    power[:, masked : masked + rng.integers(5)] = power.mean(axis=0)[masked]
    return power


def batch(examples, noise, others, rng):
    """Heard frames, whether each is speech, and the rendered frame for each that is."""
    heard, speech, expected = [], [], []
    for example in examples:
        frames = np.arange(0, len(example.labels), rng.uniform(0.8, 1.25)).astype(int)
        labels = example.labels[frames]
        taken = rng.random(len(labels)) < np.where(labels < 0, 0.2, 0.4)
        inputs = embedding.heard_input(distort(example.heard[frames], noise, others, rng))
        heard.append(inputs[taken] * rng.uniform(0.8, 1.2))
        speech.append(labels[taken] >= 0)
        expected.append(embedding.expected_input(example.rendered)[labels[taken & (labels >= 0)]])
    return [torch.from_numpy(np.concatenate(part)) for part in (heard, speech, expected)]


def network(outputs):
    return nn.Sequential(
        *(nn.Linear(BANDS * len(embedding.CONTEXT), HIDDEN), nn.ReLU(), nn.Dropout(0.1)),
        *(nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), nn.Dropout(0.1)),
        nn.Linear(HIDDEN, outputs),
    )


class Embedding(nn.Module):
    def __init__(self):
        super().__init__()
        self.heard, self.expected = network(1 + embedding.SIZE), network(embedding.SIZE)
        self.scale_and_bias = nn.Parameter(torch.tensor([10.0, -4.0]))

    def forward(self, heard, speech, expected):
        """The loss. Matched and mismatched pairs weigh alike, so a logit is a likelihood ratio."""
        heard = self.heard(heard)
        sounds, targets = map(functional.normalize, (heard[speech, 1:], self.expected(expected)))
        scale, bias = self.scale_and_bias
        logits = scale * sounds @ targets.T + bias
        return (
            functional.softplus(-logits.diag()).mean()
            + functional.softplus(logits).mean()
            + 0.3 * functional.cross_entropy(logits, torch.arange(len(logits)))
            + 0.5 * functional.binary_cross_entropy_with_logits(heard[:, 0], (~speech).float())
        )

    def save(self):
        weights = {"scale_and_bias": self.scale_and_bias}
        for side in ("heard", "expected"):
            for number, layer in enumerate(getattr(self, side)[::3]):
                weights[f"{side}_weight_{number}"] = layer.weight.T
                weights[f"{side}_bias_{number}"] = layer.bias
        arrays = {name: value.detach().half().numpy() for name, value in weights.items()}
        np.savez_compressed(embedding.WEIGHTS, **arrays)
        embedding.weights.cache_clear()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    recorded = list(recorded_examples(parser.parse_args().shared / "speech/subtitled"))
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    synthetic = list(synthetic_examples(rng))
    noise = mel_power(rng.normal(size=640_000).astype(np.float32))

    model = Embedding()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, ROUNDS * STEPS, pct_start=0.1)
    for number in range(ROUNDS):
        for example in recorded:
            scores = (learned_scores if number else cepstral_scores)(example)[:, example.states]
            example.labels = example.states[warp(scores, example.states < 0)]
        for _ in range(STEPS):
            examples = [*rng.choice(recorded, 4), rng.choice(synthetic)]
            loss = model(*batch(examples, noise, recorded, rng))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        model.save()
        print(f"round {number + 1} of {ROUNDS}: loss {loss.item():.2f}")


if __name__ == "__main__":
    main()
