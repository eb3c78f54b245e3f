"""The structures of an RT structure set, filled on the slices that they were drawn on."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.tags import Tags
from rectal_radiomics.imaging.grids import window
from rectal_radiomics.imaging.limits import require_size
from rectal_radiomics.imaging.segments import References, Segment
from rectal_radiomics.imaging.volume import Grid, Volume

_OFF_SLICE = 0.25
"""How far from its slice, in slices, an outline may lie."""


def structure_segments(dataset: Dataset, references: References, name: str) -> list[Segment]:
    if not dataset.get("ROIContourSequence"):
        raise InputError(f"{name} holds no contours; export the structure set again.")

    def mask(number: int, label: str) -> Volume:
        outlines = [
            np.reshape(Tags(contour).numbers("ContourData"), (-1, 3))  # past 64 kB, pydicom alone leaves it as bytes
            for roi in dataset.ROIContourSequence
            if roi.ReferencedROINumber == number
            for contour in roi.get("ContourSequence", ())
            if contour.ContourGeometricType.startswith("CLOSED")
        ]
        return _rasterise(outlines, references(), f'"{label}" in {name}')

    named = [(int(roi.ROINumber), roi.get("ROIName", "").strip()) for roi in dataset.StructureSetROISequence]
    return [Segment(label, number, partial(mask, number, label)) for number, label in named]


def _rasterise(outlines: Sequence[NDArray[np.float64]], grids: Iterable[Grid], name: str) -> Volume:
    """The voxels whose centres lie inside, on the first grid whose slices hold the outlines.

    An outline inside another is a hole. The grid is extended where outlines leave it, so that this can be reported.
    """
    from skimage.draw import polygon

    for grid in grids:
        if not outlines:
            return Volume(np.zeros(grid.shape, bool), grid)
        indices = [grid.to_index(outline) for outline in outlines]
        flat = [
            axis for axis in range(3) if all(np.abs(i[:, axis] - round(i[0, axis])).max() < _OFF_SLICE for i in indices)
        ]
        if not flat:
            continue
        corners = np.concatenate(indices)
        low = np.minimum(np.rint(corners.min(axis=0)), 0).astype(int)
        high = np.maximum(np.rint(corners.max(axis=0)) + 1, grid.shape).astype(int)
        require_size((high - low).tolist(), name)
        inside = np.zeros(high - low, bool)
        planes = np.moveaxis(inside, flat[0], 0)
        for points in indices:
            rows, columns = np.delete(points - low, flat[0], axis=1).T
            planes[round(points[0, flat[0]]) - low[flat[0]]][polygon(rows, columns, planes.shape[1:])] ^= True
        return Volume(inside, window(grid, tuple(map(slice, low.tolist(), high.tolist()))))
    raise InputError(f"{name} does not lie on the slices of any image given with it; add the series it was drawn on.")
