"""DICOM SEG objects and RT structure sets as masks."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.elements import read_elements
from rectal_radiomics.imaging.dicom.headers import series_of
from rectal_radiomics.imaging.dicom.listing import files_under, list_files
from rectal_radiomics.imaging.dicom.pixels import decode
from rectal_radiomics.imaging.dicom.series import MAX_FILES
from rectal_radiomics.imaging.dicom.stacks import normal_of, plane_grid
from rectal_radiomics.imaging.dicom.structures import rasterise
from rectal_radiomics.imaging.dicom.tags import Tags
from rectal_radiomics.imaging.grids import slice_axis
from rectal_radiomics.imaging.limits import require_size
from rectal_radiomics.imaging.segments import Segment
from rectal_radiomics.imaging.volume import Grid, Volume

References = Callable[[], Iterable[Grid]]


def read_contours(path: Path, references: References) -> list[Segment]:
    """The segments of a SEG or RTSTRUCT file, or of the only one in a folder."""
    listing = list_files(islice(files_under(path), MAX_FILES) if path.is_dir() else [str(path)])
    if len(listing.contours) > 1:
        raise InputError(f"{path} holds {len(listing.contours)} contour files; give the one that you mean.")
    if not listing.contours:
        raise InputError(f"{path} is not a readable NRRD, NIfTI or MHA mask, DICOM SEG or RTSTRUCT; give one of these.")
    return segments_in(listing.contours[0][1], references, str(path))


def drawn_on(path: str, name: str) -> tuple[str, set[str], set[str]]:
    """A contour file's own UID, and those of the series and the frames of reference that it refers to."""
    with _reading(name):
        tags = _header(path)
        frames = "ReferencedFrameOfReferenceSequence"
        series = tags.items(frames, "RTReferencedStudySequence", "RTReferencedSeriesSequence")
        return (
            tags.text("SOPInstanceUID"),
            {item.text("SeriesInstanceUID") for item in series + tags.items("ReferencedSeriesSequence")} - {""},
            {item.text("FrameOfReferenceUID") for item in (tags, *tags.items(frames))} - {""},
        )


def segments_in(path: str, references: References, name: str) -> list[Segment]:
    """The segments of a contour file. ``name`` stands for it in messages, since a path may hold a patient's name."""
    with _reading(name):
        tags = _header(path)
        return (
            _seg(tags, path, references, name) if tags.text("Modality") == "SEG" else _rtstruct(tags, references, name)
        )


def _header(path: str) -> Tags:
    tags = Tags({})
    read_elements(path, tags.elements)
    return tags


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(f"{name} is cut short or damaged; export the contours again.") from error


def _rtstruct(tags: Tags, references: References, name: str) -> list[Segment]:
    if not tags.items("ROIContourSequence"):
        raise InputError(f"{name} holds no contours; export the structure set again.")
    outlines: dict[int, list[NDArray[np.float64]]] = {}
    for roi in tags.items("ROIContourSequence"):
        closed = [c for c in roi.items("ContourSequence") if c.text("ContourGeometricType").startswith("CLOSED")]
        points = [np.reshape(contour.numbers("ContourData"), (-1, 3)) for contour in closed]
        if not all(len(outline) for outline in points):
            raise EOFError
        outlines.setdefault(int(roi.number("ReferencedROINumber") or 0), []).extend(points)

    def mask(number: int, label: str) -> Volume:
        return rasterise(outlines.get(number, []), references(), f'"{label}" in {name}')

    named = [(int(roi.number("ROINumber") or 0), roi.text("ROIName")) for roi in tags.items("StructureSetROISequence")]
    return [Segment(label, number, partial(mask, number, label)) for number, label in named]


def _seg(tags: Tags, path: str, references: References, name: str) -> list[Segment]:
    frames = tags.frames()
    grid, slices = _seg_grid(frames, references, name)
    require_size((len(frames), *grid.shape[1:]), name)
    owners = [frame.number("ReferencedSegmentNumber") for frame in frames]
    pixels = cache(partial(decode, path))

    def mask(number: int) -> Volume:
        inside = np.zeros(grid.shape, bool)
        with _reading(name):
            for plane, index, owner in zip(pixels(), slices, owners, strict=True):
                if tags.text("SegmentationType") == "LABELMAP":
                    inside[index] |= plane == number
                elif owner == number:
                    inside[index] |= plane >= (tags.number("MaximumFractionalValue") or 1) / 2
        return Volume(inside, grid)

    named = [
        (int(item.number("SegmentNumber") or 0), item.text("SegmentLabel")) for item in tags.items("SegmentSequence")
    ]
    return [Segment(label, number, partial(mask, number)) for number, label in named if number]


def _seg_grid(frames: list[Tags], references: References, name: str) -> tuple[Grid, NDArray[np.int64]]:
    """The grid, and each frame's slice in it. Empty slices are usually left out, so the gaps alone do not give it."""
    series = series_of(frames[0])
    normal = normal_of(series.orientation)
    positions = np.array([frame.numbers("ImagePositionPatient") for frame in frames])
    depths = positions @ normal
    origin = positions[depths.argmin()]
    depths -= depths.min()

    def spacings() -> Iterator[float | None]:
        yield frames[0].number("SpacingBetweenSlices")
        for grid in references():
            if abs(grid.directions[:, slice_axis(grid)] @ normal) > 0.9999:
                yield float(grid.spacing[slice_axis(grid)])
        yield min((gap for gap in np.diff(np.sort(depths)) if gap > 0.1), default=None)
        yield frames[0].number("SliceThickness")

    for spacing in map(abs, filter(None, spacings())):
        slices = np.rint(depths / spacing).astype(np.int64)
        step = normal * (depths.max() / slices.max() if slices.max() else spacing)
        even = np.abs(positions - origin - slices[:, None] * step).max() < 0.1 * spacing + 0.1
        if even and abs(np.linalg.norm(step) / spacing - 1) < 0.03:
            shape = (int(slices.max()) + 1, series.rows, series.columns)
            return plane_grid(shape, series, origin, step, name), slices
    raise InputError(f"The frames of {name} are not evenly spaced; export the segmentation again from its own series.")
