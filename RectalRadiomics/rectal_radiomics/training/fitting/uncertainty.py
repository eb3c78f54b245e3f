"""The part of a prediction's uncertainty that its equation's covariance leaves out."""

import numpy as np

from rectal_radiomics.training.fitting.combining import SCORE
from rectal_radiomics.training.fitting.equation import fit_equation
from rectal_radiomics.training.fitting.fitted import FittedModel
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.combat import Moments
from rectal_radiomics.training.statistics.lasso.losses import Binomial, Loss, PartialLikelihood
from rectal_radiomics.training.statistics.posterior import unexplained_variance
from rectal_radiomics.training.statistics.weights import standardise
from rectal_radiomics.training.steps import Scale


def residual_variance(fitted: FittedModel) -> float:
    """Also where no signature earned a place: the features may still hold what this cohort was too small to show."""
    of_sites = fitted.equation.sites.error_variance
    if fitted.plan.signature is None:
        return of_sites
    clinical = [predictor for predictor in fitted.equation.predictors if predictor.term is not SCORE]
    offsets = fitted.equation.sites.of_rows
    without = fit_equation(clinical, fitted.training, offset=offsets).linear_predictor(len(fitted.data.x)) + offsets
    candidates = fitted.harmonised_features()[:, fitted.plan.signature.columns]
    return of_sites + signature_variance(candidates, fitted.training, without, fitted.fitted_linear)


def signature_variance(features: Floats, training: Training, without: Floats, held_out: Floats) -> float:
    """How far the true linear predictor lies from a model's, as a variance. Arrays have an entry for every row.

    Args:
        features: Rows by the features that the signature could have used, with NaN for gaps.
        training: The rows that it was fitted on.
        without: The linear predictor of a model without the features.
        held_out: That of the model with them, from scores that had not seen the row's outcome.
    """
    target = training.target
    rows = target.rows
    y, weights, x = target.y[rows], target.weights[rows], features[rows]
    x = np.where(np.isnan(x), Moments.of(x).mean, x)
    standard = standardise(Scale(method="rank").fit_transform(x, y), weights)
    varying = np.isfinite(standard.scale) & (standard.scale > 1e-6)
    if not varying.any():
        return 0.0
    loss: Loss = Binomial(y)
    if target.years is not None:
        loss = PartialLikelihood(y, target.years[rows])
    slopes = loss.slopes(without[rows], weights)
    return unexplained_variance(
        standard.values[:, varying],
        slopes.residuals / weights,
        weights,
        information=slopes.curvature.sum() / weights.sum(),
        explained=float(np.cov((held_out - without)[rows], aweights=weights)),
    )
