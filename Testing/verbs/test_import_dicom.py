import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pydicom
import pytest

import rectal_radiomics as rr
from rectal_radiomics import InputError
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.dicom_import import survey
from rectal_radiomics.imaging.reading import read_frames, read_volume
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from support.dicom import (
    EPI,
    GRADIENT,
    GRID,
    T1W,
    T2W,
    Study,
    exported_again,
    segmentation,
    square,
    structure_set,
    texture,
)
from support.volumes import ball, grid


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run(tmp_path, **options):
    return rr.import_dicom(tmp_path / "pacs", tmp_path / "out", **options)


def test_an_archive_that_may_hold_the_first_visit_is_named(tmp_path):
    Study(tmp_path / "pacs").series("t2", **T2W)
    shutil.make_archive(tmp_path / "pacs/first visit", "zip", tmp_path / "pacs/series1")
    assert "holds 1 archive" in run(tmp_path).summary


def test_two_visits_with_their_contours(tmp_path):
    tumour = ball(GRID, 4).array
    later, earlier = Study(tmp_path / "pacs/a", "007", "20200401"), Study(tmp_path / "pacs/b", "007", "20200110")
    images = earlier.images("t2", **T2W)
    earlier.save(images)
    earlier.save([segmentation(images, {"Bladder": ~tumour, "Tumor": tumour})])
    earlier.series("dwi", [np.full(GRID.shape, s) for s in (1000, 368)], b_values=[0, 1000], **EPI)
    times = [{"AcquisitionTime": "100100"}, {"AcquisitionTime": "100000"}]
    earlier.series("dyn", [texture(300), texture(100)], each=times, **GRADIENT)
    images = later.images("t2", [texture(700)], **T2W)
    later.save(images)
    later.save([structure_set(images, {"GTV": [square(1, 2, 4)]})])
    later.save([structure_set(images, {"Mesorectum": [square(1, 0, 9)]}, number=91)])
    result = run(tmp_path)
    (patient,) = read_cohort(result.cohort).patients
    pre, post = patient.scans()["pre"], patient.scans()["post"]
    assert (patient.id, result.problems, result.questions) == ("007", (), ())
    assert np.array_equal(pre.mask("tumour", "t2w").array, tumour)
    assert pre.image("adc").array == pytest.approx(999.67) and pre.image("sub2", (60,)).array == pytest.approx(200)
    assert np.array_equal(post.image("t2w").array, texture(700))
    assert [post.mask(region, "t2w").array.sum() for region in ("tumour", "mesorectum")] == [9, 91]


@pytest.mark.parametrize("patient_id", ["P1", "SÄTTIGER_W", "170354-1234", ""])
def test_names_and_birth_dates_reach_no_output(tmp_path, patient_id):
    study = Study(tmp_path / "pacs/Sättiger Waldemar 19540317", patient_id)
    images = study.images("t2 Sättiger 17.03.1954", **T2W)
    study.save(images)
    study.save([structure_set(images, {"Waldemar 1": [square(1, 2, 4)]})])
    next(study.series("dwi WALDEMAR", b_values=[800], **EPI).iterdir()).write_bytes(b"")
    result = run(tmp_path)
    written = [repr(result).replace(str(tmp_path), "")]
    for path in filter(lambda path: path.is_file(), (tmp_path / "out").rglob("*")):
        written += [str(path.relative_to(tmp_path)), path.read_bytes().decode(errors="ignore")]
    assert [finding.severity for finding in result.findings].count("error") == 2
    assert len(written) > 8
    assert not re.search("ttiger|waldemar|19540317|170354|17.03.1954", "\n".join(written), re.IGNORECASE)
    assert re.fullmatch("P1" if patient_id == "P1" else "patient-[0-9a-f]{8}", rows(result.cohort)[0]["patient"])


