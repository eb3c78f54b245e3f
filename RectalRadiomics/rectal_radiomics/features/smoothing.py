"""Smoothing within slices to a resolution that every scanner reaches."""

from dataclasses import replace

import numpy as np

from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.separable import along, from_taps
from rectal_radiomics.imaging.grids import bounding_box, widened
from rectal_radiomics.imaging.morphology import shrunk

_PIXEL_SD = 1 / np.sqrt(8 * np.log(2))
"""The blur that an image has already, in pixels: a point is taken to spread over one pixel at half its height."""
_REACH_SDS = 4
_SLAB_VOXELS = 200_000
"""Smoothed at a time, which bounds memory."""
_RIM_WEIGHT = 0.05
"""The outermost voxels hold some of their surroundings, and more of them on a scanner that blurs more."""
_OUTSIDE_WEIGHT = 1e-6
"""Lets a voxel far from the region keep its value."""


def smoothed(patch: Patch, millimetres: float, across: int) -> Patch:
    """With a Gaussian blur of this SD in all. Only the region is averaged, so that no bright fat seeps into it."""
    axes = [axis for axis in range(3) if axis != across]
    variances = (millimetres / patch.grid.spacing) ** 2 - _PIXEL_SD**2
    sds = np.sqrt(variances.clip(0)) * (np.arange(3) != across)
    box = bounding_box(patch.mask)
    assert box is not None
    box = widened(box, (_REACH_SDS * sds + 1) * (sds > 0), patch.mask.shape)
    image = patch.raw.astype(float)
    matrices = {axis: _gaussian(box[axis].stop - box[axis].start, sds[axis]) for axis in axes if sds[axis]}
    slabs = min(patch.mask[box].size // _SLAB_VOXELS + 1, patch.mask[box].shape[across])
    for slab, mask in zip(*(np.array_split(each[box], slabs, across) for each in (image, patch.mask)), strict=True):
        weights = _RIM_WEIGHT * mask + shrunk(mask, axes)
        sums = slab * weights
        for axis, matrix in matrices.items():
            sums, weights = along(sums, matrix, axis), along(weights, matrix, axis)
        slab[...] = (sums + _OUTSIDE_WEIGHT * slab) / (weights + _OUTSIDE_WEIGHT)
    return replace(patch, raw=image)


def _gaussian(size: int, sd: float) -> Array:
    reach = min(int(_REACH_SDS * sd + 1), size)
    steps = np.arange(-reach, reach + 1)
    kernel = np.exp(-0.5 * (steps / sd) ** 2)
    taps = np.arange(size)[:, None] + steps
    return from_taps(taps.clip(0, size - 1), kernel / kernel.sum() * ((taps >= 0) & (taps < size)), size)
