"""What a cohort leaves unknown of the true linear predictor, by an empirical-Bayes ridge over all the features.

The outcome's residuals are taken as signal plus normal noise, for which the posterior is exact. Laplace's approximation
to the logistic posterior underrates the signal where there are more features than patients.
"""

import numpy as np
from scipy.special import softmax

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.weights import standardise

_SIGNAL_SDS = np.arange(0.05, 6, 0.1)
"""How widely the true log odds might vary with the features."""
_PRIOR_SD = 1.5
"""Of a half-normal prior on that. A signal of this size has an AUC of about 0.82."""
_SATURATION = np.pi / 2 - 1
"""Noise per unit of the signal's variance: a yes or a no keeps at most 2 / pi of a normal variable's."""


def unexplained_variance(
    x: Floats, residuals: Floats, weights: Floats, *, information: float, explained: float
) -> float:
    """The variance of a new patient's true linear predictor about a calibrated model's.

    Args:
        x: Rows by all the candidate features, standardised.
        residuals: The outcome less what is expected without the features.
        weights: How much each row counts.
        information: One patient's Fisher information on the linear predictor, such as p (1 - p).
        explained: The variance that the model's features give its linear predictor on patients held out.
    """
    root = np.sqrt(weights)
    outcome = root * standardise(residuals[:, None], weights).values[:, 0]
    eigenvalues, vectors = _spectrum(x * root[:, None] / np.sqrt(x.shape[1]))
    rotated, leverages = vectors.T @ outcome, np.square(vectors)

    evidence, unknown = [], []
    for sd in _SIGNAL_SDS:
        signal = sd**2 / (sd**2 * (1 + _SATURATION) + 1 / information)
        noise = 1 - signal
        kept = signal * eigenvalues / (signal * eigenvalues + noise)
        misfit = (outcome @ outcome - kept @ np.square(rotated)) / noise
        evidence.append(-(misfit + len(x) * np.log(noise) - np.log1p(-kept).sum()) / 2)
        hat = leverages @ kept
        # The share of the signal's variance that is left for a row when all the others are known.
        unknown.append((noise * hat / (1 - hat)).sum() / weights.sum() / signal)

    shown = min(np.sqrt(explained), _SIGNAL_SDS[-1]) <= _SIGNAL_SDS
    probability = softmax(np.where(shown, np.array(evidence) - np.square(_SIGNAL_SDS / _PRIOR_SD) / 2, -np.inf))
    by_ridge = probability @ (_SIGNAL_SDS**2 * unknown)
    # A model that found a sparse signal leaves less than the ridge does, though the total is too rough to say how much.
    return float(np.clip(probability @ _SIGNAL_SDS**2 - explained, by_ridge / 2, by_ridge))


def _spectrum(x: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues and eigenvectors of ``x @ x.T``."""
    if x.shape[1] < len(x):
        vectors, singular, _ = np.linalg.svd(x, full_matrices=False)
        return np.square(singular), vectors
    eigenvalues, vectors = np.linalg.eigh(x @ x.T)
    return np.maximum(eigenvalues, 0), vectors
