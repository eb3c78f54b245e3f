"""Each step against a value worked out another way, and the recipes that compose them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.feature_selection import f_classif
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from rectal_radiomics import InputError
from rectal_radiomics.training.fitting.recipe import load_recipe, shipped_recipes
from rectal_radiomics.training.statistics.calibration import calibration
from rectal_radiomics.training.statistics.discrimination import auc
from rectal_radiomics.training.statistics.folds import draw_folds
from rectal_radiomics.training.steps import Context
from rectal_radiomics.training.steps.base import Batch
from rectal_radiomics.training.steps.blend import ridge
from rectal_radiomics.training.steps.imputation import fill_values
from rectal_radiomics.training.steps.regression import Lasso
from rectal_radiomics.training.steps.scaling import Scale
from rectal_radiomics.training.steps.screens import Mrmr, Reliability, Spearman, Univariate
from rectal_radiomics.training.steps.smote import Smote
from support.study_tables import probabilities, simulated

X, Y = simulated("few", 80, 600, seed=1)


def test_steps_work_in_a_scikit_learn_pipeline():
    pipeline = make_pipeline(Scale(), Univariate(), Spearman(), Lasso()).set_params(univariate__p=0.01).fit(X, Y)
    assert auc(Y, pipeline.decision_function(X)) > 0.75


def test_anova_keeps_what_select_k_best_finds_significant():
    assert (Univariate(test="anova").fit(X, Y).get_support() == (f_classif(X, Y)[1] <= 0.05)).all()


@pytest.mark.parametrize("drop", ["weaker", "later"])
def test_pruning_leaves_no_correlated_pair_and_drops_only_for_a_better_one(drop):
    kept = Spearman(above=0.8, drop=drop).fit(X, Y).get_support()
    alike = np.abs(spearmanr(X).statistic) > 0.8
    rank = Univariate().fit(X, Y).pvalues_ if drop == "weaker" else np.arange(X.shape[1])
    assert alike[np.ix_(kept, kept)].sum() == kept.sum() < 550
    assert all((alike[lost] & kept & (rank <= rank[lost] + 1e-12)).any() for lost in np.flatnonzero(~kept))


def test_mrmr_prefers_new_information_to_a_copy_of_the_best():
    first, second, noise = np.random.default_rng(0).normal(size=(3, 300))
    x = np.column_stack([first, first + 0.05 * noise, second])
    kept = Mrmr(keep=2).fit(x, 2 * first + second > 0).get_support()
    assert kept[2] and kept[:2].sum() == 1


def test_a_feature_must_agree_with_every_other_reading():
    x, noise = np.random.default_rng(0).normal(size=(2, 30, 3))
    readings = np.stack([x, x + noise * [0.1, 3, 0.1]]), np.stack([x, x + noise * [0.1, 0.1, 3]])
    context = Context(np.ones(30), np.arange(30), readings=readings)
    assert Reliability().fit(x, np.zeros(30), context).get_support().tolist() == [True, False, False]


def test_smote_balances_between_neighbours_and_keeps_new_rows_with_their_parent():
    x, y = np.array([[0.0], [1], [100], [101], *[[50]] * 10]), np.array([1.0] * 4 + [0] * 10)
    batch = Smote(neighbours=1).fit(x, y).apply(Batch(x, y, Context.plain(14), np.arange(1)))
    more, labels, context = batch.x, batch.y, batch.context
    assert labels.mean() == 0.5
    assert np.abs(more[14:] - x[context.groups[14:]]).max() <= 1
    assert ((more[14:] % 100 > 0) & (more[14:] % 100 < 1)).all()


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=40), st.floats(-5, 5))
def test_the_stored_curve_gives_the_rank_scaling_even_with_ties(values, new):
    scale = Scale(method="rank").fit(np.array(values)[:, None], np.zeros(len(values)))
    curve, linear = scale.stored(0)
    stored = (np.interp(new, *zip(*curve.points, strict=True)) - linear.centre) / linear.scale
    assert scale.transform(np.array([[new]]))[0, 0] == pytest.approx(stored, abs=1e-9)


@pytest.mark.parametrize("features", [20, 600])
def test_ridge_matches_scikit_learn_in_both_forms(features):
    random = np.random.default_rng(0)
    x, weights, prior = X[:, :features], random.random(80) * (np.arange(80) >= 10), random.random(features) / features
    fitted = Ridge(alpha=0.3).fit(x * np.sqrt(prior), Y, sample_weight=70 * weights / weights.sum())
    assert ridge(x, Y, weights / weights.sum(), prior) == pytest.approx(fitted.coef_ * np.sqrt(prior))


def test_a_vanished_tumour_is_filled_like_the_smallest_and_any_other_gap_with_the_median():
    volume = np.arange(23.0)
    x = np.tile(volume[:, None], 3)
    x[:2, 0] = x[-2:, 1] = x[:2, 2] = np.nan
    assert fill_values(x, [(volume, np.array([0, 1]))]).tolist() == [4, 10, 12]


@given(st.lists(st.integers(0, 29), min_size=30, max_size=80), st.integers(2, 5), st.integers(0, 99))
def test_folds_keep_a_patient_together_and_share_out_the_events(patients, count, seed):
    groups = np.array(patients)
    for fold in draw_folds(groups % 3 == 0, groups, count, 2, seed):
        of_patient = set(zip(groups, fold, strict=True))
        assert len(of_patient) == len(set(patients))
        assert np.ptp(np.bincount([k for patient, k in of_patient if patient % 3 == 0], minlength=count)) <= 1


@pytest.mark.parametrize("name", [name for name in shipped_recipes() if name != "cox"])
def test_every_recipe_finds_a_real_signal(name):
    x, y = simulated("independent", 1150, 60, seed=0, strength=3)
    training = np.arange(1150) < 150
    assert auc(y[~training], probabilities(load_recipe(name), x, y, training)[~training]) > 0.8


def slopes(recipe, cohorts, **plan):
    training = np.arange(2250) < 250
    tables = (simulated("few", len(training), 200, seed) for seed in range(cohorts))
    return [
        calibration(y[~training], probabilities(recipe, x, y, training, **plan)[~training]).slope.value
        for x, y in tables
    ]


def test_standard_is_calibrated_on_fresh_patients():
    assert 0.8 < np.median(slopes(load_recipe("standard"), 7)) < 1.25


def test_out_of_fold_scores_cure_a_papers_overconfidence():
    paper = load_recipe("delta")
    assert np.median(slopes(paper, 3, as_published=True)) < 0.8 < np.median(slopes(paper, 3))


@pytest.mark.parametrize(
    ("steps", "named"),
    [
        ([{"step": "lasso", "fold": 3}], "fold"),
        ([{"step": "lasoo"}], "lasoo"),
        ([{"step": "spearman", "above": 90}, {"step": "lasso"}], "above"),
        ([{"step": "scale"}], "last step"),
        ([{"step": "scale"}, {"step": "scale"}, {"step": "blend"}], "only once"),
    ],
)
def test_a_faulty_recipe_is_refused_by_name(steps, named):
    with pytest.raises(InputError, match=named):
        load_recipe({"steps": steps})
