"""The tables that open a clinical paper: patients' characteristics, and each predictor's odds or hazard ratio."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate
from rectal_radiomics.training.statistics.logistic import fit_logistic
from rectal_radiomics.training.statistics.survival import fit_cox
from rectal_radiomics.training.statistics.weights import effective_weights


@dataclass(frozen=True)
class BaselineRow:
    """One variable in two groups."""

    variable: Variable
    summaries: tuple[np.ndarray, ...]
    """For each group: counts by level; or mean and SD under the t-test; or else the median and quartiles."""
    missing: tuple[int, ...]
    test: str
    p: float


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


def baseline_table(variables: Sequence[Variable], groups: np.ndarray) -> list[BaselineRow]:
    """Compare the patients for whom ``groups`` is false, then true."""
    second = np.asarray(groups, dtype=bool)
    rows = []
    for variable in variables:
        samples = [variable.values[~second], variable.values[second]]
        missing = tuple(int(np.isnan(sample).sum()) for sample in samples)
        samples = [sample[~np.isnan(sample)] for sample in samples]
        summaries, test, p = _compare_counts(samples, variable) if variable.levels else _compare_numbers(samples)
        rows.append(BaselineRow(variable, summaries, missing, test, float(p)))
    return rows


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
    """A number as the model takes it, or a column for each level after the first; NaN where blank."""
    values = variable.values[:, None]
    if variable.levels:
        return np.where(np.isnan(values), np.nan, values == np.arange(1, len(variable.levels)))
    return values if variable.transform == "none" else np.log(values + (variable.transform == "log1p"))


def _ratio_rows(
    variables: Sequence[Variable], regress: Callable[[np.ndarray, np.ndarray], tuple[list[Estimate], bool]]
) -> list[RatioRow]:
    if not variables:
        return []
    blocks = [regression_columns(variable) for variable in variables]
    steps = [1.0 if variable.levels else _round_step(block) for variable, block in zip(variables, blocks, strict=True)]
    x = np.hstack([block / step for block, step in zip(blocks, steps, strict=True)])
    rows = np.isfinite(x).all(axis=1)
    ratios, penalised = regress(x[rows], rows) if rows.sum() > x.shape[1] + 1 else ([UNDEFINED] * x.shape[1], False)
    table = []
    for variable, block, step in zip(variables, blocks, steps, strict=True):
        own, ratios = ratios[: block.shape[1]], ratios[block.shape[1] :]
        if variable.levels and not (variable.values[rows] == 0).any():
            own = [UNDEFINED] * len(own)  # nobody is in the level that they would be read against
        table.append(RatioRow(variable, tuple(own), step, int(rows.sum()), penalised))
    return table


def _round_step(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return 10.0 ** round(math.log10(known.std())) if len(np.unique(known)) > 2 else 1.0


def _compare_counts(samples: list[np.ndarray], variable: Variable) -> tuple[tuple[np.ndarray, ...], str, float]:
    counts = tuple(np.bincount(sample.astype(int), minlength=len(variable.levels)) for sample in samples)
    table = np.array(counts)[:, sum(counts) > 0]
    if table.shape[1] < 2 or not table.any(axis=1).all():
        return counts, "", math.nan
    if stats.contingency.expected_freq(table).min() >= 5:
        return counts, "chi-square", stats.chi2_contingency(table, correction=False).pvalue
    method = None if table.shape[1] == 2 else stats.MonteCarloMethod(99_999, 10_000, rng=np.random.default_rng(0))
    return counts, "Fisher", stats.fisher_exact(table, method=method).pvalue


def _compare_numbers(samples: list[np.ndarray]) -> tuple[tuple[np.ndarray, ...], str, float]:
    # Shapiro-Wilk's p is not reliable beyond 5,000 values, and cannot show normality in a handful.
    if all(8 <= len(s) <= 5000 and np.ptp(s) > 0 and stats.shapiro(s).pvalue >= 0.05 for s in samples):
        means = tuple(np.array([sample.mean(), sample.std(ddof=1)]) for sample in samples)
        return means, "t", stats.ttest_ind(*samples, equal_var=False).pvalue
    quartiles = tuple(np.quantile(s, [0.5, 0.25, 0.75]) if len(s) else np.full(3, np.nan) for s in samples)
    if min(map(len, samples)) == 0:
        return quartiles, "", math.nan
    return quartiles, "Mann-Whitney", stats.mannwhitneyu(*samples).pvalue
