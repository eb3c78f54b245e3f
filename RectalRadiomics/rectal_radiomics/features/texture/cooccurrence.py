"""Grey-level co-occurrence matrices, many at once, as the distributions that their features are defined on."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import Distribution, Floats, Histogram, Items
from rectal_radiomics.features.texture.spectrum import second_singular_value


class Cooccurrence(Protocol):
    """Of pairs of voxels with the levels i and j."""

    @property
    def size(self) -> int:
        """The highest grey level."""

    @property
    def x(self) -> Distribution:
        """Of i."""

    @property
    def y(self) -> Distribution:
        """Of j."""

    @property
    def joint(self) -> Distribution:
        """Of (i, j), which has no mean."""

    @property
    def sums(self) -> Distribution:
        """Of i + j."""

    @property
    def differences(self) -> Distribution:
        """Of |i - j|."""

    def maximal_correlation(self) -> Floats: ...


class PairCounts:
    """A region's matrices, from counts shaped (matrix, i, j)."""

    def __init__(self, counts: NDArray[Any], symmetric: bool) -> None:
        self.size: int = counts.shape[1]
        self._symmetric = symmetric
        self._p: Floats = (counts + counts.transpose(0, 2, 1) if symmetric else counts).astype(float)
        self._ones = np.ones(self.size)
        margins = self._ones @ self._p
        shares = 1 / margins.sum(axis=1, keepdims=True)
        self._p *= shares[:, None]
        self.y = Histogram(margins * shares, np.arange(1.0, self.size + 1))
        self.x = self.y if symmetric else Histogram(self._p @ self._ones, self.y.values)
        self.joint = Histogram(self._p.reshape(len(counts), -1))

    @cached_property
    def _rows(self) -> Floats:
        """Rows padded to twice their length, so that reading them one shorter or longer lines the diagonals up."""
        rows = np.zeros((len(self._p), self.size + 1, 2 * self.size))
        rows[:, :-1, : self.size] = self._p
        return rows.reshape(len(self._p), -1)

    def _sheared(self, width: int) -> Floats:
        return self._rows[:, : self.size * width].reshape(-1, self.size, width)

    @cached_property
    def sums(self) -> Histogram:
        return Histogram(self._ones @ self._sheared(2 * self.size - 1), np.arange(2.0, 2 * self.size + 1))

    @cached_property
    def differences(self) -> Histogram:
        diagonals = self._ones @ self._sheared(2 * self.size + 1)
        p = diagonals[:, : self.size]
        p[:, 1:] += diagonals[:, : self.size + 1 : -1]  # those below the main one wrap round to the end
        return Histogram(p, np.arange(0.0, self.size))

    def maximal_correlation(self) -> Floats:
        if self.size == 1:
            return np.ones(len(self._p))
        return second_singular_value(self._p, self.x.p, self.y.p, self._symmetric)


class PairItems:
    """The matrices of kernels, from their pairs' levels and weights, each shaped (pair, kernel)."""

    def __init__(self, i: NDArray[Any], j: NDArray[Any], weights: NDArray[Any], size: int, symmetric: bool) -> None:
        self.size = size
        self._i, self._j, self._weights, self._symmetric = i, j, weights, symmetric

    @property
    def empty(self) -> NDArray[np.bool_]:
        return np.asarray(~self._weights.any(axis=0))

    @cached_property
    def x(self) -> Items:
        if self._symmetric:
            return Items(np.concatenate([self._i, self._j]), np.concatenate([self._weights] * 2))
        return Items(self._i, self._weights)

    @cached_property
    def y(self) -> Items:
        if self._symmetric:
            return self.x
        return Items(self._j, self._weights)

    @cached_property
    def joint(self) -> Items:
        i, j, cells = self._i, self._j, None
        if self._symmetric:  # a pair of two levels is shared between a cell on either side of the diagonal
            i, j, cells = np.minimum(i, j), np.maximum(i, j), (i != j) + np.uint8(1)
        return Items(i.astype(np.min_scalar_type((self.size + 1) ** 2)) * (self.size + 1) + j, self._weights, cells)

    @cached_property
    def sums(self) -> Items:
        return Items(np.add(self._i, self._j, dtype=np.uint16), self._weights)

    @cached_property
    def differences(self) -> Items:
        return Items(np.maximum(self._i, self._j) - np.minimum(self._i, self._j), self._weights)

    def maximal_correlation(self) -> Floats:
        """It depends on which levels are equal and not on their values, so each kernel numbers its own."""
        pairs, kernels = self._i.shape
        levels = np.concatenate([self._i, self._j]) * np.concatenate([self._weights > 0] * 2)
        present = np.zeros((self.size + 1, kernels), np.int16)
        present[levels, np.arange(kernels)] = 1
        present[0] = 0
        ranks = np.take_along_axis(np.cumsum(present, axis=0), levels, axis=0).clip(1) - 1
        sizes = present.sum(axis=0)
        values = np.where(sizes > 0, 0.0, np.nan)
        for size in np.unique(sizes[sizes > 1]).tolist():
            own = np.flatnonzero(sizes == size)
            cells = (np.arange(own.size) * size + ranks[:pairs, own]) * size + ranks[pairs:, own]
            counts = np.bincount(cells.ravel(), self._weights[:, own].ravel(), own.size * size**2)
            values[own] = PairCounts(counts.reshape(-1, size, size), self._symmetric).maximal_correlation()
        return values
