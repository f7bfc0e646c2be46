from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from kwspot.audio import espeak
from kwspot.errors import KwspotError

TEXTS = [("Guten Morgen zusammen", "de"), ("всё хорошо", "ru"), ("नमस्ते दुनिया", "hi")]


def test_phonemes_cover_every_clause():
    assert espeak.phonemes("Haus, Maus. Laus", "de") == "hˈaʊs mˈaʊs lˈaʊs"


def test_a_language_without_a_voice_is_refused():
    assert espeak.has_voice("zh") and not espeak.has_voice("rw")
    with pytest.raises(KwspotError, match="no voice"):
        espeak.speak("muraho", "rw")


def test_word_events_index_characters_and_advance():
    speech = espeak.speak("очень хорошая погода", "ru")
    assert [word.position for word in speech.words] == [0, 6, 14]
    times = [word.time for word in speech.words]
    assert times == sorted(set(times)) and times[-1] < len(speech.samples) / 16_000
    assert speech.samples.dtype == np.float32


def test_speech_is_the_same_whatever_came_before_and_in_any_thread():
    alone = [espeak.speak(*text).samples for text in TEXTS]
    with ThreadPoolExecutor(3) as pool:
        again = list(pool.map(lambda text: espeak.speak(*text).samples, TEXTS * 3))
    for expected, samples in zip(alone * 3, again, strict=True):
        np.testing.assert_array_equal(samples, expected)


def test_a_higher_rate_is_shorter():
    slow, fast = (espeak.speak(*TEXTS[0], words_per_minute=rate) for rate in (120, 240))
    assert len(fast.samples) < 0.7 * len(slow.samples)
