"""Whether probabilities mean what they say, and what acting on them would gain."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, logit

from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate, wald
from rectal_radiomics.training.statistics.logistic import fit_logistic, log_likelihood
from rectal_radiomics.training.statistics.repeats import fold_members, refitting_factor

_SUREST = 1e-12


@dataclass(frozen=True)
class RiskGroup:
    predicted: float
    observed: Estimate
    patients: int


@dataclass(frozen=True)
class Calibration:
    slope: Estimate
    """1 is ideal; below it, probabilities are too extreme. Its p tests a slope of nil."""
    intercept: Estimate
    """With the slope held at 1. Nil is ideal; below it, probabilities are too high."""
    hosmer_lemeshow_p: float
    groups: tuple[RiskGroup, ...]


def brier(y: np.ndarray, p: np.ndarray) -> float:
    """The mean squared error of the probabilities. Repeats are scored one by one, never as an ensemble."""
    return float(np.mean((np.asarray(p) - y) ** 2))


def cox_snell_r2(y: np.ndarray, p: np.ndarray) -> float:
    """The gain in likelihood over giving everyone the share of events; negative where the model is worse."""
    logits = _logits(p)
    gain = log_likelihood(y, logits) / len(logits) - log_likelihood(y, _logits(np.full(len(y), np.mean(y))))
    return -math.expm1(-2 * gain / len(y))


def calibration(y: np.ndarray, p: np.ndarray, folds: np.ndarray | None = None) -> Calibration:
    """For patients whom the model was not fitted on."""
    y, p = np.asarray(y, dtype=float), np.atleast_2d(p)
    groups = _risk_groups(y, p)
    if y.min() == y.max():
        return Calibration(UNDEFINED, UNDEFINED, math.nan, groups)
    logits, outcomes = _logits(p), np.tile(y, len(p))
    # As with the AUC, the slope must not be read from differences between the folds' models.
    centred = logits.copy()
    for row, repeat in zip(centred, fold_members(folds, p.shape), strict=True):
        for members in repeat:
            row[members] -= row[members].mean()
    slope = fit_logistic(centred.ravel(), outcomes)
    shift = fit_logistic(np.empty((len(outcomes), 0)), outcomes, offset=logits.ravel())
    widening = len(p) * refitting_factor(folds)
    return Calibration(
        slope=wald(slope.coefficients[1], slope.covariance[1, 1] * widening) if np.ptp(centred) > 1e-9 else UNDEFINED,
        intercept=wald(shift.coefficients[0], shift.covariance[0, 0] * len(p)),
        hosmer_lemeshow_p=float(np.median([hosmer_lemeshow(y, row) for row in p])),
        groups=groups,
    )


def hosmer_lemeshow(y: np.ndarray, p: np.ndarray, *, fitted: bool = False) -> float:
    """The p over tenths of risk. Two degrees of freedom are lost only where the model was ``fitted`` on these rows."""
    group = _quantile_groups(p, 10)
    size, observed = np.bincount(group), np.bincount(group, y)
    expected = np.bincount(group, np.clip(p, _SUREST, 1 - _SUREST))
    degrees = len(size) - 2 * fitted
    statistic = ((observed - expected) ** 2 / (expected * (1 - expected / size))).sum()
    return float(chdtrc(degrees, statistic)) if degrees > 0 else math.nan


def net_benefit(y: np.ndarray, p: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """True less weighted false positives per patient, from acting at or above each threshold. p = 1 acts on all."""
    y, p = np.asarray(y, dtype=bool), np.atleast_2d(p)
    true, false = (p[:, group].size - np.searchsorted(np.sort(p[:, group], axis=None), thresholds) for group in (y, ~y))
    return (true - false * thresholds / (1 - thresholds)) / p.size


def _logits(p: np.ndarray) -> np.ndarray:
    return logit(np.clip(np.atleast_2d(p), _SUREST, 1 - _SUREST))


def _quantile_groups(p: np.ndarray, count: int) -> np.ndarray:
    """Group numbers from nil without gaps; equal values stay together."""
    edges = np.quantile(p, np.linspace(0, 1, count + 1)[1:-1])
    return np.unique(np.searchsorted(edges, p), return_inverse=True)[1].reshape(p.shape)


def _risk_groups(y: np.ndarray, p: np.ndarray) -> tuple[RiskGroup, ...]:
    """Up to ten groups of about twenty patients or more."""
    from statsmodels.stats.proportion import proportion_confint

    group = _quantile_groups(p, int(np.clip(len(y) // 20, 3, 10))).ravel()
    size = np.bincount(group) / len(p)
    events, expected = (np.bincount(group, values) / len(p) for values in (np.tile(y, len(p)), p.ravel()))
    low, high = proportion_confint(events, size, method="wilson")
    return tuple(
        RiskGroup(expected[i] / size[i], Estimate(events[i] / size[i], low[i], high[i]).within(0, 1), round(size[i]))
        for i in range(len(size))
    )
