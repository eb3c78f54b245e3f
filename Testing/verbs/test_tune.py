"""tune and validate: stored models on a new cohort."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score

from rectal_radiomics import InputError, predict, tune, validate
from rectal_radiomics.cli.main import main
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.models.store import load_model, save_model
from support.example_models import CONTRAST, MEAN, made_up_model
from support.study_tables import saved, without_report

without_report = pytest.fixture(without_report)


def cohort(truth=lambda logit, age: logit, patients=400):
    """Patients whose outcomes follow the made-up model's logit, changed by ``truth``; and its probabilities."""
    random = np.random.default_rng(1)
    mean, contrast, age = (random.normal(*moments, patients) for moments in ((100, 25), (6, 4), (60, 11)))
    cea, stage = np.exp(random.normal(1, 1, patients)), random.integers(0, 3, patients)
    score = -0.2 + 0.5 * (mean - 100) / 20 - 0.3 * (contrast - 6) / 4
    logit = 2 + 1.5 * score - 0.03 * age - 0.5 * np.log(cea) + np.array([0, -0.7, -1.6])[stage]
    outcome = random.random(patients) < expit(truth(logit, age))
    columns = {"patient": range(patients), MEAN: mean, CONTRAST: contrast, "age": age, "cea": cea, "cT": stage + 2}
    return pd.DataFrame(columns | {"y": outcome}), expit(logit)


@pytest.fixture
def run(tmp_path, without_report):
    def apply(verb, frame, model=None, out="out", **options):
        save_model(model or made_up_model(), tmp_path / "stored.json")
        return verb(tmp_path / "stored.json", saved(frame, tmp_path), tmp_path / out, **{"outcome": "y"} | options)

    return apply


def test_validation_scores_the_model_as_it_is_and_lists_whom_it_cannot(run):
    frame, expected = cohort()
    frame.loc[0, "cT"], frame.loc[1, "age"] = 1, np.nan
    metrics = run(validate, frame).metrics
    assert metrics["auc"] == pytest.approx(roc_auc_score(frame["y"][2:], expected[2:]))
    assert metrics["brier"] == pytest.approx(brier_score_loss(frame["y"][2:], expected[2:]))
    assert sorted(patient for group in metrics["excluded"] for patient in group["patients"]) == ["0", "1"]


@pytest.mark.parametrize(
    ("truth", "update", "degrees"),
    [
        (lambda logit, age: logit, "original model", [6]),
        (lambda logit, age: logit + 1.2, "new intercept", [6, 5]),
        (lambda logit, age: 0.35 * logit, "new intercept and slope", [6, 5, 4]),
        (lambda logit, age: logit + 0.12 * (age - 60), "full refit", [6, 5, 4]),
    ],
)
def test_closed_testing_makes_the_least_change_that_is_needed(run, tmp_path, truth, update, degrees):
    frame, original = cohort(truth)
    tuned = run(tune, frame)
    assert tuned.metrics["tuning"]["update"] == update
    assert [test["degrees_of_freedom"] for test in tuned.metrics["tuning"]["tests"]] == degrees
    predict(tmp_path / "features.csv", tuned.model_path, tmp_path / "again", pages=False)
    in_run, again = (pd.read_csv(tmp_path / name / "predictions.csv")["probability"] for name in ("out", "again"))
    assert again.tolist() == pytest.approx(in_run.tolist(), abs=1e-6)
    if update == "original model":
        assert in_run.tolist() == pytest.approx(original)
    else:
        assert in_run.mean() == pytest.approx(frame["y"].mean())
        assert tuned.metrics["brier"] < brier_score_loss(frame["y"], original)


def test_the_first_test_matches_statsmodels(run):
    from statsmodels.formula.api import logit

    frame, original = cohort(lambda logit, age: logit + 1.2)
    columns = frame.assign(y=frame["y"] * 1, score=0.025 * frame[MEAN] - 0.075 * frame[CONTRAST])
    refit = logit("y ~ score + age + np.log(cea) + C(cT)", columns).fit(disp=False).llf
    as_stored = np.log(np.where(frame["y"], original, 1 - original)).sum()
    assert run(tune, frame).metrics["tuning"]["tests"][0]["chi_square"] == pytest.approx(2 * (refit - as_stored))


@pytest.mark.parametrize("name", ["survival", "response", "response-reference", "perineural"])
def test_tuning_completes_a_published_model(run, tmp_path, name):
    published, random = load_model(name), np.random.default_rng(0)
    columns = list(published.feature_columns)
    frame = pd.DataFrame(random.normal(50, 9, (90, len(columns))), columns=columns).assign(patient=range(90))
    frame.iloc[:3, 0] = np.nan
    for term in published.clinical_terms:
        choices = [level.name for level in term.levels[:3]] if term.kind == "category" else None
        frame[term.name] = random.choice(choices, 90) if choices else random.uniform(*term.limits, 90)
    with pytest.raises(InputError, match="tune"):
        run(validate, frame.assign(y=[0, 1] * 45), published)
    tuned = run(tune, frame.assign(y=[0, 1] * 45), published, event="1")
    model = load_model(tuned.model_path)
    assert (model.status, model.extraction) == ("unproven", published.extraction)  # the outcome is noise
    assert "the intercept" in tuned.metrics["tuning"]["supplied"]
    assert tuned.metrics["auc"] < 0.7
    assert all(len(term.levels) <= 3 for term in model.terms if term.kind == "category")
    save_model(model.model_copy(update={"status": "ready"}), tmp_path / "trusted.json")
    predict(tmp_path / "features.csv", tmp_path / "trusted.json", tmp_path / "again", pages=False)
    in_run, again = (
        pd.read_csv(tmp_path / name / "predictions.csv").dropna(subset="probability") for name in ("out", "again")
    )
    assert again["probability"].tolist() == pytest.approx(in_run["probability"].tolist(), abs=1e-6)
    assert in_run["probability"].mean() == pytest.approx(in_run["outcome"].mean())


