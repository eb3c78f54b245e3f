"""Imputation, weights, the short signature, clinical terms in the LASSO, the interval and the domain."""

import numpy as np
import pytest
from scipy.special import expit

from rectal_radiomics import InputError, predict, train
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.fitting.clinical_imputation import impute
from rectal_radiomics.training.fitting.domain import fit_domain
from rectal_radiomics.training.fitting.recipe import Combination, load_recipe
from rectal_radiomics.training.statistics.discrimination import auc
from rectal_radiomics.training.steps import Context, Mrmr, Spearman, Univariate
from support.study_tables import QUICK, feature_frame, fitted, saved, simulated, without_report

STANDARD = load_recipe("standard")
STAGE = CategoryTerm(name="cT", label="cT", stage="T", levels=[{"name": name} for name in ("T2", "T3", "T4")])


def number(name, values):
    return Predictor(NumberTerm(name=name, label=name), values)


def test_imputation_keeps_the_coefficients_true_with_a_third_missing():
    random = np.random.default_rng(0)
    size = random.normal(size=20000)
    stage = np.digitize(size + random.normal(size=20000), [-0.7, 0.7]).astype(float)
    y = 1.0 * (random.random(20000) < expit(0.6 * size - 0.7 * stage))
    stage[random.random(20000) < 0.33] = np.nan
    clinical = [number("size", size), Predictor(STAGE, stage)]
    model = fitted(STANDARD, np.empty((20000, 0)), y, np.ones(20000, dtype=bool), clinical=clinical)
    assert model.equation.coefficients == pytest.approx([0, 0.6, -0.7, -1.4], abs=0.15)


def test_imputation_learns_nothing_from_held_out_rows():
    first, noise = np.random.default_rng(0).normal(size=(2, 60))
    second = np.r_[np.nan, (first + noise)[1:]]
    training = np.arange(60) >= 20
    changed = np.where(training, second, 100 * second)
    filled = [impute([number("a", first), number("b", b)], training)[1].columns[0, 0] for b in (second, changed)]
    assert filled[0] == pytest.approx(filled[1])


@pytest.mark.parametrize("step", [Mrmr(keep=5), Spearman(above=0.6, drop="weaker")])
def test_a_weight_selects_as_repeating_the_row_would(step):
    x, y = simulated("few", 60, 60, seed=0)
    weights = np.random.default_rng(0).choice([1, 1, 6], 60)
    weighted = step.fit(x, y, Context(1.0 * weights, np.arange(60))).get_support()
    assert (weighted == step.fit(x.repeat(weights, axis=0), y.repeat(weights)).get_support()).all()
    assert (weighted != step.fit(x, y).get_support()).any()


@pytest.mark.parametrize("test", ["mann_whitney", "anova"])
def test_a_weighted_screen_passes_a_twentieth_of_noise_and_sees_through_selection(test):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(600, 1000)), np.arange(600) % 2.0
    # Of those with the outcome and a high first feature, only one in four was followed.
    rare = (y == 1) & (x[:, 0] > 0)
    kept = ~rare | (random.random(600) < 0.25)
    context = Context(np.where(rare, 4.0, 1.0)[kept], np.arange(kept.sum()))
    weighted = Univariate(test=test).fit(x[kept], y[kept], context).get_support()
    assert Univariate(test=test).fit(x[kept], y[kept]).get_support()[0] and not weighted[0]
    assert 0.03 < weighted.mean() < 0.07


def test_the_short_signature_costs_little_and_is_a_plain_weighted_sum():
    x, y = simulated("few", 1200, 200, seed=0)
    x += 500
    training = np.arange(1200) < 200
    full, short = (fitted(STANDARD, x, y, training, most_features=most) for most in (None, 10))
    assert len(short.feature_columns) == 10 < len(full.feature_columns)
    assert auc(y[200:], short.scores[200:]) > auc(y[200:], full.scores[200:]) - 0.03
    term, columns = short.signature_term(), dict(zip(short.data.columns, x.T, strict=True))
    held = {each.column: columns[each.column].clip(each.curve[0][0], each.curve[1][0]) for each in term.features}
    by_hand = sum(each.weight * (held[each.column] - each.centre) / each.scale for each in term.features)
    assert term.intercept + by_hand == pytest.approx(short.scores)


