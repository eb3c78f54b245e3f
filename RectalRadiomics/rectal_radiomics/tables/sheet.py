"""Tables as people save them, read as text: CSV, xlsx, SPSS, Stata or a DataFrame."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, replacing
from rectal_radiomics.names import is_radiomic, latest
from rectal_radiomics.tables.answers import parse_answers, read_answers
from rectal_radiomics.tables.decimals import uses_decimal_comma
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.frame_cells import frame_rows
from rectal_radiomics.tables.layout import HEAD_ROWS, ID_HEADERS, Layout, Line, lay_out
from rectal_radiomics.tables.questions import IN_MEMORY, answers_path
from rectal_radiomics.tables.text_files import text_rows, write_text_rows
from rectal_radiomics.tables.values import header_key, is_blank, squashed, trimmed
from rectal_radiomics.tables.vocabulary import proposed_moment, quantity_key

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["ID_HEADERS", "IN_MEMORY", "Sheet", "TableSource", "read_sheet", "source_path", "write_sheet"]

TableSource: TypeAlias = Union[StrPath, "pd.DataFrame"]
"""A table's file, or a DataFrame. Paths in a DataFrame are relative to the working folder."""

MAX_BYTES = 400 * 2**20
MAX_ROWS = 100_000

_LABELLED = (".sav", ".zsav", ".dta")
_LEGEND = re.compile(r"(-?\d+)\s*=\s*([^,;)\]\d]+)")
_COMMA_DECIMAL = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Sheet:
    """A table's text, without its title rows, totals, empty rows and empty columns.

    Attributes:
        path: Its file.
        headers: The names of its columns.
        rows: Each row's text by header.
        lines: Each row's number as a spreadsheet shows it.
        decimal_comma: Whether its numbers mostly have a decimal comma.
        declared: By header, what the file's labels and its owner's answers say.
        answered: Whether those declarations have been applied to the headers and cells.
        understood: How the columns in use were read.
        notes: Which rows were not read as patients.
        borrowed: For each column that was joined on, the other table, with its rows in this one's order.
    """

    path: Path
    headers: tuple[str, ...]
    rows: list[dict[str, str]]
    lines: list[int]
    decimal_comma: bool
    declared: Mapping[str, Declaration] = field(default_factory=dict)
    answered: bool = False
    understood: tuple[Declaration, ...] = ()
    notes: tuple[str, ...] = ()
    borrowed: Mapping[str, "Sheet"] = field(default_factory=dict)

    def find(self, *names: str) -> str | None:
        """The header for the first of these names that the table has, however it is spelt."""
        for name in names:
            found = self._spellings.get(name) or self._spellings.get(header_key(name))
            if found:
                return found
        return None

    def find_clinical(self, name: str) -> str | None:
        """As ``find``, or else the one column whose name differs only by a unit or the word "stage"."""
        found = self.find(name)
        if found:
            return found
        key = quantity_key(name)
        alike = [header for header in self.headers if not is_radiomic(header) and quantity_key(header) == key]
        if len(alike) == 1:
            return alike[0]
        return None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        renamed = {header_key(declared.column): header for header, declared in self.declared.items()}
        keys = {header_key(header): header for header in self.headers}
        spellings = renamed | keys | {header: header for header in self.headers}
        present = set(self.headers)
        return {name: header for name, header in spellings.items() if header in present}

    def texts(self, header: str) -> list[str]:
        return [row[header] for row in self.rows]

    def declaration(self, header: str) -> Declaration:
        return self.declared.get(header) or Declaration(column=header)

    def alone(self, header: str, texts: Sequence[str] | None = None) -> "Sheet":
        """One column, perhaps with other texts, under the path and row numbers of the table that it came from."""
        home = self.borrowed.get(header, self)
        rows = [{header: text} for text in texts or self.texts(header)]
        return Sheet(
            home.path, (header,), rows, home.lines, home.decimal_comma, {header: self.declaration(header)}, True
        )

    def with_decimal_point(self, cell: str) -> str:
        """A cell's number as Python writes it, where the table's other numbers show what its comma means."""
        if self.decimal_comma and _COMMA_DECIMAL.fullmatch(cell):
            return cell.replace(",", ".")
        return cell


def source_path(source: TableSource) -> Path:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    return IN_MEMORY


