"""The whole tumour from outlines on a few slices, or from seeds inside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rectal_radiomics.imaging.grids import Box
from rectal_radiomics.imaging.morphology import touching
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, blur, box_around
from rectal_radiomics.segmentation.interpolation import between_outlines
from rectal_radiomics.segmentation.outlines import Misreading, is_finished, likely_misreading, outlined_areas
from rectal_radiomics.segmentation.scene import WorkingGrid
from rectal_radiomics.segmentation.seeds import around_seeds
from rectal_radiomics.segmentation.settings import DEFAULT, Settings

REACH_MM = 32.0
"""How far from the marks the tumour is followed."""


@dataclass(frozen=True)
class Tumour:
    """A completed tumour.

    Attributes:
        mask: Its voxels.
        next_slice: Where one more outline would help most; None unless a slice lies between two outlines.
        misreading: What else its outlines may have been meant as.
    """

    mask: Mask
    next_slice: int | None
    misreading: Misreading | None


def complete_tumour(
    images: Sequence[Field], spacing: Floats, drawn: Mask, seeds: Mask, excluded: Mask, settings: Settings = DEFAULT
) -> Tumour:
    """Slices run along the first axis. The first image is the one drawn on; the others may hold NaN."""
    marks = drawn | seeds
    close = (slice(None), *box_around(marks, 8 / spacing)[1:])
    outlines = outlined_areas(drawn[close], spacing[1:])
    outlined = list(outlines)
    known = marks.copy()
    for k, area in outlines.items():
        known[close][k] |= area
    box = box_around(known, _reach_mm(known, spacing, len(outlined)) / spacing)
    allowed = marks[box] | ~(excluded[box] | _gas(images[0], spacing, known, box))
    known[box] &= allowed
    if len(allowed) == len(outlined) or (len(outlined) > 1 and is_finished(marks, outlined)):
        return Tumour(touching(known, marks), None, None)

    grid = WorkingGrid(allowed.shape, spacing)
    scene = grid.scene([image[box] for image in images], known[box], excluded[box])
    doubt = np.zeros(len(known))
    if outlined:
        estimate = between_outlines(scene, [k - box[0].start for k in outlined], settings)
        log_odds, doubt[box[0]] = estimate.log_odds, estimate.doubt
    else:
        log_odds = around_seeds(scene)
    found = np.zeros_like(known)
    found[box] = grid.restored(log_odds) > 0
    found[outlined] = False
    found[box] = touching((found[box] | known[box]) & allowed, marks[box])
    return Tumour(found, _most_helpful(doubt, outlined), likely_misreading(outlines, images[0][close], spacing[1:]))


def _reach_mm(known: Mask, spacing: Floats, outlines: int) -> Floats:
    reach = np.full(3, REACH_MM)
    if outlines:
        reach[1:] = 10 + 0.3 * np.sqrt(known.sum(axis=(1, 2)).max() * spacing[1] * spacing[2] / np.pi)
    if outlines > 2:
        reach[0] /= 2
    return reach


def _most_helpful(doubt: Floats, outlined: list[int]) -> int | None:
    """An outline settles its own slice, and less of each other one, down to nothing at the outlines on either side."""
    slices = np.arange(len(doubt))
    settled = {}
    for low, high in pairwise(outlined):
        for k in range(low + 1, high):
            settled[k] = np.interp(slices, (low, k, high), (0, 1, 0)) ** 2 @ doubt
    return max(settled, key=settled.__getitem__, default=None)


def _gas(image: Field, spacing: Floats, tumour: Mask, box: Box) -> Mask:
    """Pockets with next to no signal beside both the tumour and the fat, out to the middle of their blurred edge."""
    in_plane = np.array([0, *(1 / spacing[1:])])
    level = float(np.percentile(image[tumour], 75))
    fat = float(np.percentile(image[:, ::3, ::3], 99))
    dark = min(0.15 * level, 0.055 * fat)
    gas = image[box] < dark
    if gas.any():
        close = box_around(gas, 8 * in_plane)
        pockets = blur(image[box][close], in_plane) < dark
        gas[close] = (blur(pockets, 1.5 * in_plane) > 0.05) & (image[box][close] < 0.4 * level)
    return gas
