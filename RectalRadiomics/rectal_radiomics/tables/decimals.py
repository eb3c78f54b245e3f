"""Whether a point or a comma in a number is decimal, or marks the thousands."""

import re
from collections.abc import Sequence
from statistics import median

_SURELY = r"[+-]?(\d+{0}(\d{{1,2}}|\d{{4,}})|(0|\d{{4,}}){0}\d{{3}})([eE][+-]?\d+)?"
_SURELY_DECIMAL = {mark: re.compile(_SURELY.format(re.escape(mark))) for mark in ".,"}
_EITHER = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}{re.escape(mark)}\d{{3}}") for mark in ".,"}
_GROUPS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


def uses_decimal_comma(rows: Sequence[Sequence[str]]) -> bool:
    """Whether more of a table's numbers plainly have a decimal comma than a decimal point."""
    commas = sum(_count(row, ",") for row in rows if "," in "".join(row))
    return commas > 0 and commas > sum(_count(row, ".") for row in rows)


def _count(cells: Sequence[str], mark: str) -> int:
    return sum(1 for cell in cells if mark in cell and _SURELY_DECIMAL[mark].fullmatch(cell))


def doubtful_number(texts: Sequence[str], *, decimal_comma: bool) -> str | None:
    """A number such as 1,234 whose meaning neither its column nor its table settles."""
    if evident_decimal(texts, decimal_comma=decimal_comma):
        return None
    commas, points = _count(texts, ","), _count(texts, ".")
    with_comma = [text for text in texts if _EITHER[","].fullmatch(text)]
    with_point = [text for text in texts if _EITHER["."].fullmatch(text)]
    if with_comma and (points or not (commas or decimal_comma) or _dwarfed(with_comma, texts)):
        return with_comma[0]
    if with_point and not points and (commas or decimal_comma or _dwarfed(with_point, texts)):
        return with_point[0]
    return None


def evident_decimal(texts: Sequence[str], *, decimal_comma: bool) -> str | None:
    """The table's decimal mark, where the column's own values show that the other one marks thousands."""
    decimal = "."
    if decimal_comma:
        decimal = ","
    thousands = _OTHER[decimal]
    marked = [text for text in texts if _EITHER[thousands].fullmatch(text)]
    if not marked or _count(texts, thousands):
        return None
    both = any(0 < text.find(thousands) < text.find(decimal) for text in texts)
    if both or _dwarfed(marked, texts):
        return decimal
    return None


def _dwarfed(marked: Sequence[str], texts: Sequence[str]) -> bool:
    """Beside 420 and 850 days, 1.234 is hardly one and a bit."""
    whole = [int(text) for text in texts if text.isascii() and text.isdecimal() and len(text) < 4]
    return bool(whole) and median(whole) > 10 * max(float(text.replace(",", ".")) for text in marked)


def with_point(text: str, decimal: str | None) -> str:
    """The number without marks for thousands. With no ``decimal`` declared, a lone comma is decimal."""
    if decimal and _GROUPS[_OTHER[decimal]].fullmatch(text):
        return text.replace(_OTHER[decimal], "")
    if _EITHER[","].fullmatch(text):
        return text.replace(",", ".")
    for mark, groups in _GROUPS.items():
        if text.count(mark) > 1 and groups.fullmatch(text):
            return text.replace(mark, "")
    return text
