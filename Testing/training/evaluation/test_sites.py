"""Patients are compared within a site, and each site is held out in turn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from rectal_radiomics import train
from rectal_radiomics.training.statistics.discrimination import auc, auc_interval
from rectal_radiomics.training.statistics.folds import draw_folds_by_site
from rectal_radiomics.training.statistics.roc import roc_points
from support.site_tables import site_cohort
from support.study_tables import recipe_file, without_report

without_report = pytest.fixture(without_report)


@pytest.fixture
def run(tmp_path, without_report):
    return lambda frame: train(frame, tmp_path / "out", outcome="pcr", recipe=recipe_file(tmp_path))


def verdict(trained, question):
    return next(each for each in trained.verdicts if each.question == question)


def test_a_score_that_only_knows_the_site_earns_nothing():
    sites = np.repeat([0, 1], 10)
    y = np.r_[np.arange(10) < 2, np.arange(10) < 8]
    assert roc_auc_score(y, sites) == pytest.approx(0.8)
    assert auc(y, sites, sites=sites) == 0.5
    curve = roc_points(y, sites, sites=sites)
    assert curve.sensitivity == pytest.approx(curve.false_positive_rate)


def test_the_interval_keeps_its_level_over_many_tiny_sites():
    random = np.random.default_rng(0)
    sites, y = np.repeat(np.arange(30), 3), np.tile([True, False, False], 30)
    estimates = [auc_interval(y, random.normal(size=90) + sites, sites=sites) for _ in range(150)]
    # One event among three ranks has a variance of 1/6, and there are 30 such sites.
    assert np.mean([each.high - each.low for each in estimates]) == pytest.approx(3.92 / np.sqrt(180), rel=0.05)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 12)), min_size=2, max_size=8), st.integers(2, 10))
def test_no_fold_is_empty_and_every_event_has_a_partner_from_its_site(counts, wanted):
    y = np.concatenate([np.repeat([1, 0], pair) for pair in counts])
    sites = np.repeat(np.arange(len(counts)), np.sum(counts, axis=1))
    for folds in draw_folds_by_site(y, np.arange(len(y)), sites, wanted, 2, seed=0):
        assert 2 <= len(set(folds)) == folds.max() + 1 <= wanted
        for site, (_, others) in enumerate(counts):
            if others > 1:
                assert set(folds[(sites == site) & (y == 1)]) <= set(folds[(sites == site) & (y == 0)])


def test_site_effects_without_signal_make_no_ready_model(run):
    trained = run(site_cohort(3, 80, [0.1, 0.65], effect=0, shift=1.5, features=10))
    rival = next(model for model in trained.metrics["models"] if model["role"] == "acquisition")
    assert rival["auc"] == 0.5 < 0.7 < rival["auc_across_sites"]
    assert trained.status == "unproven"
    assert verdict(trained, "holds_elsewhere").answer == "Not shown"
    assert "more patients" in trained.summary


def test_a_signal_holds_at_unseen_sites_even_beside_one_with_a_single_outcome(run):
    frame = site_cohort(1, 50, [0.4] * 4, effect=0, shift=0.1, features=10)[:156]
    frame["pcr"] = np.r_[np.tile([0, 0, 0, 1, 1], 30), np.zeros(6, dtype=int)]
    frame.iloc[:, 0] += 2 * frame["pcr"]
    trained = run(frame)
    assert (trained.status, verdict(trained, "holds_elsewhere").answer) == ("ready", "Yes")
    assert [site["unseen_auc"] is None for site in trained.metrics["sites"]] == [False, False, False, True]
    assert trained.frame["site"].tolist() == frame["centre"].tolist()


def test_a_signal_that_each_site_shows_in_its_own_feature_does_not_hold(run):
    frame = site_cohort(2, 90, [0.4, 0.4], effect=0, shift=0, features=10)
    for column, site in zip(frame.columns[[0, 5]], ("Site 1", "Site 2"), strict=True):
        frame[column] += 3 * frame["pcr"] * (frame["centre"] == site)
    trained = run(frame)
    assert [verdict(trained, question).answer for question in ("predicts", "holds_elsewhere")] == ["Yes", "No"]


def test_a_site_whose_rate_the_model_misses_holds_only_in_part(run):
    holds = verdict(run(site_cohort(1, 70, [0.1, 0.7], effect=1.5, shift=0, features=10)), "holds_elsewhere")
    assert holds.auc.low > 0.6
    assert (holds.answer, holds.biased_sites) == ("In part", ("Site 1", "Site 2"))


def test_an_outcome_that_is_the_site_proves_nothing(run):
    trained = run(site_cohort(0, 20, [1e-9, 1 - 1e-9], effect=0, shift=2, features=10))
    assert (trained.status, trained.metrics["auc"]) == ("unproven", None)
    assert "cannot be told apart from the site" in trained.summary
