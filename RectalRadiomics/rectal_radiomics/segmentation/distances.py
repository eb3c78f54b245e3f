"""Distances to a region's edge, in millimetres."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from rectal_radiomics.imaging.grids import Box, bounding_box

Mask = NDArray[np.bool_]
Field = NDArray[np.float32]


def signed_depth(mask: Mask, spacing: ArrayLike) -> Field:
    """The distance from each voxel's centre to the faces of a mask that is neither empty nor full; negative outside."""
    return _gap(~mask, np.asarray(spacing)) - _gap(mask, np.asarray(spacing))


def _gap(target: Mask, spacing: NDArray[np.float64]) -> Field:
    nearest = ndimage.distance_transform_edt(~target, spacing, return_distances=False, return_indices=True)
    squared = np.zeros(target.shape, np.float32)
    for found, own, step in zip(nearest, np.indices(target.shape, np.int32, sparse=True), spacing, strict=True):
        squared += (np.maximum(np.abs(found - own).astype(np.float32) - 0.5, 0) * float(step)) ** 2
    return np.sqrt(squared)


def box_around(mask: Mask, margins: ArrayLike) -> Box:
    """The box around a mask that is not empty, with margins in voxels where the array has room for them."""
    box = bounding_box(mask)
    assert box is not None
    return tuple(
        slice(max(span.start - margin, 0), min(span.stop + margin, size))
        for span, margin, size in zip(box, np.ceil(margins).astype(int).tolist(), mask.shape, strict=True)
    )
