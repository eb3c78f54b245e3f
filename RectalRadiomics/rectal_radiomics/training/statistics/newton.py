"""Newton's method for the logistic and Cox fits, with a penalty that steps in under separation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Evaluation:
    """A log-likelihood at some coefficients."""

    value: float
    gradient: np.ndarray
    information: np.ndarray


Likelihood = Callable[[np.ndarray], Evaluation]

_EXTREME = 4.0
"""A ratio beyond 55, per standard deviation or between two levels, is taken as a sign of separation."""

_PRIOR_DEVIATION = 1.5
"""Of each log ratio under separation: 95% of ratios are expected between 1/19 and 19. Firth's penalty would still
leave a ratio of 1e30 for a number that separates the outcomes."""

_STEPS = 30
_LONGEST_STEP = 5.0
_CONVERGED = 1e-7


@dataclass(frozen=True)
class Maximum:
    coefficients: np.ndarray
    information: np.ndarray
    converged: bool
    penalised: bool


def maximise(likelihood: Likelihood, may_shrink: np.ndarray, precision: np.ndarray | float = 0.0) -> Maximum:
    """Maximum likelihood; or, if a coefficient that ``may_shrink`` runs away, the mode under a normal prior.

    ``precision`` is that of a normal prior about nil which holds in any case.
    """
    plain = _newton(likelihood, precision + np.zeros(len(may_shrink)))
    if not may_shrink.any() or (plain.converged and np.abs(plain.coefficients[may_shrink]).max() <= _EXTREME):
        return plain
    return _newton(likelihood, np.maximum(precision, may_shrink / _PRIOR_DEVIATION**2))


def precision_of(prior: np.ndarray | None, aliased: np.ndarray) -> np.ndarray:
    """For a free intercept and then the usable columns, from the prior's SD for every column."""
    if prior is None:
        return np.zeros(np.count_nonzero(~aliased))
    return np.r_[0, np.asarray(prior, dtype=float) ** -2][~aliased]


def _newton(likelihood: Likelihood, precision: np.ndarray) -> Maximum:
    def objective(beta: np.ndarray) -> Evaluation:
        plain = likelihood(beta)
        return Evaluation(
            plain.value - precision @ beta**2 / 2,
            plain.gradient - precision * beta,
            plain.information + np.diag(precision),
        )

    coefficients = np.zeros(len(precision))
    current = objective(coefficients)
    for _ in range(_STEPS):
        try:
            step = np.linalg.solve(current.information, current.gradient)
        except np.linalg.LinAlgError:
            break
        length = np.abs(step).max(initial=0)
        if length < _CONVERGED:
            return Maximum(coefficients + step, current.information, True, bool(precision.any()))
        step *= min(1, _LONGEST_STEP / length)
        for _ in range(30):
            trial = objective(coefficients + step)
            if trial.value >= current.value - 1e-12 * abs(current.value):
                break
            step /= 2
        else:
            break
        coefficients = coefficients + step
        current = trial
    return Maximum(coefficients, current.information, False, bool(precision.any()))
