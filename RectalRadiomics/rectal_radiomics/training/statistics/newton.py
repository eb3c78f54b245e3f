"""Newton's method for the logistic and Cox fits, with a penalty that steps in under separation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Likelihood = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""From coefficients to the log-likelihood, its gradient and the information matrix."""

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


def _newton(likelihood: Likelihood, precision: np.ndarray) -> Maximum:
    def objective(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        value, gradient, information = likelihood(beta)
        return value - precision @ beta**2 / 2, gradient - precision * beta, information + np.diag(precision)

    coefficients = np.zeros(len(precision))
    value, gradient, information = objective(coefficients)
    for _ in range(_STEPS):
        try:
            step = np.linalg.solve(information, gradient)
        except np.linalg.LinAlgError:
            break
        length = np.abs(step).max(initial=0)
        if length < _CONVERGED:
            return Maximum(coefficients + step, information, True, bool(precision.any()))
        step *= min(1, _LONGEST_STEP / length)
        for _ in range(30):
            trial = objective(coefficients + step)
            if trial[0] >= value - 1e-12 * abs(value):
                break
            step /= 2
        else:
            break
        coefficients = coefficients + step
        value, gradient, information = trial
    return Maximum(coefficients, information, False, bool(precision.any()))
