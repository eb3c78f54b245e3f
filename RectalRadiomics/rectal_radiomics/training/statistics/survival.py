"""Time to an event, with censoring: ``event`` is false for a patient who was last seen free of it at ``time``."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from rectal_radiomics.training.statistics.cox import fit_cox_model
from rectal_radiomics.training.statistics.design import standard_design
from rectal_radiomics.training.statistics.estimate import UNDEFINED, Z_95, Estimate, ratios, wald
from rectal_radiomics.training.statistics.repeats import fold_members, refitting_factor


@dataclass(frozen=True)
class CoxFit:
    coefficients: np.ndarray
    covariance: np.ndarray
    penalised: bool
    aliased: np.ndarray

    def hazard_ratios(self) -> list[Estimate]:
        return ratios(self.coefficients, self.covariance, self.aliased)


@dataclass(frozen=True)
class SurvivalCurve:
    """Steps from time nil, with Greenwood's 95% band on the log scale."""

    times: np.ndarray
    survival: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def at(self, times: np.ndarray) -> np.ndarray:
        return self.survival[np.searchsorted(self.times[1:], times, side="right")]

    def estimate(self, time: float) -> Estimate:
        step = np.searchsorted(self.times[1:], time, side="right")
        return Estimate(float(self.survival[step]), float(self.low[step]), float(self.high[step]))

    @property
    def median(self) -> float:
        """Infinite where the curve stays above a half."""
        return float(self.times[self.survival <= 0.5].min(initial=np.inf))


def fit_cox(x: np.ndarray, time: np.ndarray, event: np.ndarray) -> CoxFit:
    """Proportional hazards with Efron's ties, giving way to a ridge penalty where a hazard ratio would be infinite."""
    x = np.column_stack([x]).astype(float)
    given = x.shape[1]
    if not np.any(event) or standard_design(x).aliased[1:].all():
        return CoxFit(np.zeros(given), np.zeros((given, given)), False, np.ones(given, dtype=bool))
    fit = fit_cox_model(x, time, np.asarray(event, dtype=int), weights=np.ones(len(x)), offset=np.zeros(len(x)))
    return CoxFit(fit.coefficients[1:], fit.covariance[1:, 1:], fit.penalised, fit.aliased[1:])


def concordance(
    time: np.ndarray,
    event: np.ndarray,
    risk: np.ndarray,
    folds: np.ndarray | None = None,
    sites: np.ndarray | None = None,
) -> Estimate:
    """Harrell's C for a higher risk meaning an earlier event, with the infinitesimal jackknife's interval.

    Patients are compared within a fold and a site, as for the AUC.
    """
    event, risk = np.asarray(event, dtype=bool), np.atleast_2d(risk)
    wins, pairs = np.zeros((2, *risk.shape))
    for repeat, groups in enumerate(fold_members(folds, risk.shape, sites)):
        for members in groups:
            for first in members[event[members]]:
                outlived = (time[members] > time[first]) | ((time[members] == time[first]) & ~event[members])
                later = members[outlived]
                right = (1 + np.sign(risk[repeat, first] - risk[repeat, later])) / 2
                wins[repeat, later] += right
                wins[repeat, first] += right.sum()
                pairs[repeat, later] += 1
                pairs[repeat, first] += len(later)
    usable = pairs.any(axis=1)
    if not usable.any():
        return UNDEFINED
    wins, pairs = wins[usable], pairs[usable]
    total = pairs.sum(axis=1, keepdims=True)
    influence = (wins - pairs * wins.sum(axis=1, keepdims=True) / total) / (total / 2)
    excess = wald(wins.sum() / pairs.sum() - 0.5, (influence**2).sum(axis=1).mean() * refitting_factor(folds))
    return excess.shifted(0.5).within(0, 1)


def kaplan_meier(time: np.ndarray, event: np.ndarray) -> SurvivalCurve:
    from statsmodels.duration.survfunc import SurvfuncRight

    if not np.any(event):
        return SurvivalCurve(np.zeros(1), np.ones(1), np.ones(1), np.ones(1))
    with np.errstate(divide="ignore", invalid="ignore"):
        curve = SurvfuncRight(time, np.asarray(event, dtype=int))
        survival = np.r_[1, curve.surv_prob]
        margin = np.exp(Z_95 * np.r_[0, curve.surv_prob_se] / survival)
        return SurvivalCurve(np.r_[0, curve.surv_times], survival, survival / margin, np.minimum(survival * margin, 1))


def log_rank(
    time: np.ndarray,
    event: np.ndarray,
    groups: np.ndarray,
    folds: np.ndarray | None = None,
    sites: np.ndarray | None = None,
) -> float:
    """The p that the groups share one survival curve; NaN where they were never at risk together at an event.

    Give the ``folds`` where cross-validated models made the groups, and ``sites`` to compare within them.
    """
    from statsmodels.duration.survfunc import survdiff

    degrees = len(np.unique(groups)) - 1
    if degrees < 1 or not np.any(event):
        return math.nan
    try:
        statistic, _ = survdiff(time, np.asarray(event, dtype=int), groups, strata=sites)
    except np.linalg.LinAlgError:
        return math.nan
    return float(chdtrc(degrees, statistic / refitting_factor(folds)))
