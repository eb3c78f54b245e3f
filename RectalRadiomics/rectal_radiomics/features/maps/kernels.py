"""The kernels around some voxels, as arrays shaped (place in the kernel, kernel). Level 0 is outside."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import totals_by_value
from rectal_radiomics.features.settings import LocalSettings
from rectal_radiomics.features.texture.lattice import Offset, offsets_at

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Links:
    """The places of a kernel that lie one offset apart."""

    starts: list[int]
    ends: list[int]


@dataclass(frozen=True)
class Groups:
    """Runs, zones or dependences: the size of each, at the one place that stands for it."""

    sizes: NDArray[Any]
    counted: Flags


class Window:
    """The shape of a kernel: a cube, or a square within a slice."""

    def __init__(self, radius: int, flat_axis: int | None) -> None:
        self.radii = [radius] * 3
        if flat_axis is not None:
            self.radii[flat_axis] = 0
        self.steps = list(product(*(range(-radius, radius + 1) for radius in self.radii)))
        self._places = {step: place for place, step in enumerate(self.steps)}
        self._links: dict[Offset, Links] = {}

    def links(self, offset: Offset) -> Links:
        """In an order that follows each line from its start."""
        if offset not in self._links:
            links = self._links[offset] = Links([], [])
            for start, (z, y, x) in enumerate(self.steps):
                end = self._places.get((z + offset[0], y + offset[1], x + offset[2]))
                if end is not None:
                    links.starts.append(start)
                    links.ends.append(end)
        return self._links[offset]


@dataclass(frozen=True, eq=False)
class Kernels:
    """What a feature class is given for a map.

    Attributes:
        window: The kernels' shape.
        places: Where their voxels lie in the two flat images.
        image: Intensities, with NaN outside.
        image_levels: Grey levels, with 0 outside.
        level_count: The highest level in the whole region.
        spacing: Millimetres along each axis.
        settings: The protocol's settings for this image and class.
    """

    window: Window
    places: NDArray[np.intp]
    image: NDArray[np.float64]
    image_levels: NDArray[Any]
    level_count: int
    spacing: NDArray[np.float64]
    settings: LocalSettings

    @cached_property
    def values(self) -> NDArray[np.float64]:
        return self.image.take(self.places)

    @cached_property
    def levels(self) -> NDArray[Any]:
        return self.image_levels.take(self.places)

    @cached_property
    def inside(self) -> Flags:
        return np.asarray(self.levels > 0)

    def offsets(self, distances: tuple[int, ...] = (1,), step: int = 1) -> list[Offset]:
        """Those that fit within a kernel."""
        every = offsets_at(distances, step, self.settings.flat_axis)
        return [offset for offset in every if self.window.links(offset).starts]

    def runs(self, offset: Offset) -> Groups:
        """None counts in a kernel whose voxels never share a line, as in pyradiomics."""
        links = self.window.links(offset)
        lengths = np.ones(self.levels.shape, np.uint8)
        last, seen = self.inside.copy(), self.inside.copy()
        crossed = np.zeros(self.levels.shape[1], bool)
        for start, end in zip(links.starts, links.ends, strict=True):
            same = self.levels[start] == self.levels[end]
            lengths[end] += lengths[start] * same
            last[start] &= ~same
            crossed |= seen[start] & self.inside[end]
            seen[end] |= seen[start]
        return Groups(lengths, last & crossed)

    def zones(self) -> Groups:
        """Each voxel takes the lowest label among its equal neighbours, until none changes."""
        own = np.arange(len(self.levels), dtype=np.int16)[:, None]
        labels = np.repeat(own, self.levels.shape[1], axis=1)
        joins = []
        for links in map(self.window.links, self.offsets()):
            apart = (self.levels[links.starts] != self.levels[links.ends]) * np.int16(len(own))
            joins.append((links, apart))
        before = None
        while before != labels.sum():
            before = labels.sum()
            for links, apart in joins:
                labels[links.ends] = np.minimum(labels[links.ends], labels[links.starts] + apart)
                labels[links.starts] = np.minimum(labels[links.starts], labels[links.ends] + apart)
        return Groups(totals_by_value(labels, self.inside).astype(np.uint16), (labels == own) & self.inside)

    def dependence(self) -> Groups:
        """A voxel with its neighbours in the kernel that lie within ``gldm_a`` levels of it."""
        sizes = np.ones(self.levels.shape, np.uint16)
        for links in map(self.window.links, self.offsets(self.settings.distances)):
            here, there = self.levels[links.starts], self.levels[links.ends]
            lower = np.minimum(here, there)
            alike = (np.maximum(here, there) - lower <= self.settings.gldm_a) & (lower > 0)
            sizes[links.starts] += alike
            sizes[links.ends] += alike
        return Groups(sizes, self.inside)

    def tone_differences(self) -> NDArray[np.float64]:
        """Each voxel's distance from the mean level of its neighbours in the kernel; 0 without any."""
        adjacent = np.zeros((len(self.levels),) * 2, np.float32)
        for links in map(self.window.links, self.offsets(self.settings.distances)):
            adjacent[links.starts, links.ends] = adjacent[links.ends, links.starts] = 1
        counts = (adjacent @ self.inside.astype(np.float32)).astype(float)
        sums = adjacent @ self.levels.astype(np.float32)
        return np.asarray(np.abs(self.levels * counts - sums) / np.maximum(counts, 1) * self.inside)
