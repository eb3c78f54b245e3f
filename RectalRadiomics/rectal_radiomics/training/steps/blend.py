"""The weighing step of ``standard``: three penalised fits, averaged into one linear signature.

A small cohort cannot tell whether its signal lies in a few features or is spread over many, and tuning a penalty on it
adds more noise than it removes. So the penalties are fixed, and cross-validation only tilts the average.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.special import softmax

from rectal_radiomics.training.lasso.choice import standardise
from rectal_radiomics.training.lasso.path import LassoProblems
from rectal_radiomics.training.results import Floats
from rectal_radiomics.training.steps.base import Context, Weighing

_RIDGE = 0.3  # of one feature's variance times the number of features
_ENTRY = 1.3  # standard errors of association that a feature needs to enter the LASSO
_TILT = 0.25  # the power of the held-out likelihood in the average; 1 would all but pick the winner


@dataclass(eq=False, repr=False)
class Blend(Weighing):
    step: Literal["blend"] = "blend"
    most_features: Annotated[int, Field(ge=1)] = 100
    folds: Annotated[int, Field(ge=2, le=20)] = 10

    title = "Penalised fits"

    def _learn(self, x: Floats, y: Floats, context: Context) -> None:
        x, centre, scale = standardise(x, context.weights)
        fold = context.folds(y, self.folds)[0]
        # Problem 0 is everyone, and problem k + 1 leaves out fold k.
        weights = context.weights * (fold != np.arange(-1, fold.max() + 1)[:, None])
        shares = weights / weights.sum(axis=1, keepdims=True)
        members = np.stack([_sparse_fits(x, y, shares), *_ridge_fits(x, y, shares)])

        def held_out(coefficients: Floats) -> tuple[Floats, Floats]:
            """Coefficients that give scores of SD 1, and each row's score from the problem that left it out."""
            scores = coefficients @ x.T
            scores -= (scores * shares).sum(axis=-1, keepdims=True)
            spread = np.sqrt((np.square(scores) * shares).sum(axis=-1, keepdims=True))
            spread[spread < 1e-12] = np.inf
            return coefficients / spread, (scores / spread)[..., fold + 1, np.arange(len(y))]

        members, scores = held_out(members)
        correlation = standardise(scores.T, shares[0])[0].T @ (shares[0] * standardise(y[:, None], shares[0])[0][:, 0])
        log_likelihood = -context.weights.sum() / 2 * np.log1p(-np.square(correlation.clip(0, 0.999)))
        blend = np.tensordot(softmax(_TILT * log_likelihood), members, 1)
        if blend.shape[1] > self.most_features:
            np.put_along_axis(
                blend, np.argpartition(np.abs(blend), -self.most_features)[:, : -self.most_features], 0, 1
            )
        blend, self.held_out_scores_ = held_out(blend)
        self.coef_ = blend[0] / scale
        self.intercept_ = -float(centre @ self.coef_)

    def describe(self) -> str:
        return (
            "The signature was a weighted average of a LASSO, a ridge and an adaptive ridge regression with fixed "
            f"penalties, weighted by {self.folds}-fold cross-validation and cut to at most "
            f"{self.most_features} features."
        )


def _sparse_fits(x: Floats, y: Floats, shares: Floats) -> Floats:
    problems = LassoProblems(x, y, shares, "logistic")
    if problems.largest_lambda > 1e-9:
        penalty = min(_ENTRY * y.std() / np.sqrt(len(y)), problems.largest_lambda / 2)
        problems.descend_to(penalty, 0.02)
    return problems.coefficients


def _ridge_fits(x: Floats, y: Floats, shares: Floats) -> Floats:
    """Least squares under a prior that treats the features alike, and one that favours those with an association."""
    residuals = y - shares @ y[:, None]
    associations = np.square((shares * residuals) @ x)
    plain_kernel = x @ x.T / x.shape[1]
    fits = np.zeros((2, *associations.shape))
    for problem, (share, residual, association) in enumerate(zip(shares, residuals, associations, strict=True)):
        prior = association / (association.sum() or 1)
        stretched = (x * np.sqrt(prior)).astype(np.float32)
        fits[0, problem] = _dual_solution(plain_kernel, residual, share) @ x
        fits[1, problem] = _dual_solution(stretched @ stretched.T, residual, share) @ x * prior
    return fits


def _dual_solution(kernel: Floats, residual: Floats, share: Floats) -> Floats:
    """Ridge in kernel form, which costs rows squared and not features squared; the intercept is free."""
    rows = np.flatnonzero(share)
    system = kernel[np.ix_(rows, rows)] + np.diag(_RIDGE / (share[rows] * len(rows)))
    for_outcome, for_intercept = np.linalg.solve(system, np.column_stack([residual[rows], np.ones(len(rows))])).T
    dual = np.zeros(len(share))
    dual[rows] = for_outcome - for_intercept * for_outcome.sum() / for_intercept.sum()
    return dual
