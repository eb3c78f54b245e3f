"""The built-in engine: pyradiomics' values from NumPy, and the studies' own definitions."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.catalogue import ANGLES, DIRECTIONAL, FAMILIES, PYRADIOMICS_IMAGE_TYPES, SHAPES
from rectal_radiomics.features.definitions.firstorder import Intensities
from rectal_radiomics.features.definitions.shape import Shape
from rectal_radiomics.features.filters import filtered
from rectal_radiomics.features.patch import Array
from rectal_radiomics.features.plan import Request
from rectal_radiomics.features.region import Region
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.features.texture.discretisation import discretise
from rectal_radiomics.features.texture.lattice import Lattice, Offset
from rectal_radiomics.features.texture.matrices import Texture
from rectal_radiomics.features.texture.stacks import STACKS, Stacks


def lacks(request: Request) -> str | None:
    """The name of what this engine cannot do for a request."""
    if request.image.kind in PYRADIOMICS_IMAGE_TYPES:
        return f"the image type '{request.image.kind}'"
    if request.family == "glcm" and not request.settings.symmetricalGLCM:
        return "'symmetricalGLCM: false'"
    if request.family in DIRECTIONAL and request.settings.weightingNorm not in (None, "no_weighting"):
        return f"'weightingNorm: {request.settings.weightingNorm}'"
    return None


def compute(region: Region, requests: list[Request]) -> dict[str, float]:
    values: dict[str, float] = {}
    by_image = defaultdict(list)
    for request in requests:
        if request.family in SHAPES:
            values |= shape_values(region.outline, region.sampled.grid.spacing, request)
        else:
            by_image[request.image.name].append(request)
    lattices = cache(lambda reach, flat_axis: Lattice(region.mask, reach, flat_axis))
    for image, array in filtered(region.sampled, region.box, [own[0].image for own in by_image.values()]):
        measured = _Measured(region.pick(array), float(region.sampled.grid.spacing.prod()), lattices)
        alike = defaultdict(list)
        for request in by_image[image.name]:
            alike[request.family, request.settings].append(request)
        for same_matrices in alike.values():
            values.update(measured.features(same_matrices))
    return values


def shape_values(mask: NDArray[np.bool_], spacing: Array, request: Request) -> dict[str, float]:
    """From a mask cropped to its bounding box."""
    if request.family == "shape2D":
        across = request.settings.force2Ddimension
        mask, spacing = mask.squeeze(across), np.delete(spacing, across)
    shape, formulas = Shape(mask, spacing), FAMILIES[request.family].formulas
    return {
        name: float(formulas[feature](shape)) for name, feature in zip(request.names, request.features, strict=True)
    }


class _Measured:
    """One image's values in the region, with the grey levels and neighbour maps that its classes share."""

    def __init__(self, values: Array, voxel_volume: float, lattices: Callable[[int, int | None], Lattice]) -> None:
        self._values, self._voxel_volume, self._lattices = values, voxel_volume, lattices
        self._levels: dict[object, NDArray[np.intp]] = {}
        self._textures: dict[object, Texture] = {}

    def features(self, requests: list[Request]) -> Iterator[tuple[str, float]]:
        """For requests that differ only in their features and in how directions are summarised."""
        family, settings = requests[0].family, requests[0].settings
        formulas = FAMILIES[family].formulas
        wanted = list(dict.fromkeys(feature for request in requests for feature in request.features))
        directions: list[Offset] = []
        columns = [np.empty((len(wanted), 0))]
        for offsets, stack in self._stacks(family, settings):
            directions += offsets
            columns.append(np.reshape([formulas[feature](stack) for feature in wanted], (len(wanted), -1)))
        table = np.concatenate(columns, axis=1)
        for request in requests:
            summary = dict(zip(wanted, _summarised(table, directions, request).tolist(), strict=True))
            yield from zip(request.names, map(summary.__getitem__, request.features), strict=True)

    def _stacks(self, family: str, settings: Settings) -> Stacks:
        if family == "firstorder":
            values = self._values.astype(float, copy=False)
            yield [], Intensities(values, self._voxel_volume, settings.voxelArrayShift, lambda: self._binned(settings))
        else:
            yield from STACKS[family](self._texture(settings), settings)

    def _binned(self, settings: Settings) -> NDArray[np.intp]:
        key = settings.binWidth, settings.binCount
        if key not in self._levels:
            self._levels[key] = discretise(self._values, settings)
        return self._levels[key]

    def _texture(self, settings: Settings) -> Texture:
        lattice = self._lattices(max(settings.distances) * settings.step, settings.flat_axis)
        key = lattice, settings.binWidth, settings.binCount, settings.perSlice
        if key not in self._textures:
            if settings.perSlice and settings.binCount:
                levels = np.empty(self._values.size, np.intp)
                for voxels in lattice.voxels_by_slice:
                    levels[voxels] = discretise(self._values[voxels], settings)
            else:
                levels = self._binned(settings)
            self._textures[key] = Texture(lattice, levels, settings.perSlice)
        return self._textures[key]


def _summarised(table: Array, directions: list[Offset], request: Request) -> Array:
    """From a value per feature and matrix to a value per feature."""

    def mean(chosen: Array) -> Array:
        return np.asarray(chosen.mean(axis=1)) if chosen.size else np.full(len(table), np.nan)

    if request.summary == "mean":
        return mean(table)
    steps = np.sign(np.delete(np.reshape(directions, (-1, 3)), request.settings.force2Ddimension, axis=1))
    angles = ANGLES if request.summary == "sd" else [request.summary]
    values = np.array([mean(table[:, (steps == ANGLES[angle]).all(axis=1)]) for angle in angles])
    return np.asarray(values.std(axis=0) if request.summary == "sd" else values[0])
