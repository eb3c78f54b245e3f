"""Grambsch and Therneau's score test of proportional hazards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from rectal_radiomics.training.statistics.survival import fit_cox, kaplan_meier


@dataclass(frozen=True)
class HazardsTest:
    """Whether a hazard ratio drifts with time; NaN where that cannot be tested."""

    chi_square: float
    degrees_of_freedom: int
    p: float


_UNTESTABLE = HazardsTest(math.nan, 0, math.nan)


def proportional_hazards(terms: Sequence[np.ndarray], time: np.ndarray, event: np.ndarray) -> list[HazardsTest]:
    """A test for each term's columns, and last one for all together. Time is on the Kaplan-Meier scale."""
    x, event = np.hstack(terms), np.asarray(event, dtype=bool)
    fit = fit_cox(x, time, event)
    if fit.penalised or fit.aliased.all():  # the test holds only at the maximum of the likelihood
        return [_UNTESTABLE] * (len(terms) + 1)
    term_of_column = np.repeat(np.arange(len(terms)), [term.shape[1] for term in terms])[~fit.aliased]
    x = x[:, ~fit.aliased] - x[:, ~fit.aliased].mean(axis=0)
    hazard = np.exp(x @ fit.coefficients[~fit.aliased])
    score, information = _with_drift(x / x.std(axis=0), hazard, time, event)

    def test(drifting: np.ndarray) -> HazardsTest:
        kept = np.r_[np.ones(len(drifting), dtype=bool), drifting]
        matrix, degrees = information[np.ix_(kept, kept)], int(drifting.sum())
        if not degrees or np.linalg.matrix_rank(matrix) < len(matrix):
            return _UNTESTABLE
        statistic = float(score[kept] @ np.linalg.solve(matrix, score[kept]))
        return HazardsTest(statistic, degrees, float(chdtrc(degrees, statistic)))

    return [*(test(term_of_column == term) for term in range(len(terms))), test(term_of_column >= 0)]


def _with_drift(
    x: np.ndarray, hazard: np.ndarray, time: np.ndarray, event: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The score and information of the model that also has each column times time, with Efron's ties."""
    curve = kaplan_meier(time, event)
    event_times, ties = np.unique(time[event], return_counts=True)
    elapsed = 1 - curve.survival[np.searchsorted(curve.times[1:], event_times)]  # just before each event
    elapsed -= np.average(elapsed, weights=ties)
    size = x.shape[1]
    score, information = np.zeros(2 * size), np.zeros((2 * size, 2 * size))
    for when, tied, clock in zip(event_times, ties, elapsed, strict=True):
        dying = event & (time == when)
        for gone in np.arange(tied) / tied:
            at_risk = hazard * ((time >= when) - gone * dying)
            mean = np.average(x, axis=0, weights=at_risk)
            spread = ((x - mean).T * at_risk) @ (x - mean) / at_risk.sum()
            score[size:] += clock * (x[dying].mean(axis=0) - mean)
            information += np.kron([[1, clock], [clock, clock**2]], spread)
    return score, information
