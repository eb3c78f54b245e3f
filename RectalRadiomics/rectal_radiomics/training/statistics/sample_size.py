"""How many patients it takes to develop a model of a binary outcome, and to show that it beats chance."""

import math
from typing import NamedTuple

from scipy.special import ndtri

from rectal_radiomics.training.statistics.estimate import Z_95

POWER = 0.8
_SHRINKAGE = 0.9
_MARGIN = 0.05
ASSUMED_SHARE_EXPLAINED = 0.15


def highest_r2(prevalence: float) -> float:
    """The Cox-Snell R2 of a perfect model."""
    return -math.expm1(2 * (prevalence * math.log(prevalence) + (1 - prevalence) * math.log1p(-prevalence)))


class RileyCriteria(NamedTuple):
    """The patients needed for each of three aims."""

    little_overfitting: int
    little_optimism: int
    precise_overall_risk: int


def riley_criteria(parameters: int, prevalence: float, r2: float | None = None) -> RileyCriteria:
    """``r2`` is the Cox-Snell R2 expected; without one, the model is taken to explain 15% of what can be explained."""
    highest = highest_r2(prevalence)
    expected = r2 or ASSUMED_SHARE_EXPLAINED * highest

    def patients_for(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-expected / shrinkage)))

    precise_risk = math.ceil((1.96 / _MARGIN) ** 2 * prevalence * (1 - prevalence))
    return RileyCriteria(
        patients_for(_SHRINKAGE), patients_for(expected / (expected + _MARGIN * highest)), precise_risk
    )


def riley_minimum(parameters: int, prevalence: float, r2: float | None = None) -> int:
    return max(riley_criteria(parameters, prevalence, r2))


def patients_to_beat_chance(patients: int, standard_error: float, true_auc: float) -> int:
    """The cohort in which such an AUC has its interval above 0.5 four times in five, from the error in this one."""
    return math.ceil(patients * ((Z_95 + ndtri(POWER)) * standard_error / (true_auc - 0.5)) ** 2)
