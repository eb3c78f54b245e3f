"""The built-in engine: pyradiomics' values from NumPy, and the studies' own definitions."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.catalogue import ANGLES
from rectal_radiomics.features.classes.shape import Shape
from rectal_radiomics.features.distributions import ratio
from rectal_radiomics.features.filters.images import filtered
from rectal_radiomics.features.patch import Array
from rectal_radiomics.features.plan import Request
from rectal_radiomics.features.region import Region
from rectal_radiomics.features.sample import Sample
from rectal_radiomics.features.texture.lattice import Lattice, Offset

# Once it has freed a block this large, glibc keeps freed memory instead of paging it in again for every array.
np.empty(31 * 2**20, np.uint8)


def compute(region: Region, requests: list[Request]) -> dict[str, float]:
    values: dict[str, float] = {}
    by_image = defaultdict(list)
    for request in requests:
        if request.feature_class.kind == "shape":
            values |= shape_values(region.outline, region.sampled.grid.spacing, request)
        else:
            by_image[request.image.name].append(request)
    of_region: dict[object, Lattice] = {}
    for image, array in filtered(region.sampled, region.box, [own[0].image for own in by_image.values()]):
        picked = region.pick(array)
        of_image: dict[object, Any] = {}
        alike = defaultdict(list)
        for request in by_image[image.name]:
            alike[request.family, request.settings].append(request)
        for (_, settings), same_matrices in alike.items():
            sample = Sample(picked, region.mask, region.sampled.grid.spacing, settings, of_region, of_image)
            values.update(_features(sample, same_matrices))
    return values


def shape_values(mask: NDArray[np.bool_], spacing: Array, request: Request) -> dict[str, float]:
    """From a mask cropped to its bounding box."""
    if request.feature_class.planar:
        across = request.settings.force2Ddimension
        mask, spacing = mask.squeeze(across), np.delete(spacing, across)
    shape, formulas = Shape(mask, spacing), request.feature_class.formulas
    return {
        name: float(formulas[feature](shape)) for name, feature in zip(request.names, request.features, strict=True)
    }


def _features(sample: Sample, requests: list[Request]) -> Iterator[tuple[str, float]]:
    """For requests that differ only in their features and in how directions are summarised."""
    formulas = wanted_formulas(requests)
    directions: list[Offset] = []
    columns = [np.empty((len(formulas), 0))]
    for stack in requests[0].feature_class.prepare(sample):
        directions += stack.directions
        results = [formula(stack.content) for formula in formulas.values()]
        columns.append(np.empty((len(formulas), np.size(results[0]))))
        for row, result in enumerate(results):
            columns[-1][row] = result
    table = np.concatenate(columns, axis=1)
    for request in requests:
        summary = dict(zip(formulas, summarised(table, directions, request).tolist(), strict=True))
        for name, feature in zip(request.names, request.features, strict=True):
            yield name, summary[feature]


def wanted_formulas(requests: list[Request]) -> dict[str, Callable[[Any], Any]]:
    """Those that any of these requests of one class names."""
    formulas = requests[0].feature_class.formulas
    wanted: dict[str, Callable[[Any], Any]] = {}
    for request in requests:
        wanted |= {feature: formulas[feature] for feature in request.features}
    return wanted


def summarised(table: Array, directions: list[Offset], request: Request, skip_empty: bool = False) -> Array:
    """From values shaped (feature, matrix, ...) to one over all matrices. ``skip_empty`` leaves NaN out of means."""
    if request.summary == "mean":
        return _means(table, skip_empty)
    steps = np.sign(np.delete(np.reshape(directions, (-1, 3)), request.settings.force2Ddimension, axis=1))
    by_angle = {angle: _means(table[:, (steps == step).all(axis=1)], skip_empty) for angle, step in ANGLES.items()}
    if request.summary == "sd":
        return np.asarray(np.std(list(by_angle.values()), axis=0))
    return by_angle[request.summary]


def _means(table: Array, skip_empty: bool) -> Array:
    if skip_empty:
        known = ~np.isnan(table)
        return ratio(table.sum(axis=1, where=known), known.sum(axis=1), np.nan)
    return np.asarray(table.sum(axis=1) / (table.shape[1] or np.nan))
