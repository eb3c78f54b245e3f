"""Logistic regression that stays finite under separation, which statsmodels' fits do not."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit

from rectal_radiomics.training.statistics.design import standard_design
from rectal_radiomics.training.statistics.estimate import Estimate, ratios
from rectal_radiomics.training.statistics.newton import Evaluation, maximise, precision_of


@dataclass(frozen=True)
class LogisticFit:
    """The intercept is the first coefficient."""

    coefficients: np.ndarray
    covariance: np.ndarray
    log_likelihood: float
    """Without any penalty."""
    converged: bool
    penalised: bool
    aliased: np.ndarray
    """True for a constant column or one that the earlier columns determine; its coefficient is nil."""

    def odds_ratios(self) -> list[Estimate]:
        """One for each column of ``x``, with Wald's interval."""
        return ratios(self.coefficients, self.covariance, self.aliased)[1:]


def fit_logistic(
    x: np.ndarray,
    y: np.ndarray,
    *,
    offset: np.ndarray | float = 0.0,
    weights: np.ndarray | float = 1.0,
    prior: np.ndarray | None = None,
    may_penalise: bool = True,
) -> LogisticFit:
    """Maximum likelihood, giving way to a ridge penalty where the outcomes are separated or nearly so.

    ``prior`` gives each column a normal prior of that deviation in any case, in the units of ``standard_design``.
    """
    design = standard_design(x)
    matrix = design.matrix

    def likelihood(coefficients: np.ndarray) -> Evaluation:
        logit = offset + matrix @ coefficients
        # Written from both tails, so that a probability that rounds to 1 does not pass for convergence.
        high, low = expit(logit), expit(-logit)
        gradient = matrix.T @ (weights * np.where(y, low, -high))
        return Evaluation(log_likelihood(y, logit, weights), gradient, (matrix.T * (weights * high * low)) @ matrix)

    precision = precision_of(prior, design.aliased)
    best = maximise(likelihood, (np.arange(matrix.shape[1]) > 0) & may_penalise, precision)
    coefficients, covariance = design.restore(best.coefficients, best.information)
    value = likelihood(best.coefficients).value
    return LogisticFit(coefficients, covariance, value, best.converged, best.penalised, design.aliased)


def log_likelihood(y: np.ndarray, logit: np.ndarray, weights: np.ndarray | float = 1.0) -> float:
    return -float((weights * np.logaddexp(0, np.where(y, -logit, logit))).sum())


def likelihood_ratio_p(full: float, reduced: float, degrees: int) -> float:
    """From the log-likelihoods of two nested models."""
    if degrees <= 0:
        return 1.0
    return float(chdtrc(degrees, max(0.0, 2 * (full - reduced))))
