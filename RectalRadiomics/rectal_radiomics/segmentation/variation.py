"""A second reading of a contour, for the ICC filter and for a prediction's contour uncertainty."""

from collections.abc import Callable

import numpy as np

from rectal_radiomics.imaging.grids import canonical, carry_mask, crop, resample
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.segmentation.arrays import Field, Floats, blur, box_around, ramp, signed_depth

SHIFT_MM = 1.5
"""The standard deviation of the edge's movement, which alone gives a rectal tumour a Dice of 0.80 to 0.88."""
SMOOTHNESS_MM = 5.0
VOLUME_SPREAD = 0.08
"""The standard deviation of the relative change in volume."""


def contour_varier(mask: Volume, image: Volume | None = None) -> Callable[[int], Volume]:
    """For each seed, the mask with its edge moved smoothly in and out. Volume is unbiased, and one slice stays one.

    Given the image that it was drawn on, the edge moves most where it is hard to see, and takes in little of what
    plainly does not belong, such as gas or fat beside a tumour. Without it, every variation is more mixed in signal.
    """
    if not mask.array.any():
        return lambda _: mask
    upright = canonical(mask.with_array(mask.array.astype(bool, copy=False)))
    spacing = upright.grid.spacing
    margins = 3 * SHIFT_MM / spacing
    if upright.array.any(axis=(1, 2)).sum() == 1:
        margins[0] = 0
    near = crop(upright, box_around(upright.array, margins))
    if near.array.all():
        return lambda _: mask

    depth = signed_depth(near.array, spacing)
    # A reader does not misplace a small lesion by as much as its own thickness.
    shift = min(SHIFT_MM, float(depth[near.array].mean()))
    barrier, freedom = np.zeros_like(depth), np.ones_like(depth)
    if image is not None:
        foreign = _foreign(near, image)
        # How plain the nearest stretch of edge is. What lies behind a plain edge is out of reach too.
        rim = (depth < 0) & (depth > -max(1.0, float(spacing[1:].max())))
        plain = blur(foreign * rim, 2 / spacing) / (blur(rim, 2 / spacing) + 1e-9)
        barrier = blur(np.maximum(foreign, plain * (depth < -1)), (0, *(0.8 / spacing[1:])))
        freedom[...] = 1.7 - 0.7 * plain
    reachable = near.array | (barrier < 0.8)

    def vary(seed: int) -> Volume:
        rng = np.random.default_rng(seed)
        count = round(np.count_nonzero(near.array) * (1 + VOLUME_SPREAD * np.clip(rng.normal(), -3, 3)))
        movement = shift * _smooth_field(rng, near.array.shape, spacing) * freedom - 3.5 * shift * barrier
        score = (depth + movement).ravel()
        kth = max(score.size - count, 0)
        varied = (score >= np.partition(score, kth)[kth]).reshape(depth.shape) & reachable
        return carry_mask(near.with_array(varied), mask.grid)

    return vary


def _foreign(mask: Volume, image: Volume) -> Field:
    """From 0 to 1, how plainly each voxel outside a mask differs from what is inside it."""
    signal = np.nan_to_num(resample(image, mask.grid).array.astype(np.float32), posinf=0, neginf=0)
    signal = blur(signal, (0, *(0.5 / mask.grid.spacing[1:])))
    low, middle, high = np.percentile(signal[mask.array], (16, 50, 84)).tolist()
    return ramp(np.abs(signal - middle) / max((high - low) / 2, 1e-20), 2, 3.5) * ~mask.array


def _smooth_field(rng: np.random.Generator, shape: tuple[int, ...], spacing: Floats) -> Floats:
    """Gaussian noise of unit variance that is as smooth in millimetres on any grid."""
    kernels = []
    for size, step in zip(shape, spacing, strict=True):
        positions = np.arange(size) * step / SMOOTHNESS_MM
        kernel = np.exp(-0.5 * (positions[:, None] - np.arange(-2, positions[-1] + 3)) ** 2)
        kernels.append(kernel / np.linalg.norm(kernel, axis=1, keepdims=True))
    knots = rng.standard_normal([kernel.shape[1] for kernel in kernels])
    return np.asarray(np.einsum("abc,ka,jb,ic->kji", knots, *kernels, optimize=True))
