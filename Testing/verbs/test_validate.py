"""A trained model at another hospital: its own patients, new scanners, rivals, and survival."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from rectal_radiomics import InputError, predict, train, tune, validate
from rectal_radiomics.models.store import load_model
from support.study_tables import without_report

without_report = pytest.fixture(without_report, autouse=True)

FEATURES = [f"pre_tumour_t2w_original_glcm_F{index}" for index in range(10)]
RECIPE = "steps: [{step: scale}, {step: logistic}]\nvalidation: {folds: 3, repeats: 1}\n"


def hospital(seed, patients, scanner="A", shift=0.0, hazard=1.0):
    """The outcome follows the first two features and age. A scanner moves the features, and not the outcome."""
    random = np.random.default_rng(seed)
    x, age = random.normal(size=(patients, 10)), random.normal(62, 10, patients).round()
    risk = 1.3 * x[:, 0] + x[:, 1] + 0.04 * (age - 62)
    life, lost = random.exponential(8 * np.exp(-0.7 * risk) / hazard), random.uniform(2, 10, patients)
    frame = pd.DataFrame((20 + shift + x * (1 + shift / 5)).round(4), columns=FEATURES)
    return frame.assign(
        patient=[f"{seed}-{row}" for row in range(patients)],
        scanner=scanner,
        age=age,
        pre_tumour_volume_ml=random.lognormal(3, 0.5, patients).round(2),
        pcr=(random.random(patients) < expit(risk)).astype(int),
        death=(life < lost).astype(int),
        os_years=np.minimum(life, lost).round(3) + 0.001,
        truth=expit(risk),
    )


def trained(folder, recipe, **options):
    (folder / "recipe.yaml").write_text(recipe)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rectal_radiomics.verbs.study_files.write_report", lambda *arguments: None)
        study = train(hospital(0, 250), folder / "model", clinical="age", recipe=folder / "recipe.yaml", **options)
    return load_model(study.model_path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("logistic"), RECIPE, outcome="pcr")


@pytest.fixture(scope="module")
def cox(tmp_path_factory):
    recipe = RECIPE.replace("logistic", "lasso, loss: cox, folds: 3") + "horizon_years: 5\ncombination: {model: cox}\n"
    return trained(tmp_path_factory.mktemp("cox"), recipe, outcome="death", time="os_years")


def given(model, frame, folder):
    return predict(frame, model, folder / "scores", pages=False).frame["probability"]


def test_training_patients_are_left_out_one_by_one_whatever_their_ids(model, tmp_path):
    own, fresh = hospital(0, 250)[::-5].round(3), hospital(1, 80)
    mixed = pd.concat([own.assign(patient=[f"anon{row}" for row in range(50)]), fresh])
    study = validate(model, mixed, tmp_path, outcome="pcr")
    assert study.frame["patient"].tolist() == fresh["patient"].tolist()
    assert [(group.reason, len(group.patients)) for group in study.exclusions] == [
        ("had been used to make the model", 50)
    ]
    assert "0-17" not in model.model_dump_json()


def test_a_new_scanner_is_scored_as_it_is_and_adapted_beside_the_rivals(model, tmp_path):
    frame = pd.concat([hospital(2, 150, "B", shift=2), hospital(3, 150, "C")])
    study = validate(model, frame, tmp_path, outcome="pcr")
    models = {entry["role"]: entry for entry in study.metrics["models"]}
    assert list(models) == ["stored", "adapted", "clinical", "volume"]
    best = np.mean((frame["truth"] - frame["pcr"]) ** 2)
    assert models["adapted"]["brier"] < best + 0.02 < models["stored"]["brier"] - 0.05
    assert models["clinical"]["auc"] == pytest.approx(roc_auc_score(frame["pcr"], frame["age"]), abs=0.01)
    # Only the scanner at which it held as it is may now be used.
    copy = load_model(study.model_path)
    assert ([site.name for site in copy.sites], copy.evidence[-1].kind) == (["A", "C"], "external")
    assert copy.terms == model.terms


def test_scans_without_outcomes_adapt_a_model(model, tmp_path):
    scans, fresh = hospital(4, 60, "B", shift=2).drop(columns="pcr"), hospital(5, 100, "B", shift=2)
    assert given(model, fresh, tmp_path).isna().all()
    adapted = tune(model, scans, tmp_path / "adapted")
    assert (adapted.sites, adapted.status) == ({"B": 60}, "ready")
    assert (given(adapted.model_path, fresh, tmp_path) - fresh["truth"]).abs().mean() < 0.08
    at_home = hospital(6, 20)
    assert given(adapted.model_path, at_home, tmp_path).equals(given(model, at_home, tmp_path))
    with pytest.raises(InputError, match="B has 10"):
        tune(model, scans[:10], tmp_path / "few")
    with pytest.raises(InputError, match="names no scanner"):
        tune(model, scans.drop(columns="scanner"), tmp_path / "unnamed")


def test_tuning_with_outcomes_adapts_first(model, tmp_path):
    local, fresh = hospital(7, 150, "B", shift=3), hospital(8, 100, "B", shift=3)
    tuned = tune(model, local, tmp_path / "tuned", outcome="pcr")
    found = given(tuned.model_path, fresh, tmp_path)
    assert found.count() >= 95
    assert (found - fresh["truth"]).abs().mean() < 0.08
    assert (load_model(tuned.model_path).outcome, load_model(tuned.model_path).moment) == (model.outcome, model.moment)


def test_features_made_with_other_settings_are_refused(model, tmp_path):
    frame = hospital(9, 60).assign(diagnostics_Configuration_Settings="{'binWidth': 5}")
    with pytest.raises(InputError, match="binWidth 5 in place of 25"):
        validate(model.model_copy(update={"settings": {"binWidth": "25"}}), frame, tmp_path, outcome="pcr")


def test_a_cox_model_is_validated_on_times(cox, tmp_path):
    study = validate(cox, hospital(10, 200), tmp_path, outcome="death", time="os_years")
    assert study.metrics["c_index"] > 0.7
    with pytest.raises(InputError, match="--time"):
        validate(cox, hospital(10, 200).assign(alive_5y=[0, 1] * 100), tmp_path, outcome="alive_5y")


@pytest.mark.parametrize(("hazard", "update"), [(1, "original model"), (2.5, "new baseline hazard")])
def test_a_cox_model_gets_a_new_baseline_only_where_it_needs_one(cox, tmp_path, hazard, update):
    tuned = tune(cox, hospital(11, 200, hazard=hazard), tmp_path / "tuned", outcome="death", time="os_years")
    assert tuned.metrics["tuning"]["update"] == update
    fresh = hospital(12, 100)
    alive = np.exp(-5 * hazard / 8 * (fresh["truth"] / (1 - fresh["truth"])) ** 0.7)
    assert (given(tuned.model_path, fresh, tmp_path) - alive).abs().mean() < 0.07


def test_a_training_patient_is_known_by_their_images_under_a_new_id_and_contour(tmp_path):
    (tmp_path / "recipe.yaml").write_text(RECIPE)
    ours = hospital(0, 60).assign(image_digests=[f"a{row:011} b{row:011}" for row in range(60)])
    model = train(ours, tmp_path / "model", outcome="pcr", recipe=tmp_path / "recipe.yaml").model_path
    theirs = hospital(1, 40).assign(image_digests=[f"c{row:011}" for row in range(40)])
    theirs.loc[3, "image_digests"] = f"b{17:011}"
    (left_out,) = validate(model, theirs, tmp_path / "out", outcome="pcr").exclusions
    assert left_out.patients == ("1-3",)
