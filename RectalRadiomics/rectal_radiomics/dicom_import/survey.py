"""Reading every header in a folder, and gathering the series by patient."""

from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from rectal_radiomics.dicom_import.people import Identity, Study, identify
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.headers import Series
from rectal_radiomics.imaging.dicom.listing import ContourFile, Listing, files_under, list_files
from rectal_radiomics.imaging.dicom.stacks import Stack, stacks_of
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress

MAX_FILES = 3_000_000
FILES_PER_JOB = 1000
FILES_WORTH_WORKERS = 4000
"""One core reads fewer than these in the time that it takes to start others."""


@dataclass
class Folder:
    """All that was found of one patient."""

    identity: Identity
    stacks: list[Stack] = field(default_factory=list)
    contours: list[ContourFile] = field(default_factory=list)
    others: list[Series] = field(default_factory=list)
    unreadable: list[Series] = field(default_factory=list)
    """Series of which no file is whole."""


def read_headers(folder: Path, skip: Path | None, jobs: int | None, progress: Progress) -> Listing:
    """Of every file under ``folder`` but those under ``skip``."""
    files = list(islice(files_under(folder, skip), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(f"The folder holds over {MAX_FILES:,} files", "import its subfolders one at a time.")
    size = FILES_WORTH_WORKERS
    if len(files) > FILES_WORTH_WORKERS:
        size = FILES_PER_JOB
    batches = [files[start : start + size] for start in range(0, len(files), size)]
    parts, done = {}, 0
    progress("Reading headers", 0, len(files))
    for index, part in run_jobs(list_files, batches, jobs):
        if isinstance(part, InputError):
            raise InputError(f"The headers could not be read: {part}")
        parts[index] = part
        done += len(batches[index])
        progress("Reading headers", done, len(files))
    listing = Listing()
    for index in sorted(parts):
        listing.extend(parts[index])
    return listing


def patients_in(listing: Listing) -> list[Folder]:
    stacks = stacks_of(listing)
    placed = {stack.series.uid for stack in stacks}
    in_order = sorted(listing.others, key=lambda series: (series.number, series.uid, series.description))
    others = {series.uid: series for series in in_order if series.uid not in placed}
    lost = {file.series.uid: file.series for file in listing.damaged if file.series and file.series.uid not in placed}
    every_series = [*others.values(), *lost.values()]
    every_series += [stack.series for stack in stacks]
    every_series += [file.series for file in listing.contours]
    identities = identify(every_series)
    folders = {identity: Folder(identity) for identity in identities.values()}

    def folder_of(series: Series) -> Folder:
        return folders[identities[Study.of(series)]]

    for stack in stacks:
        folder_of(stack.series).stacks.append(stack)
    for file in listing.contours:
        folder_of(file.series).contours.append(file)
    for series in others.values():
        folder_of(series).others.append(series)
    for series in lost.values():
        folder_of(series).unreadable.append(series)
    return sorted(folders.values(), key=lambda folder: folder.identity.id)
