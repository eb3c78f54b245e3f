"""A survival model's figures over all follow-up, and at each of its times."""

from collections.abc import Sequence

import numpy as np

from rectal_radiomics.training.data.follow_up import FollowUp
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import Survival
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.estimate import Estimate
from rectal_radiomics.training.statistics.hazards import HazardsTest, proportional_hazards
from rectal_radiomics.training.statistics.survival import concordance
from rectal_radiomics.training.statistics.tables import regression_columns

_FEWEST = 5
ALL_TOGETHER = "all predictors together"


def c_index(survival: Survival) -> Estimate:
    return concordance(survival.years, survival.died, -survival.held_out.probability, survival.folds, survival.sites)


def over_time(survival: Survival) -> dict[float, Scored]:
    """Being alive at each time as an outcome, weighted for censoring. A time with too few of either is left out."""
    by_years = {}
    for years, probability in sorted(survival.at_years.items()):
        follow_up = FollowUp(survival.years, survival.died, years)
        alive = follow_up.alive
        if min((alive == 0).sum(), (alive == 1).sum()) < _FEWEST:
            continue
        no_cutoff = np.full(probability.shape, np.nan)
        everyone = Scored(alive == 1, probability, no_cutoff, follow_up.weights, survival.folds, survival.sites)
        by_years[years] = everyone.among(~np.isnan(alive))
    return by_years


def hazards_tests(variables: Sequence[Variable], survival: Survival) -> dict[str, HazardsTest]:
    """By each variable's name, on the patients who have them all; none where too few of those had the event."""
    terms = [regression_columns(variable) for variable in variables]
    complete = np.isfinite(np.column_stack([survival.years, *terms])).all(axis=1)
    if not terms or survival.died[complete].sum() < _FEWEST:
        return {}
    tests = proportional_hazards([term[complete] for term in terms], survival.years[complete], survival.died[complete])
    return dict(zip([*(variable.name for variable in variables), ALL_TOGETHER], tests, strict=True))
