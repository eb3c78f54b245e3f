"""Choosing the LASSO's penalty by cross-validation, and solving it at a given one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.lasso.losses import LossName, loss_for
from rectal_radiomics.training.statistics.lasso.path import LassoProblems
from rectal_radiomics.training.statistics.lasso.trace import LassoPath
from rectal_radiomics.training.statistics.weights import standardise

Rule = Literal["minimum", "one_se", "auc"]

_LAMBDAS = 100
_ROUGH, _EXACT = 0.02, 1e-8  # a fold only ranks the lambdas; the chosen fit is stored
_PATIENCE, _LONG_PATIENCE = 10, 25  # lambdas without a better one


@dataclass(frozen=True)
class LassoFit:
    """Coefficients in the features' own units."""

    intercept: float
    coefficients: Floats
    path: LassoPath | None = None


def lasso_at(
    x: Floats,
    y: Floats,
    penalty: float,
    weights: Floats | None = None,
    loss: LossName = "logistic",
    years: Floats | None = None,
) -> LassoFit:
    """The solution at one lambda, as glmnet defines it. For Cox's loss, ``y`` marks the events at ``years``."""
    if weights is None:
        weights = np.ones(len(y))
    standard = standardise(x, weights)
    problem = LassoProblems(standard.values, loss_for(loss, y, years), weights[None])
    if penalty < problem.largest_lambda:
        problem.descend_to(penalty, _EXACT)
    coefficients = problem.coefficients[0] / standard.scale
    intercept = float(problem.intercepts[0])
    if loss == "cox":
        intercept = 0.0
    return LassoFit(intercept - float(standard.centre @ coefficients), coefficients)


def cross_validated_lasso(
    x: Floats,
    y: Floats,
    folds: Indices,
    weights: Floats | None = None,
    *,
    loss: LossName = "logistic",
    rule: Rule = "minimum",
    most_features: int | None = None,
    years: Floats | None = None,
) -> LassoFit:
    """``folds`` is repeats by rows. The path ends where smaller lambdas are clearly worse, or keep too much."""
    if weights is None:
        weights = np.ones(len(y))
    objective = loss_for(loss, y, years)
    held_out = np.concatenate([repeat == np.unique(repeat)[:, None] for repeat in folds]) * weights
    problems = LassoProblems(standardise(x, weights).values, objective, np.vstack([weights, weights - held_out]))
    if problems.largest_lambda < 1e-9:
        return lasso_at(x, y, 1.0, weights, loss, years)

    lambdas = problems.largest_lambda * _grid(x)
    sizes = np.maximum(objective.sizes(held_out), 1e-12)
    shares, degrees = sizes / sizes.sum(), len(held_out) / len(folds) - 1
    means: list[float] = []
    errors: list[float] = []
    coefficients = []
    for step, penalty in enumerate(lambdas):
        problems.move_to(penalty, _ROUGH)
        if step and most_features is not None and np.count_nonzero(problems.coefficients[0]) > most_features:
            break
        coefficients.append(problems.coefficients[0].copy())
        if rule == "auc":
            losses = -_aucs(problems.scores[1:], y, held_out)
        else:
            losses = objective.held_out_deviance(problems.scores[1:], weights, held_out) / sizes
        means.append(float(shares @ losses))
        errors.append(float(shares @ np.square(losses - means[-1]) / degrees) ** 0.5)
        saturated = objective.deviance(problems.scores[0], weights) < 1e-3 * weights.sum()
        if saturated or (rule != "auc" and _is_past_the_best(means, errors[-1])):
            break

    mean, path, measure = np.array(means), np.array(coefficients), objective.measure
    chosen = int(mean.argmin())
    if rule == "one_se":
        chosen = int(np.argmax(mean <= mean[chosen] + errors[chosen]))
    elif rule == "auc":
        measure = "AUC"
    fit = lasso_at(x, y, lambdas[chosen] * (1 + 1e-12), weights, loss, years)
    curve = LassoPath(lambdas[: len(mean)], path[:, path.any(axis=0)], measure, np.abs(mean), np.array(errors), chosen)
    return LassoFit(fit.intercept, fit.coefficients, curve)


def _grid(x: Floats) -> Floats:
    """glmnet's lambdas, as shares of the largest."""
    rows, features = x.shape
    if rows < features:
        return np.geomspace(1, 0.01, _LAMBDAS)
    return np.geomspace(1, 1e-4, _LAMBDAS)


def _is_past_the_best(means: list[float], error: float) -> bool:
    least = min(means)
    since = len(means) - 1 - means.index(least)
    clearly_worse = means[-1] > max(least + error, 1.05 * least)
    return since >= _LONG_PATIENCE or (clearly_worse and since >= _PATIENCE)


def _aucs(scores: Floats, y: Floats, held_out: Floats) -> Floats:
    """Each fold's weighted AUC; a half where the fold lacks a class."""
    aucs = np.full(len(scores), 0.5)
    for fold, (score, weight) in enumerate(zip(scores, held_out, strict=True)):
        cases, controls = weight * y > 0, weight * (1 - y) > 0
        if cases.any() and controls.any():
            lead = weight[cases] @ np.sign(score[cases, None] - score[controls]) @ weight[controls]
            aucs[fold] += lead / (2 * weight[cases].sum() * weight[controls].sum())
    return aucs
