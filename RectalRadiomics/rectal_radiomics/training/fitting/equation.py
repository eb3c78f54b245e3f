"""A logistic or Cox model over predictors, and its cut-offs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from rectal_radiomics.models.model import BaselineHazard, Cutoff
from rectal_radiomics.models.scorer import Link, Predictions, Scorer
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import FEWEST_OF_AN_OUTCOME
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.training.statistics.classification import youden_cutoff
from rectal_radiomics.training.statistics.cox import CoxModel, Hazard, fit_cox_model
from rectal_radiomics.training.statistics.logistic import LogisticFit, fit_logistic

_SUREST = 1e-9


@dataclass(frozen=True)
class SiteOffsets:
    """What each site's own rate of the outcome adds to the linear predictor."""

    by_site: Mapping[str, float] = field(default_factory=dict)
    of_rows: Floats | float = 0.0
    variance: float = 0.0
    """Between the sites."""
    error_variance: float = 0.0
    """Of an offset, on average over the patients."""


@dataclass(frozen=True)
class Equation:
    predictors: tuple[Predictor, ...]
    coefficients: Floats
    """The intercept, and then those of each predictor's columns."""
    covariance: Floats
    log_likelihood: float = np.nan
    parameters: int = 0
    cutoffs: tuple[Cutoff, ...] = ()
    hazard: Hazard | None = None
    """A Cox model's baseline."""
    horizon: float = np.nan
    """With ``hazard``, the time that probabilities and cut-offs are for."""
    sites: SiteOffsets = SiteOffsets()

    def predict(self, rows: int) -> Predictions:
        """For each of the ``rows`` rows of the sample, by the code that applies a stored model."""
        return self._scorer().predict(self._columns(), np.zeros(rows) + self.sites.of_rows)

    def linear_predictor(self, rows: int) -> Floats:
        return self._scorer().linear_predictor(self._columns(), np.zeros(rows) + self.sites.of_rows)

    def survival(self, rows: int, years: float) -> Floats:
        """A Cox model's probability of being free of the event after any time."""
        assert self.hazard is not None
        return Link(self.hazard.at(years)).probability(self.linear_predictor(rows))

    def with_cutoffs(self, training: Training, strata: Sequence[Stratum] = ()) -> "Equation":
        """Youden's, for each stratum that has enough of both outcomes and then for everyone."""
        probability = self.predict(len(training.y)).probability
        names = {predictor.term.name for predictor in self.predictors}

        def best_among(rows: Flags) -> float:
            best = youden_cutoff(training.y[rows], probability[rows], weights=training.weights[rows])
            return float(np.clip(best, _SUREST, 1 - _SUREST))

        cutoffs = []
        for stratum in strata:
            rows = training.rows & stratum.members
            events = training.y[rows].sum()
            if stratum.term in names and min(events, rows.sum() - events) >= FEWEST_OF_AN_OUTCOME:
                cutoffs.append(Cutoff(probability=best_among(rows), term=stratum.term, levels=stratum.levels))
        return replace(self, cutoffs=(*cutoffs, Cutoff(probability=best_among(training.rows))))

    def spread(self, parts: Sequence[Predictor], weights: Floats, constant: float = 0.0) -> "Equation":
        """With the ``parts`` in place of its first predictor, which is ``constant`` plus them by ``weights``."""
        identity = np.eye(len(self.coefficients))
        change = np.vstack([identity[0] + constant * identity[1], np.outer(weights, identity[1]), identity[2:]])
        # The constant moves between the predictor and the intercept, which is no parameter of a Cox model.
        spread = replace(
            self,
            predictors=(*parts, *self.predictors[1:]),
            coefficients=change @ self.coefficients,
            covariance=change @ self.covariance @ change.T,
        )
        if self.hazard is None:
            return spread
        rows = self.hazard.covariance + constant * self.covariance[1]
        rows[:, 0] += constant * self.hazard.covariance[:, 1]
        return replace(spread, hazard=replace(self.hazard, covariance=rows @ change.T))

    def model_fields(self, training: Training) -> dict[str, Any]:
        """The part of a model file that gives probabilities and groups."""
        terms = []
        for predictor, coefficients in zip(self.predictors, self._coefficients_by_predictor(), strict=True):
            terms.append(predictor.fitted(coefficients, training.target.rows & ~np.isnan(predictor.values)))
        covariance = self.covariance.copy()
        fields: dict[str, Any] = {"intercept": float(self.coefficients[0]), "terms": tuple(terms)}
        if self.predictors:  # where all get one probability, nobody is high or low
            fields["cutoffs"] = self.cutoffs
        if self.hazard:
            covariance[0] = covariance[:, 0] = self.hazard.covariance_at(self.horizon)
            fields["baseline"] = self._baseline(self.hazard, training)
        if self.sites.by_site:
            fields["site_offsets"] = dict(self.sites.by_site)
        return fields | {"covariance": tuple(map(tuple, covariance.tolist()))}

    def _baseline(self, hazard: Hazard, training: Training) -> tuple[BaselineHazard, ...]:
        """At whole years, since the times of the events themselves are patients' data."""
        assert training.follow_up is not None
        followed = math.floor(np.nanmax(training.follow_up.years))
        return tuple(
            BaselineHazard(years=years, cumulative=hazard.at(years), covariance=hazard.covariance_at(years).tolist())
            for years in sorted({*range(1, followed + 1), self.horizon})
            if hazard.at(years) > 0
        )

    def _scorer(self) -> Scorer:
        pairs = zip(self.predictors, self._coefficients_by_predictor(), strict=True)
        terms = [predictor.term.with_coefficients(coefficients.tolist()) for predictor, coefficients in pairs]
        link = Link()
        if self.hazard:
            link = Link(self.hazard.at(self.horizon))
        return Scorer(float(self.coefficients[0]), terms, self.cutoffs, link)

    def _columns(self) -> list[Floats]:
        return [predictor.columns for predictor in self.predictors]

    def _coefficients_by_predictor(self) -> list[Floats]:
        ends = np.cumsum([predictor.term.size for predictor in self.predictors], dtype=int)
        return np.split(self.coefficients[1:], ends)[:-1]


