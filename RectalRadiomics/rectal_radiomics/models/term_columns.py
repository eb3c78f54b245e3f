"""One column of a new table, in the unit or on the levels of a model's term."""

import math
from statistics import median

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm
from rectal_radiomics.names import AFTER_SURGERY
from rectal_radiomics.tables.answered import confirmed_values
from rectal_radiomics.tables.codes import find_codes, heaped, looks_like_a_code
from rectal_radiomics.tables.columns import Column, as_stages, known_cells, number_texts
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.numbers import (
    UNKNOWN,
    Numbers,
    ask_about_codes,
    ask_about_mixed_units,
    familiar_measure,
    meaning_question,
    read_numbers,
    unit_question,
    unreadable_rows,
)
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.units import FRACTION, conversion, header_unit, kindred_units
from rectal_radiomics.tables.values import NO, YES, number_text, read_number, spelling
from rectal_radiomics.tables.vocabulary import proposed_moment

AS_THE_MODEL = "as the model"

_FEWEST_FOR_A_MEDIAN = 3
_MOST_UNKNOWN_LEVELS = 12


def term_column(sheet: Sheet, header: str, term: NumberTerm | CategoryTerm) -> Column:
    """A cell that the term cannot take stays as typed, and costs only its patient."""
    if isinstance(term, NumberTerm):
        return _numbers(known_cells(sheet, header, "number"), header, term)
    return _levels(sheet, header, term)


def _numbers(sheet: Sheet, header: str, term: NumberTerm) -> Column:
    unit = _unit_of(term)
    numbers = read_numbers(sheet, header, unit)
    stated = numbers.declaration.unit
    factor = _factor(sheet, numbers.declaration, unit, term)
    numbers = numbers.without(_codes(numbers, factor, term))
    ask_about_codes(sheet, numbers, heaped(numbers.filled))
    ask_about_mixed_units(sheet, header, numbers)
    # A header that says cm over values in mm is no answer.
    answered = sheet.declaration(header).unit
    if (factor == 1 and not answered) or (unit is None and answered != AS_THE_MODEL):
        _ask_unit(sheet, numbers, unit, term)
    typed = sheet.texts(header)
    texts = number_texts([value and value * factor for value in numbers.values])
    for row in unreadable_rows(typed, numbers):
        texts[row] = typed[row]
    return Column(term.name, numbers.declaration.updated(name=term.name, unit=stated or term.unit or None), texts)


def _unit_of(term: NumberTerm) -> str | None:
    unit = term.unit or header_unit(term.name)
    bounds = term.limits or term.range
    if not unit and bounds and bounds[0] >= 0 and bounds[1] <= 1:
        return FRACTION
    return unit


def _factor(sheet: Sheet, declaration: Declaration, unit: str | None, term: NumberTerm) -> float:
    if unit is None or declaration.unit in (None, AS_THE_MODEL):
        return 1.0
    factor = conversion(str(declaration.unit), unit)
    if factor is None and unit == FRACTION:
        return 1.0
    if factor is None:
        cause = f"'{declaration.column}' in {sheet.path} is in {declaration.unit}, and the model takes {term.name}"
        raise InputError(f"{cause} in {unit}", f"convert the column to {unit}.")
    return factor


def _codes(numbers: Numbers, factor: float, term: NumberTerm) -> list[float]:
    """Those that lie apart from the column's values or the model's, and those that its training table used."""
    real = confirmed_values(numbers.declaration)
    codes = set(find_codes(numbers.filled).sure)
    if term.range:
        low, high = (bound / factor for bound in term.range)
        codes = {code for code in codes if not low <= code <= high}
        for value in filter(looks_like_a_code, set(numbers.filled)):
            if value < 0 <= low or (abs(value) >= 777 and not low <= value <= high):
                codes.add(value)
    if factor == 1:
        codes |= set(numbers.filled) & set(term.missing or ())
    return sorted(code for code in codes if number_text(code) not in real)


