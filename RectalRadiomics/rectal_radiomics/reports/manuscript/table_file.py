"""A report's tables as one workbook, a sheet for each."""

import re
from collections.abc import Sequence
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from rectal_radiomics.reports.study.parts import Table

_NUMBER = re.compile(r"[−-]?(?:0|[1-9]\d{0,8})(?:\.(\d+))?")
_FIRST_ROW = 4


def write_tables(tables: Sequence[Table], heading: str, path: Path) -> None:
    """Cells are as printed. ``heading`` goes above every caption."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for table in tables:
        sheet = book.create_sheet(table.label)
        _put_text(sheet["A1"], heading)
        _put_text(sheet["A2"], f"{table.label}. {table.caption}")
        sheet["A2"].font = Font(bold=True)
        for column, header in enumerate(table.headers, 1):
            _put_text(sheet.cell(_FIRST_ROW - 1, column), header)
            sheet.cell(_FIRST_ROW - 1, column).font = Font(bold=True)
            longest = max(map(len, [header, *table.frame.iloc[:, column - 1]]))
            sheet.column_dimensions[get_column_letter(column)].width = min(longest + 3, 60)
        for line, row in enumerate(table.rows, _FIRST_ROW):
            _put_text(sheet.cell(line, 1), row.cells[0])
            sheet.cell(line, 1).alignment = Alignment(indent=int(row.indented), horizontal="left")
            for column, text in enumerate(row.cells[1:], 2):
                _put_value(sheet.cell(line, column), text)
        _put_text(sheet.cell(_FIRST_ROW + len(table.rows) + 1, 1), table.note)
    book.save(path)


def _put_value(cell: Cell, text: str) -> None:
    number = _NUMBER.fullmatch(text)
    if not number:
        _put_text(cell, text)
        return
    cell.value = float(text.replace("−", "-"))
    cell.number_format = f"0.{'0' * len(number[1] or '')}".removesuffix(".")
    cell.alignment = Alignment(horizontal="left")


def _put_text(cell: Cell, text: str) -> None:
    if text:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", text)
        cell.data_type = "s"  # Never a formula.