def test_two_people_with_one_id_are_not_two_visits(tmp_path):
    Study(tmp_path / "pacs/a", "ANON", "20200110").series("t2", **T2W)
    Study(tmp_path / "pacs/b", "ANON", "20200401", PatientBirthDate="19600101").series("t2", **T2W)
    found = rows(run(tmp_path).cohort)
    assert [row["visit"] for row in found] == ["pre", "pre"] and found[0]["patient"] != found[1]["patient"]


def test_it_does_not_guess_between_equals(tmp_path):
    study = Study(tmp_path / "pacs/a")
    study.series("t2", **T2W)
    study.series("t2", **T2W)
    for day in ("20200110", "20200111"):
        Study(tmp_path / "pacs" / day, "P2", day).series("t2", **T2W)
    result = run(tmp_path)
    assert [(row["patient"], row["t2w"]) for row in rows(result.cohort)] == [("P1", "")]
    offered = re.findall(r"images/\S+", result.questions[0])
    assert [read_volume(tmp_path / "out" / cell).array.min() for cell in offered] == [100, 200]
    assert [row["visit"] for row in rows(tmp_path / "out/undecided.csv")] == ["? 2020-01-10", "? 2020-01-11"]
    assert "equally good as t2w" in result.record.read_text(encoding="utf-8")


def test_a_second_run_keeps_edited_tables_and_files(tmp_path):
    Study(tmp_path / "pacs/a").series("t2", **T2W)
    table = run(tmp_path).cohort
    Study(tmp_path / "pacs/b", "P2").series("t2", **T2W)
    assert run(tmp_path).cohort == table and len(rows(table)) == 2
    edited = table.read_text().replace("segmentation", "tumour")
    table.write_text(edited)
    image = tmp_path / "out" / rows(table)[0]["t2w"]
    image.write_bytes(b"changed")
    again = run(tmp_path)
    assert (table.read_text(), image.read_bytes(), again.cohort.name) == (edited, b"changed", "cohort-2.csv")
    shutil.rmtree(tmp_path / "pacs/a")
    assert run(tmp_path).cohort.name == "cohort-3.csv"


def test_one_bad_patient_costs_one_patient_on_several_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "FILES_WORTH_WORKERS", 7)
    monkeypatch.setattr(survey, "FILES_PER_JOB", 7)
    folders = [Study(tmp_path / "pacs" / name, name).series("t2", **T2W) for name in ("P1", "P2", "=1+1")]
    packed = Study(tmp_path / "pacs/P3", "P3")
    images = packed.images("t2", **T2W)
    for image in images:
        image.compress(pydicom.uid.RLELossless)
    packed.save(images, pydicom.uid.RLELossless)
    sorted(folders[1].iterdir())[1].unlink()
    shutil.copy(Path(pydicom.__file__).parent / "data/test_files/dicomdirtests/DICOMDIR", tmp_path / "pacs")
    (tmp_path / "pacs/notes.txt").write_text("not DICOM")
    result = run(tmp_path, jobs=2)
    assert [patient.id for patient in read_cohort(result.cohort).patients] == ["=1+1", "P1", "P3"]
    (problem,) = result.problems
    assert problem.startswith("Patient P2 (pre): no t2w, because series 1 has a gap of 6.0 mm")


def test_a_damaged_first_visit_does_not_make_the_second_one_pre(tmp_path):
    for path in Study(tmp_path / "pacs/a", date="20200110").series("t2", **T2W).iterdir():
        path.write_bytes(path.read_bytes()[:-20])
    Study(tmp_path / "pacs/b", date="20200401").series("t2", **T2W)
    result = run(tmp_path)
    assert result.cohort is None and "one examination is unreadable" in result.questions[0]


def test_a_folder_without_dicom_is_refused(tmp_path):
    (tmp_path / "pacs").mkdir()
    with pytest.raises(InputError, match="no readable DICOM"):
        run(tmp_path)


