"""The one eigenvalue behind the maximal correlation coefficient, for a stack of matrices."""

import numpy as np

from rectal_radiomics.features.distributions import Floats, ratio

_WORTHWHILE = 64
"""From this many levels, finding all eigenvalues takes longer than the search for one."""
_FIRST_STEPS = 26
_RESIDUAL = 2e-6
"""A bound on the error, which is usually about its square."""


def second_singular_value(p: Floats, px: Floats, py: Floats, symmetric: bool) -> Floats:
    """Of p(i, j) / sqrt(px(i) py(j)), which is the square root of the second eigenvalue of Haralick's Q."""
    if symmetric:
        return second_eigenvalue(p, px)
    scaled = p * ratio(1, np.sqrt(px), 0)[:, :, None] * ratio(1, np.sqrt(py), 0)[:, None]
    return np.asarray(np.linalg.svdvals(scaled)[:, 1])


def second_eigenvalue(p: Floats, px: Floats) -> Floats:
    """The second largest in size of p(i, j) / sqrt(px(i) px(j)). The largest is 1, with the eigenvector sqrt(px)."""
    used = np.flatnonzero(px.any(axis=0))
    if 1 < used.size < 0.8 * px.shape[1]:
        p, px = p.take(used, axis=1).take(used, axis=2), px[:, used]
    scale = ratio(1, np.sqrt(px), 0)
    if px.shape[1] >= _WORTHWHILE:
        return _lanczos(p, np.sqrt(px), scale)
    return np.sort(np.abs(np.linalg.eigvalsh(p * scale[:, None] * scale[:, :, None])))[:, -2]


def _lanczos(p: Floats, first: Floats, scale: Floats) -> Floats:
    """Project each matrix on the span of its powers times a vector, at right angles to the first eigenvector."""
    count, size = first.shape
    basis = np.empty((count, size + 1, size))
    basis[:, 0] = first
    diagonal, lengths = np.zeros((2, count, size + 1))
    vector = np.sin(np.arange(1.0, size + 1) ** 2) * (scale > 0)  # irregular, and the same in every run
    next_look = _FIRST_STEPS
    for n in range(size):
        if n:
            diagonal[:, n] = np.vecdot(vector, basis[:, n])
            vector -= diagonal[:, n, None] * basis[:, n] + lengths[:, n - 1, None] * basis[:, n - 1] * (n > 1)
        # Rounding brings back what has been taken out, above all the first eigenvector.
        earlier = basis[:, : n + 1]
        vector -= (np.vecdot(earlier, vector[:, None])[:, None] @ earlier)[:, 0]
        lengths[:, n] = np.sqrt(np.vecdot(vector, vector))
        lengths[lengths[:, n] < 1e-10, n] = 0  # the span is complete
        if n in (next_look, size - 1):
            values, residuals = _largest(diagonal[:, 1 : n + 1], lengths[:, 1 : n + 1])
            if residuals.max() < _RESIDUAL:
                break
            next_look += next_look // 3
        basis[:, n + 1] = vector / np.where(lengths[:, n], lengths[:, n], np.inf)[:, None]
        vector = scale * (p @ (scale * basis[:, n + 1])[..., None])[..., 0]
    return values


def _largest(diagonal: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """Of the projected matrices, which are tridiagonal: the largest eigenvalue in size, and its residual."""
    count, size = diagonal.shape
    projected = np.zeros((count, size * size))
    projected[:, :: size + 1] = diagonal
    projected[:, size :: size + 1] = lengths[:, :-1]
    values, vectors = np.linalg.eigh(projected.reshape(count, size, size))
    each, largest = np.arange(count), np.abs(values).argmax(axis=1)
    return np.abs(values[each, largest]), np.abs(lengths[:, -1] * vectors[each, -1, largest])
