"""Following an outline from slice to slice, by the motion of the image's pattern between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rectal_radiomics.segmentation.appearance import contrast_with
from rectal_radiomics.segmentation.arrays import (
    Field,
    Floats,
    Mask,
    along_axes,
    blur,
    blur_matrices,
    by_slice,
    interpolated,
)

_WINDOW = 2.0
"""In working pixels: the patch whose motion is measured."""
_FAINT = 0.0007
"""The squared gradient below which the expected motion counts for more than the image's."""
_SIZE_POWER = 0.6
"""How much more a large outline is trusted than a small one. At a tip, the pattern changes too fast to follow."""

_BLURS = (1.0, 0.4)
_FASTEST_MM = 6.0


@dataclass(frozen=True)
class _Motion:
    """Pixels moved between each slice and the next."""

    down: Field
    right: Field


def tracked_shift(image: Field, depth: Field, outlines: Mapping[int, Mask], pixel_mm: float) -> Field:
    """Millimetres by which the surface lies outside the one that ``depth`` expects.

    Each step's surprise is added up from the outlines on either side, and the two sums are blended, so that the shift
    vanishes on both.
    """
    shift = np.zeros_like(depth)
    if min(depth.shape[1:]) < 3:
        return shift
    contrast = contrast_with(image, depth > 0)
    for low, high in pairwise(sorted(outlines)):
        if high - low > 1:
            run = slice(low, high + 1)
            upward, downward = _summed_surprises(contrast[run], depth[run], pixel_mm)
            way = np.linspace(0, 1, high - low + 1)
            from_low = (1 - way) * outlines[low].sum() ** _SIZE_POWER
            from_high = way * outlines[high].sum() ** _SIZE_POWER
            shift[run] = upward + by_slice(from_high / (from_low + from_high)) * (downward - upward)
    return blur(shift, (0, 1.5, 1.5))


def _summed_surprises(image: Field, depth: Field, pixel_mm: float) -> tuple[Field, Field]:
    """How much further than expected the surface has moved out since the first slice, and since the last."""
    smooth = blur(depth, (0, 1.5, 1.5))
    slope_down, slope_right = np.gradient((smooth[1:] + smooth[:-1]) / 2, axis=(1, 2))
    growth = np.clip(np.diff(smooth, axis=0), -_FASTEST_MM, _FASTEST_MM)
    speed = -growth / (slope_down**2 + slope_right**2 + 0.1 * pixel_mm**2)
    window = (0, _WINDOW, _WINDOW)
    expected = _Motion(blur(speed * slope_down, window), blur(speed * slope_right, window))
    motion = _optical_flow(image, expected)
    surprise = (expected.down - motion.down) * slope_down + (expected.right - motion.right) * slope_right

    upward, downward = np.zeros((2, *depth.shape), np.float32)
    for k in range(len(surprise)):
        upward[k + 1] = _fetched(upward[k, None], -motion.down[k], -motion.right[k])[0] + surprise[k]
    for k in reversed(range(len(surprise))):
        downward[k] = _fetched(downward[k + 1, None], motion.down[k], motion.right[k])[0] - surprise[k]
    return upward, downward


def _optical_flow(image: Field, expected: _Motion) -> _Motion:
    """The Lucas-Kanade method, drawn towards the expected motion where the image shows none."""
    window = blur_matrices(expected.down.shape, (0, _WINDOW, _WINDOW))
    motion = expected
    for width in _BLURS:
        smooth = blur(image, (0, width, width))
        below = _fetched(smooth[:-1], -motion.down / 2, -motion.right / 2)
        above = _fetched(smooth[1:], motion.down / 2, motion.right / 2)
        dy, dx = np.gradient((below + above) / 2, axis=(1, 2))
        residual = dy * (motion.down - expected.down) + dx * (motion.right - expected.right) - (above - below)
        yy = along_axes(dy * dy, window) + _FAINT
        xx = along_axes(dx * dx, window) + _FAINT
        xy = along_axes(dx * dy, window)
        pull_down = along_axes(dy * residual, window)
        pull_right = along_axes(dx * residual, window)
        determinant = yy * xx - xy**2
        motion = _Motion(
            down=expected.down + (xx * pull_down - xy * pull_right) / determinant,
            right=expected.right + (yy * pull_right - xy * pull_down) / determinant,
        )
    return motion


def _fetched(stack: Field, down: Floats, right: Floats) -> Field:
    """What lies this far from each pixel."""
    rows = np.arange(stack.shape[1], dtype=np.float32)[:, None]
    columns = np.arange(stack.shape[2], dtype=np.float32)
    return interpolated(stack, rows + down, columns + right)
