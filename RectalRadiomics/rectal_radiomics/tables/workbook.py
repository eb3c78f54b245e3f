"""The cells of xlsx files, as the text that a spreadsheet shows."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

from rectal_radiomics.errors import InputError

MAX_COLUMNS = 16_384


def workbook_sheets(path: Path, max_bytes: int) -> Iterator[list[list[str]]]:
    """The rows of each visible sheet, all of one width."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise InputError(f"{path} unpacks to more than {max_bytes >> 20} MB", "split it, or save it as CSV.")
        # openpyxl warns of styles and extensions that it drops, which do not affect values.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    yield _rows(sheet)
    except (
        zipfile.BadZipFile,
        KeyError,
        ValueError,
        SyntaxError,
        TypeError,
        IndexError,
        EOFError,
        NotImplementedError,
        zlib.error,
    ):
        raise InputError(f"{path} is damaged or has a password", "save it again as a plain xlsx workbook.") from None


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()
    rows = [list(map(_text, row)) for row in sheet.iter_rows()]
    width = max(map(len, rows), default=0)
    for row in filter(any, rows):
        row.extend([""] * (width - len(row)))
    return rows


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if type(value) is int and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # An ID shown as 007.
    return str(value)


def write_workbook(path: Path, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if len(headers) > MAX_COLUMNS:
        raise InputError(
            f"An xlsx sheet holds {MAX_COLUMNS:,} columns and this table has {len(headers):,}", "write CSV."
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes = "B2"

    def literal(value: object) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
        cell.data_type = "s"
        return cell

    sheet.append([literal(header) for header in headers])
    for row in rows:
        sheet.append([literal(value) for value in row])
    book.save(path)
