"""The segments of a DICOM SEG object, read by highdicom."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from highdicom.seg import Segmentation
from numpy.typing import NDArray
from pydicom import Dataset

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.stacks import SHIFT_MM, plane_axes
from rectal_radiomics.imaging.dicom.tags import Tags, frames_of
from rectal_radiomics.imaging.grids import slice_axis
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.segments import References, Segment
from rectal_radiomics.imaging.volume import Grid, Volume

_LENIENT: dict[str, Any] = {"atol": 1, "perpendicular_tol": 2}
"""Positions are checked here, since highdicom's tolerance is in slices in 0.27 and in millimetres in 0.28."""


def seg_segments(dataset: Dataset, references: References, name: str) -> list[Segment]:
    frames = frames_of(dataset)
    require_size((len(frames), dataset.Rows, dataset.Columns), name)
    axes = squared(Grid((1, 1, 1), plane_axes(frames[0].numbers("ImageOrientationPatient"))), name).directions
    positions = np.array([frame.numbers("ImagePositionPatient") for frame in frames]) @ axes
    if np.ptp(positions[:, 1:], axis=0).max() > SHIFT_MM:
        raise InputError(f"The frames of {name} are shifted against each other; export the segmentation again.")
    depths = positions[:, 0] - positions[:, 0].min()
    spacings = map(abs, filter(None, _spacings(frames[0], depths, axes[:, 0], references)))
    spacing = next((mm for mm in spacings if np.abs(depths - mm * np.rint(depths / mm)).max() <= SHIFT_MM), None)
    if spacing is None:
        raise InputError(f"The frames of {name} are not evenly spaced; export the segmentation again from its series.")
    _restate_geometry(dataset, spacing, axes)
    seg = Segmentation.from_dataset(dataset, copy=False)
    geometry: Any = seg.get_volume_geometry(**_LENIENT)
    require_size(geometry.spatial_shape, name)
    grid = Grid(geometry.spatial_shape, geometry[::-1].affine)  # highdicom stacks slices against their normal

    def mask(number: int) -> Volume:
        shares = seg.get_volume(segment_numbers=[number], **_LENIENT).array
        return Volume(shares[::-1, :, :, 0] >= 0.5, grid)

    return [Segment(seg.get_segment_description(n).segment_label, n, partial(mask, n)) for n in seg.segment_numbers]


def _spacings(
    frame: Tags, depths: NDArray[np.float64], normal: NDArray[np.float64], references: References
) -> Iterator[float | None]:
    """Distances between slices, likeliest first.

    Empty slices are usually left out. Where no spacing is recorded, highdicom takes the smallest gap, which would
    double a contour on every second slice.
    """
    yield frame.number("SpacingBetweenSlices")
    for grid in references():
        if abs(grid.directions[:, slice_axis(grid)] @ normal) > 0.9999:
            yield float(grid.spacing[slice_axis(grid)])
    if gaps := [gap for gap in np.diff(np.sort(depths)) if gap > SHIFT_MM]:
        yield float(depths.max() / np.rint(gaps / min(gaps)).sum())  # evens out rounded positions
    yield frame.number("SliceThickness")


def _restate_geometry(dataset: Dataset, spacing: float, axes: NDArray[np.float64]) -> None:
    """highdicom takes both from the header alone, and refuses axes that were rounded to three decimals."""
    dataset.setdefault("FrameOfReferenceUID", "")  # which some anonymisers remove
    for groups in (*dataset.SharedFunctionalGroupsSequence, *dataset.PerFrameFunctionalGroupsSequence):
        for measures in groups.get("PixelMeasuresSequence", ()):
            measures.SpacingBetweenSlices = measures.SliceThickness = spacing
        for plane in groups.get("PlaneOrientationSequence", ()):
            plane.ImageOrientationPatient = [*axes[:, 2], *axes[:, 1]]
