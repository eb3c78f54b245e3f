"""A survival model's figures over all follow-up, and at each of its times."""

import numpy as np

from rectal_radiomics.training.data.follow_up import FollowUp
from rectal_radiomics.training.evaluation.results import Survival
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.estimate import Estimate
from rectal_radiomics.training.statistics.survival import concordance

_FEWEST = 5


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
