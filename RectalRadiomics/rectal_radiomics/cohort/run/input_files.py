"""Telling whether a patient's files have changed since their features were computed."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.files import file_sha256

_WHOLE_IN_ONE_FILE = (".nrrd", ".mha")


def quick_stamp(patient: Patient) -> str:
    """From sizes and dates alone. Equal stamps mean unchanged files; a copy gets a new stamp."""

    def status(path: Path) -> object:
        found = path.stat()
        return str(path), found.st_size, found.st_mtime_ns, found.st_ctime_ns

    return _summary(patient, status)


def content_digest(patient: Patient) -> str:
    """From the files' bytes, so it survives moving or touching them."""
    return _summary(patient, file_sha256)


def _summary(patient: Patient, describe: Callable[[Path], object]) -> str:
    def described(path: Path, is_image: bool) -> list[object]:
        with suppress(OSError):  # Reading the image reports what is wrong with it.
            return [describe(part) for part in _parts(path, is_image)]
        return []

    visits = {
        visit: asdict(files)
        | {"sagittal": None, "high_b": None}  # They are only looked at.
        | {"images": {name: described(path, True) for name, path in files.images.items()}}
        | {"regions": {name: described(path, False) for name, path in files.regions.items()}}
        for visit, files in patient.visits.items()
    }
    return hashlib.sha256(json.dumps(visits, sort_keys=True).encode()).hexdigest()


def _parts(path: Path, is_image: bool) -> Iterator[Path]:
    """Every file that reading this path depends on."""
    name = path.name.lower()
    if path.is_dir():
        yield from sorted(part for part in path.rglob("*") if part.is_file())
    elif name.endswith((".nhdr", ".mhd")):
        yield path
        data = re.search(r"^(?:data ?file *:|ElementDataFile *=) *(.+?)\s*$", path.read_text("latin-1"), re.M | re.I)
        yield from [path.parent / data[1]] if data else []
    elif name.endswith((".nii", ".nii.gz", ".hdr", ".img")):
        stem = path.with_name(path.name.removesuffix(".gz"))
        yield from filter(Path.is_file, dict.fromkeys([path, *map(stem.with_suffix, (".bval", ".hdr", ".img"))]))
    elif is_image and not name.endswith(_WHOLE_IN_ONE_FILE):
        yield from sorted(filter(Path.is_file, path.parent.iterdir()))  # One DICOM file stands for its series.
        yield path
    else:
        yield path