def read_sheet(source: TableSource) -> Sheet:
    """The cells as they were typed. ``with_answers`` applies what has been declared about them."""
    path = source_path(source)
    labels: dict[str, Declaration] = {}
    if not isinstance(source, str | os.PathLike):
        lines = _filled(frame_rows(source), path)
        answers = parse_answers(str(source.attrs.get("columns", "")), "The DataFrame's attrs['columns']")
        return _sheet(lines, path, labels, answers)
    if not path.is_file():
        raise InputError(f"There is no table at {path}", "give the path of a CSV, xlsx, SPSS or Stata file.")
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    suffix = path.suffix.lower()
    if suffix in _LABELLED:
        from rectal_radiomics.tables.labelled_files import read_labelled

        labelled = read_labelled(path, MAX_ROWS)
        lines, labels = _filled(labelled.rows, path), labelled.declarations
    elif suffix in (".xlsx", ".xlsm"):
        lines = _best_worksheet(path)
    elif suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is in a format that cannot be read here", "save it as xlsx.", file=path)
    else:
        lines = _filled(text_rows(path, MAX_BYTES), path)
    return _sheet(lines, path, labels, read_answers(path))


def _best_worksheet(path: Path) -> list[Line]:
    """The first with a patient column, or else the one with most rows."""
    from rectal_radiomics.tables.workbook import workbook_sheets

    longest: list[Line] = []
    for cells in workbook_sheets(path, MAX_BYTES):
        lines = _filled(cells, path)
        if any(line.names_patients for line in lines[:HEAD_ROWS]):
            return lines
        longest = max(longest, lines, key=len)
    return longest


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} is past the limit of {MAX_BYTES >> 20} MB or {MAX_ROWS:,} rows", "split the table.")


def _filled(rows: Iterable[list[str]], path: Path) -> list[Line]:
    lines = []
    for number, row in enumerate(rows, 1):
        cells = list(map(str.strip, row))
        if not "".join(cells).isascii():
            cells = list(map(trimmed, cells))
        if any(cells):
            lines.append(Line(number, cells))
        if len(lines) > MAX_ROWS:
            raise _too_large(path)
    return lines


def _sheet(lines: list[Line], path: Path, labels: dict[str, Declaration], answers: dict[str, Declaration]) -> Sheet:
    if len(lines) < 2:
        raise InputError(f"{path} has no patients", "it needs a row of column names and a row for each patient.")
    layout = lay_out(lines, path)
    headers = {}
    for position, name in enumerate(layout.header.cells):
        if name or any(line.cells[position] for line in layout.body):
            headers[position] = re.sub(r"\s*\n\s*", " ", name) or f"column_{position + 1}"
    for name, count in Counter(headers.values()).items():
        if count > 1:
            raise InputError(f"{path} has {count} columns named '{name}'", "rename or remove all but one.")
    labels = labels | _said_by_layout(layout, headers)
    rows = []
    for line in layout.body:
        rows.append({name: line.cells[position] for position, name in headers.items()})
    return Sheet(
        path,
        tuple(headers.values()),
        rows,
        [line.number for line in layout.body],
        uses_decimal_comma([line.cells for line in layout.body]),
        _declared(list(headers.values()), path, labels, answers),
        notes=layout.notes,
    )


def _said_by_layout(layout: Layout, headers: dict[int, str]) -> dict[str, Declaration]:
    """Units from a row of them, codes from a name like "CEA (99 = unknown)", and moments from headings."""
    said = {}
    for position, header in headers.items():
        fields: dict[str, Any] = {"unit": layout.units.get(position)}
        if "=" in header:
            fields["missing"] = tuple(code for code, words in _LEGEND.findall(header) if is_blank(words)) or None
        heading = position in layout.groups and proposed_moment(layout.groups[position])
        if heading:
            fields["known"] = latest([heading, proposed_moment(header) or heading])
        if any(fields.values()):
            said[header] = Declaration(column=header, **fields)
    return said


def _declared(
    headers: list[str], path: Path, labels: dict[str, Declaration], answers: dict[str, Declaration]
) -> dict[str, Declaration]:
    declared = dict(labels)
    for column, answer in answers.items():
        matches = [header for header in headers if header == column]
        matches = matches or [header for header in headers if squashed(header) == squashed(column)]
        if len(matches) != 1:
            cause = f"{answers_path(path)} speaks of a column '{column}', which {path.name} does not have"
            raise InputError(cause, "correct its name there, or remove its lines.")
        header = matches[0]
        declared[header] = answer.updated(column=header).over(declared.get(header, Declaration()))
    return declared


def write_sheet(path: Path, headers: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write CSV, or xlsx by the suffix, a row at a time. None and NaN are empty; text never becomes a formula."""
    if path.suffix.lower() in _LABELLED:
        raise InputError(f"{path} would be an SPSS or Stata file, which cannot be written here", "use CSV or xlsx.")
    with replacing(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            from rectal_radiomics.tables.workbook import write_workbook

            write_workbook(scratch, headers, _cells(headers, rows))
        else:
            write_text_rows(scratch, headers, _cells(headers, rows))


def _cells(headers: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[list[object]]:
    for row in rows:
        yield [_without_nan(row.get(header)) for header in headers]


def _without_nan(value: object) -> object:
    if value != value:
        return None
    return value
