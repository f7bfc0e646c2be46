import numpy as np
import pytest

from kwspot.tasks.sounds import Words
from kwspot.tasks.vocabulary import Vocabulary
from kwspot.tasks.words import split_words


def resembles(language, said, word):
    vocabulary = Vocabulary(language, np.random.default_rng(0))
    spoken = Words([vocabulary.word(token) for token in split_words(said, language)])
    return spoken.resemble(vocabulary.word(word))


@pytest.mark.parametrize(
    ("language", "said", "word"),
    [
        ("ru", "мой брат спит", "брать"),
        ("ru", "это всё равно", "все"),
        ("ru", "большой луг", "лук"),
        ("de", "mein neues Rad", "Rat"),
        ("de", "die Haustür klemmt", "Haus"),
        ("de", "unser Haus", "Haustür"),
        ("de", "viel Glück", "fiel"),
        ("de", "auf der Straße", "Strasse"),
        ("de", "wir gehen zu Ende", "zuende"),
        ("de", "es sind 300 Euro", "hundert"),
        ("ru", "открой Google сейчас", "гугл"),
        ("ar", "القلم والكتاب", "كتاب"),
        ("ar", "هَذَا كِتَابٌ", "كتاب"),
        ("hi", "वह लड़का है", "लड़की"),
    ],
)
def test_what_a_listener_could_hear_is_never_offered_as_absent(language, said, word):
    assert resembles(language, said, word)


@pytest.mark.parametrize(
    ("language", "said", "word"),
    [("de", "mein neues Rad", "Gurke"), ("ru", "мой брат спит", "окно"), ("ar", "القلم", "مدرسة")],
)
def test_other_words_may_be(language, said, word):
    assert not resembles(language, said, word)
