import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from kwspot.tasks.corpus import corpus
from kwspot.tasks.distractors import TooFewWordsError
from kwspot.tasks.keyed import KeyedTasks
from kwspot.tasks.records import Design
from kwspot.tasks.sounds import Words
from kwspot.tasks.subtitles import read_cues
from kwspot.tasks.swearing import is_swearing
from kwspot.tasks.vocabulary import Vocabulary
from kwspot.tasks.words import fold
from kwspot.terms import NONE
from tests.factories import write
from tests.talks import SENTENCES, utterances

GERMAN = Vocabulary("de", np.random.default_rng(0))


def make(said, *, vocabulary=GERMAN, listed=(), seed=0, **settings):
    dropped = []
    rng = np.random.default_rng(seed)
    maker = KeyedTasks(
        said, vocabulary, Design(**settings), rng, lambda *drop: dropped.append(drop)
    )
    words = [vocabulary.word(word) for word in listed]
    return maker.of_listed_words(words) if listed else maker.of_any_words(), dropped


def keys(tasks):
    return [task.options[task.key].native for task in tasks if task.key != NONE]


def assert_valid(tasks, said, language="de", options=4):
    for task in tasks:
        spoken = [fold(word, language) for word in said[task.utterance].words]
        assert len(task.options) == options
        for slot, word in enumerate(task.options):
            assert re.fullmatch("[a-z -]+", word.spelling)
            assert not is_swearing(word.native, language)
            times = sum(fold(word.native, language) in each for each in spoken)
            assert times == (slot == task.key)
        for one, other in combinations(task.options, 2):
            assert Levenshtein.distance(one.spelling, other.spelling) > 1


@pytest.mark.parametrize("language", SENTENCES)
def test_each_utterance_gives_one_valid_task_and_half_have_a_keyword(language):
    said = utterances(SENTENCES[language], language)
    vocabulary = Vocabulary(language, np.random.default_rng(0))
    tasks, dropped = make(said, vocabulary=vocabulary)
    assert_valid(tasks, said, language)
    assert sorted(task.utterance for task in tasks) == list(range(20))
    assert (len(keys(tasks)), dropped) == (10, [])
    assert all(word.native in corpus(language) for task in tasks for word in task.options)


def test_settings():
    said = utterances(SENTENCES["de"])
    tasks, _ = make(said, options=6, none_share=0.25, tasks_per_utterance=2)
    assert_valid(tasks, said, options=6)
    assert (len(tasks), len(keys(tasks))) == (40, 30)
    asked = [(task.utterance, task.keyword) for task in tasks if task.keyword]
    assert len(set(asked)) == 30


def test_the_seed_decides():
    said = utterances(SENTENCES["de"])
    assert make(said, seed=1) == make(said, seed=1) != make(said, seed=2)


def test_repeated_brief_doubtful_and_rude_words_are_not_keywords():
    (said,) = utterances(["Wasser Wasser Scheiße Fenster Kirche Garten Gartenhaus Lampe"])
    spans = tuple(
        (at, at + (0.1 if word == "Fenster" else 0.5)) for at, word in enumerate(said.words)
    )
    said = replace(said, spans=spans, confidences=(0.8,) * 7 + (0.4,))
    for seed in range(8):
        (task,), _ = make([said], none_share=0, seed=seed)
        keyword = task.keyword
        assert (keyword.word.native, keyword.start, keyword.end) == ("kirche", 4, 4.5)


def test_utterances_without_a_keyword_go_only_when_they_would_tip_the_balance():
    tasks, dropped = make(utterances(["Ja.", "So.", "Oh.", "Na ja.", "Wir kaufen Brot."]))
    assert (len(tasks), len(keys(tasks))) == (3, 1)
    assert [cause for _, cause in dropped] == ["has no word that could be a keyword"] * 2


