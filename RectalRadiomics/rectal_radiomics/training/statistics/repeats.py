"""Predictions from repeated cross-validation, in which repeats are not more patients.

Scores have the shape (patients,) or (repeats, patients). ``folds`` has the same shape and gives the fold that held
each patient out; None means that one fixed model scored everyone.
"""

import numpy as np


def fold_members(
    folds: np.ndarray | None, shape: tuple[int, ...], sites: np.ndarray | None = None
) -> list[list[np.ndarray]]:
    """For each repeat, the sets of patients whom one model scored and, with ``sites``, who share a site."""
    labels = np.zeros(shape, dtype=int)
    if folds is not None:
        labels = np.atleast_2d(folds)
    if sites is not None:
        labels = labels * (sites.max(initial=0) + 1) + sites
    return [_positions_by_label(row) for row in labels]


def _positions_by_label(labels: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def refitting_factor(folds: np.ndarray | None, *, many_features: bool = False) -> float:
    """What one repeat's variance is multiplied by, since the folds' models learned from each other's test patients.

    Nadeau and Bengio give (1 / rk + 1 / (k - 1)) times the variance of one fold's figure for r repeats of k folds,
    and that variance is k times the variance of the figure over all patients.

    That is too little for a model that weighs ``many_features`` of noise. Each of two patients helps to train the model
    that tests the other, so every chance likeness between them counts twice, and the variance doubles.
    """
    if folds is None:
        return 1.0
    repeats = np.atleast_2d(folds)
    count = len(np.unique(repeats[0]))
    if count < 2:
        return 1.0
    factor = 1 / len(repeats) + count / (count - 1)
    if many_features:
        return max(factor, 2.0)
    return factor
