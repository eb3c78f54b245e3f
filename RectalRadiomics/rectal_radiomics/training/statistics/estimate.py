"""A figure with its 95% interval."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator
from scipy.special import ndtr, ndtri

Z_95 = float(ndtri(0.975))


def _null_as_nan(value: float | None) -> float:
    if value is None:
        return math.nan
    return value


Figure = Annotated[float, BeforeValidator(_null_as_nan)]
"""JSON has no NaN, so a result that was sent as JSON has null in its place."""


@dataclass(frozen=True)
class Estimate:
    """NaN stands wherever the data do not define a number."""

    value: Figure
    low: Figure
    high: Figure
    p: float | None = None
    """Two-sided, against no effect."""

    def within(self, lowest: float, highest: float) -> "Estimate":
        """The interval cut to what is possible."""
        low, high = np.clip([self.low, self.high], lowest, highest).tolist()
        return Estimate(self.value, low, high, self.p)

    def shifted(self, amount: float) -> "Estimate":
        return Estimate(self.value + amount, self.low + amount, self.high + amount, self.p)

    def exp(self) -> "Estimate":
        """A ratio from its logarithm."""
        with np.errstate(over="ignore"):
            value, low, high = np.exp([self.value, self.low, self.high]).tolist()
        return Estimate(value, low, high, self.p)


UNDEFINED = Estimate(math.nan, math.nan, math.nan, math.nan)


def wald(value: float, variance: float) -> Estimate:
    """The normal interval and test. Without any variance, only a value of nil can be tested."""
    error = math.sqrt(variance)
    if error > 0:
        p = 2 * float(ndtr(-abs(value) / error))
    elif value == 0:
        p = 1.0
    else:
        p = math.nan
    return Estimate(float(value), float(value - Z_95 * error), float(value + Z_95 * error), p)


def share(hits: float, total: float) -> Estimate:
    """With Wilson's interval. The counts need not be whole."""
    from statsmodels.stats.proportion import proportion_confint

    if total <= 0:
        return UNDEFINED
    low, high = proportion_confint(min(hits, total), total, method="wilson")
    return Estimate(float(hits / total), low, high).within(0, 1)


def ratios(coefficients: np.ndarray, covariance: np.ndarray, aliased: np.ndarray) -> list[Estimate]:
    """The odds or hazard ratio of each coefficient."""
    estimates = []
    for value, variance, dropped in zip(coefficients, covariance.diagonal(), aliased, strict=True):
        if dropped:
            estimates.append(UNDEFINED)
        else:
            estimates.append(wald(value, variance).exp())
    return estimates
