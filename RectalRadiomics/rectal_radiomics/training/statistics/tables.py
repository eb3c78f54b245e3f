"""Each predictor's odds or hazard ratio, alone and adjusted for the others."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.models.scorer import expanded
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate
from rectal_radiomics.training.statistics.logistic import fit_logistic
from rectal_radiomics.training.statistics.survival import fit_cox
from rectal_radiomics.training.statistics.weights import effective_weights


@dataclass(frozen=True)
class RatioRow:
    """One predictor in one regression."""

    variable: Variable
    ratios: tuple[Estimate, ...]
    """Per ``step``, or one for each level after the first."""
    step: float
    """The power of ten nearest a number's standard deviation, so that its ratio is neither 1.00 nor immense."""
    patients: int
    penalised: bool


def univariate_table(variables: Sequence[Variable], y: np.ndarray, weights: np.ndarray | None = None) -> list[RatioRow]:
    """Odds ratios, each on the patients who have that predictor."""
    return [multivariable_table([variable], y, weights)[0] for variable in variables]


def multivariable_table(
    variables: Sequence[Variable], y: np.ndarray, weights: np.ndarray | None = None
) -> list[RatioRow]:
    """Odds ratios adjusted for each other, on the patients who have every predictor."""

    def regress(x: np.ndarray, rows: np.ndarray) -> tuple[list[Estimate], bool]:
        fit = fit_logistic(x, y[rows], weights=effective_weights(weights, len(y))[rows])
        return fit.odds_ratios(), fit.penalised

    return _ratio_rows(variables, regress)


def cox_tables(
    variables: Sequence[Variable], time: np.ndarray, event: np.ndarray
) -> tuple[list[RatioRow], list[RatioRow]]:
    """Hazard ratios one by one, and adjusted for each other."""

    def regress(x: np.ndarray, rows: np.ndarray) -> tuple[list[Estimate], bool]:
        fit = fit_cox(x, time[rows], event[rows])
        return fit.hazard_ratios(), fit.penalised

    return [_ratio_rows([variable], regress)[0] for variable in variables], _ratio_rows(variables, regress)


def regression_columns(variable: Variable) -> np.ndarray:
    return expanded(variable.values, len(variable.levels), variable.transform)


def _ratio_rows(
    variables: Sequence[Variable], regress: Callable[[np.ndarray, np.ndarray], tuple[list[Estimate], bool]]
) -> list[RatioRow]:
    if not variables:
        return []
    blocks = [regression_columns(variable) for variable in variables]
    steps = [_round_step(block) for block in blocks]
    x = np.hstack([block / step for block, step in zip(blocks, steps, strict=True)])
    rows = np.isfinite(x).all(axis=1)
    ratios, penalised = [UNDEFINED] * x.shape[1], False
    if rows.sum() > x.shape[1] + 1:
        ratios, penalised = regress(x[rows], rows)
    table = []
    for variable, block, step in zip(variables, blocks, steps, strict=True):
        own, ratios = ratios[: block.shape[1]], ratios[block.shape[1] :]
        if variable.levels and not (variable.values[rows] == 0).any():
            own = [UNDEFINED] * len(own)  # nobody is in the level that they would be read against
        table.append(RatioRow(variable, tuple(own), step, int(rows.sum()), penalised))
    return table


def _round_step(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    if len(np.unique(known)) <= 2:
        return 1.0
    return 10.0 ** round(math.log10(known.std()))
