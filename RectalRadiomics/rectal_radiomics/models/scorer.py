"""The one scorer: from patients' values to probabilities, for cross-validation, validate and predict alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Cutoff
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm, SignatureFeature, SignatureTerm, Term
from rectal_radiomics.models.transforms import Curve, Floats, Sites


@dataclass(frozen=True)
class Predictions:
    """Probabilities, and the cut-off that applied to each patient, learned by the fit that gave the probability."""

    probability: Floats
    cutoff: Floats
    """NaN where a stored model has none. In a subgroup with its own cut-off, that one."""


@dataclass(frozen=True)
class Scorer:
    """A logistic model as stored. Its methods take ``values``: patients by terms, with a level as its position."""

    intercept: float
    terms: Sequence[Term]
    cutoffs: Sequence[Cutoff] = ()

    def logits(self, values: Floats) -> Floats:
        logits = np.full(len(values), self.intercept)
        for term, column in zip(self.terms, values.T, strict=True):
            logits += term_effects(term, column)
        return logits

    def predict(self, values: Floats) -> Predictions:
        return Predictions(logistic(self.logits(values)), self._cutoffs(values))

    def _cutoffs(self, values: Floats) -> Floats:
        """The first that fits each patient."""
        found = np.full(len(values), np.nan)
        for cutoff in reversed(self.cutoffs):
            found[self._fits(cutoff, values)] = cutoff.probability
        return found

    def _fits(self, cutoff: Cutoff, values: Floats) -> np.ndarray:
        for term, column in zip(self.terms, values.T, strict=True):
            if isinstance(term, CategoryTerm) and term.name == cutoff.term:
                return np.isin(column, [term.position(level) for level in cutoff.levels])
        return np.ones(len(values), dtype=bool)


def logistic(logits: Floats | float) -> Floats:
    return np.exp(-np.logaddexp(0, np.negative(logits)))


def design_columns(term: Term, values: Floats) -> Floats:
    """Patients by what the term's coefficients multiply. A category's first level has no column."""
    if isinstance(term, CategoryTerm):
        return (values[:, None] == np.arange(1, len(term.levels))).astype(float)
    if isinstance(term, NumberTerm) and term.transform == "log":
        values = np.log(values)
    elif isinstance(term, NumberTerm) and term.transform == "log1p":
        values = np.log1p(values)
    return values[:, None]


def term_effects(term: Term, values: Floats) -> Floats:
    """Each patient's share of the logit from this term; NaN where its coefficient was not published."""
    if isinstance(term, CategoryTerm):
        coefficients = np.array([level.coefficient for level in term.levels], dtype=float)
        return coefficients[values.astype(int)]
    return np.array(term.coefficient, dtype=float) * design_columns(term, values)[:, 0]


def signature_scores(term: SignatureTerm, raw: Floats, sites: Sites | None = None) -> Floats:
    """``raw`` is patients by the term's features, with NaN for one that could not be computed."""
    scores = np.full(len(raw), term.intercept or 0.0)
    for feature, values in zip(term.features, raw.T, strict=True):
        scores += feature_shares(feature, values, sites)
    return scores


def feature_shares(feature: SignatureFeature, raw: Floats, sites: Sites | None = None) -> Floats:
    """What each patient's raw value adds to the signature."""
    values = unscaled_values(feature, raw, sites)
    if feature.centre is None or feature.scale is None:
        raise InputError(f"The scaling of '{feature.column}' was not published; tune this model on your own cohort.")
    return feature.weight * (values - feature.centre) / feature.scale


def unscaled_values(feature: SignatureFeature, raw: Floats, sites: Sites | None = None) -> Floats:
    """After imputation and the feature's transforms, ready for its centre and scale."""
    values = raw
    missing = np.isnan(raw)
    if missing.any():
        if feature.fill is None:
            raise InputError(f"The feature '{feature.column}' could not be computed; check the image and its contour.")
        values = np.where(missing, feature.fill, raw)
    for transform in feature.transforms or ():
        values = transform.apply(values, sites)
    if feature.curve:
        values = Curve.model_construct(points=feature.curve).apply(values)
    return values
