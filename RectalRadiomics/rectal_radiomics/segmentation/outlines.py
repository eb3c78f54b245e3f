"""What a mark on one slice covers: itself, however thin, and the area within it if it is a closed line."""

from collections.abc import Collection, Mapping
from typing import Literal

import numpy as np

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import Parts, filled
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, blur, signed_depth
from rectal_radiomics.segmentation.crescents import lumen_centre

GAP_MM = 4.0
"""A line whose ends come this close is taken as closed."""
PEN_MM = 2.3
"""A ring no thicker than this, or than a pixel and a half, is a line. The image cannot settle it for a thicker one:
stool or mucosa within a ring of wall often looks just like the wall."""
STROKE_MM = 12.0
"""The widest brush that strokes are made with."""

_MOST_HOLES = 40

Misreading = Literal["strokes", "hollow"]
"""Marks that may have been meant as seeds, or rings that may have been meant as lines."""


def outlined_areas(marks: Mask, spacing: Floats) -> dict[int, Mask]:
    """The tumour on each marked slice, but for those on which a small mark only corrects the result."""
    areas = {k: with_interior(marks[k], spacing) for k in occupied_slices(marks)}
    if is_finished(marks, areas):
        return areas
    for k in sorted(areas, key=lambda k: areas[k].sum()):
        if _is_correction(k, areas, spacing):
            del areas[k]
    return areas


def with_interior(mark: Mask, spacing: Floats) -> Mask:
    """A mark on one slice, with the area within it if it is a line."""
    area = mark | _interior(mark, filled(mark), spacing)
    if area.sum() < 1.4 * mark.sum() and thickness_mm(area, spacing) < 2 * _pen_mm(spacing):
        area |= _interior(area, surrounded(area, spacing), spacing)
    return area


def is_finished(marks: Mask, outlined: Collection[int]) -> bool:
    """Whether the marks are a whole contour already: on every slice of a run, and mostly outlines."""
    slices, sizes = occupied_slices(marks), marks.sum(axis=(1, 2))
    return 1 < len(slices) == slices[-1] - slices[0] + 1 and bool(2 * sizes[list(outlined)].sum() > sizes.sum())


def thickness_mm(mark: Mask, spacing: Floats) -> float:
    """The width of the largest disc that fits into a mark on one slice."""
    return 2 * float(signed_depth(mark, spacing).max())


def is_stroke(mark: Mask, expected_pixels: float, spacing: Floats) -> bool:
    """Whether a mark is thin, and far smaller than the region is expected to be on its slice."""
    return bool(mark.sum() < 0.3 * expected_pixels) and thickness_mm(mark, spacing) <= STROKE_MM


def surrounded(mark: Mask, spacing: Floats) -> Mask:
    """A mark with all that it goes round, even if its ends do not quite meet."""
    margin = np.ceil(GAP_MM / spacing).astype(int)
    depth = signed_depth(np.pad(mark, np.column_stack([margin, margin])), spacing)
    widened = depth > -GAP_MM / 2
    solid = filled(widened)
    if (solid & ~widened).sum() < 0.2 * mark.sum():
        return filled(mark)
    closed = signed_depth(solid, spacing) > GAP_MM / 2
    return filled(closed[margin[0] : -margin[0], margin[1] : -margin[1]] | mark)


def likely_misreading(areas: Mapping[int, Mask], image: Field, spacing: Floats) -> Misreading | None:
    """What else thin marks may have been meant as, if the image shows the same tissue within or beside the largest."""
    if not areas:
        return None
    k = max(areas, key=lambda k: areas[k].sum())
    depth = signed_depth(areas[k], spacing)
    if 2 * depth.max() > STROKE_MM:
        return None
    signal = blur(image[k], 0.7 / spacing)
    hole_depth = signed_depth(surrounded(areas[k], spacing) & ~areas[k], spacing)
    if _likeness(signal[hole_depth > GAP_MM / 2], signal[areas[k] & _beside(hole_depth, spacing)]) > 0.6:
        return "hollow"
    if _likeness(signal[areas[k]], signal[_beside(depth, spacing)]) > 0.6:
        return "strokes"
    return None


def _pen_mm(spacing: Floats) -> float:
    return max(PEN_MM, 1.5 * float(spacing.max()))


def _interior(mark: Mask, solid: Mask, spacing: Floats) -> Mask:
    """The holes of a mark that only a line parts from the outside. One behind a wall, or two lines, is the lumen."""
    interior = np.zeros_like(mark)
    if not (solid & ~mark).any():
        return interior
    holes = Parts((solid & ~mark)[None]).numbers()[0]
    pixel_mm, pen_mm = float(spacing.max()), _pen_mm(spacing)
    depth = signed_depth(np.pad(solid, 1), spacing)[1:-1, 1:-1]
    innermost = holes.flat[depth.argmax()]
    rims = np.where(signed_depth(mark, spacing) > -1.05 * pixel_mm, holes, 0)
    sizes = np.bincount(rims[rims > 0])
    for number in np.argsort(-sizes)[: min(np.count_nonzero(sizes), _MOST_HOLES)]:
        thinner, thicker = np.percentile(depth[rims == number], (30, 75)) - pixel_mm / 2
        around_lumen = innermost not in (0, number)  # half of its rim then faces the lumen
        if thicker <= pen_mm or (around_lumen and thinner <= pen_mm):
            interior |= holes == number
    return interior


def _is_correction(k: int, areas: dict[int, Mask], spacing: Floats) -> bool:
    """Whether a mark between outlines is too slight to be the whole tumour on its slice."""
    others = [other for other in areas if other != k]
    if not others or not others[0] < k < others[-1]:
        return False
    expected = np.interp(k, others, [areas[other].sum() for other in others])
    if not is_stroke(areas[k], float(expected), spacing):
        return False
    nearest = min(others, key=lambda other: abs(other - k))
    in_thin_wall = thickness_mm(areas[nearest], spacing) <= STROKE_MM
    return not in_thin_wall or lumen_centre(areas[k], float(spacing.max())) is None


def _beside(depth: Field, spacing: Floats) -> Mask:
    return (depth < 0) & (depth > -max(2.2, 1.6 * float(spacing.max())))


def _likeness(first: Field, second: Field) -> float:
    """The overlap of two distributions of signal, from 0 to 1. Differences of a few per cent do not count."""
    if not first.size or not second.size:
        return 0.0
    centre = float(np.median(first))
    scale = max(0.08 * abs(centre), 0.5 * float(first.std()), 1e-20)
    shares = []
    for side in (first, second):
        counts, _ = np.histogram(np.clip((side - centre) / scale, -12, 12), 48, (-12, 12))
        shares.append(blur(counts / side.size, 2))
    return float(np.minimum(*shares).sum())
