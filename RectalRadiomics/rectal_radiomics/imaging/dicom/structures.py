"""The structures of an RT structure set, filled on the slices that they were drawn on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.outlines import fill_slices
from rectal_radiomics.imaging.dicom.tags import Tags
from rectal_radiomics.imaging.grids import window
from rectal_radiomics.imaging.limits import require_size
from rectal_radiomics.imaging.segments import References, Segment
from rectal_radiomics.imaging.volume import Grid, Volume

_OFF_SLICE = 0.25
"""How far from its slice, in slices, an outline may lie."""

_FURTHEST_OUTSIDE = 2
"""How many fields of view an outline may lie beyond the image before nothing is filled."""

Points = NDArray[np.float64]


@dataclass(frozen=True)
class _Placed:
    """Outlines that lie on the slices of a grid, as its indices."""

    grid: Grid
    axis: int
    outlines: list[Points]

    @property
    def slices(self) -> list[int]:
        return [round(outline[0, self.axis]) for outline in self.outlines]

    @property
    def skips_slices(self) -> bool:
        """Whether no two outlines are on neighbouring slices, as when they were drawn on thicker ones."""
        gaps = np.diff(np.unique(self.slices))
        return bool(gaps.size and gaps.min() > 1)


def structure_segments(tags: Tags, references: References, name: str) -> list[Segment]:
    structures = tags.items("StructureSetROISequence")
    drawings = tags.items("ROIContourSequence")
    if not structures or not drawings:
        raise InputError(f"{name} holds no contours", "export the structure set again.", kind="damaged")
    labels = {item.integer("ROINumber"): item.text("ROIName") for item in structures}
    owners = [drawing.integer("ReferencedROINumber") for drawing in drawings]
    if len(labels) < len(structures) or not set(owners) <= labels.keys():
        raise ValueError

    if any(list(drawing.elements) != sorted(drawing.elements) for drawing in drawings):
        raise ValueError  # A garbled tag may have hidden outlines, and an empty tumour passes for a complete response.

    def mask(number: int) -> Volume:
        contours = []
        for drawing, owner in zip(drawings, owners, strict=True):
            if owner == number:
                contours += drawing.items("ContourSequence")
        return _fill(contours, references(), f'"{labels[number]}" in {name}')

    return [Segment(label, number, partial(mask, number)) for number, label in labels.items()]


def _fill(contours: Sequence[Tags], grids: Iterable[Grid], name: str) -> Volume:
    """The grid is extended where outlines leave it, so that this can be reported."""
    kinds = [contour.text("ContourGeometricType") for contour in contours]
    if not set(kinds) <= {"POINT", "OPEN_PLANAR", "OPEN_NONPLANAR", "CLOSED_PLANAR", "CLOSEDPLANAR_XOR"}:
        raise ValueError
    outlines = [_points(contour) for contour, kind in zip(contours, kinds, strict=True) if kind.startswith("CLOSED")]
    if contours and not outlines:  # An empty mask would pass for a complete response.
        raise InputError(f"{name} is points or open lines", "draw it as closed outlines.", kind="labels")
    placed = _place(outlines, grids, name)
    if not outlines:
        return Volume(np.zeros(placed.grid.shape, bool), placed.grid)
    corners, shape = np.concatenate(placed.outlines), np.array(placed.grid.shape)
    low = np.minimum(np.rint(corners.min(axis=0)), 0)
    high = np.maximum(np.rint(corners.max(axis=0)) + 1, shape)
    if np.delete((high - low) / shape, placed.axis).max() > 1 + _FURTHEST_OUTSIDE:
        cause = f"{name} lies far outside its image"
        raise InputError(cause, "check that both come from the same examination.", kind="misaligned")
    require_size([int(size) for size in high - low], name)
    low, high = low.astype(int), high.astype(int)
    by_slice = defaultdict(list)
    for index, outline in zip(placed.slices, placed.outlines, strict=True):
        by_slice[index - low[placed.axis]].append(np.delete(outline - low, placed.axis, axis=1))
    inside = np.zeros(high - low, bool)
    fill_slices(np.moveaxis(inside, placed.axis, 0), by_slice, exclusive="CLOSEDPLANAR_XOR" in kinds)
    return Volume(inside, window(placed.grid, tuple(map(slice, low.tolist(), high.tolist()))))


def _points(contour: Tags) -> Points:
    points = np.reshape(contour.exact_numbers("ContourData"), (-1, 3))
    if not len(points) or len(points) != (contour.number("NumberOfContourPoints") or len(points)):
        raise ValueError
    return points


def _place(outlines: Sequence[Points], grids: Iterable[Grid], name: str) -> _Placed:
    """On the first grid whose slices hold the outlines, unless they skip its slices and not another's."""
    skipping = []
    for grid in grids:
        indices = [grid.to_index(outline) for outline in outlines]
        for axis in range(3):
            if all(_is_on_a_slice(outline[:, axis]) for outline in indices):
                placed = _Placed(grid, axis, indices)
                if not placed.skips_slices:
                    return placed
                skipping.append(placed)
                break
    if skipping:
        return skipping[0]
    cause = f"{name} does not lie on the slices of any image given with it"
    raise InputError(cause, "add the series it was drawn on.", kind="misaligned")


def _is_on_a_slice(depths: NDArray[np.float64]) -> bool:
    return bool(np.abs(depths - np.rint(depths[0])).max() < _OFF_SLICE)
