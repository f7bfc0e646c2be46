import numpy as np
import pytest

from kwspot.aggregation.categorical import incidence
from kwspot.aggregation.categorical.incidence import Incidence


@pytest.mark.parametrize("compile_from", [0, 10**9], ids=["compiled", "scipy"])
@pytest.mark.parametrize(("width", "columns"), [(1, 30), (5, 30), (5, 150_000), (40, 30)])
def test_both_products_match_plain_sums(monkeypatch, compile_from, width, columns):
    monkeypatch.setattr(incidence, "COMPILE_FROM", compile_from)
    rng = np.random.default_rng(0)
    row, column = rng.integers(50, size=200), rng.integers(columns, size=200)
    matrix = Incidence(row, column, (52, columns))
    by_row, by_column = rng.random((52, width)), rng.random((columns, width))
    gathered, scattered = np.zeros_like(by_row), np.zeros_like(by_column)
    np.add.at(gathered, row, by_column[column])
    np.add.at(scattered, column, by_row[row])
    np.testing.assert_allclose(matrix.gather(by_column), gathered)
    np.testing.assert_allclose(matrix.scatter(by_row), scattered)
