"""Cox models against R's survival, glmnet and rms, as Testing/references/fitting.R recorded them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rectal_radiomics import InputError, train
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.nomogram import nomogram
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model
from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.reports.nomogram import nomogram_svg
from rectal_radiomics.training.data.follow_up import FollowUp
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.fitting.equation import fit_equation
from rectal_radiomics.training.fitting.recipe import Validation, load_recipe
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.cox import fit_cox_model, score_statistics
from rectal_radiomics.training.statistics.lasso.choice import cross_validated_lasso, lasso_at
from support.reference_cases import lung1_survival
from support.study_tables import feature_frame, saved, without_report

R = json.loads((Path(__file__).parents[1] / "references" / "fitting.json").read_text())
X, YEARS, DIED, WEIGHTS = (np.array(R[key], dtype=float) for key in ("x", "years", "died", "weights"))
ONES = np.ones(len(X))
NEW = {"a": 0.7, "b": -0.4, "age": 71}
FOLLOW_UP = FollowUp(YEARS, DIED == 1, 5.0)
TRAINING = Training(FOLLOW_UP.alive, FOLLOW_UP.weights, FOLLOW_UP, ONES, cox=True)
PREDICTORS = [Predictor(NumberTerm(name=name, label=name), X[:, at]) for at, name in enumerate(NEW)]


def stored(equation, training=TRAINING):
    about = {"name": "cox", "title": "Cox", "outcome": "5-year survival", "status": "ready", "horizon_years": 5}
    return Model(**about, origin={"summary": ""}, **equation.model_fields(training))


def test_coefficients_and_covariance_with_ties():
    fit = fit_cox_model(X[:, :3], YEARS, DIED, weights=ONES, offset=0 * ONES)
    assert fit.coefficients[1:] == pytest.approx(R["cox"]["coefficients"], abs=1e-6)
    assert fit.covariance[1:, 1:] == pytest.approx(np.array(R["cox"]["covariance"]), abs=1e-6)
    assert fit.log_likelihood == pytest.approx(R["cox"]["log_likelihood"], abs=1e-6)


def test_weights_and_an_offset():
    fit = fit_cox_model(X[:, :2], YEARS, DIED, weights=WEIGHTS, offset=X[:, 3] / 2)
    assert fit.coefficients[1:] == pytest.approx(R["weighted"]["coefficients"], abs=1e-6)
    assert fit.covariance[1:, 1:] == pytest.approx(np.array(R["weighted"]["covariance"]), abs=1e-6)


def test_the_score_test_of_each_feature():
    assert score_statistics(X, YEARS, DIED, ONES) == pytest.approx(R["score"], abs=1e-6)


def test_the_lasso_chooses_glmnets_lambda_and_weights():
    fit = cross_validated_lasso(X, DIED, np.array([R["folds"]]), loss="cox", years=YEARS)
    assert fit.path.lambdas[fit.path.chosen] == pytest.approx(R["lasso"]["lambda"], rel=1e-6)
    assert fit.coefficients == pytest.approx(R["lasso"]["coefficients"], abs=1e-5)


def test_a_stored_model_gives_survfits_probabilities_and_intervals_at_1_3_and_5_years():
    prediction = predict_row(stored(fit_equation(PREDICTORS, TRAINING)), NEW, synthetic=False)
    assert [horizon.years for horizon in prediction.horizons] == [1, 3, 5]
    found = np.array([(horizon.probability, *horizon.interval) for horizon in prediction.horizons]).T
    expected = [R["survival"][key] for key in ("probability", "lower", "upper")]
    assert found == pytest.approx(np.array(expected), abs=1e-6)
    assert found[0] == pytest.approx(R["rms"], abs=1e-6)
    assert (prediction.probability, *prediction.interval) == pytest.approx(found[:, 2])


def test_real_patients(shared_data):
    recorded = json.loads((Path(__file__).parents[1] / "references" / "fitting_lung1.json").read_text())
    table = lung1_survival(shared_data / "lung1").to_numpy(float)
    years, died, x = table[:, 0], table[:, 1], table[:, 2:]
    fit = cross_validated_lasso(x, died, np.arange(len(x))[None] % 5, loss="cox", years=years)
    # The curve is flat to 0.001 about its least, so the lambda chosen may differ.
    assert fit.path.mean[:25] - fit.path.mean[0] == pytest.approx(recorded["curve"], abs=1e-3)
    fit = lasso_at(x, died, recorded["lambda"], loss="cox", years=years)
    assert fit.coefficients * x.std(axis=0, ddof=1) == pytest.approx(recorded["standardised"], abs=1e-3)

    follow_up = FollowUp(years, died == 1, 5.0)
    training = Training(follow_up.alive, follow_up.weights, follow_up, np.ones(len(x)), cox=True)
    predictors = [Predictor(NumberTerm(name=name, label=name), x[:, at]) for at, name in enumerate("abcd")]
    model = stored(fit_equation(predictors, training), training)
    horizons = predict_row(model, dict(zip("abcd", x[0].tolist(), strict=False)), synthetic=False).horizons
    found = np.array([(horizon.probability, *horizon.interval) for horizon in horizons]).T
    assert found == pytest.approx(np.array(list(recorded["survival"].values())), abs=1e-6)


def test_a_score_spread_over_its_parts_predicts_as_before():
    weights = np.array([0.8, -0.6, 0.03])
    score = Predictor(NumberTerm(name="score", label="score"), X[:, :3] @ weights + 4)
    whole = fit_equation([score], TRAINING)
    before = predict_row(stored(whole), {"score": weights @ list(NEW.values()) + 4}, synthetic=False)
    after = predict_row(stored(whole.spread(PREDICTORS, weights, 4)), NEW, synthetic=False)
    for first, second in zip(before.horizons, after.horizons, strict=True):
        assert (second.probability, *second.interval) == pytest.approx((first.probability, *first.interval))


def test_the_nomogram_has_an_axis_for_each_time():
    model = stored(fit_equation(PREDICTORS, TRAINING))
    prediction = predict_row(model, NEW, synthetic=False)
    geometry, svg = nomogram(model, prediction), nomogram_svg(model, prediction, width=1400)
    assert geometry.probability(geometry.patient_total) == pytest.approx(R["survival"]["probability"][2])
    assert all(f"{years}-year survival" in svg for years in (1, 3, 5))


def test_the_cox_recipe_learns_the_true_survival(tmp_path, monkeypatch):
    without_report(monkeypatch)
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 10))
    hazard = 0.12 * np.exp(x[:, 0] - 0.7 * x[:, 1])
    lives, leaves = random.exponential(1 / hazard), random.uniform(1, 9, 300)
    frame = feature_frame(x, lives <= leaves).rename(columns={"pcr": "death"})
    table = saved(frame.assign(years=np.minimum(lives, leaves)), tmp_path)
    with pytest.raises(InputError, match="--time"):
        train(table, tmp_path / "model", outcome="death", recipe="cox")
    quick = load_recipe("cox").model_copy(update={"validation": Validation(folds=2, repeats=1)})
    monkeypatch.setattr("rectal_radiomics.verbs.train.load_recipe", lambda name: quick)
    model = load_model(train(table, tmp_path / "model", outcome="death", time="years").model_path)
    horizons = [
        predict_row(model, row, synthetic=False, despite_doubts=True).horizons for row in frame.to_dict("records")
    ]
    for position, years in enumerate((1, 3, 5)):
        found = pd.Series([each[position].probability for each in horizons])
        assert (found - np.exp(-hazard * years)).abs().mean() < 0.05


def test_a_step_for_a_yes_or_no_outcome_is_refused_in_a_cox_model():
    steps = [{"step": "mrmr"}, {"step": "lasso", "loss": "cox"}]
    with pytest.raises(InputError, match=r"'mrmr'.*cox model"):
        load_recipe({"steps": steps, "horizon_years": 5, "combination": {"model": "cox"}})
