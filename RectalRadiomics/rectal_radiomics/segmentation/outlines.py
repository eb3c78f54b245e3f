"""What a mark on one slice means: the region's whole outline, or only a stroke somewhere inside it."""

from collections.abc import Collection

import numpy as np

from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, blur, filled, marked_slices, parts, signed_depth

GAP_MM = 4.0
"""A line whose ends come this close is taken as closed."""
PEN_MM = 3.5
"""A ring no thicker than this is a line, and so is an even one up to twice as thick."""
BRUSH_MM = 12.0
SCRIBBLE_MM = 20.0
"""The widest brush, and the thickest patch that may be scribbled inside a region without being its outline."""

_CLICK_MM2 = 25.0
_MOST_LINES = 12


def enclosed_by_line(mark: Mask, spacing: Floats) -> Mask | None:
    """The area that a closed line surrounds, with the line; None for any other mark. A line within a line is a hole."""
    depth = signed_depth(mark, spacing)
    thickness = 2 * float(depth.max())
    pen = max(PEN_MM, 2.5 * float(spacing.max()))
    if thickness > (2 * pen if _is_even(mark, depth, spacing) else pen):
        return None
    numbers = parts(mark, diagonal=True)
    area = np.zeros_like(mark)
    for number in np.argsort(-np.bincount(numbers[mark]), kind="stable")[: min(numbers.max(), _MOST_LINES)]:
        area ^= filled(numbers == number)
    if (area & ~mark).sum() < 0.4 * mark.sum():
        solid = filled(depth > -GAP_MM / 2)
        area = signed_depth(solid, spacing) > GAP_MM / 2
        if (solid & (depth <= -GAP_MM / 2)).sum() < 0.4 * mark.sum():
            return None
    return area | mark


def _is_even(mark: Mask, depth: Field, spacing: Floats) -> bool:
    """Whether a round brush of one size could have painted it."""
    radius = max(float(depth.max()) - 0.75 * float(spacing.max()), 0)
    swept = signed_depth(depth > radius, spacing) > -radius - 0.5 * float(spacing.max())
    return bool(swept[mark].mean() > 0.95)


def outlined_areas(marks: Mask, image: Field, spacing: Floats) -> dict[int, Mask]:
    """The area outlined on each slice whose mark is an outline, filled or as a line. The other marks are strokes."""
    slices = marked_slices(marks)
    smooth = {k: blur(image[k], 0.7 / spacing) for k in slices}
    depths = {k: signed_depth(marks[k], spacing) for k in slices}
    areas, patches = {}, []
    for k in slices:
        area = enclosed_by_line(marks[k], spacing)
        if area is None and 2 * depths[k].max() <= SCRIBBLE_MM:
            patches.append(k)
        elif area is None or not _circles_lumen(marks[k], area, smooth[k], spacing):
            areas[k] = marks[k] if area is None else area
    # With an outline between them, the first and last marks are most likely outlines too.
    ends = (slices[0], slices[-1]) if areas and slices[0] < min(areas) <= max(areas) < slices[-1] else ()
    outlined = [k for k in patches if not _is_stroke(depths[k], smooth[k], spacing, at_end=k in ends)]
    areas |= {k: marks[k] for k in outlined}
    doubtful = [k for k in outlined if 2 * depths[k].max() <= BRUSH_MM]

    sizes = marks.sum(axis=(1, 2))
    if len(doubtful) == len(areas) and 1.5 * sizes[doubtful].sum() < sizes.sum():
        return {}
    if is_finished(marks, areas):
        return {k: areas.get(k, marks[k]) for k in marked_slices(marks)}
    # Between two outlines, a mark far smaller than both is a correction, however well it stands out.
    sure = sorted(set(areas) - set(doubtful)) or sorted(areas)
    corrections = set()
    for k in doubtful:
        others = [n for n in sorted({*sure, min(areas), max(areas)}) if n != k]
        between = bool(others) and others[0] < k < others[-1]
        if between and areas[k].sum() < 0.4 * np.interp(k, others, [areas[n].sum() for n in others]):
            corrections.add(k)
    return {k: area for k, area in areas.items() if k not in corrections}


def is_finished(marks: Mask, outlined: Collection[int]) -> bool:
    """Whether the marks are a whole contour already: on every slice of a run, and mostly outlines."""
    slices, sizes = marked_slices(marks), marks.sum(axis=(1, 2))
    return 1 < len(slices) == slices[-1] - slices[0] + 1 and bool(2 * sizes[list(outlined)].sum() > sizes.sum())


def _is_stroke(depth: Field, image: Field, spacing: Floats, *, at_end: bool) -> bool:
    """A stroke has the even width of a brush, or the same tissue goes on beside it."""
    mark, thickness = depth > 0, 2 * float(depth.max())
    area = float(mark.sum() * spacing.prod())
    likeness = _likeness(image[mark], image[_beside(depth, spacing)])
    long = area > 3 * np.pi * (thickness / 2) ** 2
    if area < _CLICK_MM2 or (thickness <= BRUSH_MM and _is_even(mark, depth, spacing)):
        return likeness > (0.6 if at_end else 0 if long else 0.3)
    # A lumpy blob is more likely a small lesion's outline than a scribble, even where the lesion is faint.
    return not at_end and likeness > (0.7 if long and thickness <= BRUSH_MM else 0.83)


def _circles_lumen(line: Mask, area: Mask, image: Field, spacing: Floats) -> bool:
    """Whether a closed line is a stroke within an annular tumour: unlike its middle, and like what is outside it."""
    depth = signed_depth(area, spacing)
    outer, middle = image[_beside(depth, spacing)], image[depth > 0.5 * depth.max()]
    return _likeness(image[line], outer) > 0.7 and _likeness(image[line], middle) < 0.5


def _beside(depth: Field, spacing: Floats) -> Mask:
    return (depth < 0) & (depth > -max(2.2, 1.6 * float(spacing.max())))


def _likeness(first: Field, second: Field) -> float:
    """The overlap of two distributions of signal, from 0 to 1. Differences of a few per cent do not count."""
    if not second.size:
        return 0.0
    centre = float(np.median(first))
    scale = max(0.08 * abs(centre), 0.5 * float(first.std()), 1e-20)
    counts = [np.histogram(np.clip((side - centre) / scale, -12, 12), 48, (-12, 12))[0] for side in (first, second)]
    return float(np.minimum(*(blur(count / count.sum(), 2) for count in counts)).sum())
