import re
import tomllib
from importlib.resources import files

import pytest

from kwspot.tasks.swearing import is_swearing, reads_as_swearing
from kwspot.tasks.words import fold

LISTS = tomllib.loads(files("kwspot.tasks").joinpath("swearing.toml").read_text("utf-8"))


@pytest.mark.parametrize(
    ("language", "rude", "polite"),
    [
        ("de", "Scheiße beschissenen Arschlöcher gefickt fucking", "Marsch barsch spazieren dick"),
        ("ru", "Бляди заёбанный охуенно суками", "себе хлеб рубля страхуем парикмахер мандат"),
        ("ar", "والشرموطة قَحْبَة كسك", "كسر تكنيك فخري"),
        ("hi", "चूतियों मादरचोद भोसड़ी गाँड़", "चौदह गाड़ी चुनाव"),
        ("en", "motherfuckers shitty bitch's", "class assist cocktail Scunthorpe"),
        ("tr", "SİKTİR orospunun", "sıkıntı amaç götürmek"),
        ("fr", "l'enculé putains", "culture conte"),
        ("zh", "他妈的 傻逼", "妈妈 操作"),
        ("sv", "jävla", "slut"),
    ],
)
def test_inflected_forms_are_caught_and_their_look_alikes_are_not(language, rude, polite):
    assert [word for word in rude.split() if not is_swearing(word, language)] == []
    assert [word for word in polite.split() if is_swearing(word, language)] == []


def test_innocent_words_whose_spelling_reads_badly_are_caught():
    assert all(map(reads_as_swearing, ["fak", "shit", "kunt", "dik", "niga", "bich"]))
    assert not any(map(reads_as_swearing, ["fakt", "shita", "kniga", "kunst"]))


@pytest.mark.parametrize("language", LISTS)
def test_every_entry_is_a_pattern_for_folded_words(language):
    for entry in LISTS[language].split():
        assert not re.fullmatch(entry.replace("*", ".*"), "")
        if entry.strip("*").isalpha():
            assert fold(entry, language) == entry
