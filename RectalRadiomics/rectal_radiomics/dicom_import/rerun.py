"""What an import keeps of the one before it: the user's edits, and every file that a table still names."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from rectal_radiomics.dicom_import.tables import Row
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import file_sha256
from rectal_radiomics.imaging.reading import read_header
from rectal_radiomics.ledger import Ledger
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.tables.sheet import read_sheet, write_sheet

RUN = "import"

_FIRST_LEDGER = ".tables-written"
"""Version 0.1 listed the digest of each table that it wrote here."""


class Rerun:
    """Decides, file by file, what ``outputs`` retains of the last import into its folder."""

    def __init__(self, outputs: Outputs) -> None:
        self._outputs = outputs
        self._folder = outputs.folder
        self._retained: set[str] = set()

    def keep_unchanged_images(self) -> None:
        """Leave a converted file as it is, edited or not, unless its source has changed. Edited contours stay."""
        staging = self._outputs.staging
        last = next((ledger for ledger in Ledger.all_in(self._folder) if ledger.run == RUN), Ledger(RUN))
        for name in _images_in(staging) & _images_in(self._folder):
            if last.vouches_for(staging, name) or (name.endswith(".seg.nrrd") and self._is_edited(name)):
                (staging / name).unlink()
                self._retain(name)

    def write_table(
        self, stem: str, headers: Sequence[str], rows: Sequence[Row], current: Sequence[Row]
    ) -> Path | None:
        """Write rows in place of the first table that the ``current`` rows make obsolete, or beside them; say where."""
        for table in self._folder.glob(f"{stem}*.csv"):
            if not self._is_obsolete(table.name, current):
                self._retain(table.name)
        if not rows:
            return None
        names = chain([f"{stem}.csv"], (f"{stem}-{number}.csv" for number in count(2)))
        name = next(name for name in names if name not in self._retained)
        write_sheet(self._outputs.staging / name, headers, rows)
        return self._folder / name

    def keep_named_images(self) -> None:
        """Of the files that this run did not convert, keep those that a table which stays in the folder names."""
        stale = _images_in(self._folder) - _images_in(self._outputs.staging) - self._retained
        if not stale:
            return
        named: set[str] = set()
        for table in (*self._folder.glob("*.csv"), *self._folder.glob("*.xlsx")):
            if table.name in self._retained or self._is_edited(table.name):
                try:
                    named |= _files_named(read_sheet(table).rows)
                except InputError:  # It may name any of them.
                    named |= stale
        for name in stale & named:
            self._retain(name)

    def _retain(self, name: str) -> None:
        self._retained.add(name)
        self._outputs.retain(name)

    def _is_edited(self, name: str) -> bool:
        return (self._folder / name).exists() and not self._outputs.untouched(name)

    def _is_obsolete(self, name: str, current: Sequence[Row]) -> bool:
        """Whether a table is unedited, and has no cell, examination or edited file that the current rows lack.

        The image of a series that the export has lost, or now has damaged, may be the only copy that is left.
        """
        if self._is_edited(name) and not _written_by_first_version(self._folder / name):
            return False
        earlier = read_sheet(self._folder / name).rows
        if any(map(self._is_edited, _files_named(earlier) - _files_named(current))):
            return False
        return _filled(earlier) <= _filled(current) and self._studies(earlier) <= self._studies(current)

    def _studies(self, rows: Sequence[Row]) -> set[str]:
        """The study UIDs of the files that rows name, as far as their headers tell."""
        studies = set()
        for name in _files_named(rows):
            for folder in (self._folder, self._outputs.staging):
                with suppress(InputError):
                    studies.add(read_header(folder / name).source.study_uid)
        return studies - {""}


def _written_by_first_version(table: Path) -> bool:
    ledger = table.with_name(_FIRST_LEDGER)
    return ledger.is_file() and file_sha256(table).encode() in ledger.read_bytes()


def _filled(rows: Sequence[Row]) -> Counter[tuple[str, str]]:
    """How many cells each patient has in each column."""
    cells: Counter[tuple[str, str]] = Counter()
    for row in rows:
        cells.update((row["patient"], column) for column, cell in row.items() if cell)
    return cells


def _files_named(rows: Sequence[Row]) -> set[str]:
    names = set()
    for row in rows:
        for cell in row.values():
            names.update(re.findall(r"images/[^/]+/[^/]+\.nrrd", cell.replace("\\", "/")))
    return names


def _images_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.glob("images/*/*.nrrd")}
