"""Repeats are not more patients, and folds are not ranked against each other."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from rectal_radiomics.training.statistics.calibration import brier, calibration
from rectal_radiomics.training.statistics.classification import classification, kappa, mcnemar
from rectal_radiomics.training.statistics.discrimination import (
    auc,
    auc_bootstrap,
    auc_interval,
    compare_auc,
)
from rectal_radiomics.training.statistics.roc import roc_points
from rectal_radiomics.training.statistics.survival import concordance
from support.study_results import stratified_folds

Y = np.arange(103) < 33


def width(estimate):
    return estimate.high - estimate.low


def held_out(folds, learn):
    scores = np.empty(folds.shape)
    for row, out in zip(folds, scores, strict=True):
        for fold in np.unique(row):
            out[row == fold] = learn(row != fold)[row == fold]
    return scores


def test_a_model_without_predictors_scores_exactly_a_half():
    folds = stratified_folds(np.random.default_rng(0), Y, 3, 10)
    p = held_out(folds, lambda training: np.full(len(Y), Y[training].mean()))
    assert roc_auc_score(Y, p[0]) < 0.47  # what pooling would report
    assert auc(Y, p, folds) == 0.5
    assert concordance(np.where(Y, 1.0, 2.0), Y, p, folds).value == 0.5
    assert np.isnan(calibration(Y, p, folds).slope.value)


def test_the_auc_is_that_of_the_folds():
    random = np.random.default_rng(1)
    y = np.arange(100) < 30
    folds, scores = stratified_folds(random, y, 2), (random.normal(size=(2, 100)) + y).round(1)
    each = [roc_auc_score(y[f == k], s[f == k]) for f, s in zip(folds, scores, strict=True) for k in range(5)]
    assert auc(y, scores, folds) == pytest.approx(np.mean(each))


def test_small_folds_do_not_flatter_the_curve_at_full_specificity():
    random = np.random.default_rng(1)
    scores = random.normal(size=len(Y)) + 1.5 * Y
    curve = roc_points(Y, np.tile(scores, (3, 1)), stratified_folds(random, Y, 3, 10))
    above_every_other = np.mean(scores[Y] > scores[~Y].max())
    assert curve.sensitivity[curve.false_positive_rate == 0].max() == pytest.approx(above_every_other)


def test_fifty_repeats_are_no_surer_than_one_test_set_of_those_patients():
    random = np.random.default_rng(2)
    p, other = expit(random.normal(size=(2, len(Y))) + Y - 1)
    folds, many = stratified_folds(random, Y, 50), np.tile(p, (50, 1))
    for estimate in (auc_interval, auc_bootstrap, lambda *given: calibration(*given).slope):
        assert 1 < width(estimate(Y, many, folds)) / width(estimate(Y, p, None)) < 1.4
    assert width(classification(Y, many > 0.4).ppv) == pytest.approx(width(classification(Y, p > 0.4).ppv))
    assert width(kappa(Y, many > 0.4)) == pytest.approx(width(kappa(Y, p > 0.4)))
    assert mcnemar(Y, many > 0.4, other > 0.4) == mcnemar(Y, p > 0.4, other > 0.4)


def test_repeats_are_not_averaged_into_a_better_model():
    assert brier(np.array([1, 0]), np.array([[1.0, 1.0], [0.0, 0.0]])) == 0.5


def test_noise_seldom_beats_chance_or_other_noise():
    random = np.random.default_rng(3)

    def noise_model(folds, features):
        x = random.normal(size=(len(Y), features))
        return held_out(folds, lambda training: x @ (x[training & Y].mean(axis=0) - x[training & ~Y].mean(axis=0)))

    claims = []
    for _ in range(120):
        folds = stratified_folds(random, Y, 2)
        radiomic, clinical = noise_model(folds, 50), noise_model(folds, 2)
        claims.append([auc_interval(Y, radiomic, folds).low > 0.5, compare_auc(Y, radiomic, clinical, folds).low > 0])
    assert np.mean(claims, axis=0).max() <= 0.05


def test_many_features_double_the_variance():
    random = np.random.default_rng(6)
    scores, folds = random.normal(size=(3, len(Y))), stratified_folds(random, Y, 3, 10)
    ratio = width(auc_interval(Y, scores, folds, many_features=True)) / width(auc_interval(Y, scores, folds))
    assert ratio**2 == pytest.approx(2 / (1 / 3 + 10 / 9))


def test_the_weighted_auc_and_its_curve_match_scikit_learn():
    random = np.random.default_rng(4)
    scores, weights = (random.normal(size=len(Y)) + Y).round(1), random.uniform(0.5, 3, len(Y))
    expected = roc_auc_score(Y, scores, sample_weight=weights)
    assert auc(Y, scores, None, weights) == pytest.approx(expected)
    curve = roc_points(Y, scores, None, weights)
    assert np.trapezoid(curve.sensitivity, curve.false_positive_rate) == pytest.approx(expected)
    resampled = auc_bootstrap(Y, scores, None, weights)
    assert width(auc_interval(Y, scores, None, weights)) == pytest.approx(width(resampled), rel=0.1)


def test_small_folds_do_not_steepen_the_calibration_slope():
    random = np.random.default_rng(5)
    p = expit(random.normal(size=(1, len(Y))) + Y - 1)
    folds = stratified_folds(random, Y, 1, 20)
    assert calibration(Y, p, folds).slope.value == pytest.approx(calibration(Y, p).slope.value)
