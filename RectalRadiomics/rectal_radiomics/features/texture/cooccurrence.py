"""Grey-level co-occurrence matrices, many at once, as the distributions that their features are defined on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import Distribution, Floats, Histogram, Items
from rectal_radiomics.features.texture.correlation import maximal_correlation
from rectal_radiomics.features.texture.counting import where_true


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
    def joint(self) -> "Joint | Distribution":
        """Of (i, j)."""

    @property
    def sums(self) -> Distribution:
        """Of i + j."""

    @property
    def differences(self) -> Distribution:
        """Of |i - j|."""

    def maximal_correlation(self) -> Floats: ...


@dataclass(frozen=True)
class Joint:
    """Of the pairs (i, j), with one number for each matrix."""

    entropy: Floats
    energy: Floats
    peak: Floats


class PairCounts:
    """A region's matrices, from counts shaped (matrix, i, j)."""

    def __init__(self, counts: NDArray[Any], symmetric: bool) -> None:
        self.size: int = counts.shape[1]
        self._symmetric = symmetric
        self._counts = counts + counts.mT if symmetric else counts
        row_sums = np.einsum("mij->mi", self._counts)
        self._totals = row_sums.sum(axis=1, keepdims=True)
        self.x = self.y = Histogram(row_sums / self._totals, np.arange(1.0, self.size + 1))
        if not symmetric:
            self.y = Histogram(counts.sum(axis=1) / self._totals, self.x.values)

    @cached_property
    def _rows(self) -> NDArray[Any]:
        """Rows padded to twice their length, so that reading them one shorter or longer lines the diagonals up."""
        rows = np.zeros((len(self._counts), self.size + 1, 2 * self.size), self._counts.dtype)
        rows[:, :-1, : self.size] = self._counts
        return rows.reshape(len(rows), -1)

    def _diagonals(self, width: int) -> Floats:
        sheared = self._rows[:, : self.size * width].reshape(-1, self.size, width)
        return np.asarray(np.einsum("mij->mj", sheared) / self._totals)

    @cached_property
    def sums(self) -> Histogram:
        return Histogram(self._diagonals(2 * self.size - 1), np.arange(2.0, 2 * self.size + 1))

    @cached_property
    def differences(self) -> Histogram:
        diagonals = self._diagonals(2 * self.size + 1)
        p = diagonals[:, : self.size]
        p[:, 1:] += diagonals[:, : self.size + 1 : -1]  # those below the main one wrap round to the end
        return Histogram(p, np.arange(0.0, self.size))

    @cached_property
    def joint(self) -> Joint:
        """With many levels most cells are empty, and are skipped."""
        cells = where_true(self._counts.ravel() > 0)
        bounds = cells.searchsorted(np.arange(len(self._counts) + 1) * self.size**2)
        p = self._counts.take(cells, mode="wrap") / np.repeat(self._totals, np.diff(bounds))
        entropy = 0.0 - np.add.reduceat(p * np.log2(p), bounds[:-1])
        return Joint(entropy, np.add.reduceat(p * p, bounds[:-1]), np.maximum.reduceat(p, bounds[:-1]))

    def maximal_correlation(self) -> Floats:
        return maximal_correlation(self._counts, self.x.p, self.y.p, self._totals, self._symmetric)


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
