import numpy as np

from kwspot.audio.search import score_keywords
from tests.speech import SENTENCES, talk


def test_each_keyword_scores_highest_in_its_clip():
    clips = [talk([sentence]).samples for sentence in SENTENCES[:4]]
    scores = score_keywords(iter(clips), ["Bäcker", "fahren", "roten Schlüssel", "Tomaten"], "de")
    assert scores.diagonal().min() > scores[~np.eye(4, dtype=bool)].max()


def test_empty_inputs():
    assert score_keywords([], ["Haus"], "de").shape == (0, 1)
    assert score_keywords([np.zeros(0, np.float32)], [], "de").shape == (1, 0)
    assert np.isfinite(score_keywords([np.zeros(0, np.float32)], ["Haus", ""], "de")).all()
