"""Finding the DICOM files in a folder and reading their headers."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from pydicom import uid
from pydicom.filereader import read_partial

from rectal_radiomics.imaging.dicom.headers import SERIES_KEYWORDS, SLICE_KEYWORDS, Series, Slice, series_of, slice_of
from rectal_radiomics.imaging.dicom.tags import DICTIONARY, Tags

CONTOUR_MODALITIES = ("SEG", "RTSTRUCT")

_SERIES_TAGS = [DICTIONARY[keyword][0] for keyword in SERIES_KEYWORDS]
_WANTED = [*_SERIES_TAGS, *(DICTIONARY[keyword][0] for keyword in SLICE_KEYWORDS)]
_PIXEL_DATA = 0x7FE00010
_PLAIN = (uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian)
_MR_IMAGES = (uid.MRImageStorage, uid.EnhancedMRImageStorage, uid.LegacyConvertedEnhancedMRImageStorage)


@dataclass
class Listing:
    """What a set of files holds."""

    slices: list[Slice] = field(default_factory=list)
    contours: list[tuple[Series, str]] = field(default_factory=list)
    others: set[Series] = field(default_factory=set)
    """Reports, screenshots and all else that has no place in the patient."""
    damaged: list[tuple[str, str]] = field(default_factory=list)
    """Each unreadable file, with its series' UID where that much of it survives."""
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
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(name for name in folders if not name.startswith("."))
        if real not in seen:
            yield from (f"{parent}{os.sep}{name}" for name in sorted(names) if not name.startswith("."))
        seen.add(real)


def list_files(paths: Iterable[str]) -> Listing:
    listing = Listing()
    known: dict[tuple[Any, ...], Series] = {}
    with warnings.catch_warnings(action="ignore"):  # pydicom's warnings quote header values, which may be names
        for path in paths:
            try:
                with open(path, "rb") as file:  # noqa: PTH123 - a Path for each of 100,000 files is slow
                    _add(file, path, listing, known)
            except Exception:  # pydicom raises many kinds on a damaged header
                listing.damaged.append((path, ""))
    return listing


def _add(file: BinaryIO, path: str, listing: Listing, known: dict[tuple[Any, ...], Series]) -> None:
    start = file.read(132)
    if start[128:] != b"DICM" and start[:2] not in (b"\x02\0", b"\x08\0"):  # old exports have no preamble
        if not start or path.lower().endswith((".dcm", ".ima")):
            raise EOFError
        listing.not_dicom += 1
        return
    file.seek(0)
    tags, syntax, storage, pixels = _read_header(file)
    frames = tags.frames()
    series = _series(frames[0], known)
    if series.modality in CONTOUR_MODALITIES:
        listing.contours.append((series, path))
    elif (pixels is None and storage in (*_MR_IMAGES, None)) or (pixels and not _whole(file, series, frames, *pixels)):
        listing.damaged.append((path, series.uid))
    elif pixels is None or not _placed(series, frames[0]):
        listing.others.add(series)
    else:
        size = _frame_bytes(series)
        plain = syntax in _PLAIN and series.stored_type[2:] in "124"
        listing.slices += [
            slice_of(frame, _series(frame, known), path, number, pixels[0] + number * size if plain else None)
            for number, frame in enumerate(frames)
        ]


def _read_header(file: BinaryIO) -> tuple[Tags, str, str | None, tuple[int, int] | None]:
    """The attributes, the transfer syntax, the SOP class, and where the pixels start and how long they are."""
    pixels = []

    def at_pixels(tag: int, vr: str | None, length: int) -> bool:
        if int(tag) == _PIXEL_DATA:
            pixels.append((file.tell(), length))
        return bool(pixels)

    dataset = read_partial(file, at_pixels, force=True, specific_tags=_WANTED)  # type: ignore[arg-type]
    meta = dataset.file_meta
    syntax = meta.get("TransferSyntaxUID", "")
    if syntax == uid.DeflatedExplicitVRLittleEndian and pixels:
        pixels = [(0, 0xFFFFFFFF)]
    return Tags.of(dataset), syntax, meta.get("MediaStorageSOPClassUID"), pixels[0] if pixels else None


def _series(tags: Tags, known: dict[tuple[Any, ...], Series]) -> Series:
    """Slices that agree byte for byte share one record, which saves most of the time and memory."""
    values = (element.value if element else None for element in map(tags.elements.get, _SERIES_TAGS))
    key = tuple(value if value is None or type(value) is bytes else str(value) for value in values)
    if key not in known:
        known[key] = series_of(tags)
    return known[key]


def _placed(series: Series, tags: Tags) -> bool:
    geometry = len(series.orientation), len(series.pixel_mm), len(tags.numbers("ImagePositionPatient"))
    return geometry == (6, 2, 3) and series.rows * series.columns > 0 and not series.colour


def _frame_bytes(series: Series) -> int:
    return series.rows * series.columns * int(series.stored_type[2:])


def _whole(file: BinaryIO, series: Series, frames: list[Tags], offset: int, length: int) -> bool:
    """Whether all pixels are there. Compressed ones, whose length is not stated, are checked as they are decoded."""
    if length == 0xFFFFFFFF:
        return True
    return len(frames) * _frame_bytes(series) <= length <= os.fstat(file.fileno()).st_size - offset