def design(predictors: Sequence[Predictor], rows: int) -> Floats:
    return np.hstack([np.empty((rows, 0)), *(predictor.columns for predictor in predictors)])


def fit_equation(
    predictors: Sequence[Predictor],
    training: Training,
    *,
    offset: Floats | float = 0.0,
    priors: Sequence[float] | None = None,
) -> Equation:
    """``priors`` has the SD of each predictor's log odds or hazard ratios, per SD of a number or per level."""
    target = training.target
    rows = target.rows
    offset = np.broadcast_to(offset, rows.shape)[rows]
    prior = None
    if priors:
        prior = np.repeat(priors, [predictor.term.size for predictor in predictors])
    steps = block_diag(1.0, *(predictor.steps for predictor in predictors))
    x = design(predictors, len(rows))[rows] @ steps[1:, 1:]
    y, weights = target.y[rows], target.weights[rows]

    fit: LogisticFit | CoxModel
    if target.years is None:
        fit = fit_logistic(x, y, offset=offset, weights=weights, prior=prior)
    else:
        fit = fit_cox_model(x, target.years[rows], y, offset=offset, weights=weights, prior=prior)
    coefficients, covariance = steps @ fit.coefficients, steps @ fit.covariance @ steps.T
    equation = Equation(tuple(predictors), coefficients, covariance, fit.log_likelihood, int((~fit.aliased).sum()))
    if isinstance(fit, CoxModel) and training.follow_up:
        hazard = replace(fit.hazard, covariance=fit.hazard.covariance @ steps.T)
        return replace(equation, hazard=hazard, horizon=training.follow_up.horizon)
    return equation
