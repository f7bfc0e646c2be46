"""Compiled products with a sparse matrix of ones. Only large inputs import this module.

`width` is a tuple as long as a row of numbers. A tuple's length is part of its type, so each width
is compiled apart and adds a whole row in one vector operation, which is the gain over SciPy.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils
from numpy.typing import NDArray

from kwspot.aggregation.records import Floats

Indices = NDArray[np.uint32]  # unsigned, so that numba does not check for negative ones
intrinsic: Any = extending.intrinsic  # its stub keeps the first argument, which numba supplies

AHEAD = 96  # entries between asking for a row and using it
CACHE_BYTES = 4 << 20  # a smaller array stays in the processor's cache without being asked for


def _address(context: Any, builder: Any, array_type: Any, array: Any, row: Any, width: int) -> Any:
    """A pointer to a row of a C-ordered array of doubles, as one vector."""
    data = context.make_array(array_type)(context, builder, array).data
    start = builder.gep(data, [builder.mul(row, row.type(width))])
    return builder.bitcast(start, ir.VectorType(ir.DoubleType(), width).as_pointer())


@intrinsic
def _add_row(_: Any, target: Any, i: Any, source: Any, j: Any, width: Any) -> Any:
    """target[i] += source[j]. Numba would leave that loop scalar."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to = _address(context, builder, target, args[0], args[1], len(width))
        term = _address(context, builder, source, args[2], args[3], len(width))
        total = builder.fadd(builder.load(to, align=8), builder.load(term, align=8))
        builder.store(total, to, align=8)

    return numba.void(target, numba.intp, source, numba.intp, width), generate


@intrinsic
def _prefetch_row(_: Any, array: Any, i: Any, width: Any) -> Any:
    """Ask for array[i] to be brought from memory, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        row = _address(context, builder, array, args[0], args[1], len(width))
        first, word = builder.bitcast(row, cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [first.type, word, word, word])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        size = 8 * len(width)
        for byte in [*range(0, size, 64), size - 1]:  # each cache line that the row touches
            builder.call(prefetch, [builder.gep(first, [word(byte)]), word(0), word(3), word(1)])

    return numba.void(array, numba.intp, width), generate


@numba.njit(cache=True, nogil=True)
def gather(
    starts: Indices, columns: Indices, values: Floats, width: tuple[int, ...], out: Floats
) -> None:
    """out[:, row] = the sum of the `values` of that row's columns."""
    total = np.empty((1, len(width)))
    prefetched = len(columns) - AHEAD if values.nbytes > CACHE_BYTES else 0
    for row in range(len(starts) - 1):
        for k in range(len(width)):
            total[0, k] = 0.0
        for entry in range(starts[row], starts[row + 1]):
            if entry < prefetched:
                _prefetch_row(values, columns[entry + AHEAD], width)
            _add_row(total, 0, values, columns[entry], width)
        for k in range(len(width)):
            out[k, row] = total[0, k]


@numba.njit(cache=True, nogil=True)
def scatter(
    starts: Indices, columns: Indices, values: Floats, width: tuple[int, ...], out: Floats
) -> None:
    """out[column] += values[:, row], for each row and each of its columns."""
    own = np.empty((1, len(width)))
    prefetched = len(columns) - AHEAD if out.nbytes > CACHE_BYTES else 0
    for row in range(len(starts) - 1):
        for k in range(len(width)):
            own[0, k] = values[k, row]
        for entry in range(starts[row], starts[row + 1]):
            if entry < prefetched:
                _prefetch_row(out, columns[entry + AHEAD], width)
            _add_row(out, columns[entry], own, 0, width)
