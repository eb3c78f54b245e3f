"""Predictors made safe to fit: on one scale, and without columns that say nothing new."""

from dataclasses import dataclass

import numpy as np

_DEPENDENT = 1e-6
"""A column is dropped when the columns before it leave less than this share of its length."""


@dataclass(frozen=True)
class Design:
    """``matrix`` holds the usable columns; ``to_original`` turns its coefficients into those of the given columns."""

    matrix: np.ndarray
    to_original: np.ndarray
    aliased: np.ndarray

    def restore(self, coefficients: np.ndarray, information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients and their covariance in the units given, nil where a column was dropped."""
        covariance = self.to_original @ np.linalg.pinv(information, hermitian=True) @ self.to_original.T
        return self.to_original @ coefficients, (covariance + covariance.T) / 2


def standard_design(x: np.ndarray) -> Design:
    """An intercept, then the columns centred: two-valued ones in units of their step, others of their deviation."""
    x = np.asarray(np.column_stack([x]), dtype=float)
    low, high = x.min(axis=0), x.max(axis=0)
    constant = high - low <= 1e-12 * np.maximum(np.abs(low), np.abs(high))
    scale = np.where(((x == low) | (x == high)).all(axis=0), high - low, x.std(axis=0))
    factor = 1 / np.where(constant, np.inf, scale)
    to_original = np.diag(np.r_[1.0, factor])
    to_original[0, 1:] = -x.mean(axis=0) * factor
    matrix = np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) * factor])
    aliased = _dependent_columns(matrix)
    return Design(matrix[:, ~aliased], to_original[:, ~aliased], aliased)


def _dependent_columns(matrix: np.ndarray) -> np.ndarray:
    # Column by column, not by pivoting, so that of two equal predictors it is always the later that goes.
    basis = np.zeros_like(matrix)
    for index, column in enumerate(matrix.T):
        rest = column - basis @ (basis.T @ column)
        length = np.linalg.norm(rest)
        if length > _DEPENDENT * np.linalg.norm(column):
            basis[:, index] = rest / length
    return np.count_nonzero(basis, axis=0) == 0
