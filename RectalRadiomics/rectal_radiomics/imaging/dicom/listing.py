"""Finding the DICOM files in a folder and reading their headers."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydicom import uid

from rectal_radiomics.imaging.dicom.elements import NotDicom, read_elements
from rectal_radiomics.imaging.dicom.headers import SERIES_KEYWORDS, Series, Slice, series_of, slice_of
from rectal_radiomics.imaging.dicom.tags import DICTIONARY, Tags

_SERIES_KEYS = [DICTIONARY[keyword][0] for keyword in SERIES_KEYWORDS]
_MR_IMAGES = (uid.MRImageStorage, uid.EnhancedMRImageStorage, uid.LegacyConvertedEnhancedMRImageStorage)


@dataclass
class Listing:
    """What a set of files holds."""

    slices: list[Slice] = field(default_factory=list)
    contours: list[tuple[Series, str]] = field(default_factory=list)
    others: set[Series] = field(default_factory=set)
    """Reports, screenshots and all else that has no place in the patient."""
    damaged: list[tuple[str, Series | None]] = field(default_factory=list)
    """Each unreadable file, with its series where that much of it survives."""
    not_dicom: int = 0

    def extend(self, other: "Listing") -> None:
        self.slices += other.slices
        self.contours += other.contours
        self.others |= other.others
        self.damaged += other.damaged
        self.not_dicom += other.not_dicom


def files_under(folder: Path, skip: Path | None = None) -> Iterator[str]:
    """Every file but hidden ones, following links once, and leaving out the folder ``skip``."""
    seen = {os.path.realpath(skip)} if skip else set()
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(name for name in folders if not name.startswith("."))
        if real not in seen:
            yield from (f"{parent}{os.sep}{name}" for name in sorted(names) if not name.startswith("."))
        seen.add(real)
    yield from (str(error.filename) for error in closed)  # to be reported as unreadable, not skipped


def list_files(paths: Iterable[str]) -> Listing:
    listing = Listing()
    known: dict[tuple[Any, ...], Series] = {}
    with warnings.catch_warnings(action="ignore"):  # pydicom's warnings quote header values, which may be names
        for path in paths:
            tags = Tags({})
            try:
                _add(path, tags, listing, known)
            except NotDicom:
                if _meant_as_dicom(Path(path)):
                    listing.damaged.append((path, None))
                else:
                    listing.not_dicom += 1
            except Exception:  # a damaged header fails in many ways
                listing.damaged.append((path, _what_survives(tags)))
    return listing


def _add(path: str, tags: Tags, listing: Listing, known: dict[tuple[Any, ...], Series]) -> None:
    pixels = read_elements(path, tags.elements, min(listing.slices[-1].offset or 0, 200_000) if listing.slices else 0)
    frames = tags.frames() or [tags]
    series = _series(frames[0], known)
    if series.modality in ("SEG", "RTSTRUCT"):
        listing.contours.append((series, path))
        return
    if pixels is None and tags.text("MediaStorageSOPClassUID") in (*_MR_IMAGES, ""):
        raise EOFError
    size = series.rows * series.columns * int(series.stored_type[2:])
    if pixels is None or not size or series.colour or (len(series.orientation), len(series.pixel_mm)) != (6, 2):
        listing.others |= {series} if series.study_uid else set()  # a DICOMDIR belongs to no study
        return
    slices = [
        slice_of(frame, _series(frame, known) if n else series, path, n, pixels.offset and pixels.offset + n * size)
        for n, frame in enumerate(frames)
    ]
    if pixels.length < size * len(frames) or any(len(image.position) != 3 for image in slices):
        raise EOFError
    listing.slices += slices


def _meant_as_dicom(path: Path) -> bool:
    """By its suffix, or because it is empty and numbered like a slice."""
    return path.suffix.lower() in (".dcm", ".ima") or (any(map(str.isdigit, path.name)) and not path.stat().st_size)


def _what_survives(tags: Tags) -> Series | None:
    """The series, if the header reaches past its UID."""
    with suppress(Exception):
        return series_of(tags) if tags.text("SeriesInstanceUID") and tags.text("SeriesNumber") else None
    return None


def _series(tags: Tags, known: dict[tuple[Any, ...], Series]) -> Series:
    """Slices that agree byte for byte share one record, which saves most of the time and memory."""
    values = tuple(map(tags.elements.get, _SERIES_KEYS))
    series = known.get(values)
    return series or known.setdefault(values, series_of(tags))
