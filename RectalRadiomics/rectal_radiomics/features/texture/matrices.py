"""The texture matrices of one discretised image. Their axis for slices has length 1 unless they are per slice."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.texture.lattice import Lattice, Offset
from rectal_radiomics.features.texture.zones import zones

Counts = NDArray[np.intp]

_DIRECTIONS = 13
"""Pairs and runs share this many; pairs at longer distances have many more, and use each once."""


class Texture:
    def __init__(self, lattice: Lattice, levels: NDArray[np.intp], per_slice: bool) -> None:
        self.lattice = lattice
        self.levels = levels
        self.count = int(levels.max())
        self.spread = lattice.spread(levels, np.min_scalar_type(self.count))
        self.slices = 1
        self._rows = levels - 1
        """Each voxel's row in the matrices of all slices, stacked."""
        if per_slice:
            self.slices = int(lattice.slices.max()) + 1
            self._rows += lattice.slices * self.count
        self._lines: dict[Offset, tuple[NDArray[Any], NDArray[Any]]] = {}
        self._equal: dict[int, NDArray[np.bool_]] = {}

    def pairs(self, offsets: list[Offset]) -> NDArray[np.int32]:
        """Co-occurrences, shaped (offset, slice, level, level of the voxel one offset further)."""
        side = self.count + 1
        counts = np.empty((len(offsets), (self.slices * self.count + 1) * side), np.int32)
        for matrix, offset in zip(counts, offsets, strict=True):
            levels, rows = self._along(offset)
            cells = np.multiply(rows[:-1], side, dtype=np.min_scalar_type(matrix.size))
            cells += levels[1:]
            matrix[:] = np.bincount(cells, minlength=matrix.size)
        # The first row and column are for the outside.
        return counts[:, side:].reshape(len(offsets), self.slices, self.count, side)[..., 1:]

    def runs(self, offsets: list[Offset]) -> Counts:
        """Shaped (offset, slice, level, length - 1)."""
        rows_in_all = self._histogram.size
        tallies = []
        for offset in offsets:
            levels, rows = self._along(offset)
            repeats = levels[1:] == levels[:-1]
            ends = np.flatnonzero(repeats[1:] != repeats[:-1])
            first, last = ends[::2], ends[1::2]
            tallies.append(np.bincount((last - first) * rows_in_all + rows.take(last) - 1))
        longest = max(tally.size - 1 for tally in tallies) // rows_in_all + 1 or 1
        counts = np.zeros((len(offsets), longest, rows_in_all), np.intp)
        for matrix, tally in zip(counts, tallies, strict=True):
            matrix.ravel()[: tally.size] = tally
        # Most runs are single voxels. They are not searched for, but are what the longer ones leave.
        counts[:, 0] = self._histogram - np.arange(1, longest + 1) @ counts
        return counts.transpose(0, 2, 1).reshape(len(offsets), self.slices, self.count, longest)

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
        return self.lattice.spread(self._rows + 1, np.min_scalar_type(self.slices * self.count))

    def _along(self, offset: Offset) -> tuple[NDArray[Any], NDArray[Any]]:
        """The levels line by line, and their rows counted from 1; both are 0 between stretches of the region."""
        if offset in self._lines:
            return self._lines[offset]
        order = self.lattice.lines(offset)
        levels = self.spread.take(order)
        lines = levels, levels if self.slices == 1 else self._spread_rows.take(order)
        if len(self._lines) < _DIRECTIONS:
            self._lines[offset] = lines
        return lines

    def _tally(self, rows: Counts, columns: NDArray[Any]) -> Counts:
        width = int(columns.max()) + 1
        counts = np.bincount(rows * width + columns, minlength=self.slices * self.count * width)
        return counts.reshape(self.slices, self.count, width)
