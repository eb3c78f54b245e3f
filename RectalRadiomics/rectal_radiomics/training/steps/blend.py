"""The regression of ``standard``: three penalised fits, averaged into one linear signature.

A small cohort cannot tell whether its signal lies in a few features or is spread over many, and tuning a penalty on it
adds more noise than it removes. So the penalties are fixed, and cross-validation only tilts the average.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.special import softmax

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.lasso.losses import Binomial
from rectal_radiomics.training.statistics.lasso.path import LassoProblems
from rectal_radiomics.training.statistics.weights import standardise
from rectal_radiomics.training.steps.base import Regression
from rectal_radiomics.training.steps.context import Context

_RIDGE = 0.3  # of one feature's variance times the number of features
_ENTRY = 1.3  # standard errors of association that a feature needs to enter the LASSO
_TILT = 0.25  # the power of the held-out likelihood in the average; 1 would all but pick the winner


@dataclass(eq=False, repr=False)
class Blend(Regression):
    """Averages a LASSO, a ridge and an adaptive ridge regression.

    Args:
        most_features: How many of the heaviest features are kept.
        folds: Of the cross-validation that tilts the average and gives the out-of-fold scores.
    """

    step: Literal["blend"] = "blend"
    most_features: Annotated[int, Field(ge=1)] = 100
    folds: Annotated[int, Field(ge=2, le=20)] = 10

    title = "Penalised fits"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        standard = standardise(x, context.weights)
        x = standard.values
        fold = context.folds(y, self.folds)[0]
        # Problem 0 is everyone, and problem k + 1 leaves out fold k.
        weights = context.weights * (fold != np.arange(-1, fold.max() + 1)[:, None])
        shares = weights / weights.sum(axis=1, keepdims=True)
        members = _with_unit_scores(np.stack([_sparse_fits(x, y, weights), *_ridge_fits(x, y, shares)]), x, shares)

        scores = members @ x.T
        scores -= (scores * shares).sum(axis=-1, keepdims=True)
        held_out = standardise(scores[:, fold + 1, np.arange(len(y))].T, shares[0]).values
        correlation = (shares[0] * standardise(y[:, None], shares[0]).values[:, 0]) @ held_out
        log_likelihood = -context.weights.sum() / 2 * np.log1p(-np.square(correlation.clip(0, 0.999)))
        blend = np.tensordot(softmax(_TILT * log_likelihood), members, 1)
        if blend.shape[1] > self.most_features:
            lightest = np.argpartition(np.abs(blend), -self.most_features)[:, : -self.most_features]
            np.put_along_axis(blend, lightest, 0, axis=1)
        blend = _with_unit_scores(blend, x, shares) / standard.scale
        self.coef_, self.fold_coef_, self.folds_ = blend[0], blend[1:], fold
        self.intercept_ = -float(standard.centre @ self.coef_)

    def describe(self) -> str:
        return (
            "The signature was a weighted average of a LASSO, a ridge and an adaptive ridge regression with fixed "
            f"penalties, weighted by {self.folds}-fold cross-validation and cut to at most "
            f"{self.most_features} features."
        )


def _with_unit_scores(coefficients: Floats, x: Floats, shares: Floats) -> Floats:
    """Scaled so that each problem's scores have an SD of 1 on its own rows."""
    scores = coefficients @ x.T
    scores -= (scores * shares).sum(axis=-1, keepdims=True)
    spread = np.sqrt((np.square(scores) * shares).sum(axis=-1, keepdims=True))
    return coefficients / np.where(spread < 1e-12, np.inf, spread)


def _sparse_fits(x: Floats, y: Floats, weights: Floats) -> Floats:
    problems = LassoProblems(x, Binomial(y), weights)
    if problems.largest_lambda > 1e-9:
        rate = np.average(y, weights=weights[0])
        penalty = min(_ENTRY * np.sqrt(rate * (1 - rate) / weights[0].sum()), problems.largest_lambda / 2)
        problems.descend_to(penalty, 0.02)
    return problems.coefficients


def _ridge_fits(x: Floats, y: Floats, shares: Floats) -> Floats:
    """Least squares under a prior that treats the features alike, and one that favours those with an association."""
    associations = np.square((shares * (y - shares @ y[:, None])) @ x)
    even = np.full(x.shape[1], 1 / x.shape[1])
    even_kernel = None
    if len(x) < x.shape[1]:
        even_kernel = x @ x.T / x.shape[1]
    return np.array(
        [
            [ridge(x, y, share, even, even_kernel) for share in shares],
            [ridge(x, y, share, prior / (prior.sum() or 1)) for share, prior in zip(shares, associations, strict=True)],
        ]
    )


def ridge(x: Floats, y: Floats, share: Floats, prior: Floats, kernel: Floats | None = None) -> Floats:
    """Coefficients with these prior variances and a free intercept, solved over the fewer of rows and features."""
    rows = np.flatnonzero(share)
    weights = share[rows] * len(rows)
    if x.shape[1] <= len(x):
        stretched = (x[rows] - share @ x) * np.sqrt(prior)
        system = (stretched.T * weights) @ stretched + _RIDGE * np.eye(len(prior))
        return np.sqrt(prior) * np.linalg.solve(system, (weights * y[rows]) @ stretched)
    if kernel is None:
        stretched = x * np.sqrt(prior)
        kernel = stretched @ stretched.T
    system = kernel[np.ix_(rows, rows)] + np.diag(_RIDGE / weights)
    for_outcome, for_intercept = np.linalg.solve(system, np.column_stack([y[rows], np.ones(len(rows))])).T
    dual = np.zeros(len(x))
    dual[rows] = for_outcome - for_intercept * for_outcome.sum() / for_intercept.sum()
    return dual @ x * prior
