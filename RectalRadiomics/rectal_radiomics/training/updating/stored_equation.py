"""A stored model, unchanged, as an equation over a cohort's rows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from rectal_radiomics.models.model import Model
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.fitting.equation import Equation, SiteOffsets
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.cox import Hazard


def stored_equation(model: Model, predictors: Sequence[Predictor], sites: Sequence[str]) -> Equation:
    """For a complete model, with one predictor for each of its terms."""
    intercept, slopes = model.intercept or 0.0, []
    for predictor in predictors:
        assert predictor.coefficients is not None
        reference, coefficients = predictor.coefficients
        intercept += reference
        slopes += coefficients.tolist()
    size = 1 + len(slopes)
    hazard = None
    if model.baseline:
        years, cumulative = np.array([(each.years, each.cumulative) for each in model.baseline]).T
        hazard = Hazard(years, cumulative, np.zeros((len(years), size)))
    return Equation(
        tuple(predictors),
        np.array([intercept, *slopes]),
        np.zeros((size, size)),
        cutoffs=model.cutoffs,
        hazard=hazard,
        horizon=model.horizon_years or np.nan,
        sites=SiteOffsets(model.site_offsets, np.array([model.site_offsets.get(site, 0.0) for site in sites])),
    )


def baseline_deviance(stored: Equation, training: Training) -> float:
    """Chi-square on one degree of freedom for the events seen against those that a Cox model expects.

    The partial likelihood is blind to the baseline hazard, so this takes the place of the test of an intercept.
    """
    target, hazard = training.target, stored.hazard
    assert hazard is not None and target.years is not None
    rows = target.rows
    years, weights = target.years[rows], target.weights[rows]
    # The baseline is stored at whole years, and says nothing of the time after its last.
    exposure = np.interp(years, np.r_[0, hazard.years], np.r_[0, hazard.cumulative])
    expected = weights @ (exposure * np.exp(stored.linear_predictor(len(rows))[rows]))
    observed = weights @ (target.y[rows] * (years <= hazard.years[-1]))
    return float(2 * (xlogy(observed, observed / expected) - observed + expected))
