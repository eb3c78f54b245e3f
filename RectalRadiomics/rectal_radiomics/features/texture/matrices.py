"""The texture matrices of one discretised image. Their axis for slices has length 1 unless they are per slice."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.texture.counting import Counts, Indices, table, tally, where_true
from rectal_radiomics.features.texture.lattice import Lattice, Offset
from rectal_radiomics.features.texture.zones import zone_sizes

BATCH = 13
"""Offsets worked on at a time: all of those to a voxel's nearest neighbours."""


class Texture:
    def __init__(self, lattice: Lattice, levels: NDArray[np.intp], histogram: Counts | None) -> None:
        """From each voxel's level, and how many have each. Without that count, the matrices are per slice."""
        self.lattice = lattice
        self.levels = levels
        self.count = int(levels.max())
        self._spread = lattice.spread(levels, np.min_scalar_type(self.count + 1))
        self._own = lattice.gather(self._spread)
        self._unlike_outside = self._own + ~lattice.inside * self._own.dtype.type(self.count + 1)
        self.slices = 1
        self._rows = self._own
        """Each slot's row in the matrices of all slices, stacked. Row 0 is for the outside."""
        if histogram is None:
            self.slices = int(lattice.slices.max()) + 1
            self._rows = lattice.gather(lattice.spread(levels + lattice.slices * self.count, np.uint32))
        self._height = self.slices * self.count + 1
        self._histogram = tally(self._rows, self._height)[1:] if histogram is None else histogram
        self._further = lru_cache(1)(partial(lattice.gather_each, self._spread))
        self._equal: dict[tuple[int, ...], NDArray[np.bool_]] = {}
        self._equal_counts: dict[Offset, Counts] = {}

    def pairs(self, offsets: list[Offset]) -> Counts:
        """Co-occurrences, shaped (offset, slice, level, level of the voxel one offset further)."""
        side = self.count + 1
        # With few levels, one count of the combinations serves several offsets.
        together = 1
        while self._height * side ** (together + 1) <= self._own.size // 4:
            together += 1
        dtype = np.min_scalar_type(self._height * side**together)
        further = self._further(self.lattice.shifts(offsets))
        firsts = self._rows.astype(dtype) * dtype.type(side)
        counts = np.empty((len(offsets), self.slices, self.count, self.count), np.int32)
        for start in range(0, len(offsets), together):
            some = further[start : start + together]
            cells = firsts + some[0]
            for levels in some[1:]:
                cells *= dtype.type(side)
                cells += levels
            combinations = tally(cells, self._height * side ** len(some))
            for number in range(len(some)):
                matrix = combinations.reshape(self._height, side**number, side, -1)
                if len(some) > 1:
                    matrix = np.einsum("rajb->rj", matrix)
                counts[start + number] = matrix.reshape(-1, side)[1:, 1:].reshape(counts.shape[1:])
        diagonals = counts.diagonal(axis1=2, axis2=3).reshape(len(offsets), -1).copy()
        self._equal_counts.update(zip(offsets, diagonals, strict=True))
        return counts

    def runs(self, offsets: list[Offset]) -> Counts:
        """Shaped (offset, slice, level, length - 1)."""
        # By length, how many runs are at least that long. Those of one and two voxels are not searched for: they
        # are what the longer ones leave of the voxels, and of the pairs of equal neighbours.
        longer = self._runs_reaching(self.lattice.shifts(offsets))
        counts = np.zeros((len(longer) + 2, len(offsets), self._height - 1), np.int32)
        counts[2:] = longer
        equal_pairs = self._equal_pairs(offsets)
        counts[1] = equal_pairs - longer.sum(axis=0)
        counts[0] = self._histogram - equal_pairs
        counts[:-1] -= counts[1:]
        return counts.transpose(1, 2, 0).reshape(len(offsets), self.slices, self.count, -1)

    def zones(self) -> tuple[Counts, Indices]:
        """Counts shaped (slice, level, size), and the sizes that occur."""
        slots, sizes = zone_sizes(self.lattice, self._equals(self.lattice.shifts(self.lattice.offsets()))[1])
        occurs = np.zeros(sizes.max() + 1, bool)
        occurs[sizes] = True
        occurring = np.flatnonzero(occurs)
        columns = np.zeros(occurs.size, np.uint16)
        columns[occurring] = np.arange(occurring.size)
        return self._by_slice(self._rows.take(slots), columns.take(sizes), occurring.size), occurring

    def dependence(self, distances: tuple[int, ...], tolerance: int) -> Counts:
        """Shaped (slice, level, number of neighbours within the tolerance)."""
        shifts = self.lattice.shifts(self.lattice.offsets(distances))
        alike = np.zeros(self._own.size, np.min_scalar_type(2 * len(shifts)))
        for start in range(0, len(shifts), BATCH):
            alike += self._alike(shifts[start : start + BATCH], tolerance).view(np.uint8).sum((0, 1), np.uint8)
        return self._by_slice(self._rows, alike, int(alike.max()) + 1)

    def tones(self, distances: tuple[int, ...]) -> tuple[Counts, NDArray[Any]]:
        """Per level, its voxel count and those voxels' summed distance from their neighbours' mean level."""
        neighbours = self.lattice.neighbour_counts(distances)
        sums = self.lattice.neighbour_sums(self._spread, self.count, distances)
        own = np.multiply(self._own, neighbours, dtype=sums.dtype)
        differences = (np.maximum(own, sums) - np.minimum(own, sums)).astype(float)
        differences /= np.maximum(neighbours, 1)
        sums = np.zeros(self._height)
        np.add.at(sums, self._rows.astype(np.intp), differences)
        return self._histogram, sums[1:]

    def _equals(self, shifts: tuple[int, ...]) -> NDArray[np.bool_]:
        """Whether each slot is in the region, with the level that lies a shift ahead, and behind: (2, shift, slot)."""
        if shifts not in self._equal:
            equal = np.empty((2, len(shifts), self._own.size), bool)
            np.equal(self._further(shifts), self._unlike_outside, out=equal[0])
            np.equal(self._behind(shifts, 1), self._unlike_outside, out=equal[1])
            self._equal = {shifts: equal}  # runs, zones and dependence mostly ask for the same
        return self._equal[shifts]

    def _behind(self, shifts: tuple[int, ...], steps: int) -> NDArray[Any]:
        return self.lattice.gather_each(self._spread, [-steps * shift for shift in shifts])

    def _alike(self, shifts: tuple[int, ...], tolerance: int) -> NDArray[np.bool_]:
        if not tolerance:
            return self._equals(shifts)
        there = np.array([self._further(shifts), self._behind(shifts, 1)])
        return np.asarray((np.maximum(self._own, there) - np.minimum(self._own, there) <= tolerance) & (there > 0))

    def _equal_pairs(self, offsets: list[Offset]) -> Counts:
        """Shaped (offset, row - 1). They are the co-occurrence matrices' diagonals, if those have been counted."""
        if all(offset in self._equal_counts for offset in offsets):
            return np.array([self._equal_counts[offset] for offset in offsets])
        ahead, _ = self._equals(self.lattice.shifts(offsets))
        return np.array([tally(self._rows.take(where_true(equal)), self._height)[1:] for equal in ahead])

    def _runs_reaching(self, shifts: tuple[int, ...]) -> Counts:
        """How many runs have a third voxel, a fourth and so on, shaped (length - 3, shift, row - 1)."""
        ahead, behind = self._equals(shifts)
        is_second = self._behind(shifts, 2) != self._own
        is_second &= ahead
        is_second &= behind
        seconds = where_true(is_second.ravel())
        numbers = seconds // self._own.size
        seconds -= numbers * self._own.size
        # A run's kind is its shift and row, which tell its step and level.
        kinds = numbers * self._height + self._rows.take(seconds)
        steps = np.repeat(shifts, self._height)
        levels = np.tile((np.arange(self._height) - 1) % self.count + 1, len(shifts)).astype(self._spread.dtype)
        places = self.lattice.places.take(seconds) + steps.take(kinds)
        reaching = []
        while kinds.size:
            reaching.append(tally(kinds, steps.size))
            places += steps.take(kinds, mode="wrap")
            going = (self._spread.take(places, mode="wrap") == levels.take(kinds, mode="wrap")).nonzero()[0]
            kinds, places = kinds.take(going, mode="wrap"), places.take(going, mode="wrap")
        return np.array(reaching, np.int32).reshape(-1, len(shifts), self._height)[..., 1:]

    def _by_slice(self, rows: NDArray[Any], columns: NDArray[Any], width: int) -> Counts:
        return table(rows, columns, self._height, width)[1:].reshape(self.slices, self.count, width)
