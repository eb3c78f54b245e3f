"""Finding the DICOM files in a folder and reading their headers."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rectal_radiomics.imaging.dicom import vendors
from rectal_radiomics.imaging.dicom.files import DicomFile, NotDicomError, Pixels, Reader
from rectal_radiomics.imaging.dicom.headers import SERIES_KEYWORDS, Series, Slice, series_of, slice_of
from rectal_radiomics.imaging.dicom.tags import TAGS, Tags

_SERIES_TAGS = [*(TAGS[keyword] for keyword in SERIES_KEYWORDS), *vendors.SERIES_TAGS]
_MR_IMAGES = ("1.2.840.10008.5.1.4.1.1.4", "1.2.840.10008.5.1.4.1.1.4.1", "1.2.840.10008.5.1.4.1.1.4.4")


@dataclass(frozen=True)
class DamagedFile:
    path: str
    series: Series | None
    """None where too little of a damaged file survives."""


@dataclass(frozen=True)
class ContourFile:
    path: str
    series: Series


@dataclass
class Listing:
    """What a set of files holds."""

    slices: list[Slice] = field(default_factory=list)
    contours: list[ContourFile] = field(default_factory=list)
    others: set[Series] = field(default_factory=set)
    """Reports, screenshots and all else that has no place in the patient."""
    damaged: list[DamagedFile] = field(default_factory=list)
    not_dicom: Counter[str] = field(default_factory=Counter)
    """How many other files there are, by suffix."""

    def extend(self, other: "Listing") -> None:
        self.slices += other.slices
        self.contours += other.contours
        self.others |= other.others
        self.damaged += other.damaged
        self.not_dicom += other.not_dicom


def files_under(folder: Path, skip: Path | None = None) -> Iterator[str]:
    """Every file but hidden ones, following links once, and leaving out the folder ``skip``."""
    seen = set()
    if skip:
        seen.add(os.path.realpath(skip))
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (f"{parent}{os.sep}{name}" for name in sorted(names) if not name.startswith("."))
    yield from (str(error.filename) for error in closed)  # to be reported as unreadable, not skipped


def list_files(paths: Iterable[str]) -> Listing:
    lister = _Lister()
    with warnings.catch_warnings(action="ignore"):  # pydicom's warnings quote header values, which may be names
        for path in paths:
            lister.add(path)
    return lister.listing


class _Lister:
    def __init__(self) -> None:
        self.listing = Listing()
        self._reader = Reader()
        self._known: dict[tuple[bytes | None, ...], Series] = {}

    def add(self, path: str) -> None:
        try:
            self._sort(self._reader.header(path), path)
        except NotDicomError:
            if _meant_as_dicom(Path(path)):
                self.listing.damaged.append(DamagedFile(path, None))
            else:
                self.listing.not_dicom[Path(path).suffix.lower()] += 1
        except Exception:  # a damaged header fails in many ways
            self.listing.damaged.append(DamagedFile(path, _what_survives(self._reader.surviving)))

    def _sort(self, file: DicomFile, path: str) -> None:
        frames, pixels = file.tags.frames(), file.pixels
        series = self._series(frames[0], pixels)
        if series.modality in ("SEG", "RTSTRUCT"):
            self.listing.contours.append(ContourFile(path, series))
        elif pixels and _is_placed(series):
            self.listing.slices += self._slices(frames, series, pixels, path)
        elif not pixels and file.meta.text("MediaStorageSOPClassUID") in (*_MR_IMAGES, ""):
            raise EOFError
        elif series.study_uid:  # a DICOMDIR belongs to no study
            self.listing.others.add(series)

    def _slices(self, frames: list[Tags], series: Series, pixels: Pixels, path: str) -> list[Slice]:
        stated = int(frames[0].number("NumberOfFrames") or 1)
        if len(frames) == 1 and stated > 1 and series.sop_class not in _MR_IMAGES:  # a dose or a film
            self.listing.others.add(series)
            return []
        if stated != len(frames) or not _fills(pixels, series, stated):
            raise EOFError
        slices = []
        for number, frame in enumerate(frames):
            if number:
                series = self._series(frame, pixels)
            offset = None
            if pixels.in_place:
                offset = pixels.start + number * series.pixels.frame_bytes
            slices.append(slice_of(frame, series, path, number, offset))
            if len(slices[-1].position) != 3 or not _is_placed(series):
                raise EOFError
        return slices

    def _series(self, tags: Tags, pixels: Pixels | None) -> Series:
        """Slices that agree byte for byte share one record, which saves most of the time and memory."""
        values = tags.stored(_SERIES_TAGS)
        series = self._known.get(values)
        if series is None:
            series = self._known[values] = series_of(tags, floating=bool(pixels and pixels.floating))
        return series


def _is_placed(series: Series) -> bool:
    """Whether it is a grey image with a place in the patient."""
    has_plane = len(series.orientation) == 6 and len(series.pixel_mm) == 2
    return has_plane and not series.colour and series.pixels.frame_bytes > 0


def _fills(pixels: Pixels, series: Series, frames: int) -> bool:
    """Whether the header's sizes account for the pixel data. Some scanners pad a square image."""
    stored = series.pixels
    if stored.bits_allocated not in (8, 16, 32, 64) or stored.bits_stored > stored.bits_allocated:
        return False
    spare = pixels.length - frames * stored.frame_bytes
    padded = stored.rows == stored.columns and 0 < spare < stored.frame_bytes / 2
    return pixels.encapsulated or spare in (0, 1) or padded


def _meant_as_dicom(path: Path) -> bool:
    """By its suffix, or because it is empty and numbered like a slice."""
    return path.suffix.lower() in (".dcm", ".ima") or (any(map(str.isdigit, path.name)) and not path.stat().st_size)


def _what_survives(tags: Tags) -> Series | None:
    """The series, if the header reaches past its UID."""
    with suppress(Exception):
        if tags.text("SeriesInstanceUID") and tags.text("SeriesNumber"):
            return series_of(tags)
    return None
