"""The table that opens a clinical paper: patients' characteristics in two groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from rectal_radiomics.training.data.records import Variable

Test = Literal["", "chi-square", "Fisher", "t", "Mann-Whitney"]


@dataclass(frozen=True)
class BaselineRow:
    """One variable in two groups."""

    variable: Variable
    samples: tuple[np.ndarray, np.ndarray]
    """Each group's known values."""
    missing: tuple[int, int]
    test: Test
    p: float


def baseline_table(variables: Sequence[Variable], groups: np.ndarray) -> list[BaselineRow]:
    """Compare the patients for whom ``groups`` is false, then true."""
    in_second = np.asarray(groups, dtype=bool)
    rows = []
    for variable in variables:
        known = ~np.isnan(variable.values)
        first, second = variable.values[known & ~in_second], variable.values[known & in_second]
        missing = (int((~known & ~in_second).sum()), int((~known & in_second).sum()))
        if not len(first) or not len(second):
            rows.append(BaselineRow(variable, (first, second), missing, "", math.nan))
            continue
        if variable.levels:
            test, p = _compare_counts(variable.values[known], in_second[known])
        else:
            test, p = _compare_numbers(first, second)
        rows.append(BaselineRow(variable, (first, second), missing, test, float(p)))
    return rows


def _compare_counts(levels: np.ndarray, groups: np.ndarray) -> tuple[Test, float]:
    table = stats.contingency.crosstab(groups, levels).count
    if table.shape[1] < 2:
        return "", math.nan
    if stats.contingency.expected_freq(table).min() >= 5:
        return "chi-square", stats.chi2_contingency(table, correction=False).pvalue
    if table.shape[1] == 2:
        return "Fisher", stats.fisher_exact(table).pvalue
    simulation = stats.MonteCarloMethod(99_999, 10_000, rng=np.random.default_rng(0))
    return "Fisher", stats.fisher_exact(table, method=simulation).pvalue


def _compare_numbers(first: np.ndarray, second: np.ndarray) -> tuple[Test, float]:
    if _looks_normal(first) and _looks_normal(second):
        return "t", stats.ttest_ind(first, second, equal_var=False).pvalue
    return "Mann-Whitney", mann_whitney_p(first, second)


def mann_whitney_p(first: np.ndarray, second: np.ndarray) -> float:
    return float(stats.mannwhitneyu(first, second).pvalue)


def _looks_normal(sample: np.ndarray) -> bool:
    # Shapiro-Wilk's p is not reliable beyond 5,000 values, and cannot show normality in a handful.
    return 8 <= len(sample) <= 5000 and np.ptp(sample) > 0 and stats.shapiro(sample).pvalue >= 0.05
