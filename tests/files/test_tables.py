import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kwspot.errors import InputError
from kwspot.files.cells import parse_numbers
from kwspot.files.tables import read_table, write_table
from kwspot.files.text import MAX_BYTES, read_text
from tests.factories import write

CLEAN = "task,word,start\n007,всё,1.5\n7,ёжик и ёлка,2\nnull,NA,\n"
ROWS = [["007", "всё", 1.5], ["7", "ёжик и ёлка", 2.0], ["null", "NA", -1]]


def rows(path, **options):
    table = read_table(path, required=["task", "word", "start"], **options)
    return table.assign(start=np.nan_to_num(parse_numbers(table["start"]), nan=-1)).values.tolist()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN, "cp1251"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16-le"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (CLEAN.replace("\n", ",,\n\n,,,,\n"), "utf-8"),
        (CLEAN.replace("task,word,start", " Task ,WORD,Start"), "utf-8"),
        (unicodedata.normalize("NFD", CLEAN), "utf-8"),
        ("Answers, second task\n\n" + CLEAN, "utf-8"),
        ("sep=,\n" + CLEAN + "task,word,start\n", "utf-8"),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, text, encoding):
    assert rows(write(tmp_path / "мои ответы" / "a b.CSV", text, encoding)) == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    cells = [
        ["Title", "", ""],
        [""] * 3,
        ["task", "word", "start"],
        ROWS[0],
        [7, *ROWS[1][1:]],
        ["null", "NA", ""],
    ]
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame([["notes"]]).to_excel(book, sheet_name="a", header=False, index=False)
        pd.DataFrame(cells).to_excel(book, sheet_name="b", header=False, index=False)
    path = (tmp_path / "a.xlsx").rename(tmp_path / "a.XLSX")
    assert rows(path) == ROWS
    assert list(read_table(path, required=["task"]).index) == [4, 5, 6]


def test_rows_are_numbered_as_in_the_file(tmp_path):
    path = write(tmp_path / "a.csv", "Title\n\ntask,word\na,b\n\nc,d\n")
    assert list(read_table(path, required=["task"]).index) == [4, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        pytest.param("task,word,start" + "," * 10_000 + "\n" * 10_001, "cells. Split", id="vast"),
        ("task,word\n", "row 1: no column is headed 'start'"),
        ("task,word,start,Word\n", "two columns"),
        (CLEAN + "a,b,1,5\n", "row 5: this row has more cells"),
        (CLEAN + "a,b,1\n" * 500 + "a,b,1,5\n", "row 505: this row has more cells"),
        (CLEAN + 'a,"b,1\nc,d,2\n', "row 5: a quotation mark"),
    ],
)
def test_a_broken_table_is_refused_with_row_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        rows(write(tmp_path / "a.csv", text))


def test_the_encoding_can_be_named(tmp_path):
    path = write(tmp_path / "a.csv", CLEAN, "mac_cyrillic")
    assert rows(path, encoding="mac_cyrillic") == ROWS
    with pytest.raises(InputError, match="--encoding"):
        rows(path, encoding="utf-8")


def test_one_accent_far_down_a_file_is_read(tmp_path):
    assert read_text(write(tmp_path / "a.txt", "a,b\n" * 200_000 + "für")).endswith("für")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 512 MB"):
        rows(tmp_path / "a.csv")


def test_written_tables_are_safe_in_a_spreadsheet(tmp_path):
    words = ["=1+1", "@a", "-a", "-1", "كتاب"]
    write_table(pd.DataFrame({"word": words}), tmp_path / "a.csv")
    lines = (tmp_path / "a.csv").read_text("utf-8").splitlines()
    assert lines == ["\ufeffword", "'=1+1", "'@a", "'-a", "-1", "كتاب"]


cells = st.text("ab1 ,;\t\"'=+-@\nяك<./", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1))
def test_written_tables_read_back_unchanged(tmp_path_factory, pairs):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    write_table(pd.DataFrame(pairs, columns=["task", "word"]), path)
    assert list(map(tuple, read_table(path, required=["task", "word"]).values)) == pairs
