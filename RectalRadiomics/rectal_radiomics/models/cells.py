"""Reading a term's value from a patient's row. What cannot be read raises an InputError."""

import math
from collections.abc import Mapping
from itertools import chain

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm, SignatureFeature
from rectal_radiomics.names import VISITS, feature_column
from rectal_radiomics.tables.values import header_key, is_blank, plain, read_number, read_stage, spelling, squashed

Row = Mapping[str, str | float]

_FLOORS = {"none": -math.inf, "log": 0, "log1p": -1}


def format_number(value: float) -> str:
    """Three significant digits, never fewer than the whole number has."""
    if abs(value) >= 999.5:
        return f"{value:.0f}".replace("-", "−")
    return f"{value + 0.0:.3g}".replace("-", "−")


def read_level(term: CategoryTerm, row: Row) -> Level:
    text = _cell(row, term.name)
    names = [level.name for level in term.levels]
    if term.stage:  # nobody types T2-3
        names = sorted(chain.from_iterable(level.includes or [level.name] for level in term.levels))
    remedy = f"give {term.name} as one of {', '.join(names)}."
    if is_blank(text):
        raise InputError(f"{term.label} is missing", remedy, kind="missing-value")
    wanted = spelling((term.stage and read_stage(text, term.stage)) or text)
    for level in term.levels:
        if wanted in map(spelling, (level.name, *level.includes)):
            return level
    raise InputError(f"{term.label} is '{text}', which this model does not know", remedy, kind="bad-value")


def is_measured(term: NumberTerm, row: Row) -> bool:
    """Whether the contours must give the value, because the table does not."""
    return term.measured is not None and is_blank(_typed_number(term, row))


def read_quantity(term: NumberTerm, row: Row) -> float:
    text, or_contour, check = _typed_number(term, row), "", f"check {term.name} and its unit."
    if term.measured and is_blank(text):
        text, or_contour, check = _cell(row, term.measured), ", or a contour", "check the contour."
    in_unit = term.unit and f" in {term.unit}"
    if is_blank(text):
        raise InputError(f"{term.label} is missing", f"give {term.name}{in_unit}{or_contour}.", kind="missing-value")
    value = read_number(plain(text).removesuffix(plain(term.unit)))
    if value is None:
        remedy = f"give {term.name} as a plain number{in_unit}, such as 12.5."
        raise InputError(f"{term.label} is '{text}'", remedy, kind="bad-value")
    found = f"{term.label} is {format_number(value)}"
    if term.limits and not term.limits[0] <= value <= term.limits[1]:
        limits = f"{term.limits[0]:g} and {term.limits[1]:g} {term.unit}".strip()
        raise InputError(f"{found}, but must lie between {limits}", check, kind="bad-value")
    floor = _FLOORS[term.transform]
    if value <= floor:
        raise InputError(f"{found}, but must be above {floor}", f"check {term.name}.", kind="bad-value")
    return value


def feature_value(feature: SignatureFeature, row: Row) -> float:
    """The raw value; NaN where it could not be computed."""
    if feature.column not in row:
        raise _missing_feature(feature.column)
    cell = row[feature.column]
    value: float | None
    if not isinstance(cell, str):
        value = float(cell)
    elif is_blank(cell):
        value = math.nan
    else:
        value = read_number(cell)
    if value is None:
        remedy = "write a plain number, such as 1234.5."
        raise InputError(f"The feature '{feature.column}' is '{cell}'", remedy, kind="bad-value")
    if math.isinf(value):
        return math.nan
    return value


def _missing_feature(name: str) -> InputError:
    column = feature_column(name)
    if column is None:
        return InputError(f"The feature '{name}' is missing", "give a table that has it.", kind="missing-value")
    return InputError(
        f"The {column.region} on {column.sequence.upper()} ({' and '.join(column.visits)}-treatment) is missing",
        f"add that image and contour, or a table with '{name}'.",
        kind="missing-value",
    )


def _cell(row: Row, name: str) -> str:
    if name in row:
        return str(row[name])
    key = squashed(name)
    matches = [header for header in row if len(header) < len(name) + 8 and squashed(header) == key]
    if len(matches) > 1:
        raise InputError(f"'{matches[0]}' and '{matches[1]}' could both be {name}", "rename one of the columns.")
    if not matches:
        return ""
    return str(row[matches[0]])


def _typed_number(term: NumberTerm, row: Row) -> str:
    """The cell, also where its header adds the unit or the visit: a measurement must not override it unnoticed."""
    names = [term.name]
    visit = (term.measured or "").partition("_")[0]
    if visit in VISITS:
        names.append(f"{visit}_{term.name}")
    for name in names:
        for header in dict.fromkeys((name, f"{name} {term.unit}".strip())):
            if header_key(header) != term.measured and not is_blank(_cell(row, header)):
                return _cell(row, header)
        if term.unit == "cm" and not is_blank(_cell(row, f"{name}_mm")):
            return _in_centimetres(_cell(row, f"{name}_mm"))
    return ""


def _in_centimetres(text: str) -> str:
    millimetres = read_number(text)
    if millimetres is None:
        return text
    return repr(millimetres / 10)
