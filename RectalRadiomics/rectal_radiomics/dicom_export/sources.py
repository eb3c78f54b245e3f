"""Finding the DICOM series that a contour was drawn on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from string import digits
from typing import Any

import numpy as np
import pydicom

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.copies import without_copies
from rectal_radiomics.imaging.dicom.headers import Slice
from rectal_radiomics.imaging.dicom.layout import Layout, layout_of
from rectal_radiomics.imaging.dicom.pixels import read_voxels
from rectal_radiomics.imaging.dicom.series import series_at
from rectal_radiomics.imaging.dicom.stacks import Stack
from rectal_radiomics.imaging.grids import canonical, same_grid, same_lattice
from rectal_radiomics.imaging.reading import is_volume_file, read_header
from rectal_radiomics.imaging.scan import DRAWN_ON, Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.volume import Grid, Volume

# Attributes that must be present but may be empty, which anonymisers remove all the same.
_MAY_BE_EMPTY = (
    "PatientID", "PatientName", "PatientBirthDate", "PatientSex", "AccessionNumber", "StudyID", "StudyDate",
    "StudyTime", "ReferringPhysicianName",
)  # fmt: skip


@dataclass(frozen=True)
class SourceSeries:
    """One volume of DICOM images.

    Attributes:
        grid: Where its voxels lie.
        slices: In the grid's order.
        headers: Of their files: one for each slice, or one for all where it is an enhanced file.
    """

    grid: Grid
    slices: tuple[Slice, ...]
    headers: list[Any]


class Archive:
    """The series in a folder of DICOM files."""

    def __init__(self, stacks: Sequence[Stack]) -> None:
        self._by_uid: dict[str, list[Stack]] = defaultdict(list)
        self._by_patient: dict[str, list[Stack]] = defaultdict(list)
        for stack in stacks:
            self._by_uid[stack.series.uid].append(stack)
            self._by_patient[stack.series.person.id].append(stack)

    def candidates(self, patient: str, visits: Iterable[ScanFiles]) -> list[Stack]:
        """Those that a patient's files name in their headers, and those under the patient's ID."""
        stacks = list(self._by_patient.get(patient, ()))
        for files in visits:
            for path in filter(is_volume_file, files.images.values()):
                with suppress(InputError):  # The gate reports it.
                    for uid in read_header(path).source.series_uids:
                        stacks += self._by_uid.get(uid, ())
        return list(dict.fromkeys(stacks))


def column_drawn_on(scan: Scan, key: str) -> str:
    """The image whose voxels a contour has; or else the likeliest."""
    sequence, stems = key.partition("_")[2], [name.rstrip(digits) for name in DRAWN_ON]

    def rank(column: str) -> tuple[bool, int, str]:
        return column != sequence, stems.index(column.rstrip(digits)), column

    columns = sorted(scan.image_columns, key=rank)
    if not columns:
        raise InputError("There is no image for the contours to refer to", "add it to the table.", kind="missing")
    for column in columns:
        if column == sequence or same_lattice(scan.contours[key].grid, scan.given(column).volumes[0].grid):
            return column
    return columns[0]


def source_series(scan: Scan, column: str, stacks: Sequence[Stack]) -> SourceSeries:
    """The series that a cell names; or that of ``stacks`` which its file was converted from."""
    path, image = scan.files.images[column], scan.given(column).volumes[0]
    layout = _converted_from(image, stacks) if is_volume_file(path) else series_at(path)
    if layout is None:
        cause = f"The DICOM series that {path} was made from was not found"
        raise InputError(cause, "give the folder that holds it as --dicom.", kind="missing", file=path)
    slices = layout.volumes[0]
    if not slices[0].series.frame_uid:
        cause = f"The series of {path} has lost its frame of reference, which a DICOM segmentation needs"
        raise InputError(cause, "use an export that keeps it.", kind="unreadable", file=path)
    headers = [_header(file) for file in dict.fromkeys(each.path for each in slices)]
    return SourceSeries(layout.grid, slices, headers)


def _converted_from(image: Volume, stacks: Sequence[Stack]) -> Layout | None:
    """By the UID in the file's header; or, for a file from another converter, by its very voxels."""
    uids = image.source.series_uids
    if uids:
        stacks, _ = without_copies([stack for stack in stacks if stack.series.uid in uids])
    for stack in stacks:
        with suppress(InputError):  # A series that is not whole is not the one.
            layout = layout_of(stack, "")
            if same_lattice(image.grid, layout.grid) and (uids or _has_the_voxels(layout, image)):
                return layout
    return None


def _has_the_voxels(layout: Layout, image: Volume) -> bool:
    """Up to a factor, since converters differ in which of Philips' scalings they apply."""
    theirs, ours = canonical(read_voxels(layout, "").volumes[0]), canonical(image)
    if not same_grid(theirs.grid, ours.grid) or not theirs.array.any():
        return False
    factor = float(ours.array.max()) / float(theirs.array.max())
    return bool(np.allclose(theirs.array * factor, ours.array, rtol=1e-3, atol=1e-5 * abs(float(ours.array.max()))))


def _header(path: str) -> Any:
    header = pydicom.dcmread(path, stop_before_pixels=True, force=True)
    header.decode()
    for keyword in _MAY_BE_EMPTY:
        header.setdefault(keyword, "")
    return header
