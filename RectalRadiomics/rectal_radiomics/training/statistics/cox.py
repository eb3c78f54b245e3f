"""Cox regression with weights, an offset and priors, and its baseline hazard. Ties are Efron's, as in R."""

from dataclasses import dataclass

import numpy as np

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.design import standard_design
from rectal_radiomics.training.statistics.newton import Evaluation, maximise, precision_of


@dataclass(frozen=True)
class Hazard:
    """The cumulative hazard where the linear predictor is nil, with an entry for each event in order of time."""

    years: Floats
    cumulative: Floats
    covariance: Floats
    """Events by coefficients: of the logarithm of ``cumulative`` with itself, and then with each coefficient."""

    def at(self, years: float) -> float:
        return float(np.r_[0, self.cumulative][np.searchsorted(self.years, years, side="right")])

    def covariance_at(self, years: float) -> Floats:
        return self.covariance[max(int(np.searchsorted(self.years, years, side="right")) - 1, 0)]


@dataclass(frozen=True)
class CoxModel:
    """The first coefficient is no parameter: it only centres the linear predictor."""

    coefficients: Floats
    covariance: Floats
    """Its first row and column are nil; ``hazard`` has them for each time."""
    log_likelihood: float
    aliased: np.ndarray
    hazard: Hazard
    penalised: bool


class RiskSets:
    """For each event in order of time, sums over the patients who were still at risk of it."""

    def __init__(self, years: Floats, died: np.ndarray, weights: Floats) -> None:
        self._order = np.argsort(years, kind="stable")
        self.events = self._order[died[self._order] == 1]
        self.years = years[self.events]
        self._first_at_risk = np.searchsorted(years[self._order], self.years)
        self._first_tied = np.searchsorted(self.years, self.years)
        self._past_tied = np.searchsorted(self.years, self.years, side="right")
        self._events_lived = np.searchsorted(self.years, years, side="right")
        tied = self._past_tied - self._first_tied
        # Efron's: of events at one time, each takes an equal part of all of them out of the next one's risk set.
        self._gone = (np.arange(len(self.events)) - self._first_tied) / tied
        self.weights = self._among_tied(weights[self.events]) / tied

    def sums(self, values: Floats) -> Floats:
        """``values`` has the patients along its last axis, and the result has the events there."""
        from_here_on = values[..., self._order[::-1]].cumsum(axis=-1)[..., ::-1]
        return from_here_on[..., self._first_at_risk] - self._gone * self._among_tied(values[..., self.events])

    def exposure(self, increments: Floats) -> Floats:
        """For each patient, the sum of the hazard's ``increments`` that they were at risk of."""
        exposure = np.r_[0, increments.cumsum()][self._events_lived]
        exposure[self.events] -= self._among_tied(self._gone * increments)
        return exposure

    def _among_tied(self, values: Floats) -> Floats:
        running = np.insert(values.cumsum(axis=-1), 0, 0, axis=-1)
        return running[..., self._past_tied] - running[..., self._first_tied]


def fit_cox_model(
    x: Floats,
    years: Floats,
    died: np.ndarray,
    *,
    weights: Floats,
    offset: Floats,
    prior: Floats | None = None,
) -> CoxModel:
    """As ``fit_logistic``: ``prior`` and the penalty under separation are in the units of ``standard_design``."""
    design, sets = standard_design(x), RiskSets(years, died, weights)
    matrix, centre = design.matrix[:, 1:], offset.mean()

    def likelihood(coefficients: Floats) -> Evaluation:
        linear = offset - centre + matrix @ coefficients
        linear -= linear.max()
        risks = weights * np.exp(linear)
        totals = np.maximum(sets.sums(risks), 1e-300)
        means = sets.sums(matrix.T * risks) / totals
        expected = risks * sets.exposure(sets.weights / totals)
        return Evaluation(
            value=float(weights * died @ linear - sets.weights @ np.log(totals)),
            gradient=matrix.T @ (weights * died - expected),
            information=(matrix.T * expected) @ matrix - (means * sets.weights) @ means.T,
        )

    best = maximise(likelihood, np.full(matrix.shape[1], True), precision_of(prior, design.aliased)[1:])
    coefficients, covariance = design.restore(np.r_[-centre, best.coefficients], np.pad(best.information, (1, 0)))
    covariance[0] = covariance[:, 0] = 0
    risks = weights * np.exp(offset - centre + matrix @ best.coefficients)
    hazard = _baseline(sets, x, risks, covariance[1:, 1:])
    return CoxModel(
        coefficients, covariance, likelihood(best.coefficients).value, design.aliased, hazard, best.penalised
    )


def _baseline(sets: RiskSets, x: Floats, risks: Floats, covariance: Floats) -> Hazard:
    """With Tsiatis's variance, as R's survfit gives it."""
    totals = np.maximum(sets.sums(risks), 1e-100)
    increments = sets.weights / totals
    cumulative = increments.cumsum()
    means = ((sets.sums(x.T * risks) / totals * increments).cumsum(axis=1) / cumulative).T
    with_coefficients = -means @ covariance
    variance = (increments / totals).cumsum() / cumulative**2 - (with_coefficients * means).sum(axis=1)
    return Hazard(sets.years, cumulative, np.column_stack([variance, with_coefficients]))


def score_statistics(x: Floats, years: Floats, died: np.ndarray, weights: Floats) -> Floats:
    """For each column on its own, the chi-square of the score test: the log-rank test of a number."""
    sets, x = RiskSets(years, died, weights), x - x.mean(axis=0)
    totals = sets.sums(weights)
    expected = weights * sets.exposure(sets.weights / totals)
    information = expected @ np.square(x) - np.square(sets.sums(x.T * weights) / totals) @ sets.weights
    return np.square((weights * died - expected) @ x) / np.where(information > 0, information, np.inf)
