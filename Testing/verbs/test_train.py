"""train, from a table to a model that predict can use."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rectal_radiomics import InputError, predict, train
from rectal_radiomics.cli.main import main
from rectal_radiomics.cohort.record import protocol_stamp
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.models.store import load_model
from rectal_radiomics.training.data.joining import Source, read_source
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.study_data import Choices, read_study_data
from rectal_radiomics.training.evaluation.comparators import plan_comparators
from rectal_radiomics.training.fitting.learner import Learner
from rectal_radiomics.training.fitting.recipe import load_recipe, shipped_recipes
from rectal_radiomics.training.fitting.training import Training
from support.study_tables import (
    clinic,
    feature_frame,
    recipe_file,
    saved,
    simulated,
    with_quick_recipes,
    without_report,
)

without_report = pytest.fixture(without_report)


@pytest.fixture
def run(tmp_path, without_report, monkeypatch):
    with_quick_recipes(monkeypatch, folds=4)

    def train_on(frame, **options):
        options = {"outcome": "pcr", "recipe": recipe_file(tmp_path)} | options
        return train(saved(frame, tmp_path), tmp_path / "out", **options)

    return train_on


def probabilities(path, column="probability"):
    return pd.read_csv(path.with_name("predictions.csv"), index_col="patient")[column]


def excluded(study):
    return {group["reason"]: group["patients"] for group in study.metrics["excluded"]}


def test_the_command_writes_a_model_its_metrics_and_a_report(tmp_path, monkeypatch):
    monkeypatch.setattr("rectal_radiomics.verbs.study_files.write_pack", lambda *given, **options: None)
    frame = clinic().assign(second_cT=lambda table: table["cT"].str[-1])
    options = ["--clinical", "cT,cea", "--split", "random", "--subgroups", "cT", "--agreement", "cT=second_cT"]
    table, recipe = str(saved(frame, tmp_path)), str(recipe_file(tmp_path))
    assert main(["train", table, "--outcome", "PCR", "--recipe", recipe, "--out", str(tmp_path), *options]) == 0
    metrics, model = json.loads((tmp_path / "metrics.json").read_text()), load_model(tmp_path)
    assert 0.8 < metrics["auc"] == model.origin.auc < metrics["models"][0]["apparent_auc"]
    assert [entry["role"] for entry in metrics["models"]] == ["combined", "signature", "clinical", "short"]
    assert (model.status, [term.name for term in model.terms]) == ("ready", ["rad_score", "cT", "cea"])
    assert f"{metrics['auc']:.2f}" in (tmp_path / "report.html").read_text()
    assert "P000" not in (tmp_path / "model.json").read_text()


@pytest.mark.parametrize("recipe", ["standard", "nodes", "perineural"])
def test_the_saved_model_gives_the_runs_probabilities(run, tmp_path, recipe):
    frame = clinic()
    for column in (2, 3, 4):
        frame.iloc[column::7, column] = np.nan
    trained = run(frame, clinical="cT,cea,sex", recipe=recipe)
    predict(tmp_path / "features.csv", trained.model_path, tmp_path / "again", pages=False)
    again = probabilities(tmp_path / "again" / "model.json")
    assert again.tolist() == pytest.approx(probabilities(trained.model_path).tolist(), abs=1e-6)


def test_other_held_out_patients_cannot_move_a_held_out_probability(tmp_path):
    frame = clinic()
    source, recipe = Source(saved(frame, tmp_path)), load_recipe("nodes")
    data = read_study_data(read_source(source, []), source, Endpoint("pcr"), Choices(["cT", "cea"]), recipe)
    training = Training(data.sample.y, 1.0 * (np.arange(80) >= 20))
    changed = replace(data, x=np.vstack([data.x[:1], 100 * data.x[1:20], data.x[20:]]))
    flipped = replace(training, y=np.where(training.rows, training.y, 1 - training.y))
    for method in (recipe, load_recipe("standard")):
        plans = [plan_comparators(data, method)[0].plan]
        first = Learner(data, method, 0).fit(plans, training)[0].predict()
        second = Learner(changed, method, 0).fit(plans, flipped)[0].predict()
        assert (first.probability[0], first.cutoff[0]) == pytest.approx((second.probability[0], second.cutoff[0]))


def test_a_comma_in_brackets_does_not_split_a_columns_name(run):
    name = "pCR (1 yes, 0 no)"
    assert run(clinic().rename(columns={"pcr": name}), outcome=name).metrics["patients"] == 80


def test_a_seed_fixes_the_result_whatever_the_order_of_rows(run):
    first = run(clinic()).metrics["auc"]
    assert run(clinic().iloc[::-1]).metrics["auc"] == pytest.approx(first)
    assert run(clinic(), seed=1).metrics["auc"] != pytest.approx(first)


@pytest.mark.parametrize("recipe", sorted(set(shipped_recipes()) - {"survival", "standard", "cox"}))
def test_selection_among_noise_does_not_leak(run, recipe):
    metrics = run(feature_frame(*simulated("independent", 100, 400, seed=2, strength=0)), recipe=recipe).metrics
    assert 0.35 < metrics["auc"] < 0.65


def test_a_patients_repeated_rows_cannot_vouch_for_each_other(run):
    frame = feature_frame(*simulated("independent", 70, 200, seed=3, strength=0))
    metrics = run(pd.concat([frame] * 3)).metrics
    assert metrics["patients"] == 70
    assert metrics["auc"] < 0.65
    assert metrics["brier"] < 0.25


def test_constant_features_give_a_verdict_and_the_share_of_events(run):
    frame = clinic().assign(centre="A")
    frame.iloc[:, 2:14] = 1.5
    trained = run(frame, clinical="centre")
    assert trained.metrics["auc"] == 0.5
    assert probabilities(trained.model_path).tolist() == pytest.approx([frame["pcr"].mean()] * 80)
    assert "'centre' is the same for every patient" in trained.summary


@pytest.mark.parametrize("recipe", ["standard", "nodes"])
def test_separation_gives_moderate_odds_ratios_and_a_warning(run, recipe):
    frame = clinic(50).assign(cT=lambda table: np.where(table["pcr"], "T1", "T3"))
    trained = run(frame, clinical="cT", recipe=recipe)
    assert -6 < load_model(trained.model_path).clinical_terms[0].levels[1].coefficient < -1
    assert "'cT' alone tells nearly every patient's outcome" in trained.summary


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"pcr": [1] * 4 + [0] * 76}, {}, "Too few events: 4 patients"),
        ({}, {"clinical": "pcr"}, "cannot also predict"),
        ({}, {"clinical": "patient"}, "cannot also predict"),
        ({}, {"clinical": "agee"}, "no column 'agee'.*age"),
        ({}, {"features": "post_*"}, "matches 'post_"),
        ({}, {"subgroups": "age", "clinical": "age"}, "does not divide"),
        ({"patient": ["P1"] * 80}, {}, "rows of P1 differ"),
        ({"death": [0, 1] * 40}, {"outcome": "death", "recipe": "survival"}, "--time"),
    ],
)
def test_refusals(run, change, options, message):
    with pytest.raises(InputError, match=message):
        run(clinic().assign(**change), **options)


def test_a_missing_image_excludes_but_a_responder_stays(run):
    x, y = simulated("independent", 80, 6, seed=0)
    volume = np.where(y, 0.3, 5) * np.exp(np.random.default_rng(0).normal(0, 0.5, 80))
    frame = feature_frame(x + np.log(volume)[:, None], y, "post_tumour_t2w").assign(post_tumour_volume_ml=volume)
    frame = frame.assign(extracted_from="post_tumour_t2w", extraction_protocol=stamp("standard"), cT="T3")
    responders, unscanned = frame.index[y == 1][:8], frame.index[y == 0][:3]
    frame.iloc[[*responders, *unscanned], 2:8] = np.nan
    frame.loc[responders, "post_tumour_volume_ml"], frame.loc[unscanned, "extracted_from"] = 0, "pre_tumour_t2w"
    trained = run(frame)
    assert list(excluded(trained).values()) == [frame["patient"][unscanned].tolist()]
    assert probabilities(trained.model_path, "held_out_probability")[frame["patient"][responders]].min() > 0.8
    assert "volume" in [entry["role"] for entry in trained.metrics["models"]]


def test_an_untreated_tumour_without_features_is_no_responder(run):
    frame = clinic()
    frame.iloc[0, 3:14] = np.nan
    assert list(excluded(run(frame)).values()) == [["P000"]]


def test_exclusions_that_follow_the_outcome_are_pointed_out(run):
    frame = clinic()
    frame.loc[frame.index[frame["pcr"] == 1][:10], frame.columns[2:14]] = np.nan
    assert "will run too low" in run(frame).summary


def test_an_image_that_many_lack_is_dropped_rather_than_the_patients(run):
    frame = clinic().assign(pre_tumour_adc_original_firstorder_Mean=[*range(30), *[np.nan] * 50])
    frame["extracted_from"] = ["pre_tumour_t2w pre_tumour_adc"] * 30 + ["pre_tumour_t2w"] * 50
    trained = run(frame)
    assert trained.metrics["patients"] == 80
    assert "pre_tumour_adc (50)" in trained.summary


def stamp(name):
    return protocol_stamp(name, load_protocol(name).extraction)


def test_the_model_remembers_its_protocol_and_its_synthetic_origin(run):
    frame = clinic().assign(extraction_protocol=stamp("delta"), synthetic=["yes"] + ["no"] * 79)
    model = load_model(run(frame).model_path)
    assert (model.status, model.extraction) == ("demonstration", load_protocol("delta").extraction)
    with pytest.raises(InputError, match="made under 'delta', not 'nodes'"):
        run(frame, protocol="nodes")
    assert load_model(run(frame, protocol="nodes", features="*").model_path).protocol == "delta"
    with pytest.raises(InputError, match="record is no longer beside it"):
        run(frame.assign(extraction_protocol="mine@0123456789"))


def test_outcomes_are_joined_exactly_by_id(run, tmp_path):
    frame = clinic()
    whole = run(frame.iloc[1:], clinical="age").metrics["auc"]
    sheet = frame[["patient", "pcr", "age"]].replace("P000", "p000").sample(frac=1, random_state=0)
    features = frame.drop(columns=["pcr", "age"]).assign(patient=frame["patient"] + "_mask")
    options = {"clinical": "age", "id_pattern": r"P\d+"}
    joined = run(features, join=saved(sheet, tmp_path, "outcomes.csv"), **options)
    assert joined.metrics["auc"] == whole
    assert (excluded(joined), joined.metrics["unmatched"]) == ({"had no row in the joined table": ["P000"]}, ["p000"])
    twice = pd.concat([sheet, frame[["patient", "pcr", "age"]][5:6].assign(age=20)])
    with pytest.raises(InputError, match=r"repeats P005 in rows \d+ and 82"):
        run(features, join=saved(twice, tmp_path, "outcomes.csv"), **options)


def test_five_year_survival_allows_for_censoring(run):
    random, frame = np.random.default_rng(0), clinic(400, features=4)
    rate = 0.1 * np.exp(np.random.default_rng(1).normal(0, 0.8, 400))
    life, lost = random.exponential(1 / rate), random.uniform(0, 9, 400)
    frame = frame.assign(months=12 * np.minimum(life, lost), death=life < lost, pre_tumour_t2w_a_b_Risk=np.log(rate))
    trained = run(frame, outcome="death", time="months")
    censored = frame["patient"][~frame["death"] & (frame["months"] < 60)].tolist()
    assert list(excluded(trained).values()) == [censored]
    assert trained.metrics["c_index"] > 0.62
    # Those whose outcome is known are far more often dead than the cohort is.
    known = pd.read_csv(trained.model_path.with_name("predictions.csv"))
    assert known["outcome"].mean() + 0.07 < known["probability"].mean() == pytest.approx(np.mean(life > 5), abs=0.06)


def test_the_icc_filter_uses_a_second_reading(run, tmp_path):
    frame = clinic()
    again = frame[:30].copy()
    again.iloc[:, 2:4] = again.iloc[::-1, 2:4].to_numpy()
    unstable = set(frame.columns[2:4])
    assert unstable & set(load_model(run(frame, recipe="perineural").model_path).feature_columns)
    filtered = run(frame, recipe="perineural", retest=[saved(again, tmp_path, "again.csv")])
    assert not unstable & set(load_model(filtered.model_path).feature_columns)


def test_delta_compares_ten_models_for_each_outcome(run, tmp_path, monkeypatch):
    with_quick_recipes(monkeypatch, folds=2)
    frame = clinic(60, features=4).assign(mrTRG=[1, 2, 3, 4] * 15, good=[0, 1, 1] * 20)
    blocks = [f"{visit}_{region}" for visit in ("pre", "post", "delta") for region in ("tumour", "mesorectum")]
    for block, values in zip(blocks, np.random.default_rng(0).normal(size=(6, 60)), strict=True):
        frame[f"{block}_t2w_original_firstorder_Mean"] = values
    trained = run(frame, outcome="pcr,good", clinical="mrTRG", recipe="delta")
    compared = pd.read_csv(tmp_path / "out" / "comparison.csv")
    assert compared[~compared["name"].isin(["Combined", "The papers' way"])].groupby("outcome").size().tolist() == [
        10,
        10,
    ]
    assert not any(column.startswith("post_") for column in load_model(trained.model_path).feature_columns)
    assert trained.others[0].model_path == tmp_path / "out" / "good" / "model.json"


def test_features_under_retyped_names_are_not_dropped_unnoticed(run):
    with pytest.raises(InputError, match="not spelt as pyradiomics"):
        run(clinic().rename(columns=str.upper), clinical="age")
