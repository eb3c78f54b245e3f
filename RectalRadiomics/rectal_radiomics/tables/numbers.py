"""A column of numbers: its decimal mark, its unit and its codes for unknown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from rectal_radiomics.tables.answered import confirmed_values
from rectal_radiomics.tables.codes import find_codes
from rectal_radiomics.tables.decimals import doubtful_number, evident_decimal, with_point
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.units import (
    conversion,
    header_unit,
    kindred_units,
    split_quantity,
    standard_unit,
    tenfold_groups,
)
from rectal_radiomics.tables.values import is_blank, number_text, read_number
from rectal_radiomics.tables.vocabulary import OFTEN_NIL, Measure, measures_named

UNKNOWN = "unknown"

_BOUND = re.compile(r"(?P<side>[<>≤≥])=?\s*(?P<number>.+)")
_ACCOUNTING = re.compile(r"^\((\d[\d.,]*)\)$|^(\d[\d.,]*)-$")
_MOSTLY = 0.9


@dataclass(frozen=True)
class Numbers:
    """Each row's number in the declaration's unit; None where the cell is blank or unreadable."""

    declaration: Declaration
    values: list[float | None]

    @property
    def filled(self) -> list[float]:
        return [value for value in self.values if value is not None]

    def without(self, codes: Sequence[float]) -> "Numbers":
        """With these codes for unknown taken out, and declared."""
        values = list(self.values)
        for row, value in enumerate(values):
            if value in codes:
                values[row] = None
        missing = (*(self.declaration.missing or ()), *map(number_text, codes))
        return Numbers(self.declaration.updated(missing=missing or None), values)


def is_number(text: str) -> bool:
    """Whether a cell holds a number, whatever its unit and separators turn out to be."""
    return read_number(with_point(split_quantity(text).number, None)) is not None


def read_numbers(sheet: Sheet, header: str, expected_unit: str | None = None) -> Numbers:
    """In the unit that the answers, the header or the cells state, if any does. Codes are still among the values."""
    declaration = sheet.declaration(header)
    quantities = [split_quantity(text) for text in sheet.texts(header)]
    decimal = _decimal_mark(sheet, declaration, [quantity.number for quantity in quantities])
    typed_units = sorted({quantity.unit for quantity in quantities if quantity.unit})
    # Not from a name that the column is read under, which may be a model's term in another unit.
    unit = declaration.unit or header_unit(declaration.column)
    if unit is None and typed_units:
        unit = typed_units[0]
        # One "45 mm" among bare numbers may be the one that is not in cm.
        bare = any(quantity.unit is None and is_number(quantity.number) for quantity in quantities)
        usual = [measure.unit for measure in measures_named(header)]
        if bare and typed_units not in ([expected_unit], usual):
            text = f"Only some values of '{declaration.column}' have a unit. Which unit are the others in?"
            raise OpenQuestions([unit_question(sheet, declaration, text, kindred_units(unit))])
    values = []
    for quantity in quantities:
        value = read_number(with_point(quantity.number, decimal))
        if value is not None and unit and quantity.unit:
            value = _converted(value, quantity.unit, unit)
        values.append(value)
    _read_bounds(sheet.texts(header), values)
    return Numbers(declaration.updated(type="number", unit=unit and standard_unit(unit)), values)


def _converted(value: float, source: str, target: str) -> float | None:
    factor = conversion(source, target)
    if factor is None:
        return None
    return value * factor


def _read_bounds(texts: Sequence[str], values: list[float | None]) -> None:
    """A laboratory's "<0.5" is read as 0.5, where next to no value lies beyond it."""
    measured = [value for value in values if value is not None]
    for row, text in enumerate(texts):
        bound = _BOUND.fullmatch(text)
        limit = bound and read_number(bound["number"])
        if not (bound and limit and measured):
            continue
        if bound["side"] in "<≤":
            beyond = sum(value < limit for value in measured)
        else:
            beyond = sum(value > limit for value in measured)
        if beyond <= (1 - _MOSTLY) * len(measured):
            values[row] = limit


def feature_texts(sheet: Sheet, header: str) -> list[str]:
    """A column of features with plain decimal points. Most tables have nothing to change, and are not searched."""
    texts = sheet.texts(header)
    joined = " ".join([*texts, ""])
    if "(" in joined or "- " in joined:
        # A spreadsheet's accounting format. In a clinical column, brackets could as well mean doubt.
        texts = [_ACCOUNTING.sub(r"-\1\2", text) for text in texts]
    if not sheet.decimal_comma and "," not in joined:
        return texts
    decimal = _decimal_mark(sheet.borrowed.get(header, sheet), sheet.declaration(header), texts)
    return [sheet.with_decimal_point(with_point(text, decimal)) for text in texts]


