"""The LASSO against glmnet's recorded values, and against its own optimality conditions."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from rectal_radiomics.training.statistics.lasso.choice import cross_validated_lasso, lasso_at
from support.glmnet import RECORD, case
from support.study_tables import REAL_TABLES, simulated

GLMNET = json.loads(RECORD.read_text())


@pytest.fixture(params=["simulated", *REAL_TABLES], scope="module")
def table(request):
    if request.param != "simulated":
        request.getfixturevalue("shared_data")
    return GLMNET[request.param], *case(request.param)


def options(kind, weights):
    return {"weights": weights if kind == "weighted" else None, "loss": "squared" if kind == "squared" else "logistic"}


@pytest.mark.parametrize("kind", ["logistic", "squared", "weighted"])
def test_coefficients_at_a_given_lambda_match_glmnet(table, kind):
    recorded, x, y, weights, _ = table
    # How identical columns share a coefficient is arbitrary, so theirs are added up.
    family = np.abs(np.corrcoef(x[:, varies := np.ptp(x, axis=0) > 0].T)) > 1 - 1e-9
    for expected in recorded[kind]["fits"]:
        fit = lasso_at(x, y, expected["lambda"], **options(kind, weights))
        theirs = np.zeros(x.shape[1])
        theirs[expected["columns"]] = expected["values"]
        assert family @ np.abs(fit.coefficients)[varies] == pytest.approx(family @ np.abs(theirs)[varies], abs=2e-4)
        assert fit.intercept + x @ fit.coefficients == pytest.approx(expected["intercept"] + x @ theirs, abs=1e-4)


@pytest.mark.parametrize("kind", ["logistic", "squared", "weighted"])
def test_cross_validation_matches_cv_glmnet(table, kind):
    recorded, x, y, weights, folds = table
    expected = recorded[kind]
    path = cross_validated_lasso(x, y, folds, **options(kind, weights)).path
    reached = min(len(path.mean), len(expected["mean"]))
    assert path.lambdas[0] == pytest.approx(expected["largest"], rel=1e-6)
    # The folds are solved roughly, which shows only where a feature with wild outliers is just entering.
    assert np.isclose(path.mean[:reached], expected["mean"][:reached], rtol=0.01).mean() >= 0.9
    assert np.isclose(path.standard_error[:reached], expected["error"][:reached], rtol=0.05, atol=1e-3).mean() >= 0.9
    assert abs(path.chosen - expected["minimum"]) <= 2
    cautious = cross_validated_lasso(x, y, folds, rule="one_se", **options(kind, weights)).path
    assert abs(cautious.chosen - expected["one_se"]) <= 1


@given(st.integers(0, 1000), st.floats(0.005, 0.3), st.integers(12, 60))
def test_solutions_are_optimal_with_copies_constants_and_outliers(seed, penalty, patients):
    x, y = simulated("few", patients, 40, seed, strength=6)
    y[:2] = 0, 1
    x = np.column_stack([x, -3 * x[:, 0], np.full(patients, 7.0), x[:, 1] ** 5])
    fit = lasso_at(x, y, penalty)
    residuals = y - expit(fit.intercept + x @ fit.coefficients)
    pull = (x - x.mean(axis=0)).T @ residuals / patients / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    used = fit.coefficients != 0
    assert residuals.mean() == pytest.approx(0, abs=1e-8)
    assert pull[used] == pytest.approx(penalty * np.sign(fit.coefficients[used]), rel=1e-5)
    assert np.abs(pull).max() <= penalty * (1 + 1e-5)


def test_the_cap_on_features_holds():
    x, y, _, folds = case("simulated")
    assert np.count_nonzero(cross_validated_lasso(x, y, folds).coefficients) > 3
    assert 0 < np.count_nonzero(cross_validated_lasso(x, y, folds, most_features=3).coefficients) <= 3


def test_the_auc_rule_reports_the_mean_of_the_folds_aucs():
    from sklearn.metrics import roc_auc_score

    x, y, _, folds = case("simulated")
    path = cross_validated_lasso(x, y, folds, rule="auc").path
    aucs = []
    for held_out in folds[0] == np.arange(5)[:, None]:
        fit = lasso_at(x[~held_out], y[~held_out], path.lambdas[path.chosen])
        aucs.append(roc_auc_score(y[held_out], x[held_out] @ fit.coefficients))
    assert path.mean[path.chosen] == path.mean.max() == pytest.approx(np.mean(aucs), abs=0.01)
