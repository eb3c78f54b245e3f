"""Whether each contour is one finished drawing, and whether the contours lie as the anatomy does."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.cohort.gate.contents import Contour, enclosed_by, place_at, place_in
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.cohort.gate.pieces import Piece, distant_pieces
from rectal_radiomics.findings import Finding, Place
from rectal_radiomics.imaging.grids import carry_mask, slice_axis
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.wording import counted

SPECK_SHARE = 0.02
SPECK_GAP_MM = 6.0
PIECE_GAP_MM = 15.0
"""A speck is stray beyond the first gap, and a part of any size beyond the second."""

_FRAGMENT_GAP_MM = 10.0
"""Treatment can leave a tumour in fragments, and a tumour can cut the mesorectal fat into them."""
_BESIDE_MM = 5.0
_SMALLEST_INVERTED = 1000


def judge_outline(contour: Contour, visit: str, tumour: Contour | None) -> Iterator[Finding]:
    if not contour.voxels:
        yield from _empty(contour, visit)
    elif _is_inverted(contour):
        cause = f"The {contour.title} fills the image to its corners, around a hole, as a background does"
        yield doubt("inverted", cause, "mark the region, with 0 around it.", place=contour.centre, **contour.about)
    elif contour.region == "rectum":
        yield from _rectum_gaps(contour, tumour)
    else:
        yield from _broken(contour, treated=visit != "pre")


def _empty(contour: Contour, visit: str) -> Iterator[Finding]:
    if contour.region != "tumour":
        return
    if visit == "pre":  # Only treatment makes a tumour vanish.
        cause = "The pre-treatment tumour contour is empty"
        yield Finding("empty", "error", cause, "draw it, or check the label that names it.", **contour.about)
    else:
        yield Finding("empty", "note", "The tumour is empty, and is taken as a complete response.", **contour.about)


def _is_inverted(contour: Contour) -> bool:
    array = contour.mask.array
    if not max(_SMALLEST_INVERTED, array.size / 2) < contour.voxels < array.size:
        return False
    return bool(array[np.ix_(*[(0, -1)] * 3)].all()) and contour.stored_on.shape == array.shape


def _broken(contour: Contour, treated: bool) -> Iterator[Finding]:
    least_gap = SPECK_GAP_MM
    if treated or contour.region != "tumour":
        least_gap = _FRAGMENT_GAP_MM
    pieces = distant_pieces(contour.cropped, least_gap)
    specks = [piece for piece in pieces if piece.share < SPECK_SHARE]
    apart = [piece for piece in pieces if piece.gap_mm > PIECE_GAP_MM]
    # A speck must not hide a skipped slice, nor be reported again as one.
    drawn = contour.cropped.array.copy()
    for speck in specks:
        drawn &= ~speck.mask.array
    skipped = _skipped_slices(contour, drawn)
    if specks:
        yield _stray(contour, specks)
    if skipped:
        yield _gaps(contour, skipped)
    elif apart and not specks and contour.region == "tumour":
        yield _stray(contour, apart)


def _skipped_slices(contour: Contour, drawn: NDArray[np.bool_]) -> list[Place]:
    """The middle of each empty slice between the drawn ones."""
    axis = slice_axis(contour.mask.grid)
    filled = np.asarray(np.moveaxis(drawn, axis, 0).any(axis=(1, 2)))
    between = np.logical_or.accumulate(filled) & np.logical_or.accumulate(filled[::-1])[::-1]
    index = (np.array(drawn.shape) - 1) / 2
    places = []
    for skipped in np.flatnonzero(between & ~filled):
        index[axis] = skipped
        places.append(place_at(contour.cropped.grid, index))
    return places


def _gaps(contour: Contour, skipped: list[Place]) -> Finding:
    cause = f"The {contour.title} skips {counted(len(skipped), 'slice')}"
    return doubt(
        "gaps",
        cause,
        "complete it, by hand or with segment, or erase any stray marks.",
        place=skipped[0],
        **contour.about,
    )


def _rectum_gaps(rectum: Contour, tumour: Contour | None) -> Iterator[Finding]:
    """A tumour that fills the bowel leaves no rectum on its slices, and cuts the rest of the wall into pieces."""
    skipped = _skipped_slices(rectum, rectum.cropped.array)
    if tumour and tumour.voxels:
        grid, axis = tumour.cropped.grid, slice_axis(tumour.mask.grid)
        skipped = [place for place in skipped if not -0.5 < grid.to_index(place)[axis] < grid.shape[axis] - 0.5]
    if skipped:
        yield _gaps(rectum, skipped)


def _stray(contour: Contour, pieces: list[Piece]) -> Finding:
    farthest = pieces[0]
    size = counted(int(farthest.mask.array.sum()), "voxel")
    if volume_ml(farthest.mask) >= 0.1:
        size = f"{volume_ml(farthest.mask):.1f} mL"
    cause = f"The {contour.title} has a stray piece of {size}, {farthest.gap_mm:.0f} mm from the rest"
    if len(pieces) > 1:
        cause += f", and {len(pieces) - 1} more"
    return doubt("stray", cause, "erase what does not belong.", place=place_in(farthest.mask), **contour.about)


def judge_enclosure(tumour: Contour, mesorectum: Contour) -> Iterator[Finding]:
    """The fat lies around the tumour. It may be drawn with or without the rectum, and a tumour may reach beyond it."""
    if not (tumour.voxels and mesorectum.voxels):
        return
    if _share_enclosed(mesorectum, tumour) > 0.8:
        cause = "The tumour encloses the mesorectum, as if their labels were swapped"
        remedy = "correct the labels, or name them in the columns tumour_label and mesorectum_label."
        yield doubt("enclosure", cause, remedy, place=tumour.centre, **mesorectum.about)
    elif _lie_apart(tumour, mesorectum):
        cause = "The mesorectum does not surround the tumour, which lies wholly outside it"
        remedy = "check that both were drawn on this scan."
        yield doubt("enclosure", cause, remedy, place=tumour.centre, **mesorectum.about)


def _share_enclosed(inner: Contour, outer: Contour) -> float:
    """How much of one contour lies within the other's outer edge, on the slices that both have."""
    axis = slice_axis(outer.mask.grid)
    inner_mm, outer_mm = (np.delete(_extent_mm(each), axis).prod() for each in (inner, outer))
    if inner_mm >= outer_mm:
        return 0.0
    around = np.moveaxis(outer.mask.array, axis, 0)
    within = np.moveaxis(carry_mask(inner.mask, outer.mask.grid).array, axis, 0)
    shared = around.any(axis=(1, 2)) & within.any(axis=(1, 2))
    if not shared.any():
        return 0.0
    return float(enclosed_by(around[shared])[within[shared]].mean())


def _extent_mm(contour: Contour) -> np.ndarray:
    return contour.cropped.grid.spacing * contour.cropped.grid.shape


def _lie_apart(tumour: Contour, mesorectum: Contour) -> bool:
    """Whether the tumour's box misses the mesorectum's."""
    own, other = tumour.cropped.grid, mesorectum.cropped.grid
    corners = np.array(list(np.ndindex(2, 2, 2))) * (np.array(own.shape) - 1)
    there = other.to_index(own.to_patient(corners))
    margin = _BESIDE_MM / other.spacing + 1
    return bool(((there.max(axis=0) < -margin) | (there.min(axis=0) > np.array(other.shape) - 1 + margin)).any())
