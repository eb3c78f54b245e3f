"""Which filter makes which image."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from rectal_radiomics.features.filters.laplacian import laplacian
from rectal_radiomics.features.filters.patterns import patterns_2d, patterns_3d
from rectal_radiomics.features.filters.pointwise import POINT_FILTERS, gradient, point_filtered
from rectal_radiomics.features.filters.wavelets import wavelet_bands
from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.plan import Image
from rectal_radiomics.imaging.grids import Box


def filtered(patch: Patch, box: Box, images: list[Image]) -> Iterator[tuple[Image, Array]]:
    """One image at a time, to keep memory low."""
    for (kind, _), group in groupby(images, lambda image: (image.kind, image.depth)):
        alike = list(group)
        if kind == "Wavelet":
            yield from wavelet_bands(patch, box, alike)
        elif kind == "LBP3D":
            parts = patterns_3d(patch, box, alike[0].settings)
            yield from ((image, parts[image.band]) for image in alike)
        else:
            yield from ((image, _one(patch, box, image)) for image in alike)


def why_not_filtered(patch: Patch, image: Image) -> str | None:
    """ITK's recursive Gaussian needs four voxels along an axis, and pyradiomics also one more than sigma spans."""
    if image.kind not in ("LoG", "LoG2D"):
        return None
    for axis in image.axes:
        size, needed = patch.raw.shape[axis], max(4, int(np.ceil(image.sigma / patch.grid.spacing[axis])) + 1)
        if size < needed:
            return f"LoG at {image.sigma:g} mm needs {needed} slices or voxels along each axis, and there are {size}"
    return None


def _one(patch: Patch, box: Box, image: Image) -> Array:
    if image.kind == "Original":
        return patch.intensities(box)
    if image.kind in POINT_FILTERS:
        return point_filtered(patch, box, image.kind)
    if image.kind == "Gradient":
        return gradient(patch, box, image.settings.gradientUseSpacing)
    if image.kind == "LBP2D":
        return patterns_2d(patch, box, image.settings)
    return laplacian(patch, box, image)
