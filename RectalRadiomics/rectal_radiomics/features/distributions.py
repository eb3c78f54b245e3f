"""Many discrete distributions at once, in the two forms that formulas meet.

A region has a few matrices with many counts each, which are held as histograms. A feature map has a matrix for every
voxel with a handful of counts each, which are held as the counted items themselves. Formulas read both alike.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_COMPARED = 48
"""Up to this many items, comparing each with each is quicker than sorting them."""


class Distribution(ABC):
    """Each property has one number for each of the distributions."""

    @abstractmethod
    def expect(self, function: Callable[[Floats], Floats]) -> Floats:
        """The mean of a function of the values."""

    @abstractmethod
    def moment(self, order: int) -> Floats:
        """About the mean."""

    @property
    @abstractmethod
    def entropy(self) -> Floats:
        """In bits."""

    @property
    @abstractmethod
    def energy(self) -> Floats:
        """The sum of the squared probabilities."""

    @property
    @abstractmethod
    def peak(self) -> Floats:
        """The largest probability."""

    @cached_property
    def mean(self) -> Floats:
        return self.expect(lambda values: values)

    @cached_property
    def variance(self) -> Floats:
        return self.moment(2)


class Histogram(Distribution):
    """From probabilities shaped (distribution, value), and the values."""

    def __init__(self, p: Floats, values: Floats | None = None) -> None:
        self.p = p
        self.values = np.empty(0) if values is None else values

    def expect(self, function: Callable[[Floats], Floats]) -> Floats:
        return self.p @ function(self.values)

    def moment(self, order: int) -> Floats:
        return np.asarray(np.vecdot(self.p, power(self.values - self.mean[:, None], order)))

    @cached_property
    def entropy(self) -> Floats:
        logarithms = np.maximum(self.p, 1e-300)
        return 0.0 - np.asarray(np.vecdot(self.p, np.log2(logarithms, out=logarithms)))

    @cached_property
    def energy(self) -> Floats:
        return np.asarray(np.vecdot(self.p, self.p))

    @property
    def peak(self) -> Floats:
        return np.asarray(self.p.max(axis=1))


class Items(Distribution):
    """From whole values shaped (item, distribution), and whether or how much each counts. With none, all is NaN."""

    def __init__(self, values: NDArray[Any], weights: NDArray[Any], outcomes: NDArray[Any] | None = None) -> None:
        """``outcomes`` is how many equally likely outcomes each value stands for, if not one."""
        self.values, self.weights, self._outcomes = values, weights, outcomes

    @cached_property
    def total(self) -> Floats:
        if self.weights.dtype == bool:
            total = self.weights.view(np.uint8).sum(axis=0, dtype=np.uint16).astype(float)
        else:
            total = self.weights.sum(axis=0)
        total[total == 0] = np.nan
        return total

    def average(self, numbers: NDArray[Any]) -> Floats:
        """Of a number for each item."""
        return np.asarray(np.einsum("kn,kn->n", numbers, self.weights, dtype=float) / self.total)

    def mapped(self, function: Callable[[Floats], Floats]) -> Floats:
        """A function of each item's value."""
        with np.errstate(divide="ignore"):
            table = function(np.arange(self.values.max(initial=0) + 1.0))
        table[~np.isfinite(table)] = 0  # at the 0 of items that do not count
        return table.take(self.values)

    def expect(self, function: Callable[[Floats], Floats]) -> Floats:
        return self.average(self.mapped(function))

    def moment(self, order: int) -> Floats:
        return self.average(power(self.values - self.mean, order))

    @cached_property
    def masses(self) -> NDArray[Any]:
        """For each item, the weight of all that have its value."""
        return totals_by_value(self.values, self.weights)

    @cached_property
    def _probabilities(self) -> Floats:
        """Of each item's outcome."""
        probabilities = self.masses / self.total
        if self._outcomes is not None:
            probabilities /= self._outcomes
        return probabilities

    @cached_property
    def entropy(self) -> Floats:
        return 0.0 - self.average(np.log2(np.maximum(self._probabilities, 1e-300)))

    @cached_property
    def energy(self) -> Floats:
        return self.average(self._probabilities)

    @property
    def peak(self) -> Floats:
        return np.asarray(self._probabilities.max(axis=0))


def totals_by_value(values: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """For each item, the sum of the weights of those in its column that have the same value."""
    if len(values) <= _COMPARED and weights.dtype == bool:
        counts = np.zeros(values.shape, np.uint8)
        for value, weight in zip(values, weights, strict=True):
            same = values == value
            same &= weight
            counts += same.view(np.uint8)
        return counts
    count, columns = values.shape
    # With the item's place in the low digits, one plain sort brings equal values together and tells where they were.
    keys = np.sort(values.T.astype(np.int64, order="C") << 20 | np.arange(count), axis=1)
    places = ((keys & (2**20 - 1)) * columns + np.arange(columns)[:, None]).ravel()
    starts = np.flatnonzero(np.diff(keys >> 20, prepend=-1))
    totals = np.empty(values.size)
    sums = np.add.reduceat(weights.take(places), starts, dtype=float)
    totals[places] = np.repeat(sums, np.diff(starts, append=values.size))
    return totals.reshape(values.shape)


def power(values: Floats, order: int) -> Floats:
    """The second, third or fourth, by multiplying: NumPy's own is twenty times slower beyond the square."""
    result = values * values
    if order == 3:
        result *= values
    if order == 4:
        result *= result
    return result


def ratio(above: Any, below: Any, otherwise: float, least: float = 0) -> Floats:
    """``otherwise`` where the divisor is no more than ``least`` in size."""
    small = np.abs(below) <= least
    return np.where(small, otherwise, above / np.where(small, 1.0, below))
