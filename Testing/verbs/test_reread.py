"""A second reader, from the blinded list to Dice, ICCs and the table that the ICC filter reads."""

import numpy as np
import pandas as pd
import pytest

import rectal_radiomics as rr
from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_volume
from support.small_cohorts import GRID, write_cohort

pytestmark = pytest.mark.usefixtures("in_one_process")

IDS = [f"P{number}" for number in range(12)]
MEAN = "pre_tumour_t2w_original_firstorder_Mean"


@pytest.fixture(autouse=True)
def cohort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_cohort(tmp_path, IDS)


def extract(**options):
    return rr.extract("cohort.csv", "features.csv", protocol="parameters.yaml", **options)


def contour(reading, patients, shift=5):
    """The second reader draws the first reader's box, some columns to the side."""
    mask = np.zeros(GRID.shape, bool)
    mask[2:7, 10:30, 10 + shift : 30 + shift] = True
    write_volume(Volume(mask, GRID), f"second-{shift}.nrrd")
    table = pd.read_csv(reading.path, dtype=str)
    table.loc[: patients - 1, "segmentation"] = f"second-{shift}.nrrd"
    table.to_csv(reading.path, index=False)


def test_the_list_is_blinded_seeded_and_never_replaces_a_readers_work():
    reading = rr.reread("cohort.csv", reader="Ä. B.", patients=9)
    table = pd.read_csv(reading.path)
    assert list(table) == ["patient", "visit", "t2w", "segmentation", "reader"]
    assert table["segmentation"].isna().all()
    assert len(set(reading.patients)) == 9
    assert list(reading.patients) != [patient for patient in IDS if patient in reading.patients]
    assert rr.reread("cohort.csv", reader="C", patients=9).patients == reading.patients
    assert rr.reread("cohort.csv", reader="C", patients=9, seed=1).patients != reading.patients
    contour(reading, 1)
    with pytest.raises(rr.InputError, match="that reader's work"):
        rr.reread("cohort.csv", reader="Ä. B.")


def test_extract_gives_dice_and_the_icc_worked_by_hand():
    contour(rr.reread("cohort.csv", reader="AB", patients=10), 9)
    extracted = extract(retest=12)
    (agreement,) = extracted.agreement
    assert (agreement.patients, agreement.waiting, agreement.dice) == (9, 1, {"tumour": pytest.approx(0.75)})
    assert pd.read_csv("features.dice.csv")["dice"].tolist() == pytest.approx([0.75] * 9)

    (retest,) = read_feature_table(extracted.path).retests
    second = pd.read_csv(retest, index_col="patient")
    assert set(second["reading"]) == {"AB"}
    pairs = np.array([extracted.frame.set_index("patient")[MEAN][second.index], second[MEAN]]).T
    rows, readers = 2 * pairs.mean(axis=1).var(ddof=1), 9 * pairs.mean(axis=0).var(ddof=1)
    error = np.diff(pairs).var(ddof=1) / 2
    shrout_and_fleiss = (rows - error) / (rows + error + 2 * (readers - error) / 9)
    assert pd.read_csv("features.icc.csv", index_col="feature")["icc"][MEAN] == pytest.approx(shrout_and_fleiss)
    assert extract(retest=12).computed == 0


def test_too_few_patients_and_copied_contours_give_no_icc(tmp_path):
    contour(rr.reread("cohort.csv", reader="few"), 3)
    contour(rr.reread("cohort.csv", reader="copy"), 12, shift=0)
    extracted = extract()
    assert [(each.patients, each.icc) for each in extracted.agreement] == [(0, {}), (3, {})]
    assert "copies of the first reading" in extracted.summary
    assert not (tmp_path / "features.retest.csv").exists()


def test_a_retest_table_of_the_users_own_outranks_a_simulated_one(tmp_path):
    extract(retest=2)
    (tmp_path / "features.retest.csv").write_text("patient,x\nP1,2\n")
    extract(retest=2)
    assert (tmp_path / "features.retest.csv").read_text() == "patient,x\nP1,2\n"


def test_a_retest_table_that_the_first_release_simulated_is_set_aside(tmp_path):
    (tmp_path / "features.parts").mkdir()
    for name in ("features.csv", "features.retest.csv", "features.parts/P1-0a1b2c3d.retest.jsonl"):
        (tmp_path / name).write_text("patient,x\nP1,2\n")
    extract()
    assert [path.parent.name for path in tmp_path.rglob("*.retest.*")] == ["earlier-1"]
