"""Writing the cohort table without ever losing one that the user has worked on."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from rectal_radiomics.cohort.sheet import read_sheet, write_sheet
from rectal_radiomics.files import write_text

_ORDER = ("patient", "visit", "date", "t2w", "t1w", "adc", "dwi", "dce", "segmentation")
_WRITTEN = ".tables-written"
"""The digest of each table that import has written. A table with any other digest has been edited."""


def write_table(path: Path, rows: Sequence[Mapping[str, str]]) -> Path:
    """Write to ``path``, or beside it if that was edited or has patients that these rows lack; return where."""
    used = {column for row in rows for column in row} | {"patient", "visit", "t2w", "segmentation"}
    headers = [column for column in _ORDER if column in used] + sorted(used - set(_ORDER))
    ledger = path.with_name(_WRITTEN)
    written = set(ledger.read_text(encoding="ascii").split()) if ledger.exists() else set()
    patients = {row["patient"] for row in rows}
    places = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
    place = next(p for p in places if not p.exists() or (_digest(p) in written and _patients(p) <= patients))
    write_sheet(place, headers, rows)
    write_text(ledger, "\n".join(sorted(written | {_digest(place)})))
    return place


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _patients(path: Path) -> set[str]:
    return {row["patient"] for row in read_sheet(path).rows}
