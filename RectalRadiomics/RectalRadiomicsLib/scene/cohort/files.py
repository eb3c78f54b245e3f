"""A cohort table, and the files that the module keeps beside it."""

from functools import lru_cache
from pathlib import Path

from rectal_radiomics.files import safe_name
from rectal_radiomics.tables.sheet import Sheet, read_sheet
from RectalRadiomicsLib.scene.prediction.clinical import tableStamps


def writableTable(table: Path) -> Path:
    """A workbook is never rewritten, which would cost it its formulas and other sheets; a CSV copy takes its place."""
    if table.suffix.lower() == ".csv":
        return table
    return table.with_name(f"{table.stem}-contoured.csv")


def currentTable(table: Path) -> Path:
    """The table, or the copy of it that has the contours."""
    if writableTable(table).exists():
        return writableTable(table)
    return table


def firstReading(table: Path) -> Path:
    """The cohort table that a second reader's was drawn from; any other table itself."""
    stem, found, _ = table.name.rpartition(".reader-")
    candidates = [table.with_name(stem + suffix) for suffix in (".csv", ".xlsx", ".tsv") if found]
    return next(filter(Path.exists, candidates), table)


def contoursFolder(table: Path) -> Path:
    return table.with_name(f"{writableTable(table).stem}-contours")


def featuresFile(table: Path, protocol: str) -> Path:
    return table.with_name(f"{table.stem}-features-{Path(protocol).stem}.csv")


def contoursFile(table: Path, patient: str, visit: str) -> Path:
    return contoursFolder(table) / f"{safe_name(patient)}-{visit}.seg.nrrd"


def readTable(table: Path) -> Sheet:
    """As it is now, since the user may have edited it. It is shared, so its rows must not be changed."""
    return _read(table, tableStamps(table))


@lru_cache(1)
def _read(table: Path, stamps: object) -> Sheet:
    return read_sheet(table)