def test_a_stage_that_the_paper_lacked_is_fitted_rather_than_its_patients_dropped(run):
    published = load_model("perineural")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 13)), columns=list(published.feature_columns))
    tuned = run(tune, frame.assign(y=[0, 1] * 30, mT=[2, 3, 4] * 20), published)
    assert tuned.metrics["patients"] == 60
    assert [level.name for level in load_model(tuned.model_path).clinical_terms[0].levels] == ["T1-2", "T3", "T4"]


def test_synthetic_origin_is_never_lost(run):
    frame = cohort(patients=80)[0]
    demonstration = load_model(run(tune, frame.assign(synthetic="yes")).model_path)
    assert demonstration.status == "demonstration"
    for verb in (tune, validate):
        with pytest.raises(InputError, match="synthetic patients"):
            run(verb, frame, demonstration, out="again")


def test_an_outcome_coded_backwards_is_refused(run):
    with pytest.raises(InputError, match="coded the other way"):
        run(tune, cohort(lambda logit, age: -logit, 150)[0], event="true")


@pytest.mark.parametrize(
    ("horizon", "column", "cells", "event", "message"),
    [
        (None, "sphincter_preserved", [0, 1], (), "Is it the same"),
        (None, "LNM", [0, 1], (), "name the column that does"),
        (None, "pcr", ["no", "yes"], "no", "name the other value"),
        (5, "vital_status", ["dead", "alive"], "dead", "--time"),
        (5, "status_5y", ["dead", "alive"], "dead", "value for the survivors"),
        (5, "dead_5y", [0, 1], "1", "value for the survivors"),
        (5, "alive_3y", [0, 1], (), "another time"),
    ],
)
def test_tuning_cannot_change_what_a_model_means(run, horizon, column, cells, event, message):
    model = made_up_model(horizon_years=5, outcome="5-year survival") if horizon else made_up_model()
    with pytest.raises(InputError, match=message):
        run(tune, cohort(patients=60)[0].assign(**{column: cells * 30}), model, outcome=column, event=event)


def test_another_hospitals_names_and_units_are_declared_once(run, tmp_path):
    frame, expected = cohort(patients=80)
    frame = frame.assign(Alter=12 * frame["age"], ypT0N0=frame["y"]).drop(columns=["age", "y"])
    lines = ['"Alter".name = "age"', '"Alter".unit = "months"', '"ypT0N0".name = "pathological complete response"']
    (tmp_path / "features.columns.toml").write_text("\n".join(lines))
    validated = run(validate, frame, outcome="ypT0N0")
    assert validated.frame["probability"].tolist() == pytest.approx(expected)
    assert "Alter: read as age, number in months" in validated.summary


def test_tuning_keeps_patients_with_gaps(run):
    frame = cohort(patients=120)[0]
    frame.loc[:9, "age"], frame.loc[10:19, "cT"] = np.nan, np.nan
    assert run(tune, frame).metrics["patients"] == 120


@pytest.mark.parametrize("verb", [tune, validate])
def test_another_protocols_features_and_missing_columns_are_refused(run, verb):
    frame, model = cohort(patients=60)[0], made_up_model(extraction=load_protocol("delta").extraction)
    with pytest.raises(InputError, match="another protocol"):
        run(verb, frame.assign(extraction_protocol="standard@0123456789"), model)
    with pytest.raises(InputError, match="no column 'cea'"):
        run(verb, frame.drop(columns="cea"))


def test_the_commands_write_reports_and_never_over_their_model(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("rectal_radiomics.verbs.study_files.write_pack", lambda *given, **options: None)
    save_model(made_up_model(), tmp_path / "stored.json")
    table, tuned = str(saved(cohort(patients=80)[0], tmp_path)), str(tmp_path / "tuned")
    assert main(["tune", str(tmp_path / "stored.json"), table, "--outcome", "y", "--out", tuned]) == 0
    assert main(["validate", tuned, table, "--outcome", "y", "--out", tuned]) == 2
    assert main(["validate", tuned, table, "--outcome", "y", "--out", str(tmp_path / "again")]) == 2
    assert "was trained or tuned on" in capsys.readouterr().err
    assert main(["validate", str(tmp_path / "stored.json"), table, "--outcome", "y", "--out", str(tmp_path)]) == 0
    assert load_model(tmp_path).evidence[0].kind == "external"


def test_a_refit_is_shrunk_toward_the_recalibrated_model(run):
    from statsmodels.formula.api import logit

    frame, original = cohort(lambda logit, age: logit + 0.12 * (age - 60), 150)
    tuned = run(tune, frame)
    frame = frame.assign(y=frame["y"].astype(int), stored=np.log(original / (1 - original)))
    frame["score"] = 0.5 * frame[MEAN] / 20 - 0.3 * frame[CONTRAST] / 4
    refit = logit("y ~ score + age + np.log(cea) + C(cT)", frame).fit(disp=0)
    recalibrated = logit("y ~ stored", frame).fit(disp=0)
    start, kept = -0.03 * recalibrated.params["stored"], 1 - 4 / (2 * (refit.llf - recalibrated.llf))
    (age,) = (term for term in load_model(tuned.model_path).terms if term.name == "age")
    assert age.coefficient == pytest.approx(start + kept * (refit.params["age"] - start))
