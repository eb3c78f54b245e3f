"""What a feature class is given: one image's values in one region."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.settings import LocalSettings
from rectal_radiomics.features.texture.counting import Counts, tally
from rectal_radiomics.features.texture.discretisation import discretise
from rectal_radiomics.features.texture.lattice import Lattice, Offset
from rectal_radiomics.features.texture.matrices import Texture


@dataclass(frozen=True)
class Stack:
    """What a class's formulas take. Each gives a value for every matrix in it, and the feature is their mean."""

    content: Any
    directions: list[Offset] = field(default_factory=list)
    """One for each matrix, where they have directions."""


@dataclass(frozen=True, eq=False)
class Sample:
    """An original or filtered image within a region, after normalisation and resampling.

    Attributes:
        values: The intensity of each of the region's voxels, in the order of ``image[mask]``.
        mask: The region, cropped to its bounding box.
        spacing: Millimetres along each axis of the mask.
        settings: The protocol's settings for this image and class.
    """

    values: NDArray[Any]
    mask: NDArray[np.bool_]
    spacing: NDArray[np.float64]
    settings: LocalSettings
    of_region: dict[object, Lattice] = field(default_factory=dict, repr=False)
    of_image: dict[object, Any] = field(default_factory=dict, repr=False)
    """What has been worked out so far, shared with the samples of the same region, and of the same image."""

    @property
    def levels(self) -> NDArray[np.intp]:
        """Each voxel's grey level, from 1."""
        key = self.settings.binWidth, self.settings.binCount
        if key not in self.of_image:
            self.of_image[key] = discretise(self.values, self.settings)
        levels: NDArray[np.intp] = self.of_image[key]
        return levels

    @property
    def level_counts(self) -> Counts:
        """How many voxels have each level, from 1."""
        key = "counts", self.settings.binWidth, self.settings.binCount
        if key not in self.of_image:
            self.of_image[key] = tally(self.levels, int(self.levels.max()) + 1)[1:]
        counts: Counts = self.of_image[key]
        return counts

    @property
    def texture(self) -> Texture:
        """The source of co-occurrence, run, zone and neighbourhood matrices."""
        settings, lattice = self.settings, self._lattice()
        key = lattice, settings.binWidth, settings.binCount, settings.perSlice
        if key not in self.of_image:
            self.of_image[key] = self._new_texture(lattice)
        texture: Texture = self.of_image[key]
        return texture

    def _lattice(self) -> Lattice:
        reach = max(self.settings.distances) * self.settings.step
        key = reach, self.settings.flat_axis
        if key not in self.of_region:
            self.of_region[key] = Lattice(self.mask, reach, self.settings.flat_axis)
        return self.of_region[key]

    def _new_texture(self, lattice: Lattice) -> Texture:
        if not self.settings.perSlice:
            return Texture(lattice, self.levels, self.level_counts)
        if not self.settings.binCount:
            return Texture(lattice, self.levels, None)
        levels = np.empty(self.values.size, np.intp)
        for voxels in lattice.voxels_by_slice:
            levels[voxels] = discretise(self.values[voxels], self.settings)
        return Texture(lattice, levels, None)


def occupied(offsets: list[Offset], counts: NDArray[Any]) -> Stack:
    """From counts shaped (offset, slice, row, column) to one stack of the matrices that hold anything."""
    held = counts.max(axis=(2, 3)) > 0
    directions = [offsets[n] for n in np.nonzero(held)[0]]
    if held.all():
        return Stack(counts.reshape(-1, *counts.shape[2:]), directions)
    return Stack(counts[held], directions)
