"""Patients called high or low at a cut-off. Calls are (patients,) or (repeats, patients); counts are averaged."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.stats import binomtest

from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate, share, wald
from rectal_radiomics.training.statistics.repeats import refitting_factor
from rectal_radiomics.training.statistics.weights import effective_weights

Measure = Literal["sensitivity", "specificity"]


@dataclass(frozen=True)
class Classification:
    """Shares with Wilson's intervals."""

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    accuracy: Estimate
    f1: float


@dataclass(frozen=True)
class _Thresholds:
    """Every cut-off midway between two patients' values, and what it gives; high means at or above it."""

    cutoff: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray


def _thresholds(y: np.ndarray, p: np.ndarray, weights: np.ndarray | None) -> _Thresholds:
    y, weight = np.asarray(y, dtype=bool), effective_weights(weights, len(y))
    values, position = np.unique(p, return_inverse=True)
    events = np.bincount(position, weight * y).cumsum()
    others = np.bincount(position, weight * ~y).cumsum()
    return _Thresholds(
        cutoff=(values[:-1] + values[1:]) / 2,
        sensitivity=1 - events[:-1] / (events[-1] or 1),
        specificity=others[:-1] / (others[-1] or 1),
    )


def youden_cutoff(y: np.ndarray, p: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The cut-off with the largest sensitivity + specificity. Of equally good ones, the most sensitive is taken."""
    options = _thresholds(y, p, weights)
    if not len(options.cutoff):
        return float(p[0])
    return float(options.cutoff[np.argmax((options.sensitivity + options.specificity).round(12))])


def target_cutoff(
    y: np.ndarray, p: np.ndarray, measure: Measure, target: float, weights: np.ndarray | None = None
) -> float:
    """The cut-off that reaches a sensitivity or specificity at the least cost in the other.

    Where none does, everyone is high for a sensitivity, and nobody for a specificity.
    """
    options = _thresholds(y, p, weights)
    if measure == "sensitivity":
        return float(options.cutoff[options.sensitivity.round(12) >= target].max(initial=p.min() / 2))
    return float(options.cutoff[options.specificity.round(12) >= target].min(initial=(1 + p.max()) / 2))


def classification(y: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> Classification:
    y, weight = np.asarray(y, dtype=bool), effective_weights(weights, len(y))
    high = weight * np.atleast_2d(called).mean(axis=0)
    low = weight - high
    true_high, true_low = high[y].sum(), low[~y].sum()
    f1 = math.nan
    if y.any():
        f1 = float(2 * true_high / (high.sum() + weight[y].sum()))
    return Classification(
        sensitivity=share(true_high, weight[y].sum()),
        specificity=share(true_low, weight[~y].sum()),
        ppv=share(true_high, high.sum()),
        npv=share(true_low, low.sum()),
        accuracy=share(true_high + true_low, weight.sum()),
        f1=f1,
    )


def mcnemar(y: np.ndarray, called_a: np.ndarray, called_b: np.ndarray) -> float:
    """The exact p that two models are right equally often; the median over repeats.

    Given the events alone it compares sensitivities, and given the non-events, specificities.
    """
    p_values = []
    all_right_a, all_right_b = np.broadcast_arrays(np.atleast_2d(called_a) == y, np.atleast_2d(called_b) == y)
    for right_a, right_b in zip(all_right_a, all_right_b, strict=True):
        discordant = int((right_a != right_b).sum())
        if discordant:
            p_values.append(binomtest(int((right_a & ~right_b).sum()), discordant).pvalue)
        else:
            p_values.append(1.0)
    return float(np.median(p_values))


def kappa(a: np.ndarray, b: np.ndarray) -> Estimate:
    """Cohen's kappa between two readings of the same patients, in any number of categories."""
    from statsmodels.stats.inter_rater import cohens_kappa

    readings = np.stack(np.broadcast_arrays(np.atleast_2d(a), np.atleast_2d(b)))
    categories, codes = np.unique(readings, return_inverse=True)
    if len(categories) < 2:
        return UNDEFINED
    table = np.zeros((len(categories), len(categories)))
    np.add.at(table, tuple(codes.reshape(2, -1)), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        result = cohens_kappa(table / readings.shape[1])
    return wald(result.kappa, max(result.var_kappa, 0)).within(-1, 1)


def nri(y: np.ndarray, new: np.ndarray, old: np.ndarray, folds: np.ndarray | None = None) -> Estimate:
    """Net reclassification improvement: between risk groups when given calls, category-free when given risks."""
    y = np.asarray(y, dtype=bool)
    if y.all() or not y.any():
        return UNDEFINED
    moves = np.sign(np.atleast_2d(new).astype(float) - np.atleast_2d(old))
    variance = sum(moves[:, group].var(axis=1).mean() / group.sum() for group in (y, ~y))
    return wald(moves[:, y].mean() - moves[:, ~y].mean(), variance * refitting_factor(folds)).within(-2, 2)
