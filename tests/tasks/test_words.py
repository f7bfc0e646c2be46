import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kwspot.errors import KwspotError, MissingExtraError
from kwspot.tasks.words import fold, in_own_script, lower, split_words


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("hi", "हिन्दी बोलिए। ठीक है?", "हिन्दी बोलिए ठीक है"),
        ("de", unicodedata.normalize("NFD", "„Für null, NA – geht’s?“"), "Für null NA geht's"),
        ("de", "Um 10:30 kostet es 3,50. Sil\u00adbe", "Um 10:30 kostet es 3,50 Silbe"),
        ("ru", "Кто-то сказал - всё… 🙂", "Кто-то сказал всё"),
        ("ar", "\u202bمرحـــبا، يا\u200f صَدِيقِي؟\u202c", "مرحبا يا صَدِيقِي"),
        ("ar", "ﺳﻼﻡ", "سلام"),
        ("fa", "می\u200cروم\u200c خانه", "می\u200cروم خانه"),
        ("he", 'צה"ל אמר: "ג\'ירפה"', "צה\"ל אמר ג'ירפה"),
        ("ko", "안녕하세요, 여러분!", "안녕하세요 여러분"),
        ("zh", "我们明天去北京，2024年。", "我们 明天 去 北京 2024 年"),
        ("ja", "私はコーヒーを飲みました。", "私 は コーヒー を 飲みました"),
        ("th", "ฉันชอบดื่มน้ำ 2 แก้ว", "ฉัน ชอบ ดื่ม น้ำ 2 แก้ว"),
    ],
)
def test_words_are_whole_and_bare(language, text, words):
    assert split_words(text, language) == words.split()


@given(st.text(), st.sampled_from(["de", "ar", "hi"]))
def test_splitting_again_changes_nothing(text, language):
    words = split_words(text, language)
    assert split_words(" ".join(words), language) == words


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "STRASSE", "Straße"),
        ("de", "für", unicodedata.normalize("NFD", "Für")),
        ("tr", "IŞIK", "ışık"),
        ("tr", "İyi", "iyi"),
        ("ru", "Ещё", "еще"),
        ("ru", "за\u0301мок", "замок"),
        ("ar", "إِلَى", "الى"),
        ("fa", "كتاب\u200cهاي", "کتابهای"),
        ("he", "שָׁלוֹם", "שלום"),
        ("hi", "ज़रूर", "जरूर"),
    ],
)
def test_forms_of_one_word_fold_together(language, one, other):
    assert fold(one, language) == fold(other, language)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [("de", "schon", "schön"), ("tr", "kır", "kir"), ("ru", "мой", "мои"), ("hi", "कम", "काम")],
)
def test_different_words_stay_apart(language, one, other):
    assert fold(one, language) != fold(other, language)


def test_lower_keeps_the_letters_that_fold_gives_up():
    assert [lower("Straße", "de"), lower("Всё", "ru"), lower("Irmak", "tr")] == [
        "straße",
        "всё",
        "ırmak",
    ]


def test_own_script_has_no_room_for_digits_emoji_or_other_alphabets():
    assert in_own_script("हिन्दी", "hi") and in_own_script("コーヒー", "ja")
    assert not any(in_own_script(word, "hi") for word in ["india", "१२", "🙂", "ि", ""])
    assert not in_own_script("дoм", "ru")  # the o is Latin


def test_an_unknown_language_is_refused():
    with pytest.raises(KwspotError, match="'xx' is not a language code"):
        in_own_script("word", "xx")


def test_a_missing_tokeniser_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    with pytest.raises(MissingExtraError, match="asian"):
        split_words("你好", "zh")
