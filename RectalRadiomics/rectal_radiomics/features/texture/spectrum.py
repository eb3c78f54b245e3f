"""The leading singular vectors of a stack of matrices, as the maximal correlation coefficient needs them.

Single precision is enough: a singular value that is worked out from them has the square of their error.
"""

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]

_LARGE = 84
"""From this size, a few products with a vector are quicker than squaring the matrix."""
_MOST_ROUNDS = 9
"""Of two squarings each. Eigenvalues that such a power cannot tell apart differ by less than 1e-5."""
_FIRST_STEPS = 20
_RESIDUAL = 1e-5
_TINY = np.float32(1e-15)
"""Keeps products above the smallest numbers, on which processors are many times slower."""


def leading_pairs(matrices: Singles, symmetric: bool) -> tuple[Singles, Singles]:
    """The left and right vectors of the largest singular value, each of length 1."""
    squares = matrices if symmetric else matrices.mT @ matrices
    right = _by_squaring(squares) if matrices.shape[1] < _LARGE else _by_lanczos(squares)
    return _unit((matrices @ right[..., None])[..., 0]), right


def _unit(vectors: Singles) -> Singles:
    return np.asarray(vectors / (np.sqrt(np.vecdot(vectors, vectors)[..., None]) + _TINY))


def _by_squaring(matrices: Singles) -> Singles:
    """In a high power of a symmetric matrix, every column is the leading eigenvector."""
    count, size, _ = matrices.shape
    powers = _unit(matrices.reshape(count, -1)).reshape(matrices.shape)
    for _ in range(_MOST_ROUNDS):
        powers = powers @ powers
        powers = powers @ powers
        flat = powers.reshape(count, -1)
        flat += _TINY
        flat *= 1 / np.sqrt(np.vecdot(flat, flat)[..., None])
        diagonals = flat[:, :: size + 1]
        if diagonals.sum(axis=1).max() < 1.02:  # the other eigenvalues together are 2% of the first
            break
    vectors = powers[np.arange(count), diagonals.argmax(axis=1), :, None]
    return _unit((powers @ (powers @ (powers @ vectors)))[..., 0])


def _by_lanczos(matrices: Singles) -> Singles:
    """Project each matrix on the span of its powers times a vector, where it is small and tridiagonal."""
    count, size, _ = matrices.shape
    basis = np.empty((count, size, size), np.float32)
    diagonal, lengths = np.zeros((2, count, size), np.float32)
    start = np.sin(np.arange(1, size + 1, dtype=np.float32) ** 2)  # irregular, and the same in every run
    basis[:, 0] = _unit(matrices @ start)
    steps, next_look, scale = 1, _FIRST_STEPS, np.zeros((count, 1), np.float32)
    while True:
        spanned = basis[:, :steps]
        vector = spanned[:, -1:] @ matrices
        # The last two vectors are all that need be taken out, but rounding brings the others back.
        shares = vector @ spanned[:, -2:].mT
        vector -= shares @ spanned[:, -2:]
        vector -= (vector @ spanned.mT) @ spanned
        length = np.sqrt(np.vecdot(vector, vector))
        scale = np.maximum(scale, length + np.abs(shares[..., -1]))
        diagonal[:, steps - 1], lengths[:, steps - 1] = shares[:, 0, -1], length[:, 0]
        if steps in (next_look, size):
            weights = _by_squaring(_tridiagonal(diagonal[:, :steps], lengths[:, : steps - 1]))
            if steps == size or (np.abs(length * weights[:, -1:]) <= _RESIDUAL * scale).all():
                return _unit((weights[:, None] @ spanned)[:, 0])
            next_look += next_look // 2
        is_new = length > _RESIDUAL / 10 * scale  # or else the span is complete
        basis[:, steps] = vector[:, 0] * (is_new / (length + _TINY))
        steps += 1


def _tridiagonal(diagonal: Singles, beside: Singles) -> Singles:
    count, size = diagonal.shape
    flat = np.zeros((count, size * size), np.float32)
    flat[:, :: size + 1] = diagonal
    flat[:, 1 :: size + 1] = flat[:, size :: size + 1] = beside
    return flat.reshape(count, size, size)
