import pytest
import regex

from kwspot.tasks.corpus import corpus, frequency


@pytest.mark.parametrize(
    ("language", "script"), [("hi", "Devanagari"), ("ru", "Cyrillic"), ("th", "Thai")]
)
def test_a_corpus_holds_only_its_own_script_commonest_first(language, script):
    words = corpus(language)
    assert len(words) > 10_000
    assert not regex.search(rf"[^\p{{{script}}}\p{{M}}'\-\u200c\u200d]|\d", "".join(words))
    assert list(words.values()) == sorted(words.values(), reverse=True)


def test_german_has_its_sharp_s_back():
    words = corpus("de").keys()
    assert words >= {"straße", "groß", "weiß", "außerdem", "maßnahme", "schließen", "saß", "süße"}
    assert words >= {"wasser", "aussehen", "massiv", "masse", "kreisstadt", "muss", "null"}
    assert not words & {"strasse", "gross", "außehen", "waßer"}


def test_greek_has_its_final_sigma_back():
    assert "κόσμος" in corpus("el")


def test_swear_words_are_left_out():
    assert not corpus("de").keys() & {"scheiße", "scheisse", "arschloch", "fuck"}
    assert not corpus("ru").keys() & {"блядь", "суки", "нахуй"}


@pytest.mark.parametrize("language", ["rw", "mr", "gsw"])
def test_a_language_without_a_list_gets_no_neighbours_words(language):
    assert not corpus(language)
    assert frequency("und", language) == 0


def test_frequency_is_that_of_the_word_in_any_form():
    assert frequency("Straße", "de") == frequency("strasse", "de") > 1e-5
    assert frequency("ещё", "ru") == pytest.approx(corpus("ru")["ещё"] + corpus("ru")["еще"])
    assert frequency("und", "de") > frequency("Haus", "de") > frequency("Xyzzyhaus", "de") == 0
