"""The built-in engine: pyradiomics' values from NumPy, and the studies' own definitions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.catalogue import ANGLES, PYRADIOMICS_IMAGE_TYPES
from rectal_radiomics.features.classes.shape import Shape
from rectal_radiomics.features.filters import filtered
from rectal_radiomics.features.patch import Array
from rectal_radiomics.features.plan import Request
from rectal_radiomics.features.region import Region
from rectal_radiomics.features.sample import Sample
from rectal_radiomics.features.texture.lattice import Lattice, Offset


def lacks(request: Request) -> str | None:
    """The name of what this engine cannot do for a request."""
    if request.image.kind in PYRADIOMICS_IMAGE_TYPES:
        return f"the image type '{request.image.kind}'"
    if request.family == "glcm" and not request.settings.symmetricalGLCM:
        return "'symmetricalGLCM: false'"
    if request.feature_class.directional and request.settings.weightingNorm not in (None, "no_weighting"):
        return f"'weightingNorm: {request.settings.weightingNorm}'"
    return None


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
    feature_class = requests[0].feature_class
    formulas = feature_class.formulas
    wanted: dict[str, Any] = {}
    for request in requests:
        wanted |= {feature: formulas[feature] for feature in request.features}
    directions: list[Offset] = []
    columns = [np.empty((len(wanted), 0))]
    for stack in feature_class.prepare(sample):
        directions += stack.directions
        columns.append(np.reshape([formula(stack.content) for formula in wanted.values()], (len(wanted), -1)))
    table = np.concatenate(columns, axis=1)
    for request in requests:
        summary = dict(zip(wanted, _summarised(table, directions, request).tolist(), strict=True))
        for name, feature in zip(request.names, request.features, strict=True):
            yield name, summary[feature]


def _summarised(table: Array, directions: list[Offset], request: Request) -> Array:
    """From a value per feature and matrix to a value per feature."""
    if request.summary == "mean":
        return _row_means(table)
    steps = np.sign(np.delete(np.reshape(directions, (-1, 3)), request.settings.force2Ddimension, axis=1))
    by_angle = {angle: _row_means(table[:, (steps == step).all(axis=1)]) for angle, step in ANGLES.items()}
    if request.summary == "sd":
        return np.asarray(np.std(list(by_angle.values()), axis=0))
    return by_angle[request.summary]


def _row_means(table: Array) -> Array:
    if not table.size:
        return np.full(len(table), np.nan)
    return np.asarray(table.mean(axis=1))
