"""A DICOM series that a cohort table points at, by its folder or by one of its files."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.copies import without_copies
from rectal_radiomics.imaging.dicom.layout import Layout, layout_of
from rectal_radiomics.imaging.dicom.listing import Listing, files_under, list_files
from rectal_radiomics.imaging.dicom.pixels import read_voxels
from rectal_radiomics.imaging.dicom.stacks import Stack, joined, same_acquisition, stacks_of
from rectal_radiomics.imaging.series_kinds import NOT_MAGNITUDE
from rectal_radiomics.imaging.volume import Frames

MAX_FILES = 50_000


def read_series(path: Path) -> Frames:
    """The series in a folder, which may be one series for each phase, or the series that a file belongs to."""
    return read_voxels(series_at(path), str(path))


def series_at(path: Path) -> Layout:
    """The slices that ``read_series`` reads."""
    if path.is_dir():
        stacks = _stacks_in(files_under(path), path)
    else:
        stacks = _stacks_with(path)
    stacks, _ = without_copies(stacks)
    # Some series begin with a scout image in another plane, or hold phase images beside the magnitudes.
    deep = {stack.series.uid for stack in stacks if len(stack.slices) > 1}
    stacks = [stack for stack in stacks if len(stack.slices) > 1 or stack.series.uid not in deep]
    stacks = [stack for stack in stacks if stack.series.component not in NOT_MAGNITUDE] or stacks
    if not all(_continues(stacks[0], stack) for stack in stacks[1:]):
        remedy = "give one file of the series that you mean, or sort the folder with the import command."
        raise InputError(f"{path} holds {len(stacks)} different series", remedy, kind="unreadable", file=path)
    return layout_of(joined(stacks), str(path))


def _stacks_in(files: Iterable[str], path: Path) -> list[Stack]:
    files = list(islice(files, MAX_FILES + 1))
    if len(files) > MAX_FILES:
        cause = f"The folder of {path} holds over {MAX_FILES:,} files"
        raise InputError(cause, "sort it with the import command.", kind="unreadable", file=path)
    listing = list_files(sorted(set(files)))
    _require_images(listing, path)
    return stacks_of(listing)


def _stacks_with(file: Path) -> list[Stack]:
    """Those in a file's folder that it is part of."""
    own = list_files([str(file)])
    _require_images(own, file)
    beside = [str(other) for other in islice(file.parent.glob("[!.]*"), MAX_FILES + 1) if other.is_file()]
    stacks = _stacks_in([str(file), *beside], file)
    return [stack for stack in stacks if str(file) in stack.paths]


def _continues(first: Stack, other: Stack) -> bool:
    """A calculated high b-value has the geometry and timing of the DWI, so diffusion must match by name too."""
    if not same_acquisition(first, other) or _is_subtraction(first) != _is_subtraction(other):
        return False
    names = {re.sub(r"[\d\W]", "", stack.series.description) for stack in (first, other)}
    return len(names) == 1 or not any(other.b_values)


def _is_subtraction(stack: Stack) -> bool:
    return "SUB" in stack.series.image_type or "sub" in stack.series.description.lower()


def _require_images(listing: Listing, path: Path) -> None:
    if listing.slices:
        return
    if listing.damaged:
        raise InputError(f"{path} is cut short or damaged", "copy or export it again.", kind="damaged", file=path)
    if listing.contours:
        cause, remedy = "holds contours, not an image", "give it in the column segmentation or tumour."
    elif listing.others:
        cause, remedy = "is a screenshot or report, not an MR volume", "export the series itself."
    else:
        cause, remedy = "is not a DICOM series or a NRRD, NIfTI or MHA volume", "give the MR image in one of these."
    raise InputError(f"{path} {cause}", remedy, kind="unreadable", file=path)