def test_import_then_extract_on_real_mri(shared_data, tmp_path):
    result = rr.import_dicom(shared_data / "prostatex/dicom", tmp_path)
    first, second = found = rows(result.cohort)
    numbers = [{role: cell.split("-")[-2] for role, cell in row.items() if "/" in cell} for row in found]
    assert numbers == [
        {"t2w": "4", "dwi": "6", "adc": "7", "sagittal": "3", "high_b": "8"},
        {"t2w": "5", "dwi": "8", "adc": "9", "t1w": "26", "dce": "27", "high_b": "10"},
    ]
    assert [row["scanner"] for row in found] == ["Siemens Skyra 3T", "Siemens TrioTim 3T"]
    times = read_frames(tmp_path / second["dce"]).times
    assert times == pytest.approx([0, 30.06, 42.76, 51.23, 59.69, 76.63, 123.19, 178.22, 296.74], abs=0.01)
    on = read_volume(tmp_path / second["t2w"]).grid
    write_volume(ball(on, 10, on.to_patient((10, 160, 160))), tmp_path / "marked.nrrd")
    first["tumour"], second["tumour"] = shared_data / "prostatex/masks/ProstateX-0000-lesion.nii.gz", "marked.nrrd"
    with result.cohort.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerows(found)
    scan = read_cohort(result.cohort).patients[1].scans()["pre"]
    scan.image("dce2", (15, 60, 120))
    assert scan.notes == ["For 15, 60, 120 s after contrast, the DCE phases at 13, 47, 93 s were taken."]
    # The filling bladder has pushed the prostate back by 11 mm on DCE, whose features wait for someone to look.
    for accept, has_dce in (((), False), ("ProstateX-0218=moved:dce", True)):
        extracted = rr.extract(result.cohort, out=tmp_path / "features.csv", jobs=1, accept=accept)
        blocks = rows(extracted.path)[1]["extracted_from"]
        assert (extracted.problems, "tumour_t2w" in blocks, "tumour_enhancement" in blocks) == ((), True, has_dce)
    features = rows(tmp_path / "features.csv")
    assert float(features[0]["pre_tumour_volume_ml"]) == pytest.approx(427 * 0.5 * 0.5 * 3 / 1000)
    assert all(600 < float(row["pre_tumour_adc_original_firstorder_Mean"]) < 2000 for row in features)
    assert any(value for column, value in features[1].items() if "_enhancement_" in column)


def images_in(tmp_path):
    return {path.relative_to(tmp_path / "out").as_posix() for path in (tmp_path / "out").glob("images/*/*")}


def test_the_scanner_and_each_acquisition_travel_with_the_images(tmp_path):
    study = Study(tmp_path / "pacs", ManufacturerModelName="Aera", MagneticFieldStrength=1.5)
    study.series("t2", **T2W)
    study.series("dwi", [texture(900), texture(300)], b_values=[0, 800], **EPI)
    result = run(tmp_path)
    scan = read_cohort(result.cohort).patients[0].scans()["pre"]
    assert rows(result.cohort)[0]["scanner"] == scan.acquisition("t2w").scanner == "Siemens Aera 1.5T"
    assert (result.scanners, scan.acquisition("adc").b_values) == ({"Siemens Aera 1.5T": 1}, (0, 800))
    listed = [(row["sequence"], row["te_ms"], row["b_values"]) for row in rows(tmp_path / "out/acquisition.csv")]
    assert listed == [("t2w", "100", ""), ("dwi", "70", "0 800")]


