"""Telling whether a patient's files have changed since their features were computed."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.files import file_checksum

_WHOLE_IN_ONE_FILE = (".nrrd", ".mha")


def quick_stamp(readings: Sequence[Patient]) -> str:
    """From sizes and dates alone. Equal stamps mean unchanged files; a copy gets a new stamp."""

    def status(path: Path) -> object:
        found = path.stat()
        return str(path), found.st_size, found.st_mtime_ns, found.st_ctime_ns

    return _summary(readings, status)


def content_digest(readings: Sequence[Patient]) -> str:
    """From the files' bytes, so it survives moving or touching them."""
    return _summary(readings, file_checksum)


def _summary(readings: Sequence[Patient], describe: Callable[[Path], object]) -> str:
    def described(paths: Mapping[str, Path], are_images: bool) -> dict[str, object]:
        found: dict[str, object] = dict.fromkeys(paths)
        for column, path in paths.items():
            with suppress(OSError):  # Reading the image reports what is wrong with it.
                found[column] = [describe(part) for part in _parts(path, are_images)]
        return found

    visits = []
    for patient in readings:
        for visit, files in patient.visits.items():
            typed = [dict(files.labels), files.b_values, files.dce_times, files.align, patient.states.get(visit)]
            visits.append([visit, typed, described(files.images, True), described(files.regions, False)])
    return hashlib.sha256(json.dumps(visits, sort_keys=True).encode()).hexdigest()


def _parts(path: Path, is_image: bool) -> Iterator[Path]:
    """Every file that reading this path depends on."""
    name = path.name.lower()
    if path.is_dir():
        yield from sorted(part for part in path.rglob("*") if part.is_file())
    elif name.endswith((".nhdr", ".mhd")):
        yield path
        yield from _data_files(path)
    elif name.endswith((".nii", ".nii.gz", ".hdr", ".img")):
        stem = path.with_name(path.name.removesuffix(".gz"))
        yield from filter(Path.is_file, dict.fromkeys([path, *map(stem.with_suffix, (".bval", ".hdr", ".img"))]))
    elif is_image and not name.endswith(_WHOLE_IN_ONE_FILE):
        yield from sorted(filter(Path.is_file, path.parent.iterdir()))  # One DICOM file stands for its series.
        yield path
    else:
        yield path


def _data_files(header: Path) -> list[Path]:
    """The file that a detached header names; for a list or a pattern of files, all that lie beside it."""
    named = re.search(r"^(?:data ?file *:|ElementDataFile *=) *(.+?)\s*$", header.read_text("latin-1"), re.M | re.I)
    if named is None or named[1] == "LOCAL":
        return []
    if (header.parent / named[1]).is_file():
        return [header.parent / named[1]]
    return sorted(filter(Path.is_file, header.parent.iterdir()))
