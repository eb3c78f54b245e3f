"""A logistic model over predictors, and its cut-offs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from rectal_radiomics.models.model import Cutoff
from rectal_radiomics.models.terms import CategoryTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import FEWEST_OF_AN_OUTCOME
from rectal_radiomics.training.evaluation.results import Predictions
from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.training.statistics.classification import youden_cutoff
from rectal_radiomics.training.statistics.logistic import fit_logistic

_SUREST = 1e-9


@dataclass(frozen=True)
class Training:
    """The rows that one fit may learn from."""

    y: Floats
    weights: Floats
    """For every row of the sample; nil for those held out."""

    @property
    def rows(self) -> Flags:
        return self.weights > 0


@dataclass(frozen=True)
class Stratum:
    """The levels of one term that share a cut-off."""

    term: str
    levels: tuple[str, ...]
    members: Flags

    @classmethod
    def of(cls, predictor: Predictor, levels: Sequence[str]) -> "Stratum":
        positions = [index for index, name in enumerate(predictor.variable.levels) if name in levels]
        return cls(predictor.term.name, tuple(levels), np.isin(predictor.values, positions))


@dataclass(frozen=True)
class Equation:
    predictors: tuple[Predictor, ...]
    coefficients: Floats
    """The intercept, and then those of each predictor's columns."""
    covariance: Floats
    log_likelihood: float = np.nan
    parameters: int = 0
    cutoffs: tuple[tuple[Stratum | None, float], ...] = ()

    def logits(self, rows: int) -> Floats:
        return design(self.predictors, rows) @ self.coefficients[1:] + self.coefficients[0]

    def predict(self, rows: int) -> Predictions:
        cutoff = np.full(rows, np.nan)
        for stratum, probability in reversed(self.cutoffs):
            cutoff[slice(None) if stratum is None else stratum.members] = probability
        return Predictions(expit(self.logits(rows)), cutoff)

    def with_cutoffs(self, training: Training, strata: Sequence[Stratum] = ()) -> "Equation":
        """Youden's, for each stratum that has enough of both outcomes and then for everyone."""
        probability, names = expit(self.logits(len(training.y))), {p.term.name for p in self.predictors}
        cutoffs: list[tuple[Stratum | None, float]] = []
        for stratum in (*(stratum for stratum in strata if stratum.term in names), None):
            rows = training.rows if stratum is None else training.rows & stratum.members
            y = training.y[rows]
            if stratum is None or min(y.sum(), (1 - y).sum()) >= FEWEST_OF_AN_OUTCOME:
                cutoffs.append((stratum, min(max(youden_cutoff(y, probability[rows]), _SUREST), 1 - _SUREST)))
        return replace(self, cutoffs=tuple(cutoffs))

    def model_fields(self, training: Training) -> dict[str, Any]:
        """The part of a model file that gives probabilities and groups."""
        ends = np.cumsum([1, *(len(predictor.steps) for predictor in self.predictors)])
        spans = zip(self.predictors, ends, ends[1:], strict=False)
        return {
            "intercept": float(self.coefficients[0]),
            "terms": tuple(p.fitted(self.coefficients[start:end], training.rows) for p, start, end in spans),
            "covariance": self.covariance.tolist(),
            "cutoffs": tuple(
                Cutoff(probability=value, term=stratum.term, levels=stratum.levels)
                if stratum
                else Cutoff(probability=value)
                for stratum, value in self.cutoffs
                if self.predictors  # where all get one probability, nobody is high or low
            ),
        }


def design(predictors: Sequence[Predictor], rows: int) -> Floats:
    return np.hstack([np.empty((rows, 0)), *(predictor.columns for predictor in predictors)])


def fit_equation(
    predictors: Sequence[Predictor],
    training: Training,
    *,
    offset: Floats | None = None,
    priors: Sequence[float] | None = None,
) -> Equation:
    """``priors`` has the SD of each predictor's log odds ratios, per SD of a number or per level."""
    rows = training.rows
    steps = block_diag(1.0, *(predictor.steps for predictor in predictors))
    fit = fit_logistic(
        design(predictors, len(rows))[rows] @ steps[1:, 1:],
        training.y[rows],
        offset=0.0 if offset is None else offset[rows],
        weights=training.weights[rows],
        prior=np.repeat(priors, [len(predictor.steps) for predictor in predictors]) if priors else None,
    )
    coefficients, covariance = steps @ fit.coefficients, steps @ fit.covariance @ steps.T
    return Equation(tuple(predictors), coefficients, covariance, fit.log_likelihood, int((~fit.aliased).sum()))


def strata_of(predictor: Predictor) -> list[Stratum]:
    """T0-2 and T3-4, N0 and N+, or else each level."""
    term = predictor.term
    if not isinstance(term, CategoryTerm):
        return []
    if (upper_from := {"T": "T3", "N": "N1"}.get(term.stage or "")) is None:
        return [Stratum.of(predictor, [level.name]) for level in term.levels]
    lower = [level.name for level in term.levels if max(level.includes, default=level.name) < upper_from]
    upper = [level.name for level in term.levels if min(level.includes, default=level.name) >= upper_from]
    return [Stratum.of(predictor, lower), Stratum.of(predictor, upper)] if lower and upper else []
