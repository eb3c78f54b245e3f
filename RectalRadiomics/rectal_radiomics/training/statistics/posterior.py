"""What a cohort leaves unknown of the true linear predictor, by an empirical-Bayes ridge over all the features.

The outcome's residuals are taken as signal plus normal noise, for which the posterior is exact. Laplace's approximation
to the logistic posterior underrates the signal where there are more features than patients.
"""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Signal:
    """Variances of the true linear predictor, on average over the posterior."""

    total: float
    unlearnt: float
    """What is left of it for a new patient, after the ridge has learnt from the cohort."""


class Ridge:
    """For rows by all the candidate features, standardised, and how much each row counts."""

    def __init__(self, x: Floats, weights: Floats) -> None:
        self._weights = weights
        x = x * np.sqrt(weights[:, None] / x.shape[1])
        if x.shape[1] < len(x):
            self._vectors, singular, _ = np.linalg.svd(x, full_matrices=False)
            self._eigenvalues = np.square(singular)
        else:
            eigenvalues, self._vectors = np.linalg.eigh(x @ x.T)
            self._eigenvalues = np.maximum(eigenvalues, 0)

    def signal(self, residuals: Floats, information: float, at_least: float = 0.0) -> Signal:
        """What the features hold of the outcome.

        Args:
            residuals: The outcome less what is expected without the features.
            information: One patient's Fisher information on the linear predictor, such as p (1 - p).
            at_least: A variance that the signal is known to reach.
        """
        weights = self._weights
        outcome = np.sqrt(weights) * standardise(residuals[:, None], weights).values[:, 0]
        rotated, leverages = self._vectors.T @ outcome, np.square(self._vectors)
        variances = _SIGNAL_SDS[min(np.sqrt(at_least), _SIGNAL_SDS[-1]) <= _SIGNAL_SDS] ** 2

        evidence, unlearnt = [], []
        for variance in variances:
            signal = variance / (variance * (1 + _SATURATION) + 1 / information)
            noise = 1 - signal
            kept = signal * self._eigenvalues / (signal * self._eigenvalues + noise)
            misfit = (outcome @ outcome - kept @ np.square(rotated)) / noise
            evidence.append(-(misfit + len(outcome) * np.log(noise) - np.log1p(-kept).sum()) / 2)
            hat = leverages @ kept
            # The share of a row's signal that stays unknown when all the other rows are known.
            unlearnt.append(variance * (noise * hat / (1 - hat)).sum() / weights.sum() / signal)
        probability = softmax(np.array(evidence) - variances / _PRIOR_SD**2 / 2)
        return Signal(float(probability @ variances), float(probability @ unlearnt))
