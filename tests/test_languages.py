import pytest

from kwspot.languages import UnknownLanguageError, language_code, language_codes


@pytest.mark.parametrize("name", ["ru", " RU ", "ru-RU", "ru_RU", "rus", "Russian", "русский"])
def test_a_language_has_one_code(name):
    assert language_code(name) == "ru"


def test_a_list_is_split_as_people_write_it():
    assert language_codes("English, Mandarin; de|Farsi") == ["de", "en", "fa", "zh"]


def test_what_is_no_language_is_refused():
    with pytest.raises(UnknownLanguageError, match="Give its code"):
        language_code("whatever I hear")
