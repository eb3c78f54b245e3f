"""The whole tumour from outlines on a few slices, or from strokes inside it."""

from collections.abc import Sequence

import numpy as np

from rectal_radiomics.segmentation.arrays import (
    Field,
    Floats,
    Mask,
    along_axes,
    blur,
    box_around,
    gaussian_weights,
    linear_weights,
    touching,
)
from rectal_radiomics.segmentation.growth import Scene, around_strokes, between_outlines
from rectal_radiomics.segmentation.outlines import is_finished, outlined_areas

REACH_MM = 32.0
"""How far from the marks the tumour is followed."""

_WORKING_VOXELS = 120_000
_FINEST_MM = 0.8


def complete_tumour(images: Sequence[Field], spacing: Floats, marks: Mask, excluded: Mask) -> Mask:
    """Slices run along the first axis. The first image is the one drawn on; the others may hold NaN."""
    close = (slice(None), *box_around(marks, 8 / spacing)[1:])
    outlines = outlined_areas(marks[close], images[0][close], spacing[1:])
    known = marks.copy()
    for k, area in outlines.items():
        known[close][k] = area
    gas = _gas(images[0], spacing, known)
    if len(outlines) < 2 or not is_finished(marks, outlines):
        known |= _follow(images, spacing, known & ~gas & ~excluded, excluded, list(outlines))
    return touching(known & ~gas & ~excluded | marks, marks)


def _gas(image: Field, spacing: Floats, tumour: Mask) -> Mask:
    """Pockets with next to no signal beside both the tumour and the fat, out to the middle of their blurred edge."""
    in_plane = np.array([0, *(1 / spacing[1:])])
    level = float(np.percentile(image[tumour], 75))
    pockets = blur(image, in_plane) < min(0.15 * level, 0.055 * float(np.percentile(image.ravel()[::7], 99)))
    return np.asarray((blur(pockets, 1.5 * in_plane) > 0.05) & (image < 0.4 * level))


def _follow(images: Sequence[Field], spacing: Floats, known: Mask, excluded: Mask, outlined: list[int]) -> Mask:
    """The tumour on the slices without an outline, worked out on a grid whose size does not depend on the image's."""
    found = np.zeros_like(known)
    outlined = [k for k in outlined if known[k].any()]
    if not known.any():
        return found
    reach = np.full(3, REACH_MM)
    if outlined:
        reach[1:] = 10 + 0.3 * np.sqrt(known.sum(axis=(1, 2)).max() * spacing[1] * spacing[2] / np.pi)
        reach[0] = 16 if len(outlined) > 2 else REACH_MM
    box = box_around(known, reach / spacing)
    shape = known[box].shape
    if shape[0] == len(outlined):
        return found

    budget_mm = float(np.sqrt(np.prod(shape) * spacing[1] * spacing[2] / _WORKING_VOXELS))
    step_mm = max(float(spacing[1:].min()), budget_mm, _FINEST_MM)
    coarser: list[Field | None] = [None]
    finer: list[Field | None] = [None]
    for size, ratio in zip(shape[1:], step_mm / spacing[1:], strict=True):
        centres = (np.arange(np.ceil(size / ratio)) + 0.5) * ratio - 0.5
        coarser.append(gaussian_weights(centres, np.arange(size), 0.42 * max(ratio, 1)))
        finer.append(linear_weights((np.arange(size) + 0.5) / ratio - 0.5, len(centres)))

    inside = _coarse_mask(known[box], coarser)
    scene = Scene(
        [_coarse_image(image[box], coarser) for image in images],
        np.array([spacing[0], step_mm, step_mm]),
        inside,
        _coarse_mask(excluded[box], coarser) & ~inside,
    )
    log_odds = between_outlines(scene, [k - box[0].start for k in outlined]) if outlined else around_strokes(scene)
    found[box] = along_axes(log_odds, finer) > 0
    found[outlined] = False
    return found


def _coarse_mask(mask: Mask, matrices: list[Field | None]) -> Mask:
    """A click smaller than the coarse pixels must not vanish."""
    share = along_axes(mask, matrices)
    return np.asarray(share >= 0.5 * share.max(axis=(1, 2), keepdims=True).clip(1e-6))


def _coarse_image(image: Field, matrices: list[Field | None]) -> Field:
    missing = np.isnan(image)
    return np.where(
        along_axes(missing, matrices) > 0.1, np.float32("nan"), along_axes(np.where(missing, 0, image), matrices)
    )
