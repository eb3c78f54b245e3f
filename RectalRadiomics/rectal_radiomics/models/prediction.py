"""A model applied to one patient's row of values."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from rectal_radiomics.models import scorer
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.scorer import Scorer, design_columns
from rectal_radiomics.models.term_values import Row, TermValue, as_numbers, read_term
from rectal_radiomics.models.transforms import Floats

__all__ = ["Prediction", "TermValue", "predict_row", "read_term", "status_obstacle"]

_Z95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Prediction:
    terms: tuple[TermValue, ...]
    obstacles: tuple[str, ...] = ()
    """Why there is no probability; empty when there is one."""
    logit: float | None = None
    interval: tuple[float, float] | None = None
    """95% confidence limits of the probability."""
    cutoff: float | None = None

    @property
    def probability(self) -> float | None:
        return None if self.logit is None else logistic(self.logit)

    @property
    def group(self) -> Literal["high", "low"] | None:
        if self.probability is None or self.cutoff is None:
            return None
        return "high" if self.probability >= self.cutoff else "low"

    @property
    def notes(self) -> tuple[str, ...]:
        outside = [
            f"{value.term.label} ({value.text}) is outside the model's range, so the probability is extrapolated."
            for value in self.terms
            if value.outside
        ]
        return (*outside, *(note for value in self.terms for note in value.notes))


def logistic(logit: float) -> float:
    return float(scorer.logistic(logit))


def status_obstacle(model: Model, *, synthetic: bool) -> str | None:
    """Why this model gives no probability for such a patient, whatever the values."""
    if model.status == "needs tuning":
        return (
            f"'{model.name}' was not published in full, so it gives no probability; "
            "complete it on your own cohort with tune."
        )
    if model.status == "demonstration" and not synthetic:
        return (
            f"'{model.name}' was fitted on synthetic patients and says nothing of a real one; "
            "make a model from your own cohort with train or tune."
        )
    return None


def predict_row(model: Model, row: Row, *, synthetic: bool, despite_doubts: bool = False) -> Prediction:
    """Never guesses: a value that is missing, unknown or impossible gives obstacles in place of a probability.

    ``despite_doubts`` is for validation, which would flatter a model by leaving out the patients least like its own.
    """
    if refusal := status_obstacle(model, synthetic=synthetic):
        return Prediction(tuple(TermValue(term) for term in model.terms), (refusal,))
    terms = tuple(read_term(term, row) for term in model.terms)
    if not despite_doubts:
        terms = tuple(TermValue(value.term, obstacle=value.doubt) if value.doubt else value for value in terms)
    if obstacles := tuple(dict.fromkeys(value.obstacle for value in terms if value.obstacle)):
        return Prediction(terms, obstacles)
    # A ready model has every coefficient, and without an obstacle every term has a value.
    values = np.hstack([np.empty(0), *(as_numbers(value.term, value.value or 0.0) for value in terms)])[None]
    equation = Scorer(model.intercept or 0.0, model.terms, model.cutoffs)
    logit = float(equation.logits(values)[0])
    cutoff = float(equation.predict(values).cutoff[0])
    prediction = Prediction(terms, logit=logit, interval=_interval(model, values, logit))
    if math.isnan(cutoff):
        return prediction
    return replace(prediction, cutoff=cutoff)


def _interval(model: Model, values: Floats, logit: float) -> tuple[float, float] | None:
    if model.covariance is None:
        return None
    columns = (design_columns(term, value)[0] for term, value in zip(model.terms, values.T, strict=True))
    design = np.hstack([1.0, *columns])
    margin = _Z95 * math.sqrt(max(design @ np.array(model.covariance) @ design, 0.0))
    return logistic(logit - margin), logistic(logit + margin)
