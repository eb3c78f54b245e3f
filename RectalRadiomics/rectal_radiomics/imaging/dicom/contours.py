"""DICOM SEG objects and RT structure sets as masks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pydicom import dcmread

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.listing import files_under, list_files
from rectal_radiomics.imaging.dicom.series import MAX_FILES
from rectal_radiomics.imaging.dicom.structures import structure_segments
from rectal_radiomics.imaging.dicom.tags import Tags
from rectal_radiomics.imaging.segments import References, Segment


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
        tags = Tags(dcmread(path, stop_before_pixels=True, force=True))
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
        dataset = dcmread(path, force=True)
        if dataset.Modality == "SEG":
            from rectal_radiomics.imaging.dicom.seg import seg_segments

            segments = seg_segments(dataset, references, name)
        else:
            segments = structure_segments(dataset, references, name)
    # Voxels are made on request, so damage may show only then.
    return [replace(segment, mask=_reading(name)(segment.mask)) for segment in segments]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(
            f"{name} is damaged or lacks attributes that DICOM requires; export the contours again."
        ) from error
