"""Whether probabilities mean what they say, and what acting on them would gain."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit, logit
from sklearn.metrics import brier_score_loss

from rectal_radiomics.training.statistics.estimate import UNDEFINED, Z_95, Estimate, share, wald
from rectal_radiomics.training.statistics.logistic import fit_logistic, log_likelihood
from rectal_radiomics.training.statistics.repeats import refitting_factor
from rectal_radiomics.training.statistics.roc import varies_within_folds
from rectal_radiomics.training.statistics.weights import effective_weights

_SUREST = 1e-12
_KNOTS = (0.1, 0.5, 0.9)  # Harrell's quantiles for three knots


@dataclass(frozen=True)
class RiskGroup:
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class Calibration:
    slope: Estimate
    """1 is ideal; below it, probabilities are too extreme. Its p tests a slope of nil."""
    intercept: Estimate
    """With the slope held at 1. Nil is ideal; below it, probabilities are too high."""
    hosmer_lemeshow_p: float
    groups: tuple[RiskGroup, ...]


@dataclass(frozen=True)
class SmoothCalibration:
    """The observed share along the middle 98% of the probabilities, with a pointwise 95% band."""

    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray


def brier(y: np.ndarray, p: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean squared error of the probabilities. Repeats are scored one by one, never as an ensemble."""
    scores = [brier_score_loss(y, row, sample_weight=weights, pos_label=1) for row in np.atleast_2d(p)]
    return float(np.mean(scores))


def cox_snell_r2(y: np.ndarray, p: np.ndarray) -> float:
    """The gain in likelihood over giving everyone the share of events; negative where the model is worse."""
    logits = logits_of(p)
    gain = log_likelihood(y, logits) / len(logits) - log_likelihood(y, logits_of(np.full(len(y), np.mean(y))))
    return -math.expm1(-2 * gain / len(y))


def calibration(
    y: np.ndarray,
    p: np.ndarray,
    folds: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    *,
    seen: bool = False,
) -> Calibration:
    """``seen`` says that the model was fitted on these patients."""
    y, p, weight = np.asarray(y, dtype=float), np.atleast_2d(p), effective_weights(weights, len(y))
    # Each patient's weight is shared among the repeats.
    outcomes, shared = np.tile(y, len(p)), np.tile(weight, len(p)) / len(p)
    groups = _risk_groups(outcomes, p.ravel(), shared)
    if y.min() == y.max():
        return Calibration(UNDEFINED, UNDEFINED, math.nan, groups)
    logits = logits_of(p)
    line = fit_logistic(logits.ravel(), outcomes, weights=shared, may_penalise=False)
    shift = fit_logistic(np.empty((p.size, 0)), outcomes, offset=logits.ravel(), weights=shared)
    slope = intercept = UNDEFINED
    if line.converged and varies_within_folds(logits, folds):
        slope = wald(line.coefficients[1], line.covariance[1, 1] * refitting_factor(folds))
    if shift.converged:
        intercept = wald(shift.coefficients[0], shift.covariance[0, 0])
    fit_p = float(np.median([hosmer_lemeshow(y, row, weights, seen=seen) for row in p]))
    return Calibration(slope, intercept, fit_p, groups)


def smooth_calibration(
    y: np.ndarray, p: np.ndarray, folds: np.ndarray | None = None, weights: np.ndarray | None = None
) -> SmoothCalibration | None:
    """The outcome against a restricted cubic spline of the logit; None where the data cannot give one."""
    p, weight = np.atleast_2d(p), effective_weights(weights, len(y))
    logits = logits_of(p).ravel()
    knots = np.quantile(logits, _KNOTS)
    if np.diff(knots).min() < 1e-6 or not varies_within_folds(p, folds):
        return None
    outcomes, shared = np.tile(y, len(p)), np.tile(weight, len(p)) / len(p)
    fit = fit_logistic(_spline(logits, knots)[:, 1:], outcomes, weights=shared, may_penalise=False)
    if not fit.converged:
        return None
    lowest, highest = np.quantile(logits, [0.01, 0.99])
    grid = np.linspace(lowest, highest, 60)
    basis = _spline(grid, knots)
    curve = basis @ fit.coefficients
    margin = Z_95 * np.sqrt((basis @ fit.covariance * basis).sum(axis=1) * refitting_factor(folds))
    return SmoothCalibration(
        predicted=expit(grid),
        observed=expit(curve),
        low=expit(curve - margin),
        high=expit(curve + margin),
    )


def _spline(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """An intercept, the value, and one cubic term that is linear beyond the three knots."""
    first, middle, last = knots
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    bend = cubes @ [1, -(last - first) / (last - middle), (middle - first) / (last - middle)]
    return np.column_stack([np.ones(len(x)), x, bend / (last - first) ** 2])


def hosmer_lemeshow(y: np.ndarray, p: np.ndarray, weights: np.ndarray | None = None, *, seen: bool = False) -> float:
    """The p over tenths of risk, with a degree of freedom for each; two fewer for patients whom the model has seen."""
    group, weight = _quantile_groups(p, 10), effective_weights(weights, len(y))
    size = np.bincount(group, weight)
    observed = np.bincount(group, weight * y)
    expected = np.bincount(group, weight * np.clip(p, _SUREST, 1 - _SUREST))
    degrees = len(size) - 2 * int(seen)
    if degrees < 1:
        return math.nan
    return float(chdtrc(degrees, ((observed - expected) ** 2 / (expected * (1 - expected / size))).sum()))


def net_benefit(y: np.ndarray, p: np.ndarray, thresholds: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """True less weighted false positives per patient, from acting at or above each threshold. p = 1 acts on all."""
    p = np.atleast_2d(p)
    gains = [(p >= level).mean(axis=0) * np.where(y, 1, -level / (1 - level)) for level in thresholds]
    return np.average(gains, axis=1, weights=weights)


def logits_of(p: np.ndarray) -> np.ndarray:
    return logit(np.clip(np.atleast_2d(p), _SUREST, 1 - _SUREST))


def _quantile_groups(p: np.ndarray, count: int) -> np.ndarray:
    """Group numbers from nil without gaps; equal values stay together."""
    edges = np.quantile(p, np.linspace(0, 1, count + 1)[1:-1])
    return np.unique(np.searchsorted(edges, p), return_inverse=True)[1]


def _risk_groups(y: np.ndarray, p: np.ndarray, weight: np.ndarray) -> tuple[RiskGroup, ...]:
    """Three to ten groups, of twenty patients or more where there are enough."""
    group = _quantile_groups(p, int(np.clip(round(weight.sum()) // 20, 3, 10)))
    totals = zip(
        np.bincount(group, weight), np.bincount(group, weight * y), np.bincount(group, weight * p), strict=True
    )
    return tuple(RiskGroup(float(expected / size), share(events, size)) for size, events, expected in totals)
