"""The segments of a DICOM SEG object: binary, fractional or a label map, compressed or not."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.decoding import decode
from rectal_radiomics.imaging.dicom.files import DicomFile
from rectal_radiomics.imaging.dicom.headers import pixel_format
from rectal_radiomics.imaging.dicom.layout import require_plane
from rectal_radiomics.imaging.dicom.stacks import SHIFT_MM, plane_axes
from rectal_radiomics.imaging.dicom.tags import Tags
from rectal_radiomics.imaging.grids import slice_axis
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.segments import References, Segment
from rectal_radiomics.imaging.volume import Grid, Volume


def seg_segments(file: DicomFile, references: References, name: str) -> list[Segment]:
    frames = file.tags.frames()
    kind = file.tags.text("SegmentationType")
    labels = {item.integer("SegmentNumber"): item.text("SegmentLabel") for item in file.tags.items("SegmentSequence")}
    owners = []
    if kind != "LABELMAP":
        owners = [frame.integer("ReferencedSegmentNumber") for frame in frames]
    described = len(labels) == len(file.tags.items("SegmentSequence")) and set(owners) <= labels.keys()
    if not labels or not described or len(frames) != file.tags.integer("NumberOfFrames"):
        raise ValueError
    grid, slices = _place(frames, references, name)

    @cache
    def values() -> NDArray[Any]:
        return decode(file)

    def mask(number: int) -> Volume:
        inside = np.zeros(grid.shape, bool)
        for frame, index in enumerate(slices):
            if kind == "LABELMAP":
                inside[index] |= values()[frame] == number
            elif owners[frame] == number:
                inside[index] |= values()[frame] >= threshold()
        return Volume(inside, grid)

    @cache
    def threshold() -> float:
        """Half of a fraction's full scale. Some programs store a yes or no as a fraction of 1 in 255."""
        if kind == "BINARY" or values().max() == 1:
            return 1
        full_scale = file.tags.integer("MaximumFractionalValue")
        if not 0 < values().max(initial=1) <= full_scale:
            raise ValueError
        return full_scale / 2

    # A label map also describes its background, as segment 0.
    return [Segment(label, number, partial(mask, number)) for number, label in labels.items() if number or owners]


def _place(frames: list[Tags], references: References, name: str) -> tuple[Grid, list[int]]:
    """The grid from the first frame to the last, and each frame's slice in it."""
    stored = pixel_format(frames[0], floating=False)
    require_size((len(frames), stored.rows, stored.columns), name)
    orientations = np.array([frame.exact_numbers("ImageOrientationPatient") for frame in frames])
    pixel_sizes = np.array([frame.exact_numbers("PixelSpacing") for frame in frames])
    require_plane(orientations[0], pixel_sizes[0], name)
    axes = squared(Grid((1, 1, 1), plane_axes(orientations[0])), name).directions
    positions = np.array([frame.exact_numbers("ImagePositionPatient") for frame in frames]) @ axes
    parallel = max(np.ptp(orientations, axis=0).max(), np.ptp(pixel_sizes, axis=0).max()) < 2e-3
    if not parallel or np.ptp(positions[:, 1:], axis=0).max() > SHIFT_MM:
        cause = f"The frames of {name} are shifted against each other"
        raise InputError(cause, "export the segmentation again.", kind="unreadable")
    first = positions[positions[:, 0].argmin()]
    depths = positions[:, 0] - first[0]
    spacing = _spacing(_likely_spacings(frames[0], depths, axes[:, 0], references), depths, name)
    slices = np.rint(depths / spacing).astype(int).tolist()
    shape = (max(slices) + 1, stored.rows, stored.columns)
    require_size(shape, name)
    affine = np.eye(4)
    affine[:3, :3] = axes * (spacing, *pixel_sizes[0])
    affine[:3, 3] = axes @ first
    return squared(Grid(shape, affine), name), slices


def _spacing(candidates: Iterator[float | None], depths: NDArray[np.float64], name: str) -> float:
    """The first that puts every frame on a slice."""
    for mm in map(abs, filter(None, candidates)):
        if np.abs(depths - mm * np.rint(depths / mm)).max() <= min(SHIFT_MM, mm / 4):
            return mm
    cause = f"The frames of {name} are not evenly spaced"
    raise InputError(cause, "export the segmentation again from its series.", kind="unreadable")


def _likely_spacings(
    frame: Tags, depths: NDArray[np.float64], normal: NDArray[np.float64], references: References
) -> Iterator[float | None]:
    """Distances between slices, likeliest first.

    Empty slices are usually left out, so the smallest gap would double a contour on every second slice.
    """
    yield frame.number("SpacingBetweenSlices")
    for grid in references():
        if abs(grid.directions[:, slice_axis(grid)] @ normal) > 0.9999:
            yield float(grid.spacing[slice_axis(grid)])
    gaps = np.diff(np.sort(depths))
    gaps = gaps[gaps > SHIFT_MM]
    if gaps.size:
        yield float(depths.max() / np.rint(gaps / gaps.min()).sum())  # evens out rounded positions
    yield frame.number("SliceThickness")
