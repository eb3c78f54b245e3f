"""Finding the DICOM files in a folder and reading their headers."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydicom import FileDataset, uid
from pydicom.dataelem import RawDataElement
from pydicom.errors import InvalidDicomError
from pydicom.filereader import data_element_generator, read_partial

from rectal_radiomics.imaging.dicom.headers import SERIES_KEYWORDS, SLICE_KEYWORDS, Series, Slice, series_of, slice_of
from rectal_radiomics.imaging.dicom.tags import FRAME_KEYWORDS, Tags, entry, frames_of

_SERIES_TAGS = [entry(keyword)[0] for keyword in SERIES_KEYWORDS]
_WANTED = [entry(keyword)[0] for keyword in (*SERIES_KEYWORDS, *SLICE_KEYWORDS, *FRAME_KEYWORDS)]
_PIXEL_DATA, _SERIES_NUMBER = entry("PixelData")[0], entry("SeriesNumber")[0]
_HEADER_ENDS = {_PIXEL_DATA, 0}
"""Tag 0 is the zeros of a copy that was never finished."""
_FIRST_GROUPS = (b"\x02\0", b"\x08\0")
"""How old exports begin, which have no preamble."""
_UNDEFINED_LENGTH = 0xFFFFFFFF
_PLAIN = (uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian)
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
            try:
                _add(path, listing, known)
            except InvalidDicomError:
                if _meant_as_dicom(Path(path)):
                    listing.damaged.append((path, None))
                else:
                    listing.not_dicom += 1
            except Exception:  # a damaged header fails in many ways
                listing.damaged.append((path, _what_survives(path)))
    return listing


def _read_header(path: str) -> tuple[FileDataset, RawDataElement | None]:
    """The wanted attributes, and the pixel data's place and length. pydicom itself is silent on a file cut short."""
    with Path(path).open("rb") as file:
        dataset = read_partial(
            file,
            lambda tag, vr, length: tag in _HEADER_ENDS,
            force=file.peek().startswith(_FIRST_GROUPS),
            specific_tags=_WANTED,
        )
        source: Any = dataset.buffer or file  # a deflated file is inflated into a buffer
        implicit, little_endian = map(bool, dataset.original_encoding)
        pixels: Any = next(data_element_generator(source, implicit, little_endian, defer_size=0), None)
        if source.tell() > source.seek(0, os.SEEK_END) or (pixels and pixels.tag != _PIXEL_DATA):
            raise EOFError
    return dataset, pixels


def _add(path: str, listing: Listing, known: dict[tuple[Any, ...], Series]) -> None:
    dataset, pixels = _read_header(path)
    frames = frames_of(dataset)
    series = _series(frames[0], known)
    if series.modality in ("SEG", "RTSTRUCT"):
        listing.contours.append((series, path))
        return
    if pixels is None and dataset.file_meta.get("MediaStorageSOPClassUID", "") in (*_MR_IMAGES, ""):
        raise EOFError
    size = series.rows * series.columns * int(series.stored_type[2:])
    if pixels is None or not size or series.colour or (len(series.orientation), len(series.pixel_mm)) != (6, 2):
        listing.others |= {series} if series.study_uid else set()  # a DICOMDIR belongs to no study
        return
    plain = dataset.file_meta.get("TransferSyntaxUID") in _PLAIN and pixels.length != _UNDEFINED_LENGTH
    slices = [
        slice_of(
            frame, _series(frame, known) if n else series, path, n, pixels.value_tell + n * size if plain else None
        )
        for n, frame in enumerate(frames)
    ]
    if pixels.length < size * len(frames) or any(len(image.position) != 3 for image in slices):
        raise EOFError
    listing.slices += slices


def _meant_as_dicom(path: Path) -> bool:
    """By its suffix, or because it is empty and numbered like a slice."""
    return path.suffix.lower() in (".dcm", ".ima") or (any(map(str.isdigit, path.name)) and not path.stat().st_size)


def _what_survives(path: str) -> Series | None:
    """The series, if the header reaches past its UID."""
    with suppress(Exception), Path(path).open("rb") as file:
        tags = Tags(read_partial(file, lambda tag, vr, length: not 0 < tag <= _SERIES_NUMBER, force=True))
        return series_of(tags) if tags.text("SeriesInstanceUID") and tags.text("SeriesNumber") else None
    return None


def _series(tags: Tags, known: dict[tuple[Any, ...], Series]) -> Series:
    """Slices that agree byte for byte share one record, which saves most of the time and memory."""
    values = tags.stored(_SERIES_TAGS)
    series = known.get(values)
    return series or known.setdefault(values, series_of(tags))
