"""A DICOM series that a cohort table points at, by its folder or by one of its files."""

import re
from itertools import islice
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.listing import Listing, files_under, list_files
from rectal_radiomics.imaging.dicom.pixels import read_voxels
from rectal_radiomics.imaging.dicom.stacks import Stack, joined, layout_of, same_acquisition, stacks_of
from rectal_radiomics.imaging.volume import Frames

MAX_FILES = 50_000


def read_series(path: Path) -> Frames:
    """The series in a folder, which may be one series for each phase, or the series that a file belongs to."""
    own = None if path.is_dir() else list_files([str(path)])
    if own:
        _require_images(own, path)
    found = (str(file) for file in path.parent.glob("[!.]*") if file.is_file()) if own else files_under(path)
    files = list(islice(found, MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(f"The folder of {path} holds over {MAX_FILES:,} files; sort it with the import command.")
    listing = list_files(sorted({*files, str(path)}) if own else files)
    _require_images(listing, path)
    stacks = stacks_of(listing)
    if own:
        given = {(image.uid, image.position) for image in own.slices}
        stacks = [stack for stack in stacks if any((image.uid, image.position) in given for image in stack.slices)]
    # Some series begin with a scout image in another plane.
    deep = {stack.series.uid for stack in stacks if len(stack.slices) > 1}
    stacks = [stack for stack in stacks if len(stack.slices) > 1 or stack.series.uid not in deep]
    if not all(_continues(stacks[0], stack) for stack in stacks[1:]):
        raise InputError(
            f"{path} holds {len(stacks)} different series; give one file of the series that you mean, "
            "or sort the folder with the import command."
        )
    return read_voxels(layout_of(joined(stacks), str(path)), str(path))


def _continues(first: Stack, other: Stack) -> bool:
    """A calculated high b-value has the geometry and timing of the DWI, so diffusion must match by name too."""
    names = {re.sub(r"[\d\W]", "", stack.series.description) for stack in (first, other)}
    subtracted = {
        "SUB" in stack.series.image_type or "sub" in stack.series.description.lower() for stack in (first, other)
    }
    return same_acquisition(first, other) and len(subtracted) == 1 and (len(names) == 1 or not any(other.b_values))


def _require_images(listing: Listing, path: Path) -> None:
    if listing.slices:
        return
    if listing.damaged:
        raise InputError(f"{path} is cut short or damaged; copy or export it again.")
    if listing.contours:
        raise InputError(f"{path} holds contours, not an image; give it in the column segmentation or tumour.")
    if listing.others:
        raise InputError(f"{path} is a screenshot or report, not an MR volume; export the series itself.")
    raise InputError(f"{path} is not a DICOM series or a NRRD, NIfTI or MHA volume; give the MR image in one of these.")
