"""Which of a file's rows are the header and the patients, and which are titles and totals."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.units import header_unit
from rectal_radiomics.tables.values import header_key, read_number
from rectal_radiomics.wording import listed

ID_HEADERS = ("patient", "patient_id", "patientid", "id", "subject", "subject_id", "case", "case_id")
"""Names of the patient column, in order of preference."""

HEAD_ROWS = 30
_SUMMARY_WORDS = ("total", "totals", "subtotal", "grand_total", "mean", "average", "median", "count", "std_dev")
# These could also be a patient's initials, so the row's numbers have to bear them out.
_SHORT_SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "sum": sum,
    "avg": statistics.fmean,
    "sd": statistics.stdev,
    "min": min,
    "max": max,
    "n": len,
}
_MOST_CELLS_LEFT_OUT = 50
_PERIOD = re.compile(r"(from|since|until|before|after|year|cohort|added)_.*(19|20)\d\d")


@dataclass(frozen=True)
class Line:
    """A row that is not empty, with its number as a spreadsheet shows it."""

    number: int
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def label(self) -> str:
        return header_key(next(filter(None, self.cells)))

    @property
    def names_patients(self) -> bool:
        short = [cell for cell in self.cells if cell[:1].isalpha() and len(cell) < 16]
        return any(header_key(cell) in (*ID_HEADERS, "image") for cell in short)


@dataclass(frozen=True)
class Layout:
    header: Line
    body: list[Line]
    notes: tuple[str, ...]
    """Which rows were not read as patients."""
    units: dict[int, str]
    """By position, from a row of units below the header."""
    groups: dict[int, str]
    """By position, the heading that a column shares with its neighbours."""


def lay_out(lines: list[Line], path: Path) -> Layout:
    start = _header_position(lines[:HEAD_ROWS])
    if _is_lower_header(lines[start], lines[start + 1 : start + 2]):
        start += 1
    titles, header = lines[:start], lines[start]
    groups: dict[int, str] = {}
    if titles and _is_upper_header(titles[-1], header):
        header, groups = _joined_header(titles.pop(), header)
    typed_headers = [_keys(line) for line in lines[len(titles) : start + 1]]
    body, passed = [], []
    for line in lines[start + 1 :]:
        if _is_heading(line, header) or _repeats_header(line, header, typed_headers, path):
            passed.append(line)
        else:
            body.append(line)
    units = _row_of_units(body[:1])
    if units:
        del body[0]
    while body[1:] and _is_footnote(body[-1], header):
        passed.append(body.pop())
    totals = _closing_totals(body)
    passed += totals
    del body[len(body) - len(totals) :]
    if not body:
        raise InputError(f"{path} has no patients", "add a row for each below the column names.", file=path)
    for line in body:
        _fill_out(line, len(header.cells), path)

    notes = []
    # A title of one cell cannot be a patient.
    passed += [line for line in titles if line.width > 1]
    if passed:
        rows = f"row {passed[0].number}"
        if len(passed) > 1:
            rows = f"rows {listed(map(str, sorted(line.number for line in passed)))}"
        notes.append(f"Not read as patients, being titles, headers, totals or footnotes: {rows} of {path.name}.")
    return Layout(header, body, tuple(notes), units, groups)


def _header_position(head: list[Line]) -> int:
    widest = max(line.width for line in head)
    wide = [position for position, line in enumerate(head) if 2 * line.width > widest]
    named = [position for position in wide if head[position].names_patients and not _has_numbers(head[position])]
    if not named:
        named = [position for position in wide[:1] if head[position].names_patients]
    if not named:
        return wide[0]
    chosen = max(named, key=lambda position: head[position].width)
    for position in wide:
        # Above a second list's header, or a row of patients with the word "case", stands the true header.
        above = head[position]
        has_patients = any(_has_numbers(line) and line.width >= above.width for line in head[position + 1 : chosen])
        if has_patients and not _has_numbers(above) and 4 * above.width >= 3 * head[chosen].width:
            return position
    return chosen


def _has_numbers(line: Line) -> bool:
    return any(read_number(cell) is not None for cell in line.cells[:200])


def _is_lower_header(header: Line, below: Sequence[Line]) -> bool:
    """It has no ID, and names columns that a merged heading left without a name."""
    if not below or _has_numbers(below[0]):
        return False
    pairs = [pair for pair in zip(header.cells, below[0].cells, strict=False) if any(pair)]
    return not pairs[0][1] and any(not upper for upper, _ in pairs)


def _is_upper_header(above: Line, header: Line) -> bool:
    """Headings stand directly on the header, with a gap where one spans columns. A title's cells are side by side."""
    if above.number + 1 != header.number or above.width < 2 or _has_numbers(above):
        return False
    return not all(above.cells[: above.width]) or not all(header.cells[: above.width])


