"""Files as each format version stored them (synthetic patients). Every later version must open them whole."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from rectal_radiomics import predict
from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.features.protocol import load_protocol, shipped_protocols
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model, save_model
from support.example_models import made_up_model

HERE = Path(__file__).parent
SHIPPED_FINGERPRINTS = {
    "robust": "04e0a1fcc5",
    "standard": "d3392930f6",
    "delta": "79335b999a",
    "nodes": "8d21d8f9bb",
    "perineural": "d71662980b",
    "response": "82da868943",
    "survival": "2db6518e10",
}


def test_model_1_opens_whole():
    stored = json.loads((HERE / "model-1.json").read_text())
    assert load_model(HERE / "model-1.json").model_dump(mode="json", exclude_unset=True) == stored | {"version": 2}


def test_protocol_1_is_the_one_that_its_table_and_model_record():
    protocol = load_protocol(HERE / "protocol-1.yaml")
    assert protocol.extraction.fingerprint == "092a929200"
    assert read_feature_table(HERE / "features-1.csv").protocol == protocol
    assert load_model(HERE / "model-1.json").extraction == protocol.extraction


def test_model_1_on_table_1_gives_what_the_manual_defines(tmp_path):
    model = json.loads((HERE / "model-1.json").read_text())
    signature, stage, cea = model["terms"]
    expected = {}
    for row in csv.DictReader((HERE / "features-1.csv").read_text().splitlines()):
        score = signature["intercept"]
        for feature in signature["features"]:
            value = np.interp(float(row[feature["column"]] or feature["fill"]), *np.transpose(feature["curve"]))
            score += feature["weight"] * (value - feature["centre"]) / feature["scale"]
        level = next(level for level in stage["levels"] if row["cT"] in (level["name"], *level["includes"]))
        transform = {"none": float, "log": np.log, "log1p": np.log1p}[cea["transform"]]
        clinical = level["coefficient"] + cea["coefficient"] * transform(float(row["cea"]))
        expected[row["patient"]] = expit(model["intercept"] + signature["coefficient"] * score + clinical)
    result = predict(HERE / "features-1.csv", HERE / "model-1.json", tmp_path, pages=False)
    assert {patient: found.probability for patient, found in result.predictions.items()} == pytest.approx(expected)


@pytest.mark.parametrize("name", shipped_protocols())
def test_a_shipped_protocol_keeps_the_fingerprint_that_users_tables_and_models_carry(name, tmp_path):
    save_model(made_up_model(extraction=load_protocol(name).extraction), tmp_path / "model.json")
    assert load_model(tmp_path).extraction.fingerprint == SHIPPED_FINGERPRINTS[name]


@pytest.mark.parametrize("name", ["model-2.json", "model-2-cox.json"])
def test_model_2_opens_whole_and_gives_what_the_manual_defines(name):
    model = json.loads((HERE / name).read_text())
    assert load_model(HERE / name).model_dump(mode="json", exclude_unset=True) == model
    signature, age, stage = model["terms"]
    row, score = {"centre": "South", "age": 70, "cT": "T4"}, signature["intercept"]
    for feature, value in zip(signature["features"], (12.5, 11.4, 12.2, 11.9), strict=False):
        row[feature["column"]] = value
        mean, (shift, stretch) = feature["harmonisation"]["mean"], feature["harmonisation"]["sites"]["South"]
        value = np.interp(mean + (value - mean - shift) / stretch, *np.transpose(feature["curve"]))
        score += feature["weight"] * (value - feature["centre"]) / feature["scale"]
    clinical = 70 * age["coefficient"] + stage["levels"][2]["coefficient"]
    linear = model["intercept"] + signature["coefficient"] * score + clinical + model["site_offsets"]["South"]
    expected = expit(linear)
    for hazard in model.get("baseline", ()):
        if hazard["years"] == model["horizon_years"]:
            expected = np.exp(-hazard["cumulative"] * np.exp(linear))
    assert predict_row(load_model(HERE / name), row, synthetic=False).probability == pytest.approx(expected)


def test_model_1_claims_no_interval_for_its_signature():
    row = next(csv.DictReader((HERE / "features-1.csv").read_text().splitlines()))
    prediction = predict_row(load_model(HERE / "model-1.json"), row, synthetic=True)
    assert prediction.probability is not None and prediction.interval is None
