"""Columns of dates, and the time between two of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.answered import with_cells
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.values import is_blank

_PLAIN = ("%Y-%m-%d", "%Y-%m", "%d-%b-%Y", "%d-%B-%Y", "%d-%b-%y")
_DAY_OR_MONTH_FIRST = ("%d-%m-%Y", "%m-%d-%Y")


def day_numbers(column: str, texts: Sequence[str]) -> list[int | None]:
    """None for what is no date. A column kept by several people has true dates beside typed ones."""
    days = [re.sub(r"[./ ]", "-", re.split(r"[ T]\d\d?:", text)[0]) for text in texts]
    readings = []
    for pattern in _DAY_OR_MONTH_FIRST:
        readings.append([_day_number(day, pattern) for day in days])
    best, other = sorted(readings, key=lambda reading: reading.count(None))
    # In doubt are dates that fit both ways, and a column where each way fits some that the other does not.
    fits_more = best.count(None) < other.count(None)
    if best != other and (not fits_more or any(theirs and not ours for ours, theirs in zip(best, other, strict=True))):
        raise InputError(f"The dates in '{column}' could have the day or the month first", "write them as 2021-12-31.")
    return best


def with_days_between(sheet: Sheet, name: str, start: str, end: str) -> Sheet:
    """With a column ``name``: the days from one column's date to another's, or empty where either is."""
    starts, ends = (_dates(sheet.alone(header), header) for header in (start, end))
    texts = [""] * len(starts)
    for row, (first, last) in enumerate(zip(starts, ends, strict=True)):
        if first and last and last < first:
            home = sheet.alone(end)
            raise InputError(f"'{end}' is before '{start}' in row {home.lines[row]} of {home.path}", "correct it.")
        if first and last:
            texts[row] = str(last - first)
    # Each is confirmed as real, since 999 days are no code for unknown.
    days = Declaration(column=name, role="time", unit="days", levels={text: text for text in filter(None, texts)})
    return replace(with_cells(sheet, {name: texts}), declared={**sheet.declared, name: days})


def _dates(sheet: Sheet, header: str) -> list[int | None]:
    texts = sheet.texts(header)
    days = day_numbers(header, texts)
    for line, text, day in zip(sheet.lines, texts, days, strict=True):
        if day is None and not is_blank(text):
            raise InputError(f"'{header}' is '{text}' in row {line} of {sheet.path}", "write a date, as 2021-12-31.")
    return days


def _day_number(day: str, typed: str) -> int | None:
    for pattern in (*_PLAIN, typed):
        with suppress(ValueError):
            return datetime.strptime(day, pattern).toordinal()
    return None