def _ask_unit(sheet: Sheet, numbers: Numbers, unit: str | None, term: NumberTerm) -> None:
    """Where the values would sit better among the model's in another unit."""
    values, declaration = [value for value in numbers.filled if value > 0], numbers.declaration
    bounds = term.range or term.limits
    if not values or not bounds:
        return
    middle = median(values)
    factors = {"": 10.0, "x100": 100.0, "/10": 0.1, "/100": 0.01, "x1000": 1000.0, "/1000": 0.001}
    if unit:
        factors = {other: conversion(other, unit) or 1.0 for other in kindred_units(unit) if other != unit}
    likelier = [other for other, factor in factors.items() if _sits_better(middle, factor, len(values), term)]
    measure = familiar_measure(term.name, None, values)
    # A lone 14 could be mm or cm. A lone 45 is beyond the limits in cm, and costs only its patient.
    possible = not declaration.unit and (not term.limits or term.limits[0] <= middle <= term.limits[1])
    if unit and measure and measure.unit in factors and (possible or len(values) >= _FEWEST_FOR_A_MEDIAN):
        likelier.insert(0, measure.unit)
    if not likelier:
        return
    seen = f"{bounds[0]:g} to {bounds[1]:g} {term.unit}".strip()
    cause = f"'{declaration.column}' is about {middle:.3g} here, and the model takes {term.name} from {seen}."
    if unit:
        question = unit_question(sheet, declaration, f"{cause} Which unit is it in?", [*dict.fromkeys(likelier), unit])
    else:
        same = Answer("it is in the unit that the model was trained on", declaration.column, "unit", AS_THE_MODEL)
        question = Question(sheet.path, f"{cause} If its unit is another, convert the column.", (same,))
    raise OpenQuestions([question])


def _sits_better(middle: float, factor: float, count: int, term: NumberTerm) -> bool:
    low, high = term.range or term.limits or (0, 0)
    if not low <= middle * factor <= high:
        return False
    if count < _FEWEST_FOR_A_MEDIAN:
        # One patient may well lie a little beyond the range. One beyond the limits is refused on their own.
        return False
    if not low <= middle <= high:
        return True
    if not term.typical or term.typical <= 0 or count < 8:
        return False
    return abs(math.log(middle * factor / term.typical)) < 0.3 * abs(math.log(factor)) and not 0.2 < factor < 5


def _levels(sheet: Sheet, header: str, term: CategoryTerm) -> Column:
    level_of: dict[str, str] = {}
    for level in term.levels:
        level_of |= {spelling(text): level.name for text in (level.name, *level.includes)}
    level_of = _with_synonyms(level_of)
    sheet = sheet.alone(header)
    declaration = sheet.declaration(header).updated(name=term.name)
    if term.stage:
        texts = as_stages(known_cells(sheet, header, "stage").texts(header), term.stage)
        declaration = declaration.updated(type="stage", stage=term.stage)
        if proposed_moment("", texts) == AFTER_SURGERY and proposed_moment(term.name) != AFTER_SURGERY:
            declaration = declaration.updated(known=declaration.known or AFTER_SURGERY)
        return Column(term.name, declaration, texts)
    texts = known_cells(sheet, header, "category").texts(header)
    _ask_levels(sheet, header, texts, level_of, term)
    texts = [level_of.get(spelling(text), text) for text in texts]
    levels = {level.name: level.name for level in term.levels}
    return Column(term.name, declaration.updated(type="category", levels=levels), texts)


def _with_synonyms(level_of: dict[str, str]) -> dict[str, str]:
    """Where the model has just a yes and a no, any way of typing them will do."""
    ayes, noes = level_of.keys() & YES, level_of.keys() & NO
    if len(set(level_of.values())) != 2 or not ayes or not noes:
        return level_of
    return dict.fromkeys(YES, level_of[min(ayes)]) | dict.fromkeys(NO, level_of[min(noes)]) | level_of


def _ask_levels(sheet: Sheet, header: str, texts: list[str], level_of: dict[str, str], term: CategoryTerm) -> None:
    """Where the column is coded in another way than the model's. With 1 and 2 for no and yes, even the 1 is wrong."""
    declaration = sheet.declaration(header)
    typed = {spelling(text): text for text in texts if text}
    unknown = [key for key in typed if key not in level_of]
    codes = [key for key in typed if read_number(key) is not None]
    strangers = sum(spelling(text) in unknown for text in texts)
    recoded = any(key in codes and not (key == "9" or looks_like_a_code(float(key))) for key in unknown)
    if recoded:
        unknown = list(dict.fromkeys([*codes, *unknown]))
    elif 2 * strangers <= len(list(filter(None, texts))) or len(texts) < _FEWEST_FOR_A_MEDIAN:
        return
    questions = []
    for key in sorted(set(unknown) - confirmed_values(declaration))[:_MOST_UNKNOWN_LEVELS]:
        meanings = {level.name: level.name for level in term.levels}
        meanings |= {"it means that the value is not known": UNKNOWN}
        if key not in level_of:
            meanings |= {"it is another category, which gets no probability": typed[key]}
        text = f"'{declaration.column}' is not coded as the model's {term.name} is. What does '{typed[key]}' mean?"
        questions.append(meaning_question(sheet, declaration, typed[key], text, meanings))
    if questions:
        raise OpenQuestions(questions)
