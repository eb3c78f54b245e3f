"""``maps``: from a cohort table to files."""

import numpy as np
import pytest

import rectal_radiomics as rr
from rectal_radiomics.cli.main import main
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.writing import write_volume
from rectal_radiomics.models.store import save_model
from rectal_radiomics.tables.sheet import read_sheet
from support.example_models import made_up_model


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return rr.phantom(2, tmp_path_factory.mktemp("cohort"), sequences="t2w", jobs=1).cohort


def test_a_map_of_the_mean_averages_to_the_feature(cohort, tmp_path):
    column = "pre_tumour_t2w_original_firstorder_Mean"
    assert main(["maps", str(cohort), "--features", column, "--patients", "SYN0-002", "--out", str(tmp_path)]) == 0
    (row,) = read_sheet(tmp_path / "maps.csv").rows
    assert (row["patient"], row["feature"]) == ("SYN0-002", column)
    found = read_volume(tmp_path / row["file"])
    table = rr.extract(cohort, tmp_path / "features.csv", jobs=1).frame
    assert np.nanmean(found.array) == pytest.approx(table[column].iloc[1], rel=0.005)
    assert found.synthetic


def test_a_models_features_are_mapped_at_their_visits_and_shape_is_explained(cohort, tmp_path):
    model = made_up_model(extraction=load_protocol("robust").extraction)
    signature = model.terms[0]
    weights = {"pre_tumour_t2w_original_shape_Sphericity": 3, "pre_tumour_t2w_original_glcm_Idm": 1}
    weights["delta_mesorectum_t2w_original_glcm_Contrast"] = -2
    features = [signature.features[0].model_copy(update={"column": c, "weight": w}) for c, w in weights.items()]
    signature = signature.model_copy(update={"features": tuple(features), "spread": None})
    save_model(model.model_copy(update={"terms": (signature, *model.terms[1:])}), tmp_path / "model.json")

    result = rr.maps(cohort, tmp_path / "maps", model=tmp_path / "model.json", patients=["SYN0-001"])
    assert [each.column.replace("_t2w_original_glcm", "") for each in result.maps] == [
        "pre_mesorectum_Contrast",
        "post_mesorectum_Contrast",
        "pre_tumour_Idm",
    ]
    assert all(each.path.is_file() and each.low < each.high for each in result.maps)
    assert [finding.kind for finding in result.findings if "Sphericity" in finding.cause] == ["no map"]


def test_a_patient_whom_the_gate_stops_has_no_maps(cohort, tmp_path):
    image = read_volume(cohort.parent / "SYN0-001/pre/t2w.nrrd")
    write_volume(image.with_array(image.array * 0), tmp_path / "blank.nrrd")
    table = cohort.with_name("one-blank.csv")
    text = cohort.read_text(encoding="utf-8").replace("SYN0-001/pre/t2w.nrrd", str(tmp_path / "blank.nrrd"))
    table.write_text(text, encoding="utf-8")
    result = rr.maps(table, tmp_path / "maps", features="*_tumour_*Idm", jobs=1)
    assert result.failed == ("SYN0-001",)
    assert len(list(tmp_path.glob("maps/*/*.nrrd"))) == len(result.maps) == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"features": "*glmc*"}, "matches '.glmc.'"),
        ({"features": "*shape*"}, "shape describes the whole region"),
        ({"patients": "P9"}, "no patient 'P9'"),
        ({"radius": 0}, "--radius"),
        ({"protocol": "delta"}, "above the limit of 1,000"),
        ({"protocol": "delta", "model": "demo-pcr"}, "not both"),
    ],
)
def test_what_cannot_be_mapped_is_refused(cohort, tmp_path, options, words):
    with pytest.raises(rr.InputError, match=words):
        rr.maps(cohort, tmp_path / "maps", **{"patients": "SYN0-001"} | options)
    assert not (tmp_path / "maps").exists()
