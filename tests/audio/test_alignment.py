import numpy as np
import pytest

from kwspot.audio.alignment import SPOKEN, align_clip
from kwspot.audio.rendering import render
from tests.speech import OTHER_SENTENCES, SENTENCES, talk

TALK = talk(SENTENCES[:1])
WORDS = SENTENCES[0].split()
TRUTH = np.array([word[:2] for word in TALK.words])


def align(words, samples=TALK.samples, **options):
    return align_clip(samples, render(words, "de"), **options)


@pytest.mark.parametrize(("gain", "noise"), [(1, 0), (0.02, 0), (1, 10**-0.5)])
def test_words_are_found_at_any_level_and_in_noise(gain, noise):
    added = np.random.default_rng(0).normal(0, noise * TALK.samples.std(), len(TALK.samples))
    found = align(WORDS, gain * (TALK.samples + added).astype(np.float32))
    assert np.median(abs(found.spans - TRUTH)) < 0.03
    assert found.match > SPOKEN
    assert found.is_all


def test_a_wrong_text_does_not_match():
    assert align(OTHER_SENTENCES[0].split()).match < SPOKEN


@pytest.mark.parametrize("pitches", [[200], [440], [1_000], [262, 330, 392]])
@pytest.mark.parametrize("text", ["Hallo Welt", "Dieses Fahrrad gehört nicht mir", SENTENCES[0]])
def test_a_steady_tone_matches_no_text(pitches, text):
    times = np.arange(48_000, dtype=np.float32) / 16_000
    tone = sum(0.3 * np.sin(2 * np.pi * pitch * times) for pitch in pitches)
    assert align(text.split(), tone).match < SPOKEN


def test_a_wrong_word_is_the_least_sure():
    assert align([*WORDS[:4], "Kirschkuchen", *WORDS[5:]]).confidences.argmin() == 4


def test_speech_around_the_words_is_left_alone():
    found = align(WORDS[2:5])
    np.testing.assert_allclose(found.spans, TRUTH[2:5], atol=0.08)
    assert not found.is_all


def test_a_word_that_espeak_passes_over_keeps_its_place():
    found = align([*WORDS[:3], "", *WORDS[4:]])
    assert len(found.spans) == len(WORDS)
    np.testing.assert_allclose(found.spans[[1, 5]], TRUTH[[1, 5]], atol=0.08)


@pytest.mark.parametrize("saying", [0, 1])
def test_a_guide_settles_what_the_sound_leaves_open(saying):
    guide = TRUTH + saying * len(TALK.samples) / 16_000
    guide[3] = np.nan
    found = align(WORDS, np.tile(TALK.samples, 2), guide=guide)
    assert np.nanmedian(abs(found.spans - guide)) < 0.03


@pytest.mark.parametrize("length", [0, 1, 4_000])
def test_too_short_a_clip(length):
    assert align(WORDS, TALK.samples[:length]) is None


def test_joined_words_keep_their_boundary():
    assert all(len(word) > 3 for word in render(["one", "of", "the", "1984", "things"], "en"))