def _decimal_mark(sheet: Sheet, declaration: Declaration, texts: list[str]) -> str | None:
    """The mark, where the other one still has to be taken out of the thousands. A declared one has been applied."""
    if declaration.decimal:
        return None
    doubtful = doubtful_number(texts, decimal_comma=sheet.decimal_comma)
    if doubtful is None:
        return evident_decimal(texts, decimal_comma=sheet.decimal_comma)
    line = sheet.lines[texts.index(doubtful)]
    text = f"'{declaration.column}' is {doubtful} in row {line}. Is its decimal mark a point or a comma?"
    choices = [
        Answer(f"{doubtful} is {with_point(doubtful, mark)}", declaration.column, "decimal", mark) for mark in ".,"
    ]
    raise OpenQuestions([Question(sheet.path, text, tuple(choices))])


def unit_question(sheet: Sheet, declaration: Declaration, text: str, units: Sequence[str], flag: str = "") -> Question:
    choices = tuple(Answer(unit, declaration.column, "unit", unit) for unit in units)
    return Question(sheet.path, text, choices, flag=flag)


def meaning_question(
    sheet: Sheet, declaration: Declaration, value: str, text: str, meanings: dict[str, str]
) -> Question:
    """Asks what one typed value stands for. ``meanings`` has each choice's words, and the level that it gives."""
    choices = (Answer(words, declaration.column, "levels", level, value) for words, level in meanings.items())
    return Question(sheet.path, text, tuple(choices))


def real_or_unknown(sheet: Sheet, declaration: Declaration, value: str, cause: str, real: str) -> Question:
    """Asks whether one value of a column is a result, or a way of saying that there is none."""
    meanings = {"it means that the value is not known": UNKNOWN, real: value}
    return meaning_question(sheet, declaration, value, f"{cause} What does '{value}' mean?", meanings)


def ask_about_mixed_units(sheet: Sheet, header: str, numbers: Numbers) -> None:
    """One typist's centimetres beside another's millimetres."""
    groups = tenfold_groups(numbers.filled)
    if groups and not sheet.declaration(header).type:
        column = numbers.declaration.column
        text = f"'{column}' has values about {groups[0]:.2g} and others about {groups[1]:.3g}, as if in two units. "
        text += "If so, convert them, or type each one's unit. Or are they in one?"
        raise OpenQuestions(
            [Question(sheet.path, text, (Answer("they are all in one unit", column, "type", "number"),))]
        )


def without_codes(sheet: Sheet, numbers: Numbers) -> Numbers:
    codes = find_codes(numbers.filled)
    often_nil = OFTEN_NIL.occur_in(numbers.declaration.column)
    ask_about_codes(sheet, numbers, [value for value in codes.doubtful if value != 0 or not often_nil])
    real = confirmed_values(numbers.declaration)
    return numbers.without([value for value in codes.sure if number_text(value) not in real])


def ask_about_codes(sheet: Sheet, numbers: Numbers, doubtful: Sequence[float]) -> None:
    questions = []
    for text in map(number_text, doubtful):
        if text not in confirmed_values(numbers.declaration):
            cause = f"In '{numbers.declaration.column}', {text} stands out from the other values."
            questions.append(real_or_unknown(sheet, numbers.declaration, text, cause, "it is a value"))
    if questions:
        raise OpenQuestions(questions)


def familiar_measure(name: str, unit: str | None, values: Sequence[float]) -> Measure | None:
    """The quantity that the name proposes, in the stated unit or in the only one that the values allow."""
    if not values:
        return None
    for measure in measures_named(name):
        low, high = measure.limits
        possible = sum(low <= value <= high for value in values) >= _MOSTLY * len(values)
        if unit:
            fits = unit == measure.unit
        else:
            fits = measure.usual is None or measure.usual[0] < median(values) <= measure.usual[1]
        if possible and fits:
            return measure
    return None


def unreadable_rows(texts: Sequence[str], numbers: Numbers) -> list[int]:
    """Those whose cell holds something, but neither a number nor a code for unknown."""
    missing = numbers.declaration.missing or ()
    rows = []
    for row, (text, value) in enumerate(zip(texts, numbers.values, strict=True)):
        typed = read_number(text)
        coded = typed is not None and number_text(typed) in missing
        if value is None and not is_blank(text) and not coded:
            rows.append(row)
    return rows
