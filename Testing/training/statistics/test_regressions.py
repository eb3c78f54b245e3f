"""Logistic and Cox fits on awkward predictors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.logistic import fit_logistic
from rectal_radiomics.training.statistics.survival import fit_cox
from rectal_radiomics.training.statistics.tables import cox_tables, multivariable_table, univariate_table

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 2))
Y = RANDOM.random(120) < expit(X[:, 0] - 0.5)
TIME = RANDOM.exponential(np.exp(-X[:, 0]))


def test_a_two_by_two_table_gives_its_cross_product_and_woolfs_error():
    fit = fit_logistic(np.repeat([1, 1, 0, 0], [20, 10, 5, 15]), np.repeat([1, 0, 1, 0], [20, 10, 5, 15]))
    assert fit.odds_ratios()[0].value == pytest.approx(6)
    assert fit.covariance[1, 1] == pytest.approx(1 / 20 + 1 / 10 + 1 / 5 + 1 / 15)
    assert not fit.penalised


@pytest.mark.parametrize("x", [X[:, 0], (X[:, 0] > 0) * 1.0, (X[:, 0] > 1.8) * 1.0])
def test_separation_gives_a_finite_ratio_on_the_right_side(x):
    fit = fit_logistic(x, X[:, 0] > 0)
    assert fit.penalised and fit.converged
    assert 1 < fit.odds_ratios()[0].value < 1000
    assert expit(fit.coefficients[0] + fit.coefficients[1] * x).mean() == pytest.approx(np.mean(X[:, 0] > 0))


def test_a_level_without_deaths_gives_a_finite_hazard_ratio():
    fit = fit_cox(~Y & (X[:, 1] > 0), TIME, Y)
    assert fit.penalised
    assert 0.01 < fit.hazard_ratios()[0].value < 1


@pytest.mark.parametrize("fit", [lambda x: fit_logistic(x, Y), lambda x: fit_cox(x, TIME, Y)])
def test_constant_and_repeated_columns_change_nothing(fit):
    padded = fit(np.column_stack([X, np.full(120, 0.1), 3 * X[:, 0] + 1]))
    assert padded.coefficients == pytest.approx([*fit(X).coefficients, 0, 0])
    assert padded.aliased[-4:].tolist() == [False, False, True, True]


@given(st.integers(-8, 8), st.floats(-1000, 1000))
def test_units_do_not_matter(power, shift):
    scaled, plain = fit_logistic((X + shift) * 10.0**power, Y), fit_logistic(X, Y)
    assert scaled.coefficients[1:] * 10.0**power == pytest.approx(plain.coefficients[1:])
    assert scaled.odds_ratios()[0].p == pytest.approx(plain.odds_ratios()[0].p)


def test_a_prior_and_weights_match_scikit_learns_ridge():
    x, weights = (X - X.mean(axis=0)) / X.std(axis=0), 1 + np.arange(120) % 3
    ridge = LogisticRegression(C=0.3**2, tol=1e-10).fit(x, Y, sample_weight=weights)
    fit = fit_logistic(x, Y, weights=weights, prior=np.array([0.3, 0.3]))
    assert fit.coefficients == pytest.approx([*ridge.intercept_, *ridge.coef_[0]], rel=1e-5)


def test_tables_use_the_patients_who_have_the_values():
    variables = [Variable("whole", X[:, 0]), Variable("gaps", np.where(np.arange(120) < 20, np.nan, X[:, 1]))]
    assert [row.patients for row in univariate_table(variables, Y)] == [120, 100]
    assert [row.patients for row in multivariable_table(variables, Y)] == [100, 100]
    assert [row.patients for row in cox_tables(variables, TIME, Y)[1]] == [100, 100]


def test_levels_have_no_ratio_against_a_reference_that_nobody_has():
    (row,) = univariate_table([Variable("stage", 1.0 + (X[:, 0] > 0), ("T1", "T2", "T3"))], Y)
    assert np.isnan([ratio.value for ratio in row.ratios]).all()