def _joined_header(upper: Line, lower: Line) -> tuple[Line, dict[int, str]]:
    """A column takes its lower name or else its upper one, and both where two columns would be called alike."""
    counts = Counter(map(header_key, lower.cells))
    names, groups, heading = [], {}, ""
    for position, (above, name) in enumerate(zip_longest(upper.cells, lower.cells, fillvalue="")):
        if above:
            heading = name and above
        if name and heading:
            groups[position] = heading
        if name and counts[header_key(name)] > 1:
            name = f"{heading} {name}".strip()
        names.append(name or above)
    return Line(lower.number, names), groups


def _repeats_header(line: Line, header: Line, typed_headers: list[list[str]], path: Path) -> bool:
    if line.label != header.label and not line.names_patients and line.cells[0]:
        return False
    theirs = _keys(line)
    if theirs in typed_headers:
        return True
    shared = set(filter(None, _keys(header))) & set(theirs)
    if len(shared) > 1 and 2 * len(shared) >= header.width:
        raise InputError(
            f"Row {line.number} of {path} is a second header, with other columns than row {header.number}",
            "put all patients under one header.",
            file=path,
        )
    return False


def _keys(line: Line) -> list[str]:
    keys = list(map(header_key, line.cells))
    while keys and not keys[-1]:
        keys.pop()
    return keys


def _row_of_units(first: Sequence[Line]) -> dict[int, str]:
    """Such a row has no ID and no number."""
    if not first or _has_numbers(first[0]) or first[0].cells[0].strip("-").lower() not in ("", "unit", "units"):
        return {}
    units = {
        position: header_unit(f"in ({cell.strip('()[]')})") for position, cell in enumerate(first[0].cells) if cell
    }
    return {position: unit for position, unit in units.items() if unit}


def _is_heading(line: Line, header: Line) -> bool:
    """A total, a rule of dashes, or a lone cell such as "From 2016" that divides the list."""
    if line.label in _SUMMARY_WORDS:
        return True
    if line.width == 1 and line.cells[0]:
        return header.width > 1 and _PERIOD.fullmatch(line.label) is not None
    return not any(letter.isalnum() for letter in chain.from_iterable(line.cells))


def _is_footnote(line: Line, header: Line) -> bool:
    """A lone cell that no ID looks like: a sentence, or only punctuation."""
    text = next(filter(None, line.cells))
    return line.width == 1 < header.width and (len(text.split()) > 3 or not any(map(str.isalnum, text)))


def _closing_totals(body: list[Line]) -> list[Line]:
    first = len(body)
    while first > 2 and body[first - 1].label in _SHORT_SUMMARIES:
        first -= 1
    for position in range(first, len(body)):
        if all(_sums_up(line, body[:position]) for line in body[position:]):
            return body[position:]
    return []


def _sums_up(line: Line, patients: Sequence[Line]) -> bool:
    """Whether every number in the row is that statistic of its column, with no other text than its label."""
    filled = [position for position, cell in enumerate(line.cells) if cell]
    for position in filled[1:]:
        typed = [read_number(row.cells[position]) for row in patients if position < len(row.cells)]
        values = [value for value in typed if value is not None]
        number = read_number(line.cells[position])
        if number is None or len(values) < 2:
            return False
        if not math.isclose(number, _SHORT_SUMMARIES[line.label](values), rel_tol=0.01, abs_tol=0.05):
            return False
    return len(filled) > 1


def _fill_out(line: Line, width: int, path: Path) -> None:
    """People leave out a few empty cells at the end of a row, but not fifty."""
    if any(line.cells[width:]) or len(line.cells) < width - _MOST_CELLS_LEFT_OUT:
        raise InputError(
            f"Row {line.number} of {path} has {len(line.cells)} cells for {width} columns",
            "quote any value that holds the separator, or restore the row if it was cut short.",
            file=path,
        )
    line.cells.extend([""] * (width - len(line.cells)))
