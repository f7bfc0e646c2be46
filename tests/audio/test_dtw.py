import numpy as np
import pytest

from kwspot.audio.dtw import warp

PAUSES = np.array([1, 0, 0, 0, 1, 0, 0, 0, 1], bool)


def favouring(path):
    return np.where(np.arange(len(PAUSES)) == np.array(path)[:, None], 10, -10).astype(np.float32)


@pytest.mark.parametrize(
    "path", [[0, 0, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8], [1, 3, 5, 7], [1, 1, 2, 3, 5, 6, 7, 7]]
)
def test_pauses_are_optional_and_the_pace_is_free(path):
    assert warp(favouring(path), PAUSES).tolist() == path


def test_no_word_is_passed_over():
    path = warp(favouring([0, 0, 4, 4, 5, 6, 7, 8]), PAUSES)
    assert set(path) & {1, 2, 3}


def test_a_local_path_takes_only_what_fits():
    scores = np.full((9, len(PAUSES)), -10, np.float32)
    scores[[3, 4, 5], [5, 6, 7]] = 10
    path = warp(scores, PAUSES, local=True)
    assert np.where(PAUSES[path], 0, path).tolist() == [0, 0, 0, 5, 6, 7, 0, 0, 0]
