"""A logistic model over predictors, and its cut-offs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from rectal_radiomics.models.model import Cutoff
from rectal_radiomics.models.scorer import Predictions, Scorer
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import FEWEST_OF_AN_OUTCOME
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.training.statistics.classification import youden_cutoff
from rectal_radiomics.training.statistics.logistic import fit_logistic

_SUREST = 1e-9


@dataclass(frozen=True)
class Equation:
    predictors: tuple[Predictor, ...]
    coefficients: Floats
    """The intercept, and then those of each predictor's columns."""
    covariance: Floats
    log_likelihood: float = np.nan
    parameters: int = 0
    cutoffs: tuple[Cutoff, ...] = ()

    def predict(self, rows: int) -> Predictions:
        """For each of the ``rows`` rows of the sample, by the code that applies a stored model."""
        pairs = zip(self.predictors, self._coefficients_by_predictor(), strict=True)
        terms = [predictor.term.with_coefficients(coefficients.tolist()) for predictor, coefficients in pairs]
        columns = [predictor.columns for predictor in self.predictors]
        return Scorer(float(self.coefficients[0]), terms, self.cutoffs).predict(columns, np.zeros(rows))

    def with_cutoffs(self, training: Training, strata: Sequence[Stratum] = ()) -> "Equation":
        """Youden's, for each stratum that has enough of both outcomes and then for everyone."""
        probability = self.predict(len(training.y)).probability
        names = {predictor.term.name for predictor in self.predictors}

        def best_among(rows: Flags) -> float:
            return float(np.clip(youden_cutoff(training.y[rows], probability[rows]), _SUREST, 1 - _SUREST))

        cutoffs = []
        for stratum in strata:
            rows = training.rows & stratum.members
            events = training.y[rows].sum()
            if stratum.term in names and min(events, rows.sum() - events) >= FEWEST_OF_AN_OUTCOME:
                cutoffs.append(Cutoff(probability=best_among(rows), term=stratum.term, levels=stratum.levels))
        return replace(self, cutoffs=(*cutoffs, Cutoff(probability=best_among(training.rows))))

    def model_fields(self, training: Training) -> dict[str, Any]:
        """The part of a model file that gives probabilities and groups."""
        pairs = zip(self.predictors, self._coefficients_by_predictor(), strict=True)
        fields = {
            "intercept": float(self.coefficients[0]),
            "terms": tuple(predictor.fitted(coefficients, training.rows) for predictor, coefficients in pairs),
            "covariance": self.covariance.tolist(),
        }
        if self.predictors:  # where all get one probability, nobody is high or low
            fields["cutoffs"] = self.cutoffs
        return fields

    def _coefficients_by_predictor(self) -> list[Floats]:
        ends = np.cumsum([len(predictor.steps) for predictor in self.predictors], dtype=int)
        return np.split(self.coefficients[1:], ends)[:-1]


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
    if offset is None:
        offset = np.zeros(len(rows))
    prior = None
    if priors:
        prior = np.repeat(priors, [len(predictor.steps) for predictor in predictors])
    steps = block_diag(1.0, *(predictor.steps for predictor in predictors))
    x = design(predictors, len(rows))[rows] @ steps[1:, 1:]
    fit = fit_logistic(x, training.y[rows], offset=offset[rows], weights=training.weights[rows], prior=prior)
    coefficients, covariance = steps @ fit.coefficients, steps @ fit.covariance @ steps.T
    return Equation(tuple(predictors), coefficients, covariance, fit.log_likelihood, int((~fit.aliased).sum()))
