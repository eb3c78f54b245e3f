"""Linear filters as one small matrix per axis, which runs at BLAS speed and computes only the rows that are wanted."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.imaging.grids import Box

Pair = Sequence[Array]
"""Along one axis: the matrix that smooths, and the one that takes the detail."""

_BLOCK_BYTES = 128
"""Of results along the axis at a time. Each block reads only its own band, so time grows with the volume alone.
In single precision the size of a block moves the last digit, and with it a few voxels' grey levels."""


def from_taps(taps: NDArray[np.intp], weights: Array, size: int) -> Array:
    """The matrix whose each row weighs these input voxels. A voxel named twice, as at an edge, counts twice."""
    matrix = np.zeros((len(taps), size))
    np.add.at(matrix, (np.arange(len(taps))[:, None], taps), np.broadcast_to(weights, taps.shape))
    return matrix


def columns_used(matrices: Sequence[Array]) -> NDArray[np.intp]:
    """The input voxels along one axis that any of these matrices reads."""
    return np.flatnonzero(np.any([matrix.any(axis=0) for matrix in matrices], axis=0))


def window_for(patch: Patch, box: Box, pairs: dict[int, Pair]) -> tuple[Array, dict[int, list[Array]]]:
    """The intensities that matrices with a row per voxel of the box read, and the matrices cut to fit."""
    columns = [np.arange(span.start, span.stop) for span in box]
    matrices = {}
    for axis, pair in pairs.items():
        columns[axis] = columns_used(pair)
        matrices[axis] = [matrix[:, columns[axis]] for matrix in pair]
    return patch.lines(columns), matrices


def along(array: Array, matrix: Array, axis: int) -> Array:
    """A 3D array with the matrix applied to every line along one axis."""
    shape = list(array.shape)
    shape[axis] = len(matrix)
    result = np.empty(shape, array.dtype)
    matrix = matrix.astype(array.dtype, copy=False)
    count = _BLOCK_BYTES // array.itemsize
    read = np.logical_or.reduceat(matrix != 0, np.arange(0, len(matrix), count))
    firsts, stops = read.argmax(axis=1).tolist(), (read.shape[1] - read[:, ::-1].argmax(axis=1)).tolist()
    for number, band in enumerate(map(slice, firsts, stops)):
        rows = slice(number * count, (number + 1) * count)
        block = matrix[rows, band]
        if axis == 0:
            np.matmul(block, array.reshape(len(array), -1)[band], out=result.reshape(len(result), -1)[rows])
        elif axis == 1:
            np.matmul(block, array[:, band], out=result[:, rows])
        else:
            np.matmul(array.reshape(-1, array.shape[2])[:, band], block.T, out=result.reshape(-1, shape[2])[:, rows])
    return result
