"""Choosing the LASSO's penalty by cross-validation, and solving it at a given one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.lasso.path import LassoProblems, Loss
from rectal_radiomics.training.statistics.lasso.trace import LassoPath

Rule = Literal["minimum", "one_se", "auc"]

_LAMBDAS = 100
_ROUGH, _EXACT = 0.02, 1e-8  # a fold only ranks the lambdas; the chosen fit is stored
_WORST_DEVIANCE = -2 * np.log(1e-5)  # glmnet's bound on what one patient can cost
_PATIENCE, _LONG_PATIENCE = 10, 25  # lambdas without a better one


@dataclass(frozen=True)
class LassoFit:
    """Coefficients in the features' own units."""

    intercept: float
    coefficients: Floats
    path: LassoPath | None = None


def standardise(x: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Columns with weighted mean 0 and SD 1, and the centres and scales that gave them."""
    shares = weights / weights.sum()
    centre = shares @ x
    centred = x - centre
    scale = np.sqrt(shares @ np.square(centred))
    scale[scale <= 1e-12 * np.abs(centre)] = np.inf
    centred /= scale
    return centred, centre, scale


def lasso_at(x: Floats, y: Floats, penalty: float, weights: Floats | None = None, loss: Loss = "logistic") -> LassoFit:
    """The solution at one lambda, as glmnet defines it."""
    weights = np.ones(len(y)) if weights is None else weights
    standard, centre, scale = standardise(x, weights)
    problem = LassoProblems(standard, y, weights[None], loss)
    if penalty < problem.largest_lambda:
        problem.descend_to(penalty, _EXACT)
    coefficients = problem.coefficients[0] / scale
    return LassoFit(float(problem.intercepts[0] - centre @ coefficients), coefficients)


def cross_validated_lasso(
    x: Floats,
    y: Floats,
    folds: Indices,
    weights: Floats | None = None,
    *,
    loss: Loss = "logistic",
    rule: Rule = "minimum",
    most_features: int | None = None,
) -> LassoFit:
    """``folds`` is repeats by rows. The path ends where smaller lambdas are clearly worse, or keep too much."""
    weights = np.ones(len(y)) if weights is None else weights
    held_out = np.concatenate([repeat == np.unique(repeat)[:, None] for repeat in folds]) * weights
    problems = LassoProblems(standardise(x, weights)[0], y, np.vstack([weights, weights - held_out]), loss)
    if problems.largest_lambda < 1e-9:
        return lasso_at(x, y, 1.0, weights, loss)

    lambdas = problems.largest_lambda * np.geomspace(1, 0.01 if len(y) < x.shape[1] else 1e-4, _LAMBDAS)
    fold_weights = held_out.sum(axis=1)
    shares, held_out = fold_weights / fold_weights.sum(), held_out / fold_weights[:, None]
    degrees = len(held_out) / len(folds) - 1
    means: list[float] = []
    errors: list[float] = []
    coefficients = []
    for step, penalty in enumerate(lambdas):
        problems.move_to(penalty, _ROUGH)
        if step and most_features is not None and np.count_nonzero(problems.coefficients[0]) > most_features:
            break
        coefficients.append(problems.coefficients[0].copy())
        row_losses = _row_losses(problems.scores, y, loss)
        losses = -_aucs(problems.scores[1:], y, held_out) if rule == "auc" else (row_losses[1:] * held_out).sum(axis=1)
        means.append(float(shares @ losses))
        errors.append(float(shares @ np.square(losses - means[-1]) / degrees) ** 0.5)
        least = min(means)
        clearly_worse = means[-1] > max(least + errors[-1], 1.05 * least)
        past_the_best = step - means.index(least) >= (_PATIENCE if clearly_worse else _LONG_PATIENCE)
        if (past_the_best and rule != "auc") or row_losses[0] @ weights < 1e-3 * weights.sum():
            break

    mean, path = np.array(means), np.array(coefficients)
    chosen = int(mean.argmin())
    if rule == "one_se":
        chosen = int(np.argmax(mean <= mean[chosen] + errors[chosen]))
    fit = lasso_at(x, y, lambdas[chosen] * (1 + 1e-12), weights, loss)
    measure = "AUC" if rule == "auc" else "Binomial deviance" if loss == "logistic" else "Mean squared error"
    curve = LassoPath(lambdas[: len(mean)], path[:, path.any(axis=0)], measure, np.abs(mean), np.array(errors), chosen)
    return LassoFit(fit.intercept, fit.coefficients, curve)


def _row_losses(scores: Floats, y: Floats, loss: Loss) -> Floats:
    if loss == "squared":
        return np.square(y - scores)
    return 2 * np.log1p(np.exp(np.minimum(scores * (1 - 2 * y), _WORST_DEVIANCE / 2)))


def _aucs(scores: Floats, y: Floats, held_out: Floats) -> Floats:
    """Each fold's weighted AUC; a half where the fold lacks a class."""
    aucs = np.full(len(scores), 0.5)
    for fold, (score, weight) in enumerate(zip(scores, held_out, strict=True)):
        cases, controls = weight * y > 0, weight * (1 - y) > 0
        if cases.any() and controls.any():
            lead = weight[cases] @ np.sign(score[cases, None] - score[controls]) @ weight[controls]
            aucs[fold] += lead / (2 * weight[cases].sum() * weight[controls].sum())
    return aucs
