"""A sparse matrix of ones, whose two products are nearly all the work of an EM iteration."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kwspot.aggregation.records import Floats, Ints

# Loading compiled code takes half a second, and it only beats SciPy on narrow arrays.
COMPILE_FROM = 300_000
COMPILE_WIDTH = 32


class Incidence:
    """The matrix with a one at each (row, column) given. Repeats add up."""

    def __init__(self, rows: Ints, columns: Ints, shape: tuple[int, int]) -> None:
        self.shape = shape
        # One sort of packed keys is several times faster than an argsort.
        keys = rows << 32
        keys |= columns
        keys.sort()
        self.columns = keys.astype(np.uint32)
        self.sizes = np.bincount(rows, minlength=shape[0])
        self.starts = np.append(0, self.sizes.cumsum()).astype(np.uint32)

    def gather(self, values: Floats) -> Floats:
        """Each row's sum of `values`, which are (columns, width).

        A narrow result is in Fortran order, where NumPy is quick to reduce along its rows.
        """
        width = values.shape[1]
        if not self._compiles(width):
            sums = self._matrix @ values
            return np.asfortranarray(sums) if width <= COMPILE_WIDTH else sums
        from kwspot.aggregation.categorical.kernels import gather

        out = np.empty((width, self.shape[0]))
        gather(self.starts, self.columns, np.ascontiguousarray(values), (0,) * width, out)
        return out.T

    def scatter(self, values: Floats) -> Floats:
        """Each column's sum of `values`, which are (rows, width)."""
        width = values.shape[1]
        if not self._compiles(width):
            return self._matrix.T @ values
        from kwspot.aggregation.categorical.kernels import scatter

        out = np.zeros((self.shape[1], width))
        scatter(self.starts, self.columns, np.ascontiguousarray(values.T), (0,) * width, out)
        return out

    def _compiles(self, width: int) -> bool:
        return len(self.columns) >= COMPILE_FROM and 0 < width <= COMPILE_WIDTH

    @cached_property
    def _matrix(self) -> csr_array:
        indices = self.columns.view(np.int32), self.starts.view(np.int32)
        return csr_array((np.ones(len(self.columns)), *indices), shape=self.shape)
