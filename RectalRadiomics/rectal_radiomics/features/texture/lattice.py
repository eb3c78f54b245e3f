"""A region laid out in one flat padded array, where a step in any direction is a fixed shift.

Most of that array lies outside the region, so work is done on *slots*: the few neighbouring places that are fetched
together, wherever one of them is inside. The levels one step away from every slot are then one cheap gather.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

Offset = tuple[int, ...]

MERGED: Offset = (0, 0, 0)
"""The direction of a matrix that sums all the others."""

_TOGETHER = 4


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
        self._reach = [reach * (axis != flat_axis) for axis in range(3)]
        depth, height, width = (size + extra for size, extra in zip(mask.shape, self._reach, strict=True))
        self._strides = (height * width, width, 1)
        self._margin = 2 * self.shift(tuple(self._reach))
        self._groups = -(-depth * height * width // _TOGETHER)
        self._flat = np.zeros(self._groups * _TOGETHER + 2 * self._margin, bool)
        box = self._flat[self._margin : self._margin + depth * height * width].reshape(depth, height, width)
        box[: mask.shape[0], : mask.shape[1], : mask.shape[2]] = mask
        self._places = np.flatnonzero(self._flat)
        self._used = np.flatnonzero(self._grouped(self._flat, 0).view(f"u{_TOGETHER}") != 0)
        self.inside = self.gather(self._flat)
        """Whether each slot is in the region."""
        self._neighbours: dict[tuple[int, ...], NDArray[Any]] = {}
        self._crossed: dict[Offset, bool] = {}

    def shift(self, offset: Offset) -> int:
        return offset[0] * self._strides[0] + offset[1] * self._strides[1] + offset[2]

    def shifts(self, offsets: Sequence[Offset]) -> tuple[int, ...]:
        return tuple(map(self.shift, offsets))

    def offsets(self, distances: tuple[int, ...] = (1,), step: int = 1) -> list[Offset]:
        """One of each two opposite steps to the neighbours at these chessboard distances."""
        return list(offsets_at(distances, step, self.flat_axis))

    def spread(self, values: NDArray[Any], dtype: Any) -> NDArray[Any]:
        """The flat array, from a value for each voxel in the order of ``image[mask]``; 0 outside the region."""
        spread = np.zeros(self._flat.size, dtype)
        spread[self._places] = values.astype(dtype, copy=False)
        return spread

    def gather(self, spread: NDArray[Any], shift: int = 0) -> NDArray[Any]:
        """For each slot, the value that lies a shift further."""
        return self._grouped(spread, shift).take(self._used, axis=0, mode="wrap").ravel()

    def gather_each(self, spread: NDArray[Any], shifts: Sequence[int]) -> NDArray[Any]:
        """Shaped (shift, slot)."""
        gathered = np.empty((len(shifts), self._used.size, _TOGETHER), spread.dtype)
        for shift, row in zip(shifts, gathered, strict=True):
            self._grouped(spread, shift).take(self._used, 0, row, "wrap")
        return gathered.reshape(len(shifts), -1)

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """Of each slot in the flat array."""
        return np.repeat(self._used * _TOGETHER + self._margin, _TOGETHER) + (
            np.arange(self.inside.size) & _TOGETHER - 1
        )

    @cached_property
    def slots(self) -> NDArray[np.intp]:
        """At each of those places, its slot."""
        slots = np.empty(self._flat.size, np.intp)
        slots[self.places] = np.arange(self.inside.size)
        return slots

    @cached_property
    def slices(self) -> NDArray[np.intp]:
        """Each voxel's slice, counting only those that the region touches."""
        return np.unique(np.nonzero(self._mask)[self.flat_axis or 0], return_inverse=True)[1]

    @cached_property
    def voxels_by_slice(self) -> list[NDArray[np.intp]]:
        return np.split(np.argsort(self.slices, kind="stable"), np.cumsum(np.bincount(self.slices))[:-1])

    def neighbour_sums(self, spread: NDArray[Any], highest: int, distances: tuple[int, ...]) -> NDArray[Any]:
        """For each slot, the sum over its neighbours: a shell is one box less the next smaller one."""
        spread = spread.astype(np.min_scalar_type(highest * (2 * max(distances) + 1) ** 3), copy=False)
        sums = np.zeros(self.inside.size, spread.dtype)
        for radius in set(distances):
            sums += self.gather(self._box_sums(spread, radius)) - self.gather(self._box_sums(spread, radius - 1))
        return sums

    def neighbour_counts(self, distances: tuple[int, ...]) -> NDArray[Any]:
        if distances not in self._neighbours:
            self._neighbours[distances] = self.neighbour_sums(self._flat.view(np.uint8), 1, distances)
        return self._neighbours[distances]

    def is_crossed(self, offset: Offset) -> bool:
        """Whether any line of such steps meets the region twice."""
        if offset not in self._crossed:
            crossed = bool((self.inside & self.gather(self._flat, self.shift(offset))).any())
            if not crossed:
                voxels, axis = np.argwhere(self._mask), np.flatnonzero(offset)[0]
                lines = voxels - np.outer(voxels[:, axis] // offset[axis], offset)
                crossed = len(np.unique(lines, axis=0)) < len(voxels)
            self._crossed[offset] = crossed
        return self._crossed[offset]

    def _grouped(self, spread: NDArray[Any], shift: int) -> NDArray[Any]:
        start = self._margin + shift
        return spread[start : start + self._groups * _TOGETHER].reshape(-1, _TOGETHER)

    def _box_sums(self, spread: NDArray[Any], radius: int) -> NDArray[Any]:
        for stride, reach in zip(self._strides, self._reach, strict=True):
            if reach and radius:
                line, spread = spread, spread.copy()
                for shift in range(stride, (radius + 1) * stride, stride):
                    spread[shift:] += line[:-shift]
                    spread[:-shift] += line[shift:]
        return spread
