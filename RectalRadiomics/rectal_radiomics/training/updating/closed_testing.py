"""Closed testing (Vergouwe et al., doi:10.1002/sim.7179): the least change to a model that the data allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.evaluation.results import ClosedTest
from rectal_radiomics.training.fitting.clinical_imputation import impute
from rectal_radiomics.training.fitting.equation import Equation, SiteOffsets, design, fit_equation
from rectal_radiomics.training.fitting.site_offsets import fit_site_offsets
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.logistic import likelihood_ratio_p, log_likelihood
from rectal_radiomics.training.updating.stored_equation import baseline_deviance

ORIGINAL, REFIT = "original model", "full refit"
INTERCEPT, SLOPE = "new intercept", "new intercept and slope"
BASELINE, BASELINE_AND_SLOPE = "new baseline hazard", "new baseline hazard and slope"
LEVEL = 0.05

_STORED_PART = NumberTerm(name="", label="")


@dataclass(frozen=True)
class Update:
    name: str
    equation: Equation
    tests: tuple[ClosedTest, ...] = ()
    slope_z: float = 0.0
    """The slope of the model's stored part on this cohort, in standard errors."""


def closed_test(
    predictors: Sequence[Predictor], stored: Equation | None, training: Training, sites: Sequence[str]
) -> Update:
    """Coefficients that the model lacks are fitted in every update. ``stored`` is given only if it lacks nothing."""
    # A level that nobody here has keeps a stored coefficient, but a fitted one would be invented.
    seen = impute(list(filter(None, (predictor.as_seen() for predictor in predictors))), training.included)
    known = [predictor for predictor in impute(predictors, training.included) if predictor.coefficients is not None]
    names = {predictor.term.name for predictor in known}
    unknown = [predictor for predictor in seen if predictor.term.name not in names]
    offsets = fit_site_offsets(seen, [np.inf] * len(seen), training, np.array(sites))
    refit = _fit(seen, training, offsets)
    if not known:
        return Update(REFIT, refit)

    weights = np.concatenate([given[1] for given in filter(None, (predictor.coefficients for predictor in known))])
    stored_part = design(known, len(training.y)) @ weights
    recalibrated = _fit([Predictor(_STORED_PART, stored_part), *unknown], training, offsets)
    sloped = recalibrated.spread(known, weights)
    shifted = _with_stored_slope(sloped, _fit(unknown, training, offsets, stored_part), weights)
    simpler = {INTERCEPT: shifted, SLOPE: sloped}
    if training.cox:
        simpler = {BASELINE: shifted, BASELINE_AND_SLOPE: sloped}
    if stored:
        simpler = {ORIGINAL: _as_tested(stored, known, offsets, training), **simpler}

    slope_z = float(recalibrated.coefficients[1] / (np.sqrt(recalibrated.covariance[1, 1]) or 1))
    tests = []
    for name, equation in simpler.items():
        degrees = refit.parameters - equation.parameters
        p = likelihood_ratio_p(refit.log_likelihood, equation.log_likelihood, degrees)
        chi_square = max(0.0, 2 * (refit.log_likelihood - equation.log_likelihood))
        tests.append(ClosedTest(name, chi_square, degrees, p, chosen=p >= LEVEL))
        if p >= LEVEL:
            return Update(name, equation, tuple(tests), slope_z)
    return Update(REFIT, _shrunk(refit, sloped, tests[-1], training), tuple(tests), slope_z)


def _shrunk(refit: Equation, recalibrated: Equation, test: ClosedTest, training: Training) -> Equation:
    """Drawn toward the recalibrated model by the share of its gain that chance explains.

    A plain refit that has just won the test in a small cohort gives far too extreme probabilities.
    """
    size, rows = len(training.y), training.target.rows
    columns = design(refit.predictors, size)
    # In the refit's own columns, which lack the levels that nobody here has.
    linear = recalibrated.linear_predictor(size) - recalibrated.sites.of_rows
    start = np.linalg.lstsq(np.column_stack([np.ones(size), columns])[rows], linear[rows])[0][1:]
    weights = start + (1 - test.degrees_of_freedom / test.chi_square) * (refit.coefficients[1:] - start)
    level = _fit([], training, refit.sites, columns @ weights)
    return replace(_with_stored_slope(refit, level, weights), parameters=refit.parameters)


def _fit(
    predictors: Sequence[Predictor], training: Training, sites: SiteOffsets, offset: Floats | float = 0.0
) -> Equation:
    return replace(fit_equation(predictors, training, offset=offset + sites.of_rows), sites=sites)


def _with_stored_slope(sloped: Equation, rest: Equation, weights: Floats) -> Equation:
    """Keeping the slope does not make it certain, so the intervals allow for it as if it had been fitted."""
    hazard = None
    if sloped.hazard and rest.hazard:
        hazard = replace(sloped.hazard, cumulative=rest.hazard.cumulative)
    return replace(
        sloped,
        coefficients=np.insert(rest.coefficients, 1, weights),
        log_likelihood=rest.log_likelihood,
        parameters=rest.parameters,
        hazard=hazard,
    )


def _as_tested(stored: Equation, imputed: Sequence[Predictor], offsets: SiteOffsets, training: Training) -> Equation:
    """With its likelihood on this cohort. Every other update has also fitted the ``offsets``."""
    stored = replace(stored, predictors=tuple(imputed), parameters=-max(len(offsets.by_site) - 1, 0))
    linear, rows = stored.linear_predictor(len(training.y)), training.rows
    if training.cox:
        partial = fit_equation([], training, offset=linear).log_likelihood
        return replace(stored, log_likelihood=partial - baseline_deviance(stored, training) / 2)
    return replace(stored, log_likelihood=log_likelihood(training.y[rows], linear[rows], training.weights[rows]))