def test_a_sagittal_t2w_and_a_higher_b_value_are_kept_for_reading(tmp_path):
    study, sagittal = Study(tmp_path / "pacs"), grid((4, 16, 16), turn=(0, 90, 0))
    study.series("t2", **T2W)
    study.series("t2 sag", [texture(1)], on=sagittal, **T2W)
    study.series("t2 sag", [texture(2)], on=sagittal, **T2W)
    study.series("dwi", [texture(900), texture(300)], b_values=[0, 800], **EPI)
    study.series("dwi high", [texture(50)], b_values=[1500], **EPI | {"EchoTime": 90})
    result = run(tmp_path)
    files = read_cohort(result.cohort).patients[0].visits["pre"]
    assert not result.findings and set(files.images) == {"t2w", "dwi"}
    assert [read_volume(path).array.min() for path in (files.sagittal, files.high_b)] == [2, 50]


def test_an_examination_that_was_exported_twice_with_its_contours(tmp_path):
    study = Study(tmp_path / "pacs/a")
    images = study.images("t2", **T2W)
    copies = exported_again(images, "SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID", "FrameOfReferenceUID")
    for folder, own in (("a", images), ("b", copies)):
        Study(tmp_path / "pacs" / folder).save(own)
        Study(tmp_path / "pacs" / folder).save([structure_set(own, {"GTV": [square(1, 2, 4)]})])
    result = run(tmp_path)
    scan = read_cohort(result.cohort).patients[0].scans()["pre"]
    assert not result.findings and scan.mask("tumour", "t2w").array.sum() == 9
    assert scan.region("tumour").source.frame_uid == scan.image("t2w").source.frame_uid
    assert "a copy of series 1" in result.record.read_text(encoding="utf-8")


def test_a_rerun_follows_changed_pixels_even_under_an_edited_table(tmp_path):
    Study(tmp_path / "pacs").series("t2", [texture(1)], **T2W)
    table = run(tmp_path).cohort
    table.write_text(table.read_text().replace("segmentation", "tumour"))
    Study(tmp_path / "pacs").series("t2", [texture(300)], **T2W)
    run(tmp_path)
    assert np.array_equal(read_volume(tmp_path / "out" / rows(table)[0]["t2w"]).array, texture(300))


@pytest.mark.parametrize("named_elsewhere", [False, True])
def test_a_rerun_removes_a_replaced_series_unless_a_table_names_it(tmp_path, named_elsewhere):
    study = Study(tmp_path / "pacs")
    first = study.series("t2", **T2W)
    table = run(tmp_path).cohort
    kept = set()
    if named_elsewhere:
        shutil.copy(table, table.with_name("second reader.csv"))
        kept = images_in(tmp_path)
    shutil.rmtree(first)
    study.series("t2", **T2W)
    assert run(tmp_path).cohort == table and images_in(tmp_path) == {rows(table)[0]["t2w"], *kept}


def test_another_examination_of_the_same_patient_does_not_displace_the_first(tmp_path):
    first = Study(tmp_path / "pacs/a").series("t2", **T2W)
    table = run(tmp_path).cohort
    shutil.rmtree(first)
    Study(tmp_path / "pacs/b", date="20200401").series("t2", **T2W)
    assert run(tmp_path).cohort.name == "cohort-2.csv" and rows(table)[0]["t2w"] in images_in(tmp_path)


def test_a_rerun_keeps_contours_that_were_edited(tmp_path):
    study = Study(tmp_path / "pacs")
    images = study.images("t2", **T2W)
    study.save(images)
    study.save([structure_set(images, {"GTV": [square(1, 2, 4)]})])
    contours = tmp_path / "out" / rows(run(tmp_path).cohort)[0]["segmentation"]
    write_segmentation({"GTV": ball(GRID, 5)}, contours)
    edited = contours.read_bytes()
    assert not run(tmp_path).findings and contours.read_bytes() == edited


def test_a_rerun_on_a_damaged_export_loses_no_image(tmp_path):
    study = Study(tmp_path / "pacs")
    study.series("t2", **T2W)
    t1w = study.series("t1", **T1W)
    run(tmp_path)
    converted = images_in(tmp_path)
    min(t1w.iterdir()).write_bytes(b"")
    assert run(tmp_path).failed == ("P1",) and images_in(tmp_path) == converted
