"""A region laid out in one flat padded array, where a step in any direction is a fixed shift."""

from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

Offset = tuple[int, ...]

MERGED: Offset = (0, 0, 0)
"""The direction of a matrix that sums all the others."""

_KEPT_PLACES = 25_000_000
"""How many voxels' worth of line orders are kept for the next image: 200 MB."""


@cache
def offsets_at(distances: tuple[int, ...], step: int, flat_axis: int | None) -> tuple[Offset, ...]:
    offsets = []
    for offset in product(range(-max(distances), max(distances) + 1), repeat=3):
        leaves_the_slice = flat_axis is not None and offset[flat_axis] != 0
        if offset > (0, 0, 0) and max(map(abs, offset)) in distances and not leaves_the_slice:
            offsets.append(tuple(step * part for part in offset))
    return tuple(offsets)


class Lattice:
    """What depends on the mask alone, and is shared by all filtered images."""

    def __init__(self, mask: NDArray[np.bool_], reach: int, flat_axis: int | None) -> None:
        self.flat_axis = flat_axis
        self._mask = mask
        self._reach = [0 if axis == flat_axis else reach for axis in range(3)]
        padded = np.pad(mask, [(0, extra) for extra in self._reach])
        self._strides = (padded.shape[1] * padded.shape[2], padded.shape[2], 1)
        self.inside = np.pad(padded.ravel(), self.shift(tuple(self._reach)))
        self.places = np.flatnonzero(self.inside)
        """Where each of the region's voxels lies, in the order of ``image[mask]``."""
        self._neighbours: dict[tuple[int, ...], NDArray[np.float64]] = {}
        self._lines: dict[Offset, NDArray[np.intp]] = {}
        self._crossed: dict[Offset, bool] = {}

    def shift(self, offset: Offset) -> int:
        return offset[0] * self._strides[0] + offset[1] * self._strides[1] + offset[2]

    def offsets(self, distances: tuple[int, ...] = (1,), step: int = 1) -> list[Offset]:
        """One of each two opposite steps to the neighbours at these chessboard distances."""
        return list(offsets_at(distances, step, self.flat_axis))

    def lines(self, offset: Offset) -> NDArray[np.intp]:
        """The region's places line by line along an offset, with one outside place before and after each stretch."""
        if offset in self._lines:
            return self._lines[offset]
        shift = self.shift(offset)
        length = -(-self.inside.size // shift)
        visited = np.zeros(length * shift, bool)
        visited[: self.inside.size] = self.inside
        visited[shift : self.inside.size] |= self.inside[:-shift]
        visited[0] = True
        order = np.flatnonzero(visited.reshape(length, shift).T)  # each column is a chain of steps
        order = order * shift - order // length * (length * shift - 1)
        if (len(self._lines) + 1) * order.size <= _KEPT_PLACES:
            self._lines[offset] = order
        return order

    def spread(self, values: NDArray[Any], dtype: Any) -> NDArray[Any]:
        """A value per voxel put in its place, with 0 outside the region."""
        spread = np.zeros(self.inside.size, dtype)
        spread[self.places] = values
        return spread

    @cached_property
    def slices(self) -> NDArray[np.intp]:
        """Each voxel's slice, counting only those that the region touches."""
        return np.unique(np.nonzero(self._mask)[self.flat_axis or 0], return_inverse=True)[1]

    @cached_property
    def voxels_by_slice(self) -> list[NDArray[np.intp]]:
        return np.split(np.argsort(self.slices, kind="stable"), np.cumsum(np.bincount(self.slices))[:-1])

    def neighbour_sums(self, spread: NDArray[Any], distances: tuple[int, ...]) -> NDArray[Any]:
        """For each voxel, the sum over its neighbours: a shell is one box less the next smaller one."""
        widest = int(spread.max()) * (2 * max(distances) + 1) ** 3
        spread = spread.astype(np.min_scalar_type(widest), copy=False)
        shells = (self._box_sums(spread, radius) - self._box_sums(spread, radius - 1) for radius in set(distances))
        return np.asarray(sum(shells)).take(self.places)

    def neighbour_counts(self, distances: tuple[int, ...]) -> NDArray[np.float64]:
        if distances not in self._neighbours:
            self._neighbours[distances] = self.neighbour_sums(self.inside.view(np.uint8), distances).astype(float)
        return self._neighbours[distances]

    def is_crossed(self, offset: Offset) -> bool:
        """Whether any line of such steps meets the region twice."""
        if offset not in self._crossed:
            shift = self.shift(offset)
            crossed = bool((self.inside[:-shift] & self.inside[shift:]).any())
            if not crossed:
                voxels, axis = np.argwhere(self._mask), np.flatnonzero(offset)[0]
                lines = voxels - np.outer(voxels[:, axis] // offset[axis], offset)
                crossed = len(np.unique(lines, axis=0)) < len(voxels)
            self._crossed[offset] = crossed
        return self._crossed[offset]

    def _box_sums(self, spread: NDArray[Any], radius: int) -> NDArray[Any]:
        for stride, reach in zip(self._strides, self._reach, strict=True):
            if reach and radius:
                line, spread = spread, spread.copy()
                for shift in range(stride, (radius + 1) * stride, stride):
                    spread[shift:] += line[:-shift]
                    spread[:-shift] += line[shift:]
        return spread
