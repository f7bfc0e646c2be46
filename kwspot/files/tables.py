"""The one reader and writer of tables: CSV, TSV and Excel workbooks, as people save them.

Every cell is read as text, so `007` is not `7` and `null` is a word. A frame's index is the row
number that a spreadsheet would show.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from kwspot.errors import InputError, StrPath
from kwspot.files.cells import distinct, map_distinct
from kwspot.files.paths import replacing
from kwspot.files.text import read_bytes, read_text

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
DELIMITERS = ",;\t"
MAX_LIST_BYTES = 4 * 2**20
MAX_CELLS = 100_000_000  # empty ones take no room in the file, but do in memory
HEADER_ROWS = 50  # how far down the header may stand
MAX_WORKBOOK_BYTES = 100 * 2**20  # they are compressed; a full sheet of answers has about 30 MB

_BLANKS = " \t\n\xa0\u2009\u202f\u3000\u200b\u200e\u200f\u202a\u202b\u202c\ufeff"
# What a spreadsheet would run. It is written behind an apostrophe, which reading takes off again.
_FORMULA = re.compile(r"'*(?![-+]?\d+(\.\d+)?$)[-+=@]")


def column_key(name: str) -> str:
    """The form in which column names are compared: no case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class _Header:
    """A row, and where in it the wanted columns stand."""

    row: int
    cells: list[str]
    places: dict[str, list[int]]


def read_table(
    path: StrPath,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    encoding: str | None = None,
    quoted: bool = True,
    categorical: bool = False,
) -> pd.DataFrame:
    """Read the `required` columns, and those `optional` ones that the file has.

    `aliases` maps other headings to these names; a column's own name wins, then the first alias.
    With `quoted=False`, quotation marks are ordinary text, as in Common Voice's tables.
    `categorical` gives pandas categoricals, which are quicker where a long table repeats itself.
    """
    headings = {name: [column_key(name)] for name in (*required, *optional)}
    for alias, name in (aliases or {}).items():
        headings.get(name, []).append(column_key(alias))
    if Path(path).suffix.lower() in WORKBOOKS:
        header, cells = _read_workbook(path, headings, required)
    else:
        text = read_text(path, encoding=encoding)
        header, cells = _read_delimited(path, text, headings, required, quoted)

    columns = {name: _clean(cells[place]) for name, (place,) in header.places.items()}
    empty, repeated = np.ones((2, len(cells)), bool)
    for name, (place,) in header.places.items():
        empty &= columns[name] == ""
        # Files that were joined end to end repeat their header.
        repeated &= columns[name] == header.cells[place].strip(_BLANKS)
    table = pd.DataFrame(columns, cells.index)[~(empty | repeated)]
    return table if categorical else table.astype(object)


def read_rows(path: StrPath, *, encoding: str | None = None) -> list[list[str]]:
    """The cells of a list that may have no header; in a workbook, of the first filled sheet."""
    if Path(path).suffix.lower() in WORKBOOKS:
        sheets = _read_sheets(path).values()
        rows: list[list[str]] = next(
            (sheet.to_numpy().tolist() for sheet in sheets if sheet.size), []
        )
    else:
        text = read_text(path, encoding=encoding, limit=MAX_LIST_BYTES)
        lines, mark = text.splitlines(), max(DELIMITERS, key=text.count)
        if too_long := [n for n, line in enumerate(lines, 1) if len(line) > csv.field_size_limit()]:
            raise InputError(path, "this row is too long. Write one entry a line.", too_long[0])
        # A line at a time, so that a stray quotation mark swallows no others.
        rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in lines]
    return [[cell.strip(_BLANKS) for cell in row] for row in rows]


def write_table(table: pd.DataFrame, path: StrPath) -> None:
    """Write a CSV or TSV that spreadsheets open as text, and `read_table` reads back as it is."""
    suffix = Path(path).suffix.lower()
    if suffix in {*WORKBOOKS, ".json"}:
        raise InputError(path, "kwspot writes CSV, which Excel opens. End the name in .csv.")
    texts = table.select_dtypes(exclude=["number", "bool"])
    escaped = {name: map_distinct(texts[name], _escape) for name in texts}
    text = table.assign(**escaped).to_csv(
        index=False, sep="\t" if suffix == ".tsv" else ",", lineterminator="\n"
    )
    with replacing(path) as draft:
        # Without a BOM Excel garbles other scripts; plain ASCII is spared it.
        draft.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _clean(column: "pd.Series[str]") -> pd.Categorical:
    codes, raw = distinct(column)
    cells = [cell.strip(_BLANKS) for cell in raw]
    if "'" in "".join(cells):
        cells = [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells]
    values = pd.Index(cells, dtype=object)
    if not values.is_unique:
        merged, values = values.factorize()
        codes = merged[codes]
    return pd.Categorical.from_codes(codes, values, validate=False)


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell.lstrip()) else cell


