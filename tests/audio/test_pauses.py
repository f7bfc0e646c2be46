import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kwspot.audio.pauses import LONGEST, gaps, group


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0.01, 3), st.booleans()), max_size=60))
def test_groups_cover_every_span_once_and_are_short(rows):
    spans = np.cumsum([row[:2] for row in rows]).reshape(-1, 2)
    parts = list(group(spans, np.array([row[2] for row in rows], bool)))
    assert [at for part in parts for at in range(part.start, part.stop)] == list(range(len(rows)))
    for part in parts:
        assert np.ptp(spans[part]) <= LONGEST + 1e-9
        assert (gaps(spans[part])[1:] <= 2).all()


def test_a_long_run_is_split_at_its_longest_pause():
    spans = np.arange(14)[:, None] + [0, 0.95]
    spans[6:] += 0.3
    assert list(group(spans, np.zeros(14, bool))) == [slice(0, 6), slice(6, 14)]


def test_a_tiny_span_joins_its_nearer_neighbour():
    spans = np.array([[0, 3], [3.6, 3.9], [4.1, 7]])
    assert list(group(spans, np.ones(3, bool))) == [slice(0, 1), slice(1, 3)]
