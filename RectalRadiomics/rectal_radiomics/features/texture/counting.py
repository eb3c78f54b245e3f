"""Counting and finding, which take most of texture's time, each in the quickest way that NumPy has."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int32]
Indices = NDArray[np.intp]

_ONE = np.int32(1)


def tally(cells: NDArray[Any], size: int) -> Counts:
    """How often each number below ``size`` occurs. ``bincount`` would first search for the largest."""
    counts = np.zeros(size, np.int32)
    np.add.at(counts, cells.astype(np.intp, copy=False), _ONE)
    return counts


def table(rows: NDArray[Any], columns: NDArray[Any], height: int, width: int) -> Counts:
    """How often each row goes with each column."""
    cells = np.multiply(rows, width, dtype=np.min_scalar_type(height * width), casting="unsafe")
    np.add(cells, columns, out=cells, casting="unsafe")
    return tally(cells, height * width).reshape(height, width)


def where_true(flags: NDArray[np.bool_]) -> Indices:
    """Below one in ten, NumPy searches for each in turn, which is slower than its sweep unless they are very few."""
    count = np.count_nonzero(flags)
    if flags.size / 50 < count <= flags.size / 10:
        flags = np.concatenate([flags, np.ones(flags.size // 9, bool)])
    return flags.nonzero()[0][:count]
