"""Statistics in which rows count unequally, as when the followed stand for patients lost to follow-up."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr
from scipy.stats import rankdata

from rectal_radiomics.training.statistics.arrays import Floats, Indices


@dataclass(frozen=True)
class Standardised:
    """Columns with weighted mean 0 and SD 1, and the centres and scales that gave them."""

    values: Floats
    centre: Floats
    scale: Floats
    """Infinite for a constant column."""


def standardise(x: Floats, weights: Floats) -> Standardised:
    shares = weights / weights.sum()
    centre = shares @ x
    centred = x - centre
    scale = np.sqrt(shares @ np.square(centred))
    scale[scale <= 1e-12 * np.abs(centre)] = np.inf
    centred /= scale
    return Standardised(centred, centre, scale)


def effective_weights(weights: np.ndarray | None, patients: int) -> np.ndarray:
    """Scaled to add up to Kish's effective number of patients, so that weighting never narrows an interval."""
    if weights is None:
        return np.ones(patients)
    return weights * weights.sum() / (weights @ weights)


def weighted_ranks(x: Floats, weights: Floats) -> Floats:
    """In each column, the weight of the rows below a value and half that of the rows equal to it."""
    if np.ptp(weights) == 0:
        return (rankdata(x, axis=0) - 0.5) * weights[0]
    running = np.insert(weights[np.argsort(x, axis=0)].cumsum(axis=0), 0, 0, axis=0)
    below = np.take_along_axis(running, rankdata(x, "min", axis=0).astype(int) - 1, axis=0)
    up_to = np.take_along_axis(running, rankdata(x, "max", axis=0).astype(int), axis=0)
    return (below + up_to) / 2


def weighted_quantiles(x: Floats, weights: Floats, shares: Floats) -> Floats:
    """Shares by columns. Each is one of the column's own values."""
    if np.ptp(weights) == 0:
        return np.sort(x, axis=0)[np.round(shares * (len(x) - 1)).astype(int)]
    return np.quantile(x, shares, axis=0, weights=weights, method="inverted_cdf")


def difference_p(x: Floats, y: Floats, weights: Floats, groups: Indices) -> Floats:
    """For each column, Student's test of the weighted means, on Kish's effective number of patients of each outcome."""
    means, squares, sizes = [], [], []
    for outcome in (0, 1):
        rows = y == outcome
        shares = weights[rows] / weights[rows].sum()
        sizes.append(1 / np.square(np.bincount(groups[rows], shares)).sum())
        means.append(shares @ x[rows])
        squares.append(sizes[-1] * shares @ np.square(x[rows] - means[-1]))
    degrees = max(sum(sizes) - 2, 1)
    error = np.sqrt(sum(squares) / degrees * (1 / sizes[0] + 1 / sizes[1]))
    return 2 * stdtr(degrees, -np.abs(means[1] - means[0]) / np.maximum(error, 1e-300))