def test_clinical_terms_in_the_lasso_keep_their_own_axes_and_the_joint_score():
    random = np.random.default_rng(0)
    x, age, stage = random.normal(size=(500, 20)), random.normal(60, 10, 500), random.integers(3, size=500) * 1.0
    logit = x[:, 0] - 0.08 * (age - 60) - 1.2 * (stage == 2)
    y = 1.0 * (random.random(500) < expit(logit))
    clinical = [number("age", age), number("noise", random.normal(size=500)), Predictor(STAGE, stage)]
    recipe, everyone = load_recipe("response"), np.ones(500, dtype=bool)
    model = fitted(recipe, x, y, everyone, clinical=clinical, as_published=True)
    assert [predictor.term.name for predictor in model.equation.predictors] == ["", "age", "cT"]
    assert model.equation.linear_predictor(500) == pytest.approx(model.fitted_linear)
    assert np.corrcoef(model.fitted_linear, logit)[0, 1] > 0.95
    short = fitted(recipe, x, y, everyone, clinical=clinical, most_features=3)
    assert [predictor.term.name for predictor in short.equation.predictors] == ["", "age", "cT"]
    assert np.corrcoef(short.equation.linear_predictor(500), logit)[0, 1] > 0.95
    bent = STANDARD.model_copy(update={"combination": Combination(clinical="with_features")})
    with pytest.raises(InputError, match="rank scaling"):
        fitted(bent, x, y, everyone, clinical=clinical)


@pytest.mark.parametrize("inputs", [1, 3, 15, 100])
def test_the_domain_keeps_like_patients_and_refuses_shifted_ones_however_few_the_inputs(inputs):
    x = simulated("few", 2200, 100, seed=inputs)[0][:, :inputs]
    domain = fit_domain([f"f{index}" for index in range(inputs)], x[:200], np.arange(200))
    assert (domain.distances(x[200:]) > domain.limit).mean() <= 0.02
    assert (domain.distances(x[200:] - 8 * x.std(axis=0)) > domain.limit).mean() > 0.98


def test_a_broken_scan_in_training_does_not_open_the_domain():
    x = np.random.default_rng(0).normal(size=(200, 15))
    x[0] *= 1e6
    domain = fit_domain([f"f{index}" for index in range(15)], x[:100], np.arange(100))
    assert (domain.distances(x[100:] + 5) > domain.limit).all()


def test_the_domain_refuses_a_combination_whose_values_are_each_in_range():
    size, noise = np.random.default_rng(0).normal(size=(2, 300))
    domain = fit_domain(["volume", "area"], np.column_stack([size, size + 0.1 * noise]), np.arange(300))
    like, unlike = domain.distances(np.array([[1.5, 1.5], [1.5, -1.5]]))
    assert like < domain.limit < unlike


def test_a_measurement_of_the_contours_need_not_be_typed_for_a_new_patient(tmp_path, monkeypatch):
    without_report(monkeypatch)
    volume = np.random.default_rng(0).uniform(5, 40, 80).round(1)
    frame = feature_frame(np.empty((80, 0)), volume + np.arange(80) % 20 < 30).assign(pre_tumour_volume_ml=volume)
    trained = train(saved(frame, tmp_path), tmp_path / "out", outcome="pcr", clinical="pre_tumour_volume_ml")
    assert load_model(trained.model_path).terms[0].measured == "pre_tumour_volume_ml"
    again = predict(tmp_path / "features.csv", trained.model_path, tmp_path / "again", pages=False)
    assert all(found.probability for found in again.predictions.values())


def test_a_trained_model_covers_the_truth_and_fills_no_gap_at_prediction(tmp_path, monkeypatch):
    without_report(monkeypatch)
    random = np.random.default_rng(0)
    x, age = random.normal(size=(450, 40)), random.normal(60, 10, 450).round()
    truth = expit(x @ random.normal(0, 0.3, 40))
    frame = feature_frame(x, random.random(450) < truth).assign(age=np.where(np.arange(450) < 40, np.nan, age))
    (tmp_path / "quick.yaml").write_text(QUICK)
    table = saved(frame[:200], tmp_path)
    model = load_model(
        train(table, tmp_path / "out", outcome="pcr", clinical="age", recipe=tmp_path / "quick.yaml").model_path
    )
    assert model.origin.patients == 200
    assert (model.case_mix[0].name, model.case_mix[0].missing) == ("age", 40)
    rows = frame.to_dict("records")
    assert predict_row(model, rows[0], synthetic=False).findings[0].kind == "missing-value"
    low, high = np.array(
        [predict_row(model, row, synthetic=False, despite_doubts=True).interval for row in rows[200:]]
    ).T
    assert ((low <= truth[200:]) & (truth[200:] <= high)).mean() > 0.88
    assert predict_row(model.rival_model(model.rivals[0]), {"age": 60}, synthetic=False).probability == pytest.approx(
        frame.pcr[:200].mean(), abs=0.03
    )


def test_a_feature_under_two_names_enters_once():
    x, y = simulated("independent", 80, 6, 0, strength=3)
    twice = fitted(load_recipe("standard"), np.hstack([x, x[:, :2]]), y, np.ones(80, dtype=bool))
    assert twice.signature.columns.max() < 6