def _best_header(rows: Iterable[Sequence[str]], headings: Mapping[str, list[str]]) -> _Header:
    """The first of the rows that names the most of the wanted columns."""
    best = _Header(0, [], {})
    for number, cells in enumerate(islice(rows, HEADER_ROWS), start=1):
        keys = [column_key(cell) for cell in cells]
        places = {}
        for name, accepted in headings.items():
            if found := next((key for key in accepted if key in keys), None):
                places[name] = [place for place, key in enumerate(keys) if key == found]
        if len(places) > len(best.places) or (any(keys) and not best.cells):
            best = _Header(number, list(cells), places)
    return best


def _check_header(path: StrPath, header: _Header, required: Sequence[str]) -> None:
    if not header.cells:
        raise InputError(path, f"the file is empty. It needs the columns {', '.join(required)}.")
    if missing := [name for name in required if name not in header.places]:
        found = ", ".join(cell for cell in header.cells if cell)[:200]
        cause = f"no column is headed {' or '.join(map(repr, missing))}; the headings are: {found}"
        raise InputError(path, cause, header.row)
    for name, places in header.places.items():
        if len(places) > 1:
            raise InputError(path, f"two columns are headed {name!r}. Keep one.", header.row)


def _read_sheets(path: StrPath) -> dict[str, pd.DataFrame]:
    from python_calamine import CalamineError

    data = io.BytesIO(read_bytes(path, limit=MAX_WORKBOOK_BYTES))
    try:
        sheets = pd.read_excel(
            data, sheet_name=None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise InputError(path, f"this is not a workbook ({error}). Save it again.") from error
    return {
        name: sheet.map(partial(unicodedata.normalize, "NFC")) for name, sheet in sheets.items()
    }


def _read_workbook(
    path: StrPath, headings: Mapping[str, list[str]], required: Sequence[str]
) -> tuple[_Header, pd.DataFrame]:
    sheets = _read_sheets(path)
    headers = {
        name: _best_header(sheet.head(HEADER_ROWS).to_numpy().tolist(), headings)
        for name, sheet in sheets.items()
    }
    fitting = [name for name, header in headers.items() if header.places.keys() >= {*required}]
    if len(fitting) > 1:
        names = " and ".join(map(repr, fitting))
        raise InputError(path, f"the sheets {names} each hold such a table. Save them apart.")
    name = fitting[0] if fitting else max(headers, key=lambda name: len(headers[name].places))
    _check_header(path, headers[name], required)
    cells = sheets[name].iloc[headers[name].row :]
    cells.index += 1
    return headers[name], cells


def _read_delimited(
    path: StrPath,
    text: str,
    headings: Mapping[str, list[str]],
    required: Sequence[str],
    quoted: bool,
) -> tuple[_Header, pd.DataFrame]:
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    top = text[: csv.field_size_limit() - 1].splitlines(keepends=True)[: 4 * HEADER_ROWS]
    rows = {
        mark: list(csv.reader(top, delimiter=mark, quoting=quoting, skipinitialspace=True))
        for mark in DELIMITERS
    }
    headers = {mark: _best_header(rows[mark], headings) for mark in rows}
    mark = max(headers, key=lambda mark: (len(headers[mark].places), len(headers[mark].cells)))
    header = headers[mark]
    _check_header(path, header, required)

    # Spare columns let rows end in delimiters that the header lacks.
    width = max(map(len, rows[mark][header.row - 1 :]))
    if width * text.count("\n") > MAX_CELLS:
        raise InputError(path, f"the table has over {MAX_CELLS:,} cells. Split it.")
    too_wide = f"this row has more cells than the header. Put a cell with a {mark!r} in quotes."
    try:
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=mark,
            quoting=quoting,
            skiprows=header.row - 1,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,  # equal cells then share one string, which is quicker to number
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise InputError(path, too_wide, int(line[1])) from error
        row = re.search(r"starting at row (\d+)", str(error))
        cause = "a quotation mark is never closed. Close it, or take it out."
        raise InputError(path, cause, int(row[1]) + 1 if row else None) from error
    cells.index += header.row
    spilled = (cells.iloc[:, len(header.cells) :].to_numpy() != "").any(axis=1)
    if spilled.any():
        raise InputError(path, too_wide, int(cells.index[np.argmax(spilled)]))
    return header, cells.iloc[1:]
