"""Our statistics against R's, as Testing/references/statistics.R recorded them."""

import json
from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import rankdata

from rectal_radiomics.models.model import Model, Origin
from rectal_radiomics.models.nomogram import landmarks, nomogram
from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import Survival
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.evaluation.site_results import heterogeneity_p
from rectal_radiomics.training.evaluation.survival_results import over_time
from rectal_radiomics.training.statistics.baseline import baseline_table
from rectal_radiomics.training.statistics.calibration import brier, calibration, smooth_calibration
from rectal_radiomics.training.statistics.classification import (
    classification,
    kappa,
    mcnemar,
    nri,
    target_cutoff,
    youden_cutoff,
)
from rectal_radiomics.training.statistics.discrimination import auc, auc_bootstrap, auc_interval, compare_auc
from rectal_radiomics.training.statistics.hazards import proportional_hazards
from rectal_radiomics.training.statistics.logistic import fit_logistic, likelihood_ratio_p
from rectal_radiomics.training.statistics.reliability import icc
from rectal_radiomics.training.statistics.survival import concordance, fit_cox, kaplan_meier, log_rank
from support.reference_cases import CASES, REFERENCES, reference_case

RECORDED = json.loads((REFERENCES / "statistics.json").read_text())
STAGES = ("0", "1", "2")


@pytest.fixture(params=CASES)
def case(request):
    shared = None if request.param == "synthetic" else request.getfixturevalue("shared_data")
    table = reference_case(request.param, shared)
    return {name: table[name].to_numpy() for name in table}, RECORDED[request.param]


def same(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-9)


def ends(estimate):
    return astuple(estimate)[:3]


def predictors(d):
    return np.column_stack([d["a"], d["c"], d["stage"] == 1, d["stage"] == 2])


def standardised(values):
    return (values - values.mean()) / values.std(ddof=1)


def test_auc_delong_and_youden_match_proc(case):
    d, r = case[0], case[1]["discrimination"]
    assert ends(auc_interval(d["y"], d["a"])) == same(r["auc"])
    assert astuple(compare_auc(d["y"], d["a"], d["b"])) == same(r["difference"])
    assert youden_cutoff(d["y"], d["a"]) == same(r["youden"])
    assert ends(auc_bootstrap(d["y"], d["a"]))[1:] == pytest.approx(r["bootstrap"], abs=0.015)


def test_calls_match(case):
    d, r = case[0], case[1]["classification"]
    a, b = d["a"] > np.median(d["a"]), d["b"] > np.median(d["b"])
    shares = classification(d["y"], a)
    for name in ("sensitivity", "specificity", "ppv", "npv"):
        assert ends(getattr(shares, name)) == same(r[name])
    assert mcnemar(d["y"], a, b) == same(r["mcnemar"])
    assert ends(kappa(a, b)) == same(r["kappa"])
    assert ends(nri(d["y"], standardised(d["a"]), standardised(d["b"]))) == same(r["nri"])


def test_logistic_regression_and_calibration_match_glm(case):
    d, r = case[0], case[1]["regression"]
    fit = fit_logistic(predictors(d), d["y"], may_penalise=False)
    assert fit.coefficients == same(r["coefficients"])
    assert np.sqrt(fit.covariance.diagonal()) == same(r["errors"])
    assert fit.log_likelihood == same(r["log_likelihood"])
    staged, empty = (fit_logistic(predictors(d)[:, first:], d["y"]).log_likelihood for first in (2, 4))
    assert likelihood_ratio_p(staged, empty, 2) == same(r["stage_p"])
    p = expit(0.8 * standardised(d["a"]) - 0.5)
    assert ends(calibration(d["y"], p).slope) == same(r["slope"])
    assert ends(calibration(d["y"], p).intercept) == same(r["intercept"])
    assert brier(d["y"], p) == same(r["brier"])


def test_nomogram_points_match_rms(case):
    d, r = case[0], case[1]["nomogram"]
    intercept, a, c, *stages = fit_logistic(predictors(d), d["y"], may_penalise=False).coefficients
    levels = tuple(Level(name=name, coefficient=value) for name, value in zip(STAGES, (0, *stages), strict=True))
    terms = (
        NumberTerm(name="a", label="a", coefficient=a, range=(d["a"].min(), d["a"].max())),
        NumberTerm(name="c", label="c", coefficient=c, range=(d["c"].min(), d["c"].max())),
        CategoryTerm(name="stage", label="stage", levels=levels),
    )
    about = {"name": "m", "title": "m", "outcome": "y", "status": "ready", "origin": Origin(summary="")}
    chart = nomogram(Model(**about, intercept=intercept, terms=terms))
    for axis in chart.axes:
        assert [axis.points(value) for value in landmarks(axis.term)] == same(r[axis.term.name])
    assert [chart.probability(total) for total in r["totals"]] == same(expit(r["logits"]))


