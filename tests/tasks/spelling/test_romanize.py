import re
import runpy
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kwspot.audio import espeak
from kwspot.errors import KwspotError
from kwspot.files.tables import read_table
from kwspot.tasks.corpus import corpus
from kwspot.tasks.spelling.hebrew import can_add_points
from kwspot.tasks.spelling.romanize import pronounceable, romanize, voice_for
from kwspot.tasks.words import split_words

SPELLINGS = {
    "ar": "مستقبل=mustakbal الشمس=ashams مدرسة=madrasa شكرا=shukran والكتاب=walkitab",
    "de": "Straße=shtrase Leute=loyte Wasser=vasa null=nul Team=tim Bleistift=blaishtift",
    "en": "night=nait thought=thot",
    "fa": "کتاب=ketab كتاب=ketab قرمز=ghermez",
    "he": "שָׁלוֹם=shalom תַּפּוּחַ=tapuakh יְלָדִים=yeladim",
    "hi": "हिन्दी=hindi समझना=samajna लड़का=larka पागलपन=pagalpan",
    "ja": "東京=tokyo 使って=tsukatte 学校=gakko ちょっと=chotto こんにちは=konnichiwa",
    "ko": "감사합니다=kamsahamnida 같이=kachi 신라=shilla 좋다=chota 한국어=hangugo",
    "mn": "монгол=mongol",
    "ru": "его=yivo еще=yisho ещё=yisho пришел=prishol что=shto солнце=sontse чем=chem",
    "rw": "amacumu=amachumu ijambo=izhambo",
    "ta": "வணக்கம்=vanakkam",
    "th": "ภาษา=pasa ขอบคุณ=kopkun",
    "tr": "çocuk=chojuk IŞIK=ushuk",
    "zh": "谢谢=shieshie 中国=chunkwo 银行=inhang 学生=shwesheng",
}


@pytest.mark.parametrize("language", SPELLINGS)
def test_spellings_read_as_the_word_sounds_in_either_unicode_form(language):
    expected = dict(pair.split("=") for pair in SPELLINGS[language].split())
    for form in ("NFC", "NFD"):
        words = [unicodedata.normalize(form, word) for word in expected]
        assert romanize(words, language=language) == list(expected.values())


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("ru", "Windows 2024 дoм т осел"),  # осел is asyel or asyol
        ("hi", "india १२३ 🙂"),
        ("de", "km 3D Москва " + "a" * 100),
        ("fr", "é"),
        ("ja", "今日 行った 働い 𠮷"),
        ("zh", "行 OK"),
        ("zu", "iqanda"),  # a click
        ("ps", "مننه"),  # no vowels, and nothing to supply them
    ],
)
def test_a_word_that_cannot_be_read_gets_no_spelling(language, words):
    assert set(romanize(words.split(), language=language)) == {""}


def test_arabic_prefixes_pronouns_and_missing_hamzas_are_understood():
    words = "وكل بذلك إنه عليه اكثر لم بعيداً الأماكن"
    spellings = "wakul bidhalika innahu alayhi akthar lam baidan alamakin"
    assert romanize(words.split(), language="ar") == spellings.split()


def test_a_writers_vowel_marks_decide_between_readings():
    assert romanize(["كَتَبَ", "كُتُب", "مَنْ", "مِنْ"], language="ar") == ["kataba", "kutub", "man", "min"]
    assert romanize(["كتابَيْن"], language="ar") == ["kitabayn"]


def test_hebrew_without_points_is_read_by_the_model_or_not_at_all():
    assert romanize(["שלום"], language="he") == ["shalom" if can_add_points() else ""]


def test_common_arabic_words_are_sayable():
    spellings = romanize(list(corpus("ar"))[1000:4000:10], language="ar")
    sounds = [re.sub("[sktdg]h", "C", spelling) for spelling in spellings]
    assert not [sound for sound in sounds if re.search("^[^aiu]{2}|[^aiu-]{3}", sound)]
    assert spellings.count("") <= 0.02 * len(spellings)


@given(st.data(), st.sampled_from(sorted(SPELLINGS.keys() - {"mn"})))
def test_any_text_gives_plain_letters_or_nothing(data, language):
    letters = sorted(set(SPELLINGS[language]))
    word = data.draw(st.text(letters, max_size=12) | st.text(max_size=5))
    assert re.fullmatch("([a-z]+(-[a-z]+)*)?", romanize([word], language=language)[0])


def test_a_language_may_be_named_any_way_but_must_exist():
    assert romanize(["да"], language="ru-RU") == romanize(["да"], language="Russian") == ["da"]
    with pytest.raises(KwspotError, match="xx"):
        romanize(["word"], language="xx")


@pytest.mark.parametrize(
    ("language", "word", "sounds"),
    [
        ("ar", "وصلت", "wasalat"),
        ("ar", "غالبا", "ɣaliban"),
        ("ja", "学校", "ɡako"),
        ("zh", "北京", "peitɕiŋ"),
        ("ru", "Еще", "jɪɕɵ"),
        ("th", "ภาษา", "pasa"),
        ("rw", "amacumu", "amatʃumu"),
    ],
)
def test_espeak_says_the_prepared_word(language, word, sounds):
    ipa = espeak.phonemes(pronounceable(word, language), voice_for(language))
    bare = re.sub(r"[\W\dˈˌː]", "", unicodedata.normalize("NFD", ipa))
    assert re.sub(r"(.)\1", r"\1", bare) == sounds


@pytest.mark.parametrize(("language", "least"), [("ar", 78), ("de", 86), ("hi", 94), ("ru", 86)])
def test_spellings_match_wiktionary(shared, language, least):
    scorer = runpy.run_path(str(shared / "pronunciation" / "score_roman.py"))
    said = scorer["read_table"](shared / "pronunciation" / f"{language}.tsv")
    scores = list(map(scorer["score"], romanize(said, language=language), said.values()))
    assert 100 * scores.count(1) / len(scores) >= least


def test_most_words_of_every_common_voice_language_are_read(shared):
    for folder in (shared / "speech" / "common_voice").iterdir():
        language = folder.name.split("-")[0]
        table = read_table(folder / "validated.tsv", required=["sentence"], quoted=False)
        spellings = romanize(split_words(" ".join(table.sentence), language), language=language)
        assert spellings.count("") < 0.2 * len(spellings), language
