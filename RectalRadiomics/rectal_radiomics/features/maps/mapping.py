"""The maps of one region on one image."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.engines.builtin import summarised, wanted_formulas
from rectal_radiomics.features.filters.images import filtered
from rectal_radiomics.features.maps.kernels import Kernels, Window
from rectal_radiomics.features.measurement import computable, why_collapsed
from rectal_radiomics.features.patch import Array
from rectal_radiomics.features.plan import Request, narrowed, plan
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.features.region import Region, TooSmall, find_region
from rectal_radiomics.features.sample import Sample
from rectal_radiomics.features.settings import MapSettings
from rectal_radiomics.imaging.grids import widened, window
from rectal_radiomics.imaging.volume import Grid, Volume


@dataclass(frozen=True, eq=False)
class Map:
    volume: Volume
    values: Array
    """The numbers within the region."""


MapOutcome = Map | str
"""A map, or why there is none."""

_ITEMS = 60_000
"""Voxels of kernels worked on at a time, so that they stay in the cache."""
_FEWEST_KERNELS = 256
MAX_VALUES = 100_000_000
"""Voxels times features of one class, which are held together."""


def map_region(
    source: Source, mask: Volume, sequence: str, extraction: Extraction, names: Collection[str], options: MapSettings
) -> Iterator[tuple[str, MapOutcome]]:
    """The named features' maps, a few at a time. They lie in patient space, on the features' own grid."""
    for feature_set in extraction.sets_for(sequence):
        requests = []
        for request in narrowed(plan(feature_set), names):
            if request.feature_class.prepare_map:
                requests.append(request)
            else:
                yield from dict.fromkeys(request.names, f"{request.family} describes the whole region").items()
        if not requests:
            continue
        try:
            region = find_region(source, source.region(mask, feature_set.setting), feature_set.setting)
        except TooSmall as small:
            for request in requests:
                yield from dict.fromkeys(request.names, str(small)).items()
            continue
        requests, reasons = computable(region, requests, why_collapsed(region, feature_set))
        yield from reasons.items()
        yield from _maps(region, requests, options, source.image.synthetic)


def _maps(
    region: Region, requests: list[Request], options: MapSettings, synthetic: bool
) -> Iterator[tuple[str, MapOutcome]]:
    patch = region.sampled
    box = widened(region.box, options.kernelRadius, patch.mask.shape)
    centres = np.zeros(patch.mask.shape, bool)
    centres[region.box] = region.mask
    centres = read = centres[box]
    if not options.maskedKernel:
        read = np.ones_like(centres)
        patch = replace(patch, mask=np.ones_like(patch.mask))
    own = window(patch.grid, box)
    grid = Grid(own.shape, region.given.placement @ own.affine)

    by_image: dict[str, list[Request]] = defaultdict(list)
    for request in requests:
        by_image[request.image.name].append(request)
    for image, array in filtered(patch, box, [each[0].image for each in by_image.values()]):
        alike = defaultdict(list)
        for request in by_image[image.name]:
            alike[request.family, request.settings].append(request)
        for (_, settings), same_matrices in alike.items():
            sample = Sample(array[read], read, patch.grid.spacing, settings)
            for name, values in _values(sample, centres, same_matrices, options.kernelRadius).items():
                voxels = np.full(centres.shape, np.nan if options.initValue is None else options.initValue)
                voxels[centres] = values
                if np.isnan(values).all():
                    yield name, "no kernel holds enough of the region for this feature"
                else:
                    yield name, Map(Volume(voxels, grid, synthetic), values[~np.isnan(values)])


def _values(sample: Sample, centres: NDArray[np.bool_], requests: list[Request], radius: int) -> dict[str, Array]:
    """Each feature at each centre, for requests that differ only in features and in how directions are summarised."""
    formulas, prepare = wanted_formulas(requests), requests[0].feature_class.prepare_map
    assert prepare is not None
    if np.count_nonzero(centres) * sum(len(request.features) for request in requests) > MAX_VALUES:
        cause = f"The {requests[0].label} maps would hold more than {MAX_VALUES // 10**6} million values"
        raise InputError(cause, "name fewer features, or use a coarser resampledPixelSpacing.")
    parts = defaultdict(list)
    for kernels in _kernels(sample, centres, radius):
        directions, matrices = [], []
        for stack in prepare(kernels):
            directions += stack.directions
            empty = stack.content.empty if stack.directions else False
            matrices.append(np.where(empty, np.nan, [formula(stack.content) for formula in formulas.values()]))
        table = np.reshape(matrices, (len(matrices), len(formulas), kernels.places.shape[1])).swapaxes(0, 1)
        for request in requests:
            summary = dict(zip(formulas, summarised(table, directions, request, skip_empty=True), strict=True))
            for name, feature in zip(request.names, request.features, strict=True):
                parts[name].append(summary[feature])
    return {name: np.concatenate(own) for name, own in parts.items()}


def _kernels(sample: Sample, centres: NDArray[np.bool_], radius: int) -> Iterator[Kernels]:
    settings = sample.settings
    # A kernel must have room for the pairs of a longer step.
    shape = Window(max(radius, settings.step), settings.flat_axis)
    padding = [(each, each) for each in shape.radii]
    inside = np.pad(sample.mask, padding)
    levels = sample.texture.levels if settings.perSlice else sample.levels
    count = int(levels.max())
    image, image_levels = np.full(inside.shape, np.nan), np.zeros(inside.shape, np.min_scalar_type(count))
    image[inside], image_levels[inside] = sample.values, levels

    shifts = np.array(shape.steps) @ [inside.shape[1] * inside.shape[2], inside.shape[2], 1]
    places = np.flatnonzero(np.pad(centres, padding))
    size = max(_ITEMS // len(shifts), _FEWEST_KERNELS)
    for start in range(0, places.size, size):
        around = shifts[:, None] + places[start : start + size]
        yield Kernels(shape, around, image, image_levels, count, sample.spacing, settings)
