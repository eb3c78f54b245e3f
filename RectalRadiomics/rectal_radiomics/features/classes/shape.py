"""Shape features of a 3D region, and of a region on one slice."""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.classes import surface
from rectal_radiomics.features.distributions import Floats
from rectal_radiomics.features.registry import FeatureClass, register


class Shape:
    """From a mask cropped to its bounding box. In 2D, ``content`` is an area and ``boundary`` a perimeter."""

    def __init__(self, mask: NDArray[np.bool_], spacing: Floats) -> None:
        self.mask = np.zeros(np.add(mask.shape, 2), bool)
        self.mask[(slice(1, -1),) * mask.ndim] = mask
        self.spacing = spacing
        self.counted = np.count_nonzero(mask) * float(np.prod(spacing))

    @cached_property
    def _mesh(self) -> tuple[float, float]:
        if self.mask.ndim == 2:
            return surface.squares(self.mask, self.spacing)
        return surface.cubes(self.mask, self.spacing)

    @property
    def content(self) -> float:
        return self._mesh[0]

    @property
    def boundary(self) -> float:
        return self._mesh[1]

    @cached_property
    def vertices(self) -> surface.Vertices:
        return surface.Vertices(self.mask, self.spacing)

    @cached_property
    def axes(self) -> Floats:
        """Lengths of the principal axes, longest first."""
        variances = np.linalg.eigvalsh(_covariance(self.mask) * np.outer(self.spacing, self.spacing))[::-1]
        return 4 * np.sqrt(np.where(variances > 1e-12 * variances[0], variances, 0))  # one slice has no thickness

    @cached_property
    def hull(self) -> Any:
        from scipy.spatial import ConvexHull

        return ConvexHull(self.vertices.outermost())

    @property
    def sphericity(self) -> float:
        if self.mask.ndim == 2:
            return float(2 * np.sqrt(np.pi * self.content) / self.boundary)
        return float(np.cbrt(36 * np.pi * self.content**2) / self.boundary)


def _covariance(mask: NDArray[np.bool_]) -> Floats:
    """Of the voxels' indices, from the mask's shadow on the plane of each two axes."""
    covariance = np.empty((mask.ndim, mask.ndim))
    for first, second in combinations(range(mask.ndim), 2):
        others = tuple({*range(mask.ndim)} - {first, second})
        shadow = mask.view(np.uint8).sum(axis=others, dtype=np.uint16) / np.count_nonzero(mask)
        rows, columns = shadow.sum(axis=1), shadow.sum(axis=0)
        y, x = (np.arange(each.size) - each @ np.arange(each.size) for each in (rows, columns))
        covariance[first, first], covariance[second, second] = rows @ y**2, columns @ x**2
        covariance[first, second] = covariance[second, first] = y @ shadow @ x
    return covariance


Formulas = dict[str, Callable[[Shape], Any]]

_AXES: Formulas = {
    "Elongation": lambda s: s.axes[1] / s.axes[0],
    "MajorAxisLength": lambda s: s.axes[0],
    "MinorAxisLength": lambda s: s.axes[1],
    "Sphericity": lambda s: s.sphericity,
}

DEFAULT_3D: Formulas = _AXES | {
    "Flatness": lambda s: s.axes[2] / s.axes[0],
    "LeastAxisLength": lambda s: s.axes[2],
    "Maximum2DDiameterColumn": lambda s: s.vertices.diameter_within_planes(1),
    "Maximum2DDiameterRow": lambda s: s.vertices.diameter_within_planes(2),
    "Maximum2DDiameterSlice": lambda s: s.vertices.diameter_within_planes(0),
    "Maximum3DDiameter": lambda s: s.vertices.diameter(),
    "MeshVolume": lambda s: s.content,
    "SurfaceArea": lambda s: s.boundary,
    "SurfaceVolumeRatio": lambda s: s.boundary / s.content,
    "VoxelVolume": lambda s: s.counted,
}

ON_REQUEST_2D: Formulas = {"SphericalDisproportion": lambda s: 1 / s.sphericity}

ON_REQUEST_3D: Formulas = ON_REQUEST_2D | {
    "Compactness1": lambda s: s.content / (np.sqrt(np.pi) * s.boundary**1.5),
    "Compactness2": lambda s: 36 * np.pi * s.content**2 / s.boundary**3,
}

ADDED_3D: Formulas = {
    "Convexity": lambda s: s.content / s.hull.volume,
    "Irregularity": lambda s: s.boundary / s.hull.area,
}

DEFAULT_2D: Formulas = _AXES | {
    "MaximumDiameter": lambda s: s.vertices.diameter(),
    "MeshSurface": lambda s: s.content,
    "Perimeter": lambda s: s.boundary,
    "PerimeterSurfaceRatio": lambda s: s.boundary / s.content,
    "PixelSurface": lambda s: s.counted,
}

EXTENTS = frozenset(
    {"MeshVolume", "VoxelVolume", "SurfaceArea", "MeshSurface", "PixelSurface", "Perimeter"}
    | {name for name in DEFAULT_3D | DEFAULT_2D if "Diameter" in name}
)

register(FeatureClass("shape", dict(sorted(DEFAULT_3D.items())), ON_REQUEST_3D, ADDED_3D, "shape", extents=EXTENTS))
register(
    FeatureClass("shape2D", dict(sorted(DEFAULT_2D.items())), ON_REQUEST_2D, kind="shape", extents=EXTENTS, planar=True)
)
