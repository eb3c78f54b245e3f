"""Our statistics against R's, as Testing/references/statistics.R recorded them."""

import json
from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import expit

from rectal_radiomics.models.model import Model, Origin
from rectal_radiomics.models.nomogram import landmarks, nomogram
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.baseline import baseline_table
from rectal_radiomics.training.statistics.calibration import brier, calibration
from rectal_radiomics.training.statistics.classification import classification, kappa, mcnemar, nri, youden_cutoff
from rectal_radiomics.training.statistics.discrimination import auc_bootstrap, auc_interval, compare_auc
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
        assert [icc(readings, kind)[0] for kind in ("agreement", "consistency")] == same(expected)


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
