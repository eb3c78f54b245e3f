"""CSV and xlsx tables as people save them, read as text."""

import csv
import gzip
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, replacing
from rectal_radiomics.tables.frame_cells import frame_rows
from rectal_radiomics.tables.questions import IN_MEMORY
from rectal_radiomics.tables.values import header_key

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = Union[StrPath, "pd.DataFrame"]
"""A table's file, or a DataFrame. Paths in a DataFrame are relative to the working folder."""

MAX_BYTES = 400 * 2**20
MAX_ROWS = 100_000
ID_HEADERS = ("patient", "patient_id", "patientid", "id", "subject", "subject_id", "case", "case_id")
"""Names of the patient column, in order of preference."""

_HEAD_ROWS = 30
_SUMMARY_ROWS = ("total", "totals", "sum", "mean", "average", "median")
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_COMMA_DECIMAL = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_SURELY_COMMA_DECIMAL = re.compile(r"[+-]?\d+,(\d{1,2}|\d{5,})([eE][+-]?\d+)?")
_POINT_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Sheet:
    """A table's text, without its title rows, closing totals, empty rows and empty columns."""

    path: Path
    headers: tuple[str, ...]
    rows: list[dict[str, str]]
    lines: list[int]
    """Each row's number as a spreadsheet shows it."""
    decimal_comma: bool

    def find(self, *names: str) -> str | None:
        """The header for the first of these names that the table has, however it is spelt."""
        keys = {header_key(header): header for header in self.headers}
        found = (name if name in self.headers else keys.get(header_key(name)) for name in names)
        return next(filter(None, found), None)

    def with_decimal_point(self, cell: str) -> str:
        """A cell's number as Python writes it, where the table's other numbers show what its comma means."""
        return cell.replace(",", ".") if self.decimal_comma and _COMMA_DECIMAL.fullmatch(cell) else cell


def source_path(source: TableSource) -> Path:
    return Path(source) if isinstance(source, str | os.PathLike) else IN_MEMORY


def read_sheet(source: TableSource) -> Sheet:
    path = source_path(source)
    if isinstance(source, str | os.PathLike):
        rows = _file_rows(path)
    else:
        rows = _filled(frame_rows(source), path)
    if len(rows) < 2:
        raise InputError(f"{path} has no patients; it needs a row of column names and a row for each patient.")
    return _below_header(rows, path)


def _file_rows(path: Path) -> list[tuple[int, list[str]]]:
    if not path.is_file():
        raise InputError(f"There is no table at {path}; give the path of a CSV or xlsx file.")
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from rectal_radiomics.tables.workbook import workbook_sheets

        sheets = [_filled(cells, path) for cells in workbook_sheets(path, MAX_BYTES)]
        return max(sheets, key=lambda rows: (any(_names_patients(row) for _, row in rows[:_HEAD_ROWS]), bool(rows)))
    return _filled(_text_rows(path), path)


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} is past the limit of {MAX_BYTES >> 20} MB or {MAX_ROWS:,} rows; split the table.")


def _text_rows(path: Path) -> Iterator[list[str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            head = [line for line in islice(iter(lambda: file.readline(2**22), ""), _HEAD_ROWS) if line.strip()]
            # The separator is in every line; decimal commas and lists within cells are not in the header.
            separator = max("\t;,", key=lambda mark: sum(mark in line for line in head))
            file.seek(0)
            for row in csv.reader(_limited(file, path), delimiter=separator, skipinitialspace=True, strict=True):
                yield [cell[1:] if cell[:1] == "'" and _could_be_formula(cell) else cell for cell in row]
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8' or as xlsx.") from None
    except (csv.Error, gzip.BadGzipFile, EOFError) as error:
        raise InputError(f"{path} cannot be read as a table ({error}); save it again as CSV or xlsx.") from None


def _limited(file: io.TextIOBase, path: Path) -> Iterator[str]:
    room = MAX_BYTES
    while line := file.readline(room + 1):
        room -= len(line)
        if room < 0:
            raise _too_large(path)
        yield line.rstrip(" \r\n") + "\n"


def _filled(cells: Iterable[list[str]], path: Path) -> list[tuple[int, list[str]]]:
    rows = []
    for line, raw in enumerate(cells, 1):
        if any(row := [cell.strip() for cell in raw]):
            rows.append((line, row))
        if len(rows) > MAX_ROWS:
            raise _too_large(path)
    return rows


def _names_patients(row: list[str]) -> bool:
    return any(header_key(cell) in (*ID_HEADERS, "image") for cell in row if cell[:1].isalpha() and len(cell) < 16)


def _below_header(rows: list[tuple[int, list[str]]], path: Path) -> Sheet:
    widths = [sum(map(bool, row)) for _, row in rows[:_HEAD_ROWS]]
    wide = [index for index, width in enumerate(widths) if 2 * width > max(widths)]
    named = [index for index in wide if _names_patients(rows[index][1])]
    start = max(named, key=widths.__getitem__) if named else wide[0]
    names, body = rows[start][1], rows[start + 1 :]
    while body and header_key(next(filter(None, body[-1][1]))).rstrip(":") in _SUMMARY_ROWS:
        body.pop()
    if not body:
        raise InputError(f"{path} has no patients; add a row for each below the column names.")
    for line, row in body:
        # People leave out a few empty cells at the end of a row, but not fifty.
        if any(row[len(names) :]) or len(row) < len(names) - 50:
            raise InputError(
                f"Row {line} of {path} has {len(row)} cells for {len(names)} columns; "
                "quote any value that holds the separator, or restore the row if it was cut short."
            )
        row += [""] * (len(names) - len(row))
    kept = {i: name or f"column_{i + 1}" for i, name in enumerate(names) if name or any(row[i] for _, row in body)}
    for name, count in Counter(kept.values()).items():
        if count > 1:
            raise InputError(f"{path} has {count} columns named '{name}'; rename or remove all but one.")
    return Sheet(
        path,
        tuple(kept.values()),
        [{name: row[index] for index, name in kept.items()} for _, row in body],
        [line for line, _ in body],
        any("," in cell and _SURELY_COMMA_DECIMAL.fullmatch(cell) for _, row in body for cell in row),
    )


def write_sheet(path: Path, headers: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write CSV, or xlsx by the suffix, a row at a time. None and NaN are empty; text never becomes a formula."""
    cells = ([None if (value := row.get(header)) != value else value for header in headers] for row in rows)
    with replacing(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            from rectal_radiomics.tables.workbook import write_workbook

            write_workbook(scratch, headers, cells)
            return
        with scratch.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(map(_inert, headers))
            writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in cells)


def _inert(text: str) -> str:
    return f"'{text}" if _could_be_formula(text) and not _POINT_NUMBER.fullmatch(text) else text


def _could_be_formula(text: str) -> bool:
    return text.lstrip("'").startswith(_FORMULA_START)