def test_closeness_orders_the_distractors():
    said = utterances(SENTENCES["de"])

    def likeness(closeness):
        tasks, _ = make(said, closeness=closeness, none_share=1)
        assert_valid(tasks, said)
        spoken = [Words(list(map(GERMAN.word, said[task.utterance].words))) for task in tasks]
        return np.mean([s.similarity(t.options) for s, t in zip(spoken, tasks, strict=True)])

    assert likeness(0) + 0.02 < likeness(0.5) < likeness(1) - 0.04


def test_slot_length_frequency_and_recurrence_say_nothing():
    """The same few sentences over and over: the case in which keywords recur most."""
    tasks, _ = make(utterances(SENTENCES["de"] * 60), none_share=0)
    shown = Counter(word for task in tasks for word in task.options)
    features = [
        lambda slot, word: slot,
        lambda slot, word: len(word.spelling),
        lambda slot, word: corpus("de")[word.native],
        lambda slot, word: shown[word],
    ]
    for feature in features:
        for pick in (np.argmin, np.argmax):
            found = [pick([feature(*o) for o in enumerate(t.options)]) == t.key for t in tasks]
            assert abs(np.mean(found) - 0.25) < 0.04


def test_a_language_without_a_corpus_lives_on_its_own_text():
    vocabulary = Vocabulary("rw", np.random.default_rng(0))
    text = [
        "umwana arasoma igitabo",
        "imvura iragwa cyane",
        "inka zirisha ubwatsi",
        "ejo tuzajya ku isoko",
    ]
    said = utterances(text, "rw")
    assert_valid(make(said, vocabulary=vocabulary)[0], said, "rw")
    with pytest.raises(TooFewWordsError):
        make(said[:1], vocabulary=vocabulary)


def test_listed_words_and_phrases_are_found_wherever_they_are_said_once():
    text = [
        "Guten Morgen, liebe Katze",
        "Die Katze jagt die Katze",
        "Katzen schlafen",
        "Wir essen Brot",
    ]
    said = utterances([*text, "Morgen regnet es"])
    tasks, dropped = make(said, listed=["katze", "guten morgen", "brot"])
    assert sorted(keys(tasks)) == ["brot", "guten morgen", "katze"]
    assert len(tasks) == 6
    assert dropped == [(1, "says 'katze' more than once, or in another word too")]
    assert all(word.native != "katze" for t in tasks if t.utterance == 2 for word in t.options)


def test_a_single_keyword_is_shown_where_it_is_absent_too():
    said = utterances(
        [f"{first} {rest}" for first in ("Kaninchen", "Vorgestern") for rest in SENTENCES["de"][:8]]
    )
    tasks, _ = make(said, listed=["kaninchen"])
    assert_valid(tasks, said)
    shown = Counter(word.native for task in tasks for word in task.options)
    assert shown["kaninchen"] == len(tasks) == 16
    assert shown.most_common(4)[-1][1] >= 8  # and its companions recur with it


PIECES = st.sampled_from(
    [
        "Haus",
        "Brücke",
        "Gurke",
        "null",
        "<i>",
        "[",
        "]",
        "|",
        "=1+1",
        "ANNA:",
        "\n",
        "♪",
        "книга",
        "3",
    ]
)


@given(
    st.lists(
        st.lists(PIECES | st.text(max_size=8), max_size=8).map(" ".join), min_size=1, max_size=6
    )
)
def test_any_subtitle_text_gives_valid_tasks_or_a_stated_skip(tmp_path_factory, texts):
    blocks = (f"00:0{n}:00,000 --> 00:0{n}:05,000\n{text}\n\n" for n, text in enumerate(texts))
    path = write(tmp_path_factory.mktemp("cues") / "talk.srt", "".join(blocks))
    skipped = []
    said = utterances(
        [cue.text for cue in read_cues(path, encoding="utf-8", on_skip=skipped.append)]
    )
    tasks, dropped = make(said)
    assert_valid(tasks, said)
    assert len(tasks) + len(dropped) + len(skipped) == len(texts)
    assert abs(len(tasks) - 2 * len(keys(tasks))) <= 1
