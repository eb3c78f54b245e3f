"""Newton's method with step halving, for the logistic and Cox fits."""

from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""From coefficients to the log-likelihood, its gradient and the information matrix."""

_LONGEST_STEP = 5.0
_CONVERGED = 1e-7


def maximise(objective: Objective, size: int, *, steps: int) -> tuple[np.ndarray, bool]:
    """The best coefficients found from a start of nil, and whether they had stopped moving."""
    coefficients = np.zeros(size)
    value, gradient, information = objective(coefficients)
    for _ in range(steps):
        try:
            step = np.linalg.solve(information, gradient)
        except np.linalg.LinAlgError:
            break
        length = np.abs(step).max(initial=0)
        if length < _CONVERGED:
            return coefficients + step, True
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
    return coefficients, False
