"""Riley's minimum sample size for developing a model of a binary outcome."""

import math

_SHRINKAGE = 0.9
_MARGIN = 0.05
ASSUMED_SHARE_EXPLAINED = 0.15


def highest_r2(prevalence: float) -> float:
    """The Cox-Snell R2 of a perfect model."""
    return -math.expm1(2 * (prevalence * math.log(prevalence) + (1 - prevalence) * math.log1p(-prevalence)))


def riley_criteria(parameters: int, prevalence: float, r2: float | None = None) -> tuple[int, int, int]:
    """The patients needed for little overfitting, for little optimism in R2, and for the overall risk to within 0.05.

    ``r2`` is the Cox-Snell R2 expected; without one, the model is taken to explain 15% of what can be explained.
    """
    highest = highest_r2(prevalence)
    expected = ASSUMED_SHARE_EXPLAINED * highest if r2 is None else r2

    def patients_for(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-expected / shrinkage)))

    precise_risk = math.ceil((1.96 / _MARGIN) ** 2 * prevalence * (1 - prevalence))
    return patients_for(_SHRINKAGE), patients_for(expected / (expected + _MARGIN * highest)), precise_risk


def riley_minimum(parameters: int, prevalence: float, r2: float | None = None) -> int:
    return max(riley_criteria(parameters, prevalence, r2))
