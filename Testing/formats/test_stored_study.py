"""A study's folder as version 0.2 leaves it (made-up images): answers, contour states, a table's record, the ledger."""

import shutil
from pathlib import Path

import pytest
import SimpleITK as sitk

import rectal_radiomics as rr
from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.cohort.states import visit_reader, visit_state
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.tables.answers import read_answers
from rectal_radiomics.training.fitting.recipe import load_recipe

STORED = Path(__file__).with_name("study-0.2")


def test_the_answers_file_opens_whole():
    answers = read_answers(STORED / "cohort.csv")
    assert {column: answer.model_dump(exclude_none=True, exclude={"column"}) for column, answer in answers.items()} == {
        "Study no": {"role": "id"},
        "tLength": {"name": "tumour_length", "unit": "mm"},
        "cea": {"missing": ("999",)},
        "TRG": {"event": ("0", "1")},
    }


def test_contours_keep_their_state_and_reader():
    patients = read_cohort(STORED / "cohort.csv").patients
    assert [visit_state(patient, "pre") for patient in patients] == ["approved", "draft"]
    assert [visit_reader(patient, "pre") for patient in patients] == ["AB", "AB"]


def test_a_protocol_with_a_ring_maps_and_a_cox_recipe_opens_whole():
    protocol = load_protocol(STORED / "protocol.yaml")
    assert protocol.extraction.fingerprint == "d7523f1002"
    assert protocol.maps.kernelRadius == 2
    recipe = load_recipe(protocol.modelling)
    assert (recipe.combination.model, recipe.harmonisation, recipe.most_features) == ("cox", "combat", 5)
    assert read_feature_table(STORED / "features.csv").protocol.extraction == protocol.extraction


def test_a_features_table_keeps_the_unit_in_its_record(tmp_path):
    """The model takes centimetres, and only the record says that 45 is in millimetres."""
    shutil.copy(STORED / "features.record.json", tmp_path)
    header, row = (STORED / "features.csv").read_text().splitlines()
    (tmp_path / "features.csv").write_text(f"{header},cT,cN\n{row},T3,N1\n")
    result = rr.predict(tmp_path / "features.csv", "clinical-pcr", tmp_path / "out", pages=False)
    assert result.frame["tumour_length"].tolist() == [4.5]


def test_a_rerun_knows_the_stored_results_for_its_own(tmp_path):
    study = shutil.copytree(STORED, tmp_path / "study")
    result = rr.extract(study / "cohort.csv", study / "features.csv", protocol=study / "protocol.yaml", jobs=1)
    assert not [*study.glob("earlier-*"), *study.glob("*.edited-*")]
    tumour = sitk.GetArrayFromImage(sitk.ReadImage(study / "a.nrrd"))[1:5, 9:15, 9:15]
    assert result.frame["pre_tumour_t2w_original_firstorder_Mean"].tolist() == pytest.approx([tumour.mean()])
