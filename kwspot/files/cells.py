"""From a column of text to values. Each distinct cell is looked at once, however long the table."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'\s]\d{3})+")
NO_VALUE = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "{}"}


def distinct(column: "pd.Series[Any]") -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    """For each cell, its place among the column's distinct values (-1 if missing), and those."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, used = pd.factorize(column.cat.codes.to_numpy())
        return codes, column.cat.categories.to_numpy(object)[used]
    return pd.factorize(column.to_numpy(object))


def map_distinct(
    column: "pd.Series[Any]", function: Callable[[Any], object], dtype: DTypeLike = object
) -> NDArray[Any]:
    """`function` of every cell."""
    codes, cells = distinct(column)
    values = list(map(function, cells))
    if (codes < 0).any():
        values.append(function(None))
    return np.fromiter(values, dtype, len(values))[codes]


def parse_numbers(column: "pd.Series[str]") -> NDArray[np.float64]:
    """Numbers with a decimal point or comma, or clock times such as 1:02.5, in seconds.

    A cell that says there is no number gives NaN; one that cannot be read gives infinity.
    """
    return map_distinct(column, _number, float)


def without_thousands(cells: pd.DataFrame) -> pd.DataFrame:
    """Cells less their thousands marks, for units in which 1,200 can only be twelve hundred."""
    texts = {cell for name in cells for cell in distinct(cells[name])[1]}
    grouped = set(filter(_THOUSANDS.fullmatch, texts))
    # A mark that some other cell has is a decimal one.
    for mark in ".,":
        if any(mark in cell for cell in texts - grouped):
            grouped = {cell for cell in grouped if mark not in cell}
    plain = {cell: re.sub(r"\D", "", cell) for cell in grouped}
    return cells.map(lambda cell: plain.get(cell, cell)) if plain else cells


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        if cell.casefold() in NO_VALUE:
            return np.nan
    try:
        parts = cell.replace(",", ".").replace("٫", ".").replace("−", "-").split(":")
        return sum(float(part) * 60**power for power, part in enumerate(reversed(parts)))
    except (ValueError, OverflowError):
        return np.inf
