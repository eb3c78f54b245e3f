"""What version 0.2 stores of a synthetic cohort, digests included: a changed digest would void each without a word."""

from pathlib import Path

import pandas as pd
import pytest

import rectal_radiomics as rr
from rectal_radiomics.imaging.contour_states import recorded_state

FORMATS = Path(__file__).parent
STORED = FORMATS / "results-0.2"


def test_a_trained_model_keeps_its_probabilities(tmp_path):
    stored = pd.read_csv(STORED / "predictions.csv")
    result = rr.predict(STORED / "features.csv", STORED / "model.json", tmp_path, pages=False)
    found = result.frame.set_index("patient").probability[stored.patient]
    assert found.tolist() == pytest.approx(stored.probability.tolist())


@pytest.mark.parametrize("by", ["features", "images"])
def test_a_trained_model_recognises_its_patients(by, tmp_path):
    table = pd.read_csv(STORED / "features.csv")
    table["patient"] = "new-" + table.patient
    if by == "features":
        table = table.drop(columns="image_digests")
    else:
        table[table.filter(like="firstorder").columns] *= 1.03
    with pytest.raises(rr.InputError, match="was trained or tuned on"):
        rr.validate(STORED / "model.json", table, tmp_path, outcome="pcr")


def test_an_acceptance_and_an_images_digest_still_hold(tmp_path):
    result = rr.extract(STORED / "cohort.csv", tmp_path / "features.csv", protocol=FORMATS / "protocol-1.yaml")
    (row,) = result.frame.to_dict("records")
    assert (row["accepted_findings"], row["image_digests"]) == ("pre/gaps:tumour", "ib71c37f2fe7251928c07")


@pytest.mark.parametrize("name", ["draft.nrrd", "draft.nii.gz", "draft.mha"])
def test_a_draft_label_map_stays_a_draft(name):
    assert recorded_state(STORED / name) == "draft"
