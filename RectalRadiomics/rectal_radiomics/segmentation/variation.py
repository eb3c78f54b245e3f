"""A second reading of a contour, for the ICC filter and for a prediction's contour uncertainty."""

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.grids import canonical, carry_mask, crop
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.segmentation.arrays import box_around, signed_depth

SHIFT_MM = 1.5
"""The standard deviation of the edge's movement, which gives a rectal tumour a Dice of 0.80 to 0.88."""
SMOOTHNESS_MM = 5.0
VOLUME_SPREAD = 0.08
"""The standard deviation of the relative change in volume."""


def vary_contour(mask: Volume, seed: int) -> Volume:
    """Move a mask's edge smoothly in and out. The volume is unbiased; a contour on one slice stays on that slice."""
    if not mask.array.any():
        return mask
    upright = canonical(mask.with_array(mask.array.astype(bool, copy=False)))
    spacing = upright.grid.spacing
    margins = 3 * SHIFT_MM / spacing
    if upright.array.any(axis=(1, 2)).sum() == 1:
        margins[0] = 0
    near = crop(upright, box_around(upright.array, margins))
    if near.array.all():
        return mask

    rng = np.random.default_rng(seed)
    count = round(np.count_nonzero(near.array) * (1 + VOLUME_SPREAD * np.clip(rng.normal(), -3, 3)))
    depth = signed_depth(near.array, spacing)
    # A reader does not misplace a small lesion by as much as its own thickness.
    shift = min(SHIFT_MM, float(depth[near.array].mean()))
    score = (depth + shift * _smooth_field(rng, near.array.shape, spacing)).ravel()
    kth = max(score.size - count, 0)
    varied = near.with_array((score >= np.partition(score, kth)[kth]).reshape(near.array.shape))
    return carry_mask(varied, mask.grid)


def _smooth_field(
    rng: np.random.Generator, shape: tuple[int, ...], spacing: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Gaussian noise of unit variance that is as smooth in millimetres on any grid."""
    kernels = []
    for size, step in zip(shape, spacing, strict=True):
        positions = np.arange(size) * step / SMOOTHNESS_MM
        kernel = np.exp(-0.5 * (positions[:, None] - np.arange(-2, positions[-1] + 3)) ** 2)
        kernels.append(kernel / np.linalg.norm(kernel, axis=1, keepdims=True))
    knots = rng.standard_normal([kernel.shape[1] for kernel in kernels])
    return np.asarray(np.einsum("abc,ka,jb,ic->kji", knots, *kernels, optimize=True))
