"""DICOM SEG objects and RT structure sets as masks."""

import hashlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.files import Reader
from rectal_radiomics.imaging.dicom.listing import files_under, list_files
from rectal_radiomics.imaging.dicom.seg import seg_segments
from rectal_radiomics.imaging.dicom.series import MAX_FILES
from rectal_radiomics.imaging.dicom.structures import structure_segments
from rectal_radiomics.imaging.segments import References, Segment
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.visits import iso_date
from rectal_radiomics.imaging.volume import Volume


class Contours:
    """A SEG or RTSTRUCT file. ``name`` stands for it in messages, since a path may hold a patient's name.

    Attributes:
        source: Its patient and examination, and the series that it was drawn on.
        frame_uids: Every frame of reference that it names.
    """

    def __init__(self, path: str, name: str) -> None:
        self.name = name
        with _reading(name):
            self._file = Reader().whole(path)
            tags = self._file.tags
            frames = tags.items("ReferencedFrameOfReferenceSequence")
            series = tags.items("ReferencedSeriesSequence")
            for frame in frames:
                series += frame.items("RTReferencedStudySequence", "RTReferencedSeriesSequence")
            self.frame_uids = {item.text("FrameOfReferenceUID") for item in (tags, *frames)} - {""}
            self.source = Source(
                patient_id=tags.text("PatientID"),
                study_uid=tags.text("StudyInstanceUID"),
                study_date=iso_date(tags.text("StudyDate")),
                frame_uid=min(self.frame_uids) if len(self.frame_uids) == 1 else "",
                series_uids=tuple(sorted({item.text("SeriesInstanceUID") for item in series} - {""})),
                modality=tags.text("Modality"),
            )

    @classmethod
    def at(cls, path: Path) -> "Contours":
        """That file, or the only one in that folder."""
        files = [str(path)]
        if path.is_dir():
            files = list(islice(files_under(path), MAX_FILES))
        listing = list_files(files)
        if len(listing.contours) > 1:
            cause = f"{path} holds {len(listing.contours)} contour files"
            raise InputError(cause, "give the one that you mean.", kind="unreadable", file=path)
        if listing.contours:
            return cls(listing.contours[0].path, str(path))
        if listing.damaged:
            raise InputError(f"{path} is cut short or damaged", "export it again.", kind="damaged", file=path)
        cause = f"{path} is not a readable NRRD, NIfTI or MHA mask, DICOM SEG or RTSTRUCT"
        raise InputError(cause, "give one of these.", kind="unreadable", file=path)

    @property
    def digest(self) -> bytes:
        """Of what was drawn and what it is called, which a copy under new UIDs shares."""
        tags, digest = self._file.tags, hashlib.sha256()
        with _reading(self.name):
            drawn = [item.text("ROIName") for item in tags.items("StructureSetROISequence")]
            drawn += [item.text("ContourData") for item in tags.items("ROIContourSequence", "ContourSequence")]
            drawn += [item.text("SegmentLabel") for item in tags.items("SegmentSequence")]
            drawn += [frame.text("ImagePositionPatient") for frame in tags.frames()]
        digest.update(repr(drawn).encode())
        if self._file.pixels:
            digest.update(self._file.content[self._file.pixels.start :])
        return digest.digest()

    def segments(self, references: References) -> list[Segment]:
        with _reading(self.name):
            if self.source.modality == "SEG":
                segments = seg_segments(self._file, references, self.name)
            else:
                segments = structure_segments(self._file.tags, references, self.name)
        return [replace(segment, mask=partial(self._mask, segment.mask)) for segment in segments]

    def _mask(self, make: Callable[[], Volume]) -> Volume:
        """Voxels are made on request, so damage may show only then."""
        with _reading(self.name):
            return replace(make(), source=self.source)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails in many ways
        cause = f"{name} is damaged or lacks attributes that DICOM requires"
        raise InputError(cause, "export the contours again.", kind="damaged") from error
