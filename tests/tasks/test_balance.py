import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kwspot.tasks.balance import choose_keyed, like_in_length, surplus


@given(
    st.lists(st.lists(st.booleans(), max_size=15), min_size=1, max_size=8),
    st.sampled_from([0, 0.1, 0.5, 0.75, 1]),
)
def test_the_share_holds_after_every_batch(batches, share):
    rng, tasks, keywords = np.random.default_rng(0), 0, 0
    for batch in batches:
        owed = share * tasks - keywords
        possible = np.sort(np.array(batch, bool))
        possible = possible[surplus(possible, share, owed) :]
        assert possible.sum() == sum(batch)
        if possible.any():
            keyed = choose_keyed(rng.random(len(possible)), possible, share, owed, rng)
            assert not keyed[~possible].any()
            tasks, keywords = tasks + len(keyed), keywords + keyed.sum()
        assert abs(share * tasks - keywords) <= 0.5 + 1e-6


def test_short_clips_get_their_share_though_many_cannot_have_a_keyword():
    rng = np.random.default_rng(0)
    durations = rng.uniform(1, 9, 4000)
    possible = (durations > 3) | (rng.random(4000) < 0.6)
    keyed = choose_keyed(durations, possible, 0.5, 0, rng)
    assert abs(keyed[durations < 3].mean() - 0.5) < 0.01


def test_no_task_is_fated_by_its_rank():
    rng = np.random.default_rng(0)
    draws = [choose_keyed(np.arange(7.0), np.ones(7, bool), 0.3, 0, rng) for _ in range(1500)]
    assert np.abs(np.mean(draws, axis=0) - 2 / 7).max() < 0.05


def test_each_other_clip_stands_in_once_and_only_for_one_of_its_length():
    durations = [2.0, 1.0, 2.1, 1.8, 5.0]
    assert like_in_length([0, 0, 0], [1, 2, 3, 4], durations) == [2, 3, 0]
