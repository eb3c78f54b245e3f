"""ComBat against Bioconductor's sva, and what it does for a model from several sites."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from rectal_radiomics import train
from rectal_radiomics.models.nomogram import nomogram
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model
from rectal_radiomics.tables.sites import Site
from rectal_radiomics.training.fitting.harmonisation import Combat, adapted_model
from rectal_radiomics.training.fitting.recipe import load_recipe
from rectal_radiomics.training.statistics.discrimination import auc
from support.study_tables import QUICK, feature_frame, fitted, saved, without_report

R = json.loads((Path(__file__).parents[1] / "references" / "fitting.json").read_text())
STANDARD = load_recipe("standard")


def sites_cohort(each, log_odds, shift=3.0):
    random = np.random.default_rng(0)
    site = np.tile(np.arange(len(log_odds)), each)
    x = random.normal(size=(len(site), 12))
    truth = expit(np.array(log_odds)[site] + x[:, 0] + x[:, 1])
    y = 1.0 * (random.random(len(site)) < truth)
    return x + shift * random.normal(size=(len(log_odds), 12))[site], y, site, truth


def test_it_agrees_with_sva_as_fitted_and_as_stored():
    raw, sites, expected = np.array(R["raw"]), np.array(R["site"]).astype(str), np.array(R["harmonised"])
    combat = Combat.fit(raw, sites)
    assert combat.transform(raw, sites) == pytest.approx(expected, abs=1e-4)
    assert combat.stored(2).apply(raw[:, 2], sites) == pytest.approx(expected[:, 2], abs=1e-4)


def test_sites_that_do_not_differ_are_left_alone():
    x, _, site, _ = sites_cohort(50, [0, 0, 0], shift=0)
    assert not Combat.fit(x, site.astype(str), "auto").sites
    assert Combat.fit(x + site[:, None], site.astype(str), "auto").sites


def test_gaps_constants_site_markers_and_a_site_of_one():
    x, _, site, _ = sites_cohort(20, [0, 0])
    site[0] = 2
    x[:, 0], x[:, 1], x[site == 1, 2], x[::3, 3] = 7, site, np.nan, np.nan
    harmonised = Combat.fit(x, site.astype(str)).transform(x, site.astype(str))
    assert (np.isnan(harmonised) == np.isnan(x)).all()
    assert np.ptp(harmonised[:, :2], axis=0) == pytest.approx([0, 0], abs=1e-12)


def test_each_site_gets_its_own_rate():
    x, y, site, truth = sites_cohort(700, [-1.5, 0.5])
    training = np.arange(len(y)) < 600
    probability = fitted(STANDARD, x, y, training, site=site).predict().probability
    for each in (0, 1):
        fresh = ~training & (site == each)
        assert probability[fresh].mean() == pytest.approx(truth[fresh].mean(), abs=0.06)


def test_held_out_patients_do_not_move_the_harmonisation():
    x, y, site, _ = sites_cohort(60, [0, 0])
    training = np.arange(120) < 90
    moved = np.where((np.arange(120) < 91)[:, None], x, 50 * x)
    first, second = (fitted(STANDARD, each, y, training, site=site).predict().probability[90] for each in (x, moved))
    assert first == pytest.approx(second, abs=1e-12)


def test_a_site_left_out_is_adapted_from_its_features():
    x, y, site, truth = sites_cohort(200, [0, 0, 0], shift=5)
    model, new = fitted(STANDARD, x, y, site < 2, site=site), site == 2
    assert auc(y[new], model.adapted().predict().probability[new]) > auc(y[new], truth[new]) - 0.04
    assert np.abs(model.predict().probability - truth)[new].mean() > 0.2


def test_a_stored_model_knows_its_sites_and_is_adapted_to_a_new_one(tmp_path, monkeypatch):
    without_report(monkeypatch)
    x, y, site, truth = sites_cohort(150, [-1, 1, 0])
    frame = feature_frame(x, y).assign(centre=np.array(list("ABC"))[site])
    (tmp_path / "quick.yaml").write_text(QUICK)
    trained = train(saved(frame[site < 2], tmp_path), tmp_path / "out", outcome="pcr", recipe=tmp_path / "quick.yaml")
    model, rows = load_model(trained.model_path), frame.to_dict("records")

    seen = predict_row(model, rows[0], synthetic=False)
    geometry = nomogram(model, seen)
    assert geometry.axes[-1].patient.value == "A"
    assert geometry.probability(geometry.patient_total) == pytest.approx(seen.probability)
    for row in (rows[2], rows[0] | {"centre": ""}):
        refused = predict_row(model, row, synthetic=False)
        assert (refused.probability, refused.findings[0].kind) == (None, "new-scanner")

    columns = list(model.feature_columns)
    new = Site(name="C", labels={"centre": "C"})
    adapted = adapted_model(model, new, frame.loc[site == 2, columns].to_numpy(), columns)
    found = np.array([predict_row(adapted, row, synthetic=False).probability for row in rows[2::3]], dtype=float)
    assert np.isnan(found).mean() < 0.03
    assert np.nanmean(np.abs(found - truth[2::3])) < 0.1
    assert predict_row(adapted, rows[0], synthetic=False).probability == seen.probability
