"""The same gate in check, extract and predict: acceptance, contour states, copies, and reruns."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rectal_radiomics as rr
from rectal_radiomics.cli.protocol import Refused, decode, encode
from rectal_radiomics.cohort.gate.acceptance import with_key, without_contour_keys
from rectal_radiomics.cohort.run import tasks
from rectal_radiomics.cohort.states import visit_reader, visit_state
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.findings import Refusal, stops
from rectal_radiomics.imaging.contour_states import READER_TAG, STATE_TAG
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.writing import write_label_map, write_segmentation, write_volume
from rectal_radiomics.tables.sheet import read_sheet
from support.small_cohorts import write_cohort, write_visit

pytestmark = pytest.mark.usefixtures("in_one_process")


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    """Three patients, of whom B has a stray voxel 16 mm above the tumour."""
    monkeypatch.chdir(tmp_path)
    write_cohort(tmp_path, "ABC")
    mask = read_volume("1-mask.nrrd")
    stray = mask.array > 0
    stray[10, 20, 20] = True
    write_volume(mask.with_array(stray), "1-mask.nrrd")
    return pd.read_csv("cohort.csv")


def extract(table, **options):
    return rr.extract(table, "features.csv", protocol="parameters.yaml", **options)


def test_three_verbs_stop_the_same_patient_with_the_same_finding(cohort):
    results = rr.check(cohort, protocol="parameters.yaml"), extract(cohort), rr.predict(cohort, "clinical-pcr", "out")
    (finding,) = {finding for result in results for finding in result.findings if finding.severity == "error"}
    assert (finding.patient, finding.key, finding.place) == ("B", "stray:tumour", (20, 20, 40))
    assert [result.failed for result in results] == [("B",)] * 3
    assert f"write stray:tumour#{finding.drawing} in the column accept" in results[1].problems[0]
    assert results[2].frame["probability"].isna().tolist() == [False, True, False]


def test_an_acceptance_stays_with_the_features_and_on_the_page(cohort):
    accepted = cohort.assign(accept=["", "Stray: Tumor", ""])
    extracted = extract(accepted)
    assert extracted.frame["accepted_findings"].fillna("").tolist() == ["", "pre/stray:tumour", ""]
    assert "accept" not in extracted.frame
    for table, text in ((accepted, "stray piece of 1 voxel"), (extracted.path, "pre/stray:tumour")):
        predicted = rr.predict(table, "clinical-pcr", "out")
        assert predicted.frame["accepted_findings"][1] == "pre/stray:tumour"
        assert text in predicted.pages["B"].read_text(encoding="utf-8")
        assert "ccepted" not in predicted.pages["A"].read_text(encoding="utf-8")


def test_an_acceptance_lapses_when_the_contour_is_redrawn(cohort):
    keys = rr.check(cohort, protocol="parameters.yaml", pages=False).frame["key"]
    accepted = cohort.assign(accept=["", keys[0], ""])
    mask = read_volume("1-mask.nrrd")
    write_volume(mask, "1-mask.nii.gz")
    assert extract(accepted.replace("1-mask.nrrd", "1-mask.nii.gz")).failed == ()
    mask.array[tuple(np.argwhere(mask.array)[0])] = 0
    write_volume(mask, "1-mask.nrrd")
    assert extract(accepted).failed == ("B",)


@pytest.mark.parametrize("name", ["draft.nrrd", "draft.nii", "draft.nii.gz", "draft.mha"])
def test_a_draft_stays_one_as_a_label_map(cohort, name):
    mask = read_volume("0-mask.nrrd")
    write_label_map({"tumour": mask.with_array(mask.array > 0)}, ["tumour"], Path(name), draft=True)
    with pytest.raises(Refusal, match="are a draft"):
        extract(cohort[:1].assign(tumour=name))
    assert extract(cohort[:1].assign(tumour=name, contour_state="approved")).failed == ()


def test_the_flag_accepts_for_one_patient(cohort):
    assert extract(cohort, accept="B=stray").failed == ()
    assert extract(cohort, accept="A=stray").failed == ("B",)
    assert extract(cohort[1:2], accept="stray:tumour").patients == ("B",)
    for flag, cause in (
        ("stray", "which of the 3 patients"),
        ("D=stray", "not in the table"),
        ("B=damaged", "no finding"),
    ):
        with pytest.raises(rr.InputError, match=cause):
            extract(cohort, accept=flag)


def test_a_cell_gains_a_key_once_and_loses_those_of_old_contours():
    assert with_key("padding:tumour:adc", "stray:tumour") == with_key(
        "padding:tumour:adc; stray:tumour", "stray:tumour"
    )
    assert without_contour_keys("stray:tumour misaligned:adc gaps") == "misaligned:adc"


def test_a_rerun_judges_nobody_again_but_follows_acceptance(cohort, monkeypatch):
    first = extract(cohort)
    with monkeypatch.context() as patched:
        patched.setattr(tasks, "inspect_patient", None)
        assert extract(cohort).findings == first.findings
    assert extract(cohort, accept="B=stray").computed == 1
    withdrawn = extract(cohort)
    assert (withdrawn.computed, withdrawn.patients) == (0, ("A", "C"))


def test_a_lone_patients_findings_cross_the_workers_boundary(cohort):
    with pytest.raises(Refusal) as refusal:
        rr.predict(cohort[1:2], "clinical-pcr", "out")
    (finding,) = decode(encode(Refused.of(refusal.value))).error().findings
    assert (finding.acceptable, finding.place) == (True, (20, 20, 40))


def test_only_approved_contours_are_measured(cohort, tmp_path):
    mask = read_volume("0-mask.nrrd")
    tumour = {"Tumour": mask.with_array(mask.array > 0)}
    write_segmentation(tumour, "draft.seg.nrrd", tags={STATE_TAG: "draft", READER_TAG: "AB"})
    write_segmentation(tumour, "plain.seg.nrrd")
    table = cohort.drop(columns="tumour").assign(segmentation=["draft.seg.nrrd", "plain.seg.nrrd", ""])
    patients = read_cohort(table).patients
    assert [visit_state(patient, "pre") for patient in patients] == ["draft", "approved", "not started"]
    assert [visit_reader(patient, "pre") for patient in patients] == ["AB", "", ""]

    errors = {each.patient: each.kind for each in extract(table).findings if each.severity == "error"}
    assert errors == {"A": "unapproved", "C": "missing"}
    assert extract(table.assign(contour_state=["Approved", "marks", ""])).patients == ("A",)


def test_a_draft_of_a_visit_that_the_model_does_not_need_is_left_out(cohort, tmp_path):
    write_visit(tmp_path, "later", seed=9, slices=2)
    later = {"patient": "A", "visit": "post", "t2w": "later-t2.nrrd", "tumour": "later-mask.nrrd"}
    table = pd.DataFrame([dict(cohort.iloc[0]) | {"visit": "pre"}, later | {"contour_state": "draft"}])
    predicted = rr.predict(table, "clinical-pcr", "out", pages=False)
    assert predicted.failed == ()
    assert not any(name.startswith("post") for name in predicted.measured["A"].values)


def test_a_contour_that_is_not_started_is_no_complete_response(cohort, tmp_path):
    write_visit(tmp_path, "later", seed=9, slices=0)
    later = {"patient": "A", "visit": "post", "t2w": "later-t2.nrrd", "tumour": "later-mask.nrrd"}
    table = pd.DataFrame([dict(cohort.iloc[0]) | {"visit": "pre"}, later | {"contour_state": "not started"}])
    assert "post_tumour_volume_ml" not in extract(table).frame


def test_a_copied_row_stops_all_who_share_it_unless_the_path_names_its_patient(cohort):
    copied = cohort.assign(t2w=["0-t2.nrrd", "2-t2.nrrd", "2-t2.nrrd"], tumour=["0-mask.nrrd"] * 3)
    assert extract(copied).failed == ("B", "C")
    assert extract(copied.assign(patient=["0", "1", "2"])).failed == ("1",)


def test_the_rarer_source_of_adc_is_named(cohort):
    table = cohort.assign(adc=["a.nrrd", "b.nrrd", ""], dwi="c.nrrd")
    assert [each.patient for each in rr.check(table, pages=False).findings if each.kind == "mixed"] == ["C"]


def test_check_says_what_a_model_lacks(cohort):
    assert rr.check(cohort[:1], protocol="demo-delta-pcr", pages=False).failed == ("A",)
    assert any(row["visit"] == "post" and "t2w" in row["message"] for row in read_sheet("check/check.csv").rows)


def test_every_real_image_and_mask_passes(shared_data, tmp_path):
    from support.gate_cases import write_real_cohort

    table = pd.read_csv(write_real_cohort(shared_data, tmp_path), dtype=str)
    findings = rr.check(table[12:], out=tmp_path, pages=False).findings
    # In the patient who has no mask, the filling bladder has pushed the prostate back by 11 mm on T1w and DCE.
    assert not stops(findings)
    assert [(each.patient, each.key) for each in findings if each.withholds] == [
        ("R30", "moved:t1w"),
        ("R30", "moved:dce"),
    ]
