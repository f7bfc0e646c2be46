"""Compiled products with a sparse matrix of ones. Only large inputs import this module.

`width` is a tuple as long as a row of numbers. A tuple's length is part of its type, so each width
is compiled apart and adds a whole row in one vector operation, which is the gain over SciPy.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from kwspot.aggregation.records import Floats

Indices = NDArray[np.uint32]  # unsigned, so that numba does not check for negative ones


@intrinsic
def _add_row(_: Any, target: Any, i: Any, source: Any, j: Any, width: Any) -> Any:
    """target[i] += source[j], for C-ordered arrays of doubles. Numba leaves that loop scalar."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row(place: int) -> Any:
            array = context.make_array(signature.args[place])(context, builder, values[place])
            offset = builder.mul(values[place + 1], values[place + 1].type(len(width)))
            vector = ir.VectorType(ir.DoubleType(), len(width))
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        total = builder.fadd(builder.load(row(0), align=8), builder.load(row(2), align=8))
        builder.store(total, row(0), align=8)

    return numba.void(target, numba.intp, source, numba.intp, width), generate


@numba.njit(cache=True, nogil=True)
def gather(
    starts: Indices, columns: Indices, values: Floats, width: tuple[int, ...], out: Floats
) -> None:
    """out[:, row] = the sum of the `values` of that row's columns."""
    total = np.empty((1, len(width)))
    for row in range(len(starts) - 1):
        for k in range(len(width)):
            total[0, k] = 0.0
        for entry in range(starts[row], starts[row + 1]):
            _add_row(total, 0, values, columns[entry], width)
        for k in range(len(width)):
            out[k, row] = total[0, k]


@numba.njit(cache=True, nogil=True)
def scatter(
    starts: Indices, columns: Indices, values: Floats, width: tuple[int, ...], out: Floats
) -> None:
    """out[column] += values[:, row], for each row and each of its columns."""
    own = np.empty((1, len(width)))
    for row in range(len(starts) - 1):
        for k in range(len(width)):
            own[0, k] = values[k, row]
        for entry in range(starts[row], starts[row + 1]):
            _add_row(out, columns[entry], own, 0, width)
