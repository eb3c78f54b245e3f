"""The texture matrices of one discretised image. Their axis for slices has length 1 unless they are per slice."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.texture.lattice import Lattice, Offset
from rectal_radiomics.features.texture.zones import zones

Counts = NDArray[np.intp]


class Texture:
    def __init__(self, lattice: Lattice, levels: NDArray[np.intp], per_slice: bool) -> None:
        self.lattice = lattice
        self.levels = levels
        self.count = int(levels.max())
        self.slices = int(lattice.slices.max()) + 1 if per_slice else 1
        self.spread = lattice.spread(levels, np.min_scalar_type(self.count))
        self._rows = levels - 1 + (lattice.slices * self.count if per_slice else 0)
        """Each voxel's row in the matrices of all slices, stacked."""
        self._equal: dict[int, NDArray[np.bool_]] = {}

    def pairs(self, offsets: list[Offset]) -> Counts:
        """Co-occurrences, shaped (offset, slice, level, level of the voxel one offset further)."""
        counts = np.empty((len(offsets), self.slices, self.count, self.count + 1), np.intp)
        starts, cells = self._rows * (self.count + 1), np.empty_like(self._rows)
        for matrix, offset in zip(counts, offsets, strict=True):
            np.add(starts, self.spread[self.lattice.shift(offset) :].take(self.lattice.places), out=cells)
            matrix.flat = np.bincount(cells, minlength=matrix.size)
        return counts[..., 1:]  # level 0 lies outside the region

    def runs(self, offsets: list[Offset]) -> Counts:
        """Shaped (offset, slice, level, length - 1). All runs are followed together, a voxel at a time."""
        size, rows = self.spread.size, self._histogram.size
        shifts = np.array([self.lattice.shift(offset) for offset in offsets])
        equal = np.concatenate([self.equal(shift) for shift in shifts])
        fronts, cells = [], []
        for n, shift in enumerate(shifts):
            second = np.flatnonzero(self.equal(shift)[shift:] > self.equal(shift)[:-shift])
            cells.append(self._spread_rows[shift:].take(second) + np.intp(n * rows))
            fronts.append(second + (n * size + shift))
        front, cell, steps = np.concatenate(fronts), np.concatenate(cells), np.repeat(shifts, rows)
        reaching = []  # how many runs reach a length of 2, 3 and so on
        while cell.size:
            reaching.append(np.bincount(cell, minlength=steps.size))
            front += steps.take(cell)
            going = np.flatnonzero(equal.take(front))
            front, cell = front.take(going), cell.take(going)
        at_least = np.array([np.tile(self._histogram, len(offsets)) - sum(reaching), *reaching])
        exactly = -np.diff(at_least, axis=0, append=0)
        return exactly.T.reshape(len(offsets), self.slices, self.count, -1)

    def zones(self) -> tuple[Counts, Counts]:
        """Counts shaped (slice, level, size), and the sizes that occur."""
        voxels, sizes = zones(self.lattice, self.equal)
        occurs = np.bincount(sizes) > 0
        columns = np.cumsum(occurs) - 1
        return self._tally(self._rows.take(voxels), columns.take(sizes)), np.flatnonzero(occurs)

    def dependence(self, distances: tuple[int, ...], tolerance: int) -> Counts:
        """Shaped (slice, level, number of neighbours within the tolerance)."""
        offsets = self.lattice.offsets(distances)
        alike = np.zeros(self.spread.size, np.min_scalar_type(2 * len(offsets)))
        for offset in offsets:
            shift = self.lattice.shift(offset)
            shared = not tolerance and max(map(abs, offset)) == 1
            pairs = (self.equal(shift) if shared else self._alike(shift, tolerance)).view(np.uint8)
            alike += pairs
            alike[shift:] += pairs[:-shift]
        return self._tally(self._rows, alike.take(self.lattice.places))

    def tones(self, distances: tuple[int, ...]) -> tuple[Counts, NDArray[Any]]:
        """Per level, its voxel count and those voxels' summed distance from their neighbours' mean level."""
        neighbours = self.lattice.neighbour_counts(distances)
        differences = self.levels * neighbours
        differences -= self.lattice.neighbour_sums(self.spread, distances)
        differences /= np.maximum(neighbours, 1)
        return self._histogram, np.bincount(self._rows, np.abs(differences, out=differences))

    def equal(self, shift: int) -> NDArray[np.bool_]:
        """Where a voxel of the region has the same level as the one a shift further."""
        if shift not in self._equal:
            self._equal[shift] = self._alike(shift, 0)
        return self._equal[shift]

    def _alike(self, shift: int, tolerance: int) -> NDArray[np.bool_]:
        here, there = self.spread[:-shift], self.spread[shift:]
        alike = np.zeros(self.spread.size, bool)
        if tolerance:
            alike[:-shift] = (np.maximum(here, there) - np.minimum(here, there) <= tolerance) & (there > 0)
        else:
            np.equal(here, there, out=alike[:-shift])
        alike &= self.lattice.inside
        return alike

    @cached_property
    def _histogram(self) -> Counts:
        return np.bincount(self._rows, minlength=self.slices * self.count)

    @cached_property
    def _spread_rows(self) -> NDArray[Any]:
        if self.slices == 1:
            return self.spread - 1
        return self.lattice.spread(self._rows, np.min_scalar_type(self.slices * self.count))

    def _tally(self, rows: Counts, columns: NDArray[Any]) -> Counts:
        width = int(columns.max()) + 1
        counts = np.bincount(rows * width + columns, minlength=self.slices * self.count * width)
        return counts.reshape(self.slices, self.count, width)
