"""The part of a prediction's uncertainty that its equation's covariance leaves out."""

import numpy as np
from scipy.special import chdtri

from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.fitting.combining import SCORE
from rectal_radiomics.training.fitting.equation import fit_equation
from rectal_radiomics.training.fitting.fitted import FittedModel
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.combat import Moments
from rectal_radiomics.training.statistics.lasso.losses import Binomial, Loss, PartialLikelihood
from rectal_radiomics.training.statistics.posterior import Ridge, Signal
from rectal_radiomics.training.statistics.weights import standardise
from rectal_radiomics.training.steps import Scale

_MOST_SPARSE = 10
_LEVEL = 0.05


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
    rows, weights = target.rows, target.weights[target.rows]
    x = np.where(np.isnan(features[rows]), Moments.of(features[rows]).mean, features[rows])
    standard = standardise(Scale(method="rank").fit_transform(x, target.y[rows]), weights)
    x = standard.values[:, np.isfinite(standard.scale) & (standard.scale > 1e-6)]
    if not x.size:
        return 0.0
    loss: Loss = Binomial(target.y[rows])
    if target.years is not None:
        loss = PartialLikelihood(target.y[rows], target.years[rows])
    ridge = Ridge(x, weights)

    def signal_beyond(linear: Floats, at_least: float = 0.0) -> Signal:
        slopes = loss.slopes(linear[rows], weights)
        return ridge.signal(slopes.residuals / weights, slopes.curvature.sum() / weights.sum(), at_least)

    def variance(values: Floats) -> float:
        return float(np.cov(values[rows], aweights=weights))

    explained = variance(held_out - without)
    signal = signal_beyond(without, explained)
    # A signature of few features can learn less than the ridge. The total less its share says so, but roughly.
    spread_out = max(signal.unlearnt, (signal.unlearnt + signal.total - explained) / 2)
    # A ridge learns slowly where a few features hold the signal. Then the model is off by no more than its distance
    # from a plain fit of those few, and whatever signal they leave.
    sparse = _sparse_fit(x, loss, training, without)
    return min(spread_out, variance(held_out - sparse) + signal_beyond(sparse).total)


def _sparse_fit(x: Floats, loss: Loss, training: Training, offset: Floats) -> Floats:
    """The linear predictor from forward selection of the features whose score test survives Bonferroni's correction."""
    rows, weights = training.target.rows, training.target.weights[training.target.rows]
    linear, chosen = offset, []
    for _ in range(_MOST_SPARSE):
        slopes = loss.slopes(linear[rows], weights)
        chi_squares = np.square(slopes.residuals @ x) / (slopes.curvature @ np.square(x))
        if chi_squares.max() < chdtri(1, _LEVEL / x.shape[1]):
            break
        values = np.zeros(len(rows))
        values[rows] = x[:, chi_squares.argmax()]
        chosen.append(Predictor(SCORE, values))
        linear = offset + fit_equation(chosen, training, offset=offset).linear_predictor(len(rows))
    return linear
