"""Patients called high or low at a cut-off. Calls are (patients,) or (repeats, patients); counts are averaged."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate, share, wald
from rectal_radiomics.training.statistics.repeats import refitting_factor
from rectal_radiomics.training.statistics.weights import effective_weights


@dataclass(frozen=True)
class Classification:
    """Shares with Wilson's intervals."""

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    accuracy: Estimate
    f1: float


def youden_cutoff(y: np.ndarray, p: np.ndarray) -> float:
    """The cut-off with the largest sensitivity + specificity, where high means at or above it.

    It lies midway between two patients' values. Of equally good cut-offs, the most sensitive is taken.
    """
    y = np.asarray(y, dtype=bool)
    values, position = np.unique(p, return_inverse=True)
    if len(values) == 1:
        return float(values[0])
    events, others = (np.bincount(position[group], minlength=len(values)).cumsum() for group in (y, ~y))
    best = np.argmax((others * events[-1] - events * others[-1])[:-1])
    return float(values[best : best + 2].mean())


def classification(y: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> Classification:
    y, weight = np.asarray(y, dtype=bool), effective_weights(weights, len(y))
    high = weight * np.atleast_2d(called).mean(axis=0)
    low = weight - high
    true_high, true_low = high[y].sum(), low[~y].sum()
    return Classification(
        sensitivity=share(true_high, weight[y].sum()),
        specificity=share(true_low, weight[~y].sum()),
        ppv=share(true_high, high.sum()),
        npv=share(true_low, low.sum()),
        accuracy=share(true_high + true_low, weight.sum()),
        f1=float(2 * true_high / (high.sum() + weight[y].sum())) if y.any() else math.nan,
    )


def mcnemar(y: np.ndarray, called_a: np.ndarray, called_b: np.ndarray) -> float:
    """The exact p that two models are right equally often; the median over repeats.

    Given the events alone it compares sensitivities, and given the non-events, specificities.
    """
    right_a, right_b = np.atleast_2d(called_a) == y, np.atleast_2d(called_b) == y
    counts = zip((right_a & ~right_b).sum(axis=1), (right_a != right_b).sum(axis=1), strict=True)
    return float(np.median([binomtest(only_a, differ).pvalue if differ else 1.0 for only_a, differ in counts]))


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
