import unicodedata

import numpy as np
import openpyxl
import pytest

from kwspot.errors import InputError
from kwspot.tasks.lists import MAX_KEYWORDS, read_corpus, read_keywords, usable_keywords
from kwspot.tasks.vocabulary import Vocabulary
from tests.factories import write

PLAIN = "Brücke\nnull\nguten Morgen\n"


def usable(path, *languages, on_skip=print):
    vocabularies = [Vocabulary(code, np.random.default_rng(0)) for code in languages or ["de"]]
    return usable_keywords(path, read_keywords(path), vocabularies, on_skip)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN, "utf-16"),
        (PLAIN, "cp1252"),
        (unicodedata.normalize("NFD", PLAIN).replace("\n", "\r\n\r\n"), "utf-8"),
        (' BRÜCKE;;\n;;\nNull;;\n"guten  Morgen!";;\nbrücke;;\n', "utf-8"),
        ("Brücke, null, guten Morgen", "utf-8"),
        (f"# für Montag\n{PLAIN}", "utf-8"),
        (f"Keyword list\n{PLAIN}", "utf-8"),
        (f"Meine Wörter:\n{PLAIN}", "utf-8"),
        (f"Liste vom Montag\n\nWord\n{PLAIN}", "utf-8"),
        ("id\tKeyword\tgloss\n1\tBrücke\tbridge\n2\tnull\tzero\n3\tguten Morgen\t\n", "utf-8"),
    ],
)
def test_saved_in_any_way(tmp_path, text, encoding):
    path = write(tmp_path / "words.txt", text, encoding)
    assert usable(path) == {"de": ("brücke", "guten morgen", "null")}


@pytest.mark.parametrize("above", [[], ["keyword"]])
def test_a_workbook(tmp_path, above):
    book = openpyxl.Workbook()
    for line in above + PLAIN.splitlines():
        book.active.append([line])
    book.save(tmp_path / "words.XLSX")
    assert usable(tmp_path / "words.XLSX") == {"de": ("brücke", "guten morgen", "null")}


@pytest.mark.parametrize("first", ["house", "good morning"])
def test_word_further_down_a_list_is_a_keyword(tmp_path, first):
    entries = read_keywords(write(tmp_path / "words.txt", f"{first}\nword\ntree\n"))
    assert [entry.text for entry in entries] == [first, "word", "tree"]


def test_each_keyword_goes_to_the_languages_that_can_read_it(tmp_path):
    text = "keyword,language\nHaus,German\nкнига,\nकिताब,\nScheiße,de\nmaison,fr\n"
    skipped = []
    found = usable(write(tmp_path / "words.csv", text), "de", "ru", on_skip=skipped.append)
    assert found == {"de": ("haus",), "ru": ("книга",)}
    assert [skip.row for skip in skipped] == [4, 5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "holds no keywords"),
        ("книга\n", "own script"),
        ("Haus\n" + "sehr " * 20, "row 2: has over 80 characters"),
        ("Haus\n" * (MAX_KEYWORDS + 1), "over 20,000 keywords"),
        ("keyword,language\nHaus,???\n", "row 2: .* not a known language"),
    ],
    ids=range(5),
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        usable(write(tmp_path / "words.txt", text))


def test_a_corpus_is_counted(tmp_path):
    path = write(tmp_path / "corpus.txt", "Haus, Baum.\nhaus Hund")
    assert read_corpus(path, "de") == {"haus": 0.5, "baum": 0.25, "hund": 0.25}


def test_a_list_is_never_cut_short_in_silence(tmp_path):
    with pytest.raises(InputError, match="over 20,000 keywords"):
        read_keywords(write(tmp_path / "words.txt", "Haus\n" + "1\n" * 2 * MAX_KEYWORDS + "Maus"))
