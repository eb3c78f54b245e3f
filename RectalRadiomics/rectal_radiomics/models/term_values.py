"""One patient's value for each kind of term, and what it adds to the logit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.scorer import feature_shares, signature_scores, term_effects
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm, SignatureFeature, SignatureTerm, Term
from rectal_radiomics.models.transforms import Floats
from rectal_radiomics.names import VISITS, feature_column
from rectal_radiomics.tables.values import header_key, is_blank, plain, read_number, read_stage, squashed

Row = Mapping[str, str | float]

_FEWEST_TO_JUDGE_BY = 20


@dataclass(frozen=True)
class TermValue:
    term: Term
    value: float | str | None = None
    """A number, a score or a level's name; None where ``obstacle`` says why there is none."""
    obstacle: str | None = None
    measured: bool = False
    """Taken from the contours, because the table gave no value."""
    notes: tuple[str, ...] = ()
    doubt: str | None = None
    """Why a score that can be worked out still says nothing about this patient."""

    @property
    def text(self) -> str:
        if self.value is None or isinstance(self.value, str):
            return self.value or "missing"
        return f"{format_number(self.value)} {getattr(self.term, 'unit', '')}".strip()

    @property
    def effect(self) -> float | None:
        return None if self.value is None else effect_of(self.term, self.value)

    @property
    def outside(self) -> bool:
        """Beyond the values that the model was made on."""
        return isinstance(self.value, float) and _is_outside(self.value, getattr(self.term, "range", None))


def format_number(value: float) -> str:
    """Three significant digits, never fewer than the whole number has."""
    return (f"{value:.0f}" if abs(value) >= 999.5 else f"{value + 0.0:.3g}").replace("-", "−")


def as_numbers(term: Term, value: float | str) -> Floats:
    """One patient's value as the scorer takes it."""
    if isinstance(term, CategoryTerm):
        return np.array([term.position(str(value))], dtype=float)
    return np.array([value], dtype=float)


def effect_of(term: Term, value: float | str) -> float | None:
    """The value's share of the logit; None where the coefficient was not published."""
    effect = float(term_effects(term, as_numbers(term, value))[0])
    if math.isnan(effect):
        return None
    return effect


def read_term(term: Term, row: Row) -> TermValue:
    try:
        if isinstance(term, SignatureTerm):
            return _read_signature(term, row)
        if isinstance(term, CategoryTerm):
            return TermValue(term, _read_level(term, _cell(row, term.name)).name)
        return _read_number(term, row)
    except InputError as error:
        return TermValue(term, obstacle=str(error))


def _is_outside(value: float, bounds: tuple[float, float] | None) -> bool:
    # The margin forgives the digits that a spreadsheet drops.
    return bounds is not None and abs(value - sum(bounds) / 2) > (bounds[1] - bounds[0]) * 0.500001


def _cell(row: Row, name: str) -> str:
    if name in row:
        return str(row[name])
    key = squashed(name)
    matches = [header for header in row if len(header) < len(name) + 8 and squashed(header) == key]
    if len(matches) > 1:
        raise InputError(f"'{matches[0]}' and '{matches[1]}' could both be {name}; rename one of the columns.")
    return str(row[matches[0]]) if matches else ""


def _read_level(term: CategoryTerm, text: str) -> Level:
    choices = ", ".join(level.name for level in term.levels)
    if is_blank(text):
        raise InputError(f"{term.label} is missing; give {term.name} as one of {choices}.")
    wanted = plain((term.stage and read_stage(text, term.stage)) or text)
    number = read_number(wanted)
    for level in term.levels:
        spellings = [plain(spelling) for spelling in (level.name, *level.includes)]
        if wanted in spellings or (number is not None and number in map(read_number, spellings)):
            return level
    raise InputError(f"{term.label} is '{text}', which this model does not know; give {term.name} as one of {choices}.")


def _typed_number(term: NumberTerm, row: Row) -> str:
    """The cell, also where its header adds the unit or the visit: a measurement must not override it unnoticed."""
    visit = (term.measured or "").partition("_")[0]
    for name in (term.name, *([f"{visit}_{term.name}"] * (visit in VISITS))):
        for header in dict.fromkeys((name, f"{name} {term.unit}".strip())):
            if header_key(header) != term.measured and not is_blank(text := _cell(row, header)):
                return text
        if term.unit == "cm" and not is_blank(text := _cell(row, f"{name}_mm")):
            return text if (millimetres := read_number(text)) is None else repr(millimetres / 10)
    return ""


