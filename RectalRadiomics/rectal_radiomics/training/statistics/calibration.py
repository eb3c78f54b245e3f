"""Whether probabilities mean what they say, and what acting on them would gain."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, logit

from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate, share, wald
from rectal_radiomics.training.statistics.logistic import fit_logistic, log_likelihood
from rectal_radiomics.training.statistics.repeats import fold_members, refitting_factor
from rectal_radiomics.training.statistics.weights import effective_weights

_SUREST = 1e-12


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


def brier(y: np.ndarray, p: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean squared error of the probabilities. Repeats are scored one by one, never as an ensemble."""
    return float(np.average(((np.atleast_2d(p) - y) ** 2).mean(axis=0), weights=weights))


def cox_snell_r2(y: np.ndarray, p: np.ndarray) -> float:
    """The gain in likelihood over giving everyone the share of events; negative where the model is worse."""
    logits = _logits(p)
    gain = log_likelihood(y, logits) / len(logits) - log_likelihood(y, _logits(np.full(len(y), np.mean(y))))
    return -math.expm1(-2 * gain / len(y))


def calibration(
    y: np.ndarray, p: np.ndarray, folds: np.ndarray | None = None, weights: np.ndarray | None = None
) -> Calibration:
    """For patients whom the model was not fitted on."""
    y, p, weight = np.asarray(y, dtype=float), np.atleast_2d(p), effective_weights(weights, len(y))
    # Each patient's weight is shared among the repeats.
    outcomes, shared = np.tile(y, len(p)), np.tile(weight, len(p)) / len(p)
    groups = _risk_groups(outcomes, p.ravel(), shared)
    if y.min() == y.max():
        return Calibration(UNDEFINED, UNDEFINED, math.nan, groups)
    logits = _logits(p)
    line = fit_logistic(logits.ravel(), outcomes, weights=shared, may_penalise=False)
    shift = fit_logistic(np.empty((p.size, 0)), outcomes, offset=logits.ravel(), weights=shared)
    # Where each fold gives everyone one probability, a slope would only compare the folds' shares of events.
    repeats = zip(logits, fold_members(folds, p.shape), strict=True)
    has_slope = line.converged and any(np.ptp(row[members]) > 1e-9 for row, repeat in repeats for members in repeat)
    return Calibration(
        slope=wald(line.coefficients[1], line.covariance[1, 1] * refitting_factor(folds)) if has_slope else UNDEFINED,
        intercept=wald(shift.coefficients[0], shift.covariance[0, 0]) if shift.converged else UNDEFINED,
        hosmer_lemeshow_p=float(np.median([hosmer_lemeshow(y, row, weights) for row in p])),
        groups=groups,
    )


def hosmer_lemeshow(y: np.ndarray, p: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The p over tenths of risk, on as many degrees of freedom as groups: nothing was fitted on these patients."""
    group, weight = _quantile_groups(p, 10), effective_weights(weights, len(y))
    size, observed, expected = (np.bincount(group, weight * v) for v in (1, y, np.clip(p, _SUREST, 1 - _SUREST)))
    return float(chdtrc(len(size), ((observed - expected) ** 2 / (expected * (1 - expected / size))).sum()))


def net_benefit(y: np.ndarray, p: np.ndarray, thresholds: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """True less weighted false positives per patient, from acting at or above each threshold. p = 1 acts on all."""
    p = np.atleast_2d(p)
    gains = [(p >= level).mean(axis=0) * np.where(y, 1, -level / (1 - level)) for level in thresholds]
    return np.average(gains, axis=1, weights=weights)


def _logits(p: np.ndarray) -> np.ndarray:
    return logit(np.clip(np.atleast_2d(p), _SUREST, 1 - _SUREST))


def _quantile_groups(p: np.ndarray, count: int) -> np.ndarray:
    """Group numbers from nil without gaps; equal values stay together."""
    edges = np.quantile(p, np.linspace(0, 1, count + 1)[1:-1])
    return np.unique(np.searchsorted(edges, p), return_inverse=True)[1]


def _risk_groups(y: np.ndarray, p: np.ndarray, weight: np.ndarray) -> tuple[RiskGroup, ...]:
    """Three to ten groups, of twenty patients or more where there are enough."""
    group = _quantile_groups(p, int(np.clip(round(weight.sum()) // 20, 3, 10)))
    totals = zip(*(np.bincount(group, weight * values) for values in (1, y, p)), strict=True)
    return tuple(RiskGroup(float(expected / size), share(events, size)) for size, events, expected in totals)