def test_icc_matches_psych(case):
    d, r = case[0], case[1]["icc"]
    for raters, expected in r.items():
        readings = np.array([d[rater] for rater in raters])[:, :, None]
        assert icc(readings)[0] == same(expected[0])


def test_baseline_tests_match(case):
    d, r = case[0], case[1]["baseline"]
    variables = [Variable("a", d["a"]), Variable("c", d["c"]), Variable("stage", d["stage"].astype(float), STAGES)]
    for row in baseline_table(variables, d["y"]):
        expected = r[row.variable.name][row.test]
        # Beyond two levels, Fisher's p is simulated.
        assert row.p == (pytest.approx(expected, abs=0.005) if row.test == "Fisher" else same(expected))


@pytest.mark.parametrize("case", ["synthetic", "lung1"], indirect=True)
def test_cox_concordance_and_kaplan_meier_match_survival(case):
    d, r = case[0], case[1]["survival"]
    time, event = d["time"], d["event"]
    fit = fit_cox(predictors(d), time, event)
    assert fit.coefficients == same(r["coefficients"])
    assert np.sqrt(fit.covariance.diagonal()) == same(r["errors"])
    assert ends(concordance(time, event, d["a"])) == same(r["concordance"])
    assert log_rank(time, event, d["stage"]) == same(r["log_rank"])
    curve = kaplan_meier(time, event)
    steps = np.searchsorted(curve.times, r["times"], side="right") - 1
    assert curve.at(r["times"]) == same(r["survival"])
    assert [*curve.low[steps], *curve.high[steps]] == same(r["low"] + r["high"])


def test_the_auc_within_sites_and_its_heterogeneity_match_survival_and_metafor(case):
    d, r = case[0], case[1]["within_sites"]
    area = auc(d["y"], d["a"], sites=d["stage"])
    assert area == same(r["auc"])
    scored = Scored(d["y"] == 1, d["a"], d["a"], np.ones(len(d["a"])))
    assert heterogeneity_p([scored.among(d["stage"] == site) for site in range(3)], area) == same(r["heterogeneity"])


def test_target_cutoffs_match_proc(case):
    d, r = case[0], case[1]["targets"]
    lowest, span = d["a"].min() - np.ptp(d["a"]), 3 * np.ptp(d["a"])  # to make probabilities of the values
    for measure, expected in r.items():
        cutoff = target_cutoff(d["y"], (d["a"] - lowest) / span, measure, 0.8) * span + lowest
        if isinstance(expected, str):  # R's is infinite where only calling everyone alike reaches the target
            assert np.all((d["a"] >= cutoff) == (expected == "-Inf"))
        else:
            assert cutoff == same(expected)


def test_the_smooth_calibration_curve_and_its_band_match_rms_splines(case):
    d, r = case[0], case[1]["smooth_calibration"]
    curve = smooth_calibration(d["y"], expit(0.8 * standardised(rankdata(d["a"])) - 0.5))
    for name, at in (("first", 0), ("last", -1)):
        assert [curve.observed[at], curve.low[at], curve.high[at]] == same(r[name])


@pytest.mark.parametrize("case", ["synthetic", "lung1"], indirect=True)
def test_proportional_hazards_and_figures_over_time_match_survival_and_riskregression(case):
    d, r = case[0], case[1]["over_time"]
    time, died = d["time"].astype(float), d["event"] == 1
    tests = proportional_hazards(np.split(predictors(d), [1, 2], axis=1), time, died)
    assert [test.chi_square for test in tests] == same(r["hazards"])
    assert [test.p for test in tests] == same(r["hazards_p"])

    alive = expit(-standardised(d["a"]))[None]
    survival = Survival(1, time, died, Predictions(alive, alive), None, (), at_years=dict.fromkeys(r["times"], alive))
    assert [scored.auc.value for scored in over_time(survival).values()] == same(r["auc"])
    assert [scored.brier for scored in over_time(survival).values()] == same(r["brier"])
    assert concordance(time, died, d["a"], sites=d["stage"]).value == same(r["concordance_within"])
    assert log_rank(time, died, d["a"] > np.median(d["a"]), sites=d["stage"]) == same(r["log_rank_within"])
