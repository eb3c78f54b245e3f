"""Reading every header in a folder, and gathering the series into patients and examinations."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from rectal_radiomics.dicom_import.people import Identity, identify
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.headers import Series
from rectal_radiomics.imaging.dicom.listing import Listing, files_under, list_files
from rectal_radiomics.imaging.dicom.stacks import Stack, stacks_of
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress

MAX_FILES = 3_000_000
FILES_PER_JOB = 250
FILES_WORTH_WORKERS = 2000
"""One core reads fewer than these in the time that it takes to start others."""


@dataclass
class Examination:
    """The series of one session in the scanner."""

    date: str
    study_uid: str
    stacks: list[Stack] = field(default_factory=list)
    others: list[Series] = field(default_factory=list)


@dataclass
class Folder:
    """All that was found of one patient."""

    identity: Identity
    examinations: list[Examination] = field(default_factory=list)
    contours: list[tuple[Series, str]] = field(default_factory=list)
    unreadable: list[Series] = field(default_factory=list)
    """Series of which no file is whole."""


def read_headers(folder: Path, skip: Path, jobs: int | None, progress: Progress) -> Listing:
    files = []
    for file in files_under(folder, skip):
        files.append(file)
        if len(files) > MAX_FILES:
            raise InputError(f"The folder holds over {MAX_FILES:,} files; import its subfolders one at a time.")
    size = FILES_PER_JOB if len(files) > FILES_WORTH_WORKERS else FILES_WORTH_WORKERS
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
    others = {series.uid: series for series in sorted(listing.others, key=lambda s: (s.number, s.uid, s.description))}
    lost = {series.uid: series for _, series in listing.damaged if series and series.uid not in placed}
    contours = [series for series, _ in listing.contours]
    identities = identify([*(stack.series for stack in stacks), *others.values(), *contours, *lost.values()])
    folders = {identity: Folder(identity) for identity in identities.values()}
    examinations: dict[Identity, dict[tuple[str, str], Examination]] = defaultdict(dict)

    def examination(series: Series) -> Examination:
        """Archives sometimes split a session into two studies, which then share their day and frame of reference."""
        known = examinations[identities[series.person, series.study_uid]]
        keys = [
            ("", series.study_uid),
            *([(series.study_date, series.frame_uid)] * bool(series.study_date and series.frame_uid)),
        ]
        found = next((known[key] for key in keys if key in known), None)
        if found is None:
            found = Examination(series.study_date, series.study_uid)
            folders[identities[series.person, series.study_uid]].examinations.append(found)
        known.update(dict.fromkeys(keys, found))
        return found

    for stack in stacks:
        examination(stack.series).stacks.append(stack)
    for series in others.values():
        if series.uid not in placed:
            examination(series).others.append(series)
    for series, path in listing.contours:
        folders[identities[series.person, series.study_uid]].contours.append((series, path))
    for series in lost.values():
        folders[identities[series.person, series.study_uid]].unreadable.append(series)
    for folder in folders.values():
        folder.examinations.sort(key=lambda each: (each.date, each.study_uid))
    return sorted(folders.values(), key=lambda folder: folder.identity.id)
