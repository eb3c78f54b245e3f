"""Writing the cohort table without ever losing one that the user has worked on."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from rectal_radiomics.files import write_text
from rectal_radiomics.tables.sheet import read_sheet, write_sheet

_ORDER = ("patient", "visit", "t2w", "t1w", "adc", "dwi", "dce", "dce2", "segmentation")
_WRITTEN = ".tables-written"
"""The digest of each table that import has written. A table with any other digest has been edited."""


def headers_for(rows: Sequence[Mapping[str, str]]) -> list[str]:
    used = {column for row in rows for column in row} | {"patient", "visit", "t2w", "segmentation"}
    return [column for column in _ORDER if column in used] + sorted(used - set(_ORDER))


def write_table(path: Path, headers: Sequence[str], rows: Sequence[Mapping[str, str]]) -> Path:
    """Write to ``path``, or beside it if that was edited or names files that these rows lack; return where."""
    ledger = path.with_name(_WRITTEN)
    written = set(ledger.read_text(encoding="ascii").split()) if ledger.exists() else set()
    places = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
    place = next(
        p for p in places if not p.exists() or (_digest(p) in written and _images(read_sheet(p).rows) <= _images(rows))
    )
    write_sheet(place, headers, rows)
    write_text(ledger, "\n".join(sorted(written | {_digest(place)})))
    return place


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _images(rows: Sequence[Mapping[str, str]]) -> set[str]:
    return {cell for row in rows for column, cell in row.items() if cell and column not in ("patient", "visit")}
