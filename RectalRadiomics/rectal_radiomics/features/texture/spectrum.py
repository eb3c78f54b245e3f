"""The one eigenvalue behind the maximal correlation coefficient, for a stack of matrices."""

import numpy as np

from rectal_radiomics.features.distributions import Floats, ratio

_STEPS = 32
_WORTHWHILE = 90
"""From this many levels, finding all eigenvalues takes longer than the search for one."""


def second_singular_value(p: Floats, px: Floats, py: Floats, symmetric: bool) -> Floats:
    """Of p(i, j) / sqrt(px(i) py(j)), which is the square root of the second eigenvalue of Haralick's Q."""
    if symmetric:
        return second_eigenvalue(p, px)
    scaled = p * ratio(1, np.sqrt(px), 0)[:, :, None] * ratio(1, np.sqrt(py), 0)[:, None]
    return np.asarray(np.linalg.svdvals(scaled)[:, 1])


def second_eigenvalue(p: Floats, px: Floats) -> Floats:
    """The second largest in size of p(i, j) / sqrt(px(i) px(j)). The largest is 1, with the eigenvector sqrt(px)."""
    scale = ratio(1, np.sqrt(px), 0)
    values, unsure = np.zeros(len(p)), np.ones(len(p), bool)
    if px.shape[1] >= _WORTHWHILE:
        values, error_bounds = _lanczos(p, np.sqrt(px), scale)
        unsure = error_bounds > 1e-7
    if unsure.any():
        symmetric = p[unsure] * scale[unsure, None] * scale[unsure, :, None]
        values[unsure] = np.sort(np.abs(np.linalg.eigvalsh(symmetric)))[:, -2]
    return values


def _lanczos(p: Floats, first: Floats, scale: Floats) -> tuple[Floats, Floats]:
    """Project each matrix on the span of its powers times a vector, at right angles to the first eigenvector."""
    basis = np.zeros((len(p), _STEPS + 1, first.shape[1]))
    basis[:, 0] = first
    projected = np.zeros((len(p), _STEPS + 1, _STEPS + 1))
    vector = np.sin(np.arange(1.0, first.shape[1] + 1) ** 2) * (scale > 0)  # irregular, and the same in every run
    for n in range(_STEPS + 1):
        for _ in range(2):  # twice keeps the basis orthogonal in floating point
            shares = np.vecdot(basis[:, : n + 1], vector[:, None])
            vector = vector - (shares[:, None] @ basis[:, : n + 1])[:, 0]
            projected[:, n, : n + 1] += shares
        length = np.sqrt(np.vecdot(vector, vector))
        if n < _STEPS:
            basis[:, n + 1] = vector / np.where(length > 1e-10, length, np.inf)[:, None]
            vector = scale * (p @ (scale * basis[:, n + 1])[..., None])[..., 0]
    values, vectors = np.linalg.eigh(projected[:, 1:, 1:])
    each, largest = np.arange(len(p)), np.abs(values).argmax(axis=1)
    return np.abs(values[each, largest]), np.abs(length * vectors[each, -1, largest])
