import json
import os
import subprocess
import sys

import pytest

from rectal_radiomics import InputError, extract
from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.cohort.run import tasks as cohort_run
from rectal_radiomics.tables.sheet import read_sheet
from support.small_cohorts import PARAMETERS, write_cohort, write_visit

MEAN = "pre_tumour_t2w_original_firstorder_Mean"


def run(folder, out="features.csv", **options):
    return extract(folder / "cohort.csv", folder / out, **{"protocol": folder / "parameters.yaml", "jobs": 1} | options)


@pytest.mark.usefixtures("in_one_process")
def test_the_table_has_features_sizes_clinical_values_and_its_protocol(tmp_path):
    means = write_cohort(tmp_path, ["007", "=1+1"])
    for name in ("features.csv", "features.xlsx"):
        table = read_feature_table(run(tmp_path, name).path)
        assert (table.patients, table.text("cT"), table.synthetic) == (("007", "=1+1"), ["cT3"] * 2, False)
        assert table.numbers([MEAN])[:, 0] == pytest.approx(means)
        assert table.numbers(["pre_tumour_volume_ml", "pre_tumour_length_cm"])[0] == pytest.approx([8, 2])
        assert "binWidth" in table.protocol.model_dump_json()


@pytest.mark.usefixtures("in_one_process")
def test_a_truncated_file_costs_one_patient(tmp_path):
    write_cohort(tmp_path, "ABCDE")
    os.truncate(tmp_path / "2-t2.nrrd", 900)
    result = run(tmp_path)
    assert read_feature_table(result.path).patients == ("A", "B", "D", "E")
    (problem,) = result.problems
    assert problem.startswith("Patient C (pre): ")
    assert "2-t2.nrrd" in problem
    assert "\n" not in problem


def test_a_native_crash_costs_one_patient_on_a_rerun_too(tmp_path, monkeypatch):
    write_cohort(tmp_path, "AB")

    def crashing(task, compute=cohort_run._compute, **options):
        return os.abort() if task.patient.id == "B" else compute(task, **options)

    monkeypatch.setattr(cohort_run, "_compute", crashing)
    for computed in (1, 0):
        result = run(tmp_path)
        assert (result.computed, read_feature_table(result.path).patients) == (computed, ("A",))
        assert result.problems[0].startswith("Patient B: The program stopped abruptly")


@pytest.mark.usefixtures("in_one_process")
def test_a_rerun_computes_only_what_changed(tmp_path):
    write_cohort(tmp_path, "ABC")
    assert [run(tmp_path).computed for _ in range(2)] == [3, 0]
    (tmp_path / "0-t2.nrrd").touch()
    assert run(tmp_path).computed == 0
    mean = write_visit(tmp_path, 1, seed=99, slices=3)
    assert run(tmp_path).computed == 1
    assert read_feature_table(tmp_path / "features.csv").numbers([MEAN])[1, 0] == pytest.approx(mean)
    os.truncate(next((tmp_path / "features.parts").iterdir()), 500)
    assert run(tmp_path).computed == 1
    (tmp_path / "parameters.yaml").write_text(PARAMETERS.replace("10", "5"))
    assert run(tmp_path).computed == 3


def test_a_killed_run_resumes_to_the_same_table(tmp_path):
    write_cohort(tmp_path, [f"P{n}" for n in range(30)])
    command = [sys.executable, "-m", "rectal_radiomics", "--worker", "extract", "cohort.csv", "--out", "resumed.csv"]
    command += ["--protocol", "parameters.yaml", "--jobs", "1"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        next(line for line in child.stdout if json.loads(line).get("done") == 3)
        child.kill()
    assert run(tmp_path, "resumed.csv").computed <= 27
    assert (tmp_path / "resumed.csv").read_bytes() == run(tmp_path, jobs=2).path.read_bytes()


@pytest.mark.usefixtures("in_one_process")
def test_a_complete_responder_stays_and_an_undrawn_tumour_does_not(tmp_path):
    write_cohort(tmp_path, "A")
    write_visit(tmp_path, "gone", seed=5, slices=0)
    rows = ["A,pre,0-t2.nrrd,0-mask.nrrd", "A,post,gone-t2.nrrd,gone-mask.nrrd", "B,pre,gone-t2.nrrd,gone-mask.nrrd"]
    (tmp_path / "cohort.csv").write_text("\n".join(["patient,visit,t2w,tumour", *rows]))
    result = run(tmp_path, protocol="standard")
    (row,) = read_sheet(result.path).rows
    assert (float(row["post_tumour_volume_ml"]), float(row["post_tumour_reduction_percent"])) == (0, 100)
    assert row["post_tumour_t2w_original_glcm_Contrast"] == ""
    assert {(note["patient"], note["kind"]) for note in read_sheet(tmp_path / "features.notes.csv").rows} >= {
        ("A", "empty"),
        ("B", "failed"),
    }
    assert "pre-treatment tumour contour is empty" in result.problems[0]


def test_nothing_that_the_user_typed_is_overwritten(tmp_path):
    write_cohort(tmp_path, "A")
    edited = run(tmp_path).path.read_text().replace("cT3", "cT4")
    (tmp_path / "features.csv").write_text(edited)
    run(tmp_path)
    assert (tmp_path / "features.edited-1.csv").read_text() == edited
    with pytest.raises(InputError, match="cohort table itself"):
        run(tmp_path, "cohort.csv")


@pytest.mark.usefixtures("in_one_process")
def test_retest_repeats_some_patients_with_other_contours(tmp_path):
    write_cohort(tmp_path, "ABC")
    retest = read_feature_table(read_feature_table(run(tmp_path, retest=2).path).retests[0])
    volumes = retest.numbers(["pre_tumour_volume_ml"])[:, 0]
    assert len(volumes) == 2
    assert all(5 < volume < 12 and volume != 8 for volume in volumes)


def test_a_dask_cluster_gives_the_same_table(tmp_path):
    distributed = pytest.importorskip("distributed")
    write_cohort(tmp_path, "ABCD")
    (tmp_path / "3-mask.nrrd").unlink()
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        result = run(tmp_path, "cluster.csv", scheduler=cluster.scheduler_address)
    local = run(tmp_path)
    assert (result.computed, result.problems) == (3, local.problems)
    assert result.path.read_bytes() == local.path.read_bytes()


@pytest.mark.usefixtures("in_one_process")
def test_real_mri_on_two_oblique_grids(shared_data, tmp_path):
    images, mask = (
        shared_data / "prostatex/nifti/ProstateX-0000",
        shared_data / "prostatex/masks/ProstateX-0000-lesion.nii.gz",
    )
    sarcoma = shared_data / "ibsi/sarcoma/nifti/STS_002"
    (tmp_path / "cohort.csv").write_text(
        f"patient,t2w,adc,t1w,tumour\nA,{images}/t2w.nii.gz,{images}/adc.nii.gz,,{mask}\n"
        f"B,,,{sarcoma}/MR_T1_image.nii.gz,{sarcoma}/MR_T1_mask.nii.gz"
    )
    result = run(tmp_path, protocol="standard")
    first, second = map(read_feature_table(result.path).row, (0, 1))
    assert float(first["pre_tumour_volume_ml"]) == pytest.approx(427 * 0.5 * 0.5 * 3 / 1000, rel=1e-3)
    assert 500 < float(first["pre_tumour_adc_original_firstorder_Mean"]) < 1200
    assert second["extracted_from"] == "pre_tumour_t1w"
