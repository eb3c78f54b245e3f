"""Predictions from repeated cross-validation, in which repeats are not more patients.

Scores have the shape (patients,) or (repeats, patients). ``folds`` has the same shape and gives the fold that held
each patient out; None means that one fixed model scored everyone.
"""

import numpy as np


def fold_members(folds: np.ndarray | None, shape: tuple[int, ...]) -> list[list[np.ndarray]]:
    """For each repeat, the positions of the patients that one and the same model scored."""
    labels = np.zeros(shape, dtype=int) if folds is None else np.atleast_2d(folds)
    return [[np.flatnonzero(row == fold) for fold in np.unique(row)] for row in labels]


def refitting_factor(folds: np.ndarray | None) -> float:
    """What one repeat's variance is multiplied by, since the folds' models learned from each other's test patients.

    Nadeau and Bengio give (1 / rk + 1 / (k - 1)) times the variance of one fold's figure for r repeats of k folds,
    and that variance is k times the variance of the figure over all patients.
    """
    if folds is None:
        return 1.0
    count = len(np.unique(np.atleast_2d(folds)[0]))
    return 1 / len(np.atleast_2d(folds)) + count / (count - 1) if count > 1 else 1.0
