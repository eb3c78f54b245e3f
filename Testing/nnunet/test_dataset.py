import json

import pandas as pd
import pytest
import SimpleITK as sitk

from rectal_radiomics import InputError, nnunet_dataset
from support.small_cohorts import write_visit


@pytest.fixture
def cohort(tmp_path):
    rows = []
    for number in range(6):
        for visit, slices in (("pre", 5), ("post", 3)):
            name = f"{number}{visit}"
            write_visit(tmp_path, name, seed=10 * number + slices, slices=slices)
            rows.append((f"Smith{number}", visit, f"{name}-t2.nrrd", f"{name}-mask.nrrd", ""))
    table = pd.DataFrame(rows, columns=["patient", "visit", "t2w", "tumour", "contour_state"])
    table.loc[11, "contour_state"] = "draft"
    table.to_csv(tmp_path / "cohort.csv", index=False)
    return tmp_path / "cohort.csv"


def test_approved_visits_are_cases_and_a_patient_is_in_one_fold(cohort, tmp_path):
    result = nnunet_dataset(cohort, tmp_path / "out", regions="tumour", jobs=1)
    assert (result.cases, result.unapproved, result.problems) == (11, 1, ())
    raw = tmp_path / "out/nnUNet_raw/Dataset501_RectalRadiomics"
    assert json.loads((raw / "dataset.json").read_text())["labels"] == {"background": 0, "tumour": 1}
    assert sitk.GetArrayFromImage(sitk.ReadImage(raw / "labelsTr/case0001post.nii.gz")).sum() == 3 * 20 * 20
    assert not any("Smith" in path.name for path in raw.rglob("*"))

    patients = pd.read_csv(tmp_path / "out/cases.csv").set_index("case").patient
    splits = json.loads(next(tmp_path.glob("out/nnUNet_preprocessed/*/splits_final.json")).read_text())
    assert sorted(case for split in splits for case in split["val"]) == sorted(patients.index)
    for split in splits:
        assert split["val"] and not set(patients[split["train"]]) & set(patients[split["val"]])


def test_a_region_that_was_not_drawn_is_not_taught_as_background(cohort, tmp_path):
    with pytest.raises(InputError, match="mesorectum is not contoured"):
        nnunet_dataset(cohort, tmp_path / "out", jobs=1)
