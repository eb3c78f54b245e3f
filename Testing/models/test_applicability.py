"""When a model withholds its probability: its evidence, settings, sites and domain."""

import math

import pytest

from rectal_radiomics.models.evidence import Evidence
from rectal_radiomics.models.later_scanners import with_later_scanners
from rectal_radiomics.models.nomogram import nomogram
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.tables.settings import SETTINGS_COLUMN, recorded_settings
from support.example_models import MEAN, ROW, made_up_model

FAILED = Evidence(kind="cross-validation", patients=80, events=20, beats_chance=False, more_patients=1200)
PASSED = Evidence(kind="external", patients=300, events=90, beats_chance=True)
SITES = [{"name": "A", "labels": {"scanner": "A"}}]
DOMAIN = {"inputs": [{"column": MEAN, "median": 100, "below": 10, "above": 20, "noise": 1}], "limit": 3}


def predicted(model, row=ROW, **options):
    return predict_row(model, row, synthetic=False, **options)


def test_status_follows_the_latest_evidence():
    unproven = made_up_model().with_evidence(FAILED)
    assert (unproven.status, unproven.with_evidence(PASSED).status) == ("unproven", "ready")
    assert made_up_model(status="demonstration").with_evidence(PASSED).status == "demonstration"


def test_an_unproven_model_gives_a_probability_only_when_asked_and_marks_it():
    model = made_up_model().with_evidence(FAILED)
    assert predicted(model, accept={"unproven"}).probability is None
    assert "1,200 more patients" in predicted(model).obstacles[0]
    asked = predicted(model, unproven=True)
    assert (asked.probability, asked.unproven) == (predicted(made_up_model()).probability, True)


def test_other_settings_cannot_be_accepted():
    model = made_up_model(settings=recorded_settings({SETTINGS_COLUMN: "{'binWidth': 25}"}))
    assert predicted(model, ROW | {SETTINGS_COLUMN: "{'label': 2}"}).probability is not None
    other = predicted(model, ROW | {SETTINGS_COLUMN: "{'binWidth': 5}"}, accept={"other-settings"}, despite_doubts=True)
    assert "binWidth 5 in place of 25" in other.obstacles[0]


@pytest.mark.parametrize(("change", "kind"), [({"scanner": "B"}, "new-scanner"), ({MEAN: 60.0}, "outside-domain")])
def test_a_new_scanner_or_an_unlike_patient_gets_a_probability_only_once_accepted(change, kind):
    model, row = made_up_model(sites=SITES, domain=DOMAIN), ROW | {"scanner": "A"}
    assert predicted(model, row).findings == ()
    refused, accepted = predicted(model, row | change), predicted(model, row | change, accept={kind})
    assert (refused.probability, [finding.kind for finding in refused.findings]) == (None, [kind])
    assert nomogram(model, refused).patient_total is None
    assert accepted.probability is not None and accepted.doubted


def test_a_restaging_on_an_unseen_scanner_is_noticed_where_the_model_needs_that_visit():
    model, row = made_up_model(sites=SITES), ROW | {"scanner": "A", "post_scanner": "B"}
    assert [finding.kind for finding in predicted(model, row).findings] == ["new-scanner"]
    assert predicted(model, ROW | {"scanner": "A", "mid_scanner": "B"}).findings == ()
    assert predicted(with_later_scanners(model, [row], ["A"]), row).findings == ()


def test_the_interval_adds_what_was_learnt_and_an_unknown_sites_variance():
    # As in test_prediction: the logit is -0.692453, and the coefficients give a variance of 0.137075.
    model = made_up_model(sites=SITES, residual_variance=0.5, site_offsets={"A": 0.3}, site_variance=0.25)
    for site, logit, variance in (("A", -0.392453, 0.637075), ("", -0.692453, 0.887075)):
        expected = [1 / (1 + math.exp(z * math.sqrt(variance) - logit)) for z in (1.96, -1.96)]
        assert predicted(model, site=site).interval == pytest.approx(expected, abs=1e-5)
