"""Logistic regression that stays finite under separation. statsmodels has no Firth fit, hence our own."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import chdtrc, expit

from rectal_radiomics.training.statistics.design import EXTREME_LOG_RATIO, standard_design
from rectal_radiomics.training.statistics.estimate import Estimate, ratios
from rectal_radiomics.training.statistics.newton import maximise


@dataclass(frozen=True)
class LogisticFit:
    """Any intercept is the first coefficient."""

    coefficients: np.ndarray
    covariance: np.ndarray
    log_likelihood: float
    """Without any penalty."""
    firth: bool
    aliased: np.ndarray
    """True for a constant column or one that the earlier columns determine; its coefficient is nil."""
    intercept: bool

    def logit(self, x: np.ndarray, offset: np.ndarray | None = None) -> np.ndarray:
        linear = _columns(x) @ self.coefficients[int(self.intercept) :]
        return linear + (self.coefficients[0] if self.intercept else 0) + (0 if offset is None else offset)

    def predict(self, x: np.ndarray, offset: np.ndarray | None = None) -> np.ndarray:
        return expit(self.logit(x, offset))

    def odds_ratios(self) -> list[Estimate]:
        """One for each column of ``x``, with Wald's interval."""
        return ratios(self.coefficients, self.covariance, self.aliased)[int(self.intercept) :]


def fit_logistic(
    x: np.ndarray,
    y: np.ndarray,
    *,
    offset: np.ndarray | None = None,
    intercept: bool = True,
    firth: bool | None = None,
) -> LogisticFit:
    """Maximum likelihood, giving way to Firth's penalty where the outcomes are separated or nearly so.

    ``firth`` forces either. Firth's penalty pulls probabilities towards a half, so the intercept is then refitted
    without it, and the mean probability equals the share of events again.
    """
    y = np.asarray(y, dtype=float)
    base = np.zeros(len(y)) if offset is None else np.asarray(offset, dtype=float)
    design = standard_design(_columns(x), intercept=intercept)
    matrix, size = design.matrix, design.matrix.shape[1]
    if not firth:
        coefficients, converged = maximise(partial(_likelihood, matrix, y, base), size, steps=25)
        extreme = np.abs(coefficients[int(intercept) :]).max(initial=0) > EXTREME_LOG_RATIO
        firth = firth is None and bool(extreme or not converged)
    if firth:
        coefficients, _ = maximise(partial(_penalised_likelihood, matrix, y, base), size, steps=200)
        if intercept and y.min() < y.max():
            shift, _ = maximise(partial(_likelihood, matrix[:, :1], y, base + matrix @ coefficients), 1, steps=50)
            coefficients[0] += shift[0]
    value, _, information = _likelihood(matrix, y, base, coefficients)
    return LogisticFit(*design.restore(coefficients, information), value, firth, design.aliased, intercept)


def log_likelihood(y: np.ndarray, logit: np.ndarray) -> float:
    return -float(np.logaddexp(0, np.where(y, -logit, logit)).sum())


def likelihood_ratio_p(full: float, reduced: float, degrees: int) -> float:
    """From the log-likelihoods of two nested models."""
    return float(chdtrc(degrees, max(0.0, 2 * (full - reduced)))) if degrees > 0 else 1.0


def _columns(x: np.ndarray) -> np.ndarray:
    x = np.asarray(x, dtype=float)
    return x[:, None] if x.ndim == 1 else x


def _likelihood(
    matrix: np.ndarray, y: np.ndarray, offset: np.ndarray, coefficients: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    logit = offset + matrix @ coefficients
    p = expit(logit)
    return log_likelihood(y, logit), matrix.T @ (y - p), (matrix.T * (p * expit(-logit))) @ matrix


def _penalised_likelihood(
    matrix: np.ndarray, y: np.ndarray, offset: np.ndarray, coefficients: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    value, gradient, information = _likelihood(matrix, y, offset, coefficients)
    sign, log_determinant = np.linalg.slogdet(information)
    if sign <= 0:
        return -np.inf, gradient, information
    p = expit(offset + matrix @ coefficients)
    weight = p * (1 - p)
    leverage = weight * (matrix * np.linalg.solve(information, matrix.T).T).sum(axis=1)
    # Each patient counts 1 + leverage times; steps sized by that do not overshoot where a level has one patient.
    curvature = (matrix.T * (weight * (1 + leverage))) @ matrix
    return value + log_determinant / 2, gradient + matrix.T @ (leverage * (0.5 - p)), curvature
