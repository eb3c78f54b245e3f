"""One patient's value for each kind of term, and what it adds to the linear predictor."""

import math
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from rectal_radiomics.models.cells import Row, feature_value, format_number, is_measured, read_level, read_quantity
from rectal_radiomics.models.scorer import comparable_values, design_columns, feature_shares, term_effects
from rectal_radiomics.models.terms import CategoryTerm, Range, SignatureFeature, SignatureTerm, Term
from rectal_radiomics.models.transforms import Floats

__all__ = ["FeatureValue", "Row", "TermValue", "effect_of", "feature_value", "format_number", "read_term"]


@dataclass(frozen=True)
class FeatureValue:
    column: str
    comparable: float
    """Harmonised and imputed, as the feature's range is."""
    share: float
    """What it adds to the signature."""
    imputed: bool
    outside: bool
    """Beyond the training range."""


@dataclass(frozen=True)
class TermValue:
    term: Term
    value: float | str | None = None
    """A number, a score or a level's name; None where ``error`` says why there is none."""
    error: Finding | None = None
    measured: bool = False
    """Taken from the contours, because the table gave no value."""
    features: tuple[FeatureValue, ...] = ()

    @property
    def obstacle(self) -> str | None:
        if self.error is None:
            return None
        return self.error.message

    @property
    def text(self) -> str:
        if self.value is None or isinstance(self.value, str):
            return self.value or "missing"
        return f"{format_number(self.value)} {getattr(self.term, 'unit', '')}".strip()

    @property
    def effect(self) -> float | None:
        if self.value is None:
            return None
        return effect_of(self.term, self.value)

    @property
    def outside(self) -> bool:
        """Beyond the values that the model was made on."""
        return isinstance(self.value, float) and _is_outside(self.value, getattr(self.term, "range", None))


def design_of(term: Term, value: float | str) -> Floats:
    """One patient's value as the scorer takes it."""
    if isinstance(term, CategoryTerm):
        value = term.position(str(value))
    return design_columns(term, np.array([value], dtype=float))


def effect_of(term: Term, value: float | str) -> float | None:
    """The value's share of the linear predictor; None where the coefficient was not published."""
    effect = float(term_effects(term, design_of(term, value))[0])
    if math.isnan(effect):
        return None
    return effect


def read_term(term: Term, row: Row, site: str | None = None) -> TermValue:
    """A harmonised signature needs the name of the patient's ``site``, which is empty where it is not known."""
    try:
        if isinstance(term, SignatureTerm):
            features = tuple(_read_feature(feature, row, site) for feature in term.features)
            score = (term.intercept or 0.0) + math.fsum(value.share for value in features)
            return TermValue(term, score, features=features)
        if isinstance(term, CategoryTerm):
            return TermValue(term, read_level(term, row).name)
        return TermValue(term, read_quantity(term, row), measured=is_measured(term, row))
    except InputError as error:
        return TermValue(term, error=Finding.from_error(error))


def _read_feature(feature: SignatureFeature, row: Row, site: str | None) -> FeatureValue:
    raw, sites = np.array([feature_value(feature, row)]), None
    if site is not None:
        sites = np.array([site])
    share = feature_shares(feature, raw, sites).item()
    comparable = comparable_values(feature, raw, sites).item()
    imputed = math.isnan(raw.item())
    return FeatureValue(
        feature.column, comparable, share, imputed, not imputed and _is_outside(comparable, feature.range)
    )


def _is_outside(value: float, bounds: Range | None) -> bool:
    # The margin forgives the digits that a spreadsheet drops.
    return bounds is not None and abs(value - sum(bounds) / 2) > (bounds[1] - bounds[0]) * 0.500001
