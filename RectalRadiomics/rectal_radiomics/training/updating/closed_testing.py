"""Closed testing (Vergouwe et al., doi:10.1002/sim.7179): the least change to a model that the data allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.evaluation.results import ClosedTest
from rectal_radiomics.training.fitting.equation import Equation, design, fit_equation
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.logistic import likelihood_ratio_p, log_likelihood

ORIGINAL, INTERCEPT, SLOPE, REFIT = "original model", "new intercept", "new intercept and slope", "full refit"
LEVEL = 0.05

_STORED_LOGIT = NumberTerm(name="", label="")


@dataclass(frozen=True)
class Update:
    name: str
    equation: Equation
    tests: tuple[ClosedTest, ...]
    slope_z: float = 0.0
    """The slope of the model's stored part on this cohort, in standard errors."""


def closed_test(predictors: Sequence[Predictor], intercept: float | None, training: Training) -> Update:
    """Coefficients that the model lacks are fitted in every update. ``intercept`` is given only if it lacks nothing."""
    size, rows = len(training.y), training.rows
    refit = fit_equation([seen for predictor in predictors if (seen := predictor.as_seen())], training)
    known = [(predictor, given) for predictor in predictors if (given := predictor.coefficients) is not None]
    unknown = [seen for p in predictors if p.coefficients is None and (seen := p.as_seen())]
    if not known:
        return Update(REFIT, refit, ())

    kept = tuple(predictor for predictor, _ in known)
    stored = np.concatenate([given[1] for _, given in known])
    logits = design(kept, size) @ stored
    recalibrated = fit_equation([Predictor(_STORED_LOGIT, logits), *unknown], training)
    sloped = _spread_slope(recalibrated, kept, stored)
    shifted = fit_equation(unknown, training, offset=logits)
    # Keeping the slope does not make it certain, so the intervals allow for it as if it had been fitted.
    shifted = replace(
        shifted,
        predictors=sloped.predictors,
        coefficients=np.insert(shifted.coefficients, 1, stored),
        covariance=sloped.covariance,
    )
    simpler = {INTERCEPT: shifted, SLOPE: sloped}
    if intercept is not None:
        intercept += sum(given[0] for _, given in known)
        likelihood = log_likelihood(training.y[rows], intercept + logits[rows], training.weights[rows])
        simpler = {ORIGINAL: Equation(kept, np.insert(stored, 0, intercept), sloped.covariance, likelihood), **simpler}

    slope = float(recalibrated.coefficients[1] / (np.sqrt(recalibrated.covariance[1, 1]) or 1))
    tests = []
    for name, equation in simpler.items():
        degrees = refit.parameters - equation.parameters
        p = likelihood_ratio_p(refit.log_likelihood, equation.log_likelihood, degrees)
        chi_square = max(0.0, 2 * (refit.log_likelihood - equation.log_likelihood))
        tests.append(ClosedTest(name, chi_square, degrees, p, chosen=p >= LEVEL))
        if p >= LEVEL:
            return Update(name, equation, tuple(tests), slope)
    return Update(REFIT, refit, tuple(tests), slope)


def _spread_slope(fit: Equation, kept: tuple[Predictor, ...], stored: Floats) -> Equation:
    """From one slope on the stored logit to a coefficient for each of its terms."""
    identity = np.eye(len(fit.coefficients))
    spread = np.vstack([identity[:1], np.outer(stored, identity[1]), identity[2:]])
    return replace(
        fit,
        predictors=(*kept, *fit.predictors[1:]),
        coefficients=spread @ fit.coefficients,
        covariance=spread @ fit.covariance @ spread.T,
    )