def _read_number(term: NumberTerm, row: Row) -> TermValue:
    text = _typed_number(term, row)
    measured = is_blank(text) and term.measured is not None
    if measured and term.measured:
        text = _cell(row, term.measured)
    in_unit = f" in {term.unit}" if term.unit else ""
    if is_blank(text):
        raise InputError(f"{term.label} is missing; give {term.name}{in_unit}{', or a contour' * measured}.")
    value = read_number(plain(text).removesuffix(plain(term.unit)))
    if value is None:
        raise InputError(f"{term.label} is '{text}'; give {term.name} as a plain number{in_unit}, such as 12.5.")
    if term.limits and not term.limits[0] <= value <= term.limits[1]:
        remedy = "check the contour" if measured else f"check {term.name} and its unit"
        raise InputError(
            f"{term.label} is {format_number(value)}, but must lie between {term.limits[0]:g} and "
            f"{term.limits[1]:g}{' ' * bool(term.unit)}{term.unit}; {remedy}."
        )
    if value <= (floor := {"log": 0, "log1p": -1}.get(term.transform, -math.inf)):
        raise InputError(f"{term.label} is {format_number(value)}, but must be above {floor}; check {term.name}.")
    return TermValue(term, value, measured=measured)


def feature_value(feature: SignatureFeature, row: Row) -> float:
    """The raw value; NaN where it could not be computed."""
    if feature.column not in row:
        column = feature_column(feature.column)
        if column is None:
            raise InputError(f"The feature '{feature.column}' is missing; give a table that has it.")
        raise InputError(
            f"The {column.region} on {column.sequence.upper()} ({' and '.join(column.visits)}-treatment) is missing; "
            f"add that image and contour, or a table with '{feature.column}'."
        )
    cell = row[feature.column]
    value = (math.nan if is_blank(cell) else read_number(cell)) if isinstance(cell, str) else float(cell)
    if value is None:
        raise InputError(f"The feature '{feature.column}' is '{cell}'; write a plain number, such as 1234.5.")
    return value if math.isfinite(value) else math.nan


def feature_share(feature: SignatureFeature, value: float) -> float:
    """What a raw value adds to its signature."""
    return float(feature_shares(feature, np.array([value]))[0])


def signature_score(term: SignatureTerm, row: Row) -> float:
    return float(signature_scores(term, np.array([[feature_value(feature, row) for feature in term.features]]))[0])


def _read_signature(term: SignatureTerm, row: Row) -> TermValue:
    values = [feature_value(feature, row) for feature in term.features]
    score = signature_score(term, row)
    of_all = f"of the {len(values)} features in {term.label}"
    notes = []
    if filled := sum(map(math.isnan, values)):
        notes.append(
            f"{filled} {of_all} could not be computed, and took the values that stood in for them in training."
        )
    beyond = sum(_is_outside(value, feature.range) for feature, value in zip(term.features, values, strict=True))
    if beyond:
        notes.append(f"{beyond} {of_all} {'lies' if beyond == 1 else 'lie'} outside the training range.")
    # Stand-ins and flat curve ends keep a score in its usual range, however wrong the input.
    lost = sum(math.isnan(x) and not _may_vanish(f) for f, x in zip(term.features, values, strict=True))
    doubt = None
    if 2 * lost > len(values):
        doubt = f"{lost} {of_all} could not be computed; check the images, and that the contours are complete."
    elif 2 * beyond > len(values) >= _FEWEST_TO_JUDGE_BY:
        doubt = (
            f"{beyond} {of_all} lie outside the training range, so this scan is unlike any that the model has seen; "
            "check the images and contours, or train a model on scans like it."
        )
    return TermValue(term, score, notes=tuple(notes), doubt=doubt)


def _may_vanish(feature: SignatureFeature) -> bool:
    column = feature_column(feature.column)
    return column is not None and column.region == "tumour" and column.visit != "pre"
