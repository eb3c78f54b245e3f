"""The one scorer: from patients' values to probabilities, for cross-validation, validate and predict alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Cutoff, Model
from rectal_radiomics.models.terms import CategoryTerm, SignatureFeature, SignatureTerm, Term
from rectal_radiomics.models.transforms import Floats, SiteNames, along


@dataclass(frozen=True)
class Predictions:
    """Probabilities, and the cut-off that applied to each patient, learned by the fit that gave the probability."""

    probability: Floats
    cutoff: Floats
    """NaN where a stored model has none. In a subgroup with its own cut-off, that one."""


@dataclass(frozen=True)
class Link:
    """Between the linear predictor and the probability."""

    hazard: float | None = None
    """A Cox model's cumulative baseline hazard by the time in question; None for a logistic model."""

    def probability(self, linear: Floats | float) -> Floats:
        if self.hazard is None:
            return np.exp(-np.logaddexp(0, np.negative(linear)))
        return np.exp(-self.hazard * np.exp(np.minimum(linear, 700)))

    def linear(self, probability: Floats | float) -> Floats:
        probability = np.clip(probability, 1e-300, 1 - 1e-16)
        if self.hazard is None:
            return np.log(probability) - np.log1p(-probability)
        return np.log(-np.log(probability) / self.hazard)


@dataclass(frozen=True)
class Scorer:
    """A model's equation. Its methods take each term's ``design_columns``, and each patient's site offset."""

    intercept: float
    terms: Sequence[Term]
    cutoffs: Sequence[Cutoff] = ()
    link: Link = Link()

    @classmethod
    def of(cls, model: Model) -> Self:
        hazards = {hazard.years: hazard.cumulative for hazard in model.baseline}
        return cls(model.intercept or 0.0, model.terms, model.cutoffs, Link(hazards.get(model.horizon_years or 0)))

    def linear_predictor(self, columns: Sequence[Floats], offsets: Floats) -> Floats:
        linear = self.intercept + offsets
        for term, design in zip(self.terms, columns, strict=True):
            linear = linear + term_effects(term, design)
        return linear

    def predict(self, columns: Sequence[Floats], offsets: Floats) -> Predictions:
        found = np.full(len(offsets), np.nan)
        for cutoff in reversed(self.cutoffs):  # so that the first that fits is written last
            found[self._fits(cutoff, columns)] = cutoff.probability
        return Predictions(self.link.probability(self.linear_predictor(columns, offsets)), found)

    def _fits(self, cutoff: Cutoff, columns: Sequence[Floats]) -> np.ndarray | slice:
        for term, design in zip(self.terms, columns, strict=True):
            if isinstance(term, CategoryTerm) and term.name == cutoff.term:
                inside = np.array([level.name in cutoff.levels for level in term.levels], dtype=float)
                return _by_level(inside, design) > 0.5
        return slice(None)


def design_columns(term: Term, values: Floats) -> Floats:
    """Patients by what the term's coefficients multiply. A level is given by position, and the first has no column."""
    return expanded(values, len(getattr(term, "levels", ())), getattr(term, "transform", "none"))


def expanded(values: Floats, levels: int, transform: str) -> Floats:
    """A column for each level after the first, or the number as a model takes it; NaN where it is not known."""
    column = values[:, None]
    if levels:
        return np.where(np.isnan(column), np.nan, column == np.arange(1, levels))
    if transform == "log":
        return np.log(column)
    if transform == "log1p":
        return np.log1p(column)
    return column


def term_effects(term: Term, design: Floats) -> Floats:
    """Each patient's share of the linear predictor from this term; NaN where a coefficient was not published."""
    if isinstance(term, CategoryTerm):
        return _by_level(np.array([level.coefficient for level in term.levels], dtype=float), design)
    return np.array(term.coefficient, dtype=float) * design[:, 0]


def _by_level(values: Floats, design: Floats) -> Floats:
    return values[0] * (1 - design.sum(axis=1)) + design @ values[1:]


def signature_scores(term: SignatureTerm, raw: Floats, sites: SiteNames | None = None) -> Floats:
    """``raw`` is patients by the term's features, with NaN for one that could not be computed."""
    scores = np.full(len(raw), term.intercept or 0.0)
    for feature, values in zip(term.features, raw.T, strict=True):
        scores += feature_shares(feature, values, sites)
    return scores


def feature_shares(feature: SignatureFeature, raw: Floats, sites: SiteNames | None = None) -> Floats:
    """What each patient's raw value adds to the signature."""
    values = unscaled_values(feature, raw, sites)
    if feature.centre is None or feature.scale is None:
        raise InputError(f"The scaling of '{feature.column}' was not published", "tune this model on your own cohort.")
    return feature.weight * (values - feature.centre) / feature.scale


def unscaled_values(feature: SignatureFeature, raw: Floats, sites: SiteNames | None = None) -> Floats:
    """After the feature's transforms, ready for its centre and scale."""
    values = comparable_values(feature, raw, sites)
    for transform in feature.transforms or ():
        values = transform.apply(values)
    if feature.curve:
        values = along(feature.curve, values)
    return values


def comparable_values(feature: SignatureFeature, raw: Floats, sites: SiteNames | None = None) -> Floats:
    """Harmonised and then imputed, in the feature's own unit."""
    values = raw
    if feature.harmonisation:
        values = feature.harmonisation.apply(raw, sites)
    missing = np.isnan(values)
    if not missing.any():
        return values
    if feature.fill is None:
        raise InputError(f"The feature '{feature.column}' could not be computed", "check the image and its contour.")
    return np.where(missing, feature.fill, values)
