import csv
import re
import shutil
import subprocess

import highdicom as hd
import numpy as np
import pydicom
import pytest

import rectal_radiomics as rr
from rectal_radiomics import InputError
from rectal_radiomics.imaging.contour_states import STATE_TAG
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from support.dicom import EPI, T2W, Study, enhanced, item
from support.volumes import grid

pytestmark = pytest.mark.usefixtures("in_one_process")

ON = grid((12, 64, 64), (3.3, 1.0, 1.0), (15, 5, 0))
K, Y, X = np.indices(ON.shape) - np.reshape([0, 31.5, 31.5], (3, 1, 1, 1))
RADIUS = np.hypot(Y, X)
MASKS = {
    "Tumour": (RADIUS > 6) & (RADIUS < 16) & (X > 7) & (abs(K - 5) <= 3),
    "Mesorectum": RADIUS < 24,
    "Rectum": RADIUS < 12,
}


def anatomy(seed=0):
    signal = np.select(list(MASKS.values()), [350, 800, 300], 200)
    return signal * np.random.default_rng(seed).normal(1, 0.05, ON.shape)


def contours(path, masks=MASKS, **options):
    write_segmentation({name: Volume(mask, ON) for name, mask in masks.items()}, path, **options)
    return path


def table(tmp_path, *rows):
    with (tmp_path / "cohort.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return tmp_path / "cohort.csv"


def assert_conforms(paths):
    if not shutil.which("dciodvfy"):
        pytest.skip("dciodvfy, of dicom3tools, is not installed")
    for path in paths:
        said = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace").stderr
        assert "Error" not in said and re.search("^(Segmentation|Comprehensive3DSR)$", said, re.MULTILINE), said


def assert_same_masks(path, masks=MASKS):
    read = read_regions(path, ON)
    assert all(np.array_equal(read[name.lower()].array, mask) for name, mask in masks.items())


def numbers_in(path):
    report = hd.sr.srread(path).content
    groups = report.get_volumetric_roi_measurement_groups() + report.get_image_measurement_groups()
    return {(g.tracking_identifier, m.name.meaning): m.value for g in groups for m in g.get_measurements()}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """An imported patient, contoured and exported with a published model's probability."""
    folder = tmp_path_factory.mktemp("export")
    Study(folder / "pacs", "007").series("t2", [anatomy()], on=ON, **T2W)
    rr.import_dicom(folder / "pacs", folder)
    t2w, drawn = next(folder.glob("images/*/t2w*")), contours(folder / "a.seg.nrrd")
    cohort = table(folder, {"patient": "renamed", "t2w": t2w, "segmentation": drawn, "cT": "T3", "cN": "N1"})
    return rr.export(cohort, folder / "out", dicom=folder / "pacs", model="clinical-pcr")


def test_the_seg_refers_to_its_series_and_reads_back(exported):
    path, _ = exported.files["renamed"]
    sources = sorted(
        map(pydicom.dcmread, exported.folder.parent.glob("pacs/*/*")), key=lambda each: each.InstanceNumber
    )
    seg = hd.seg.segread(path)
    by_highdicom = seg.get_pixels_by_source_instance(
        [each.SOPInstanceUID for each in sources], assert_missing_frames_are_empty=True
    )
    assert np.array_equal(np.moveaxis(by_highdicom, -1, 0), list(MASKS.values()))
    assert (seg.PatientName, seg.StudyInstanceUID) == ("Sättiger^Waldemar", sources[0].StudyInstanceUID)
    assert_same_masks(path)


def test_the_report_has_the_measurements_and_the_probability(exported):
    numbers = numbers_in(exported.files["renamed"][1])
    length_cm = 7 * 0.33
    assert not exported.problems
    assert numbers["Tumour", "Volume"] == pytest.approx(MASKS["Tumour"].sum() * 3.3 / 1000, rel=1e-3)
    assert numbers["Tumour staging", "Distance to the mesorectal fascia"] == pytest.approx(24 - 16, abs=0.7)
    assert numbers["Tumour staging", "Depth beyond the wall"] == pytest.approx(16 - 12, abs=0.7)
    (probability,) = (value for (_, name), value in numbers.items() if name == "Probability")
    assert probability == pytest.approx(100 / (1 + np.exp(0.60 + 0.222 + 0.060 + 0.085 * length_cm)), abs=0.01)


def test_both_conform_to_the_standard(exported):
    assert_conforms(exported.files["renamed"])


@pytest.mark.parametrize("volumes", [1, 2])
def test_contours_on_an_enhanced_file(tmp_path, volumes):
    study = Study(tmp_path / "pacs")
    if volumes == 1:
        column, file = "t2w", enhanced(study.images("t2", [anatomy()], on=ON, **T2W), [{}])
        file.PerFrameFunctionalGroupsSequence = file.PerFrameFunctionalGroupsSequence[::-1]
        file.PixelData = file.pixel_array[::-1].tobytes()
    else:
        b_values = [{"MRDiffusionSequence": [item(DiffusionBValue=b)]} for b in (0.0, 800.0)]
        column, file = "dwi", enhanced(study.images("dwi", [anatomy(), 0.4 * anatomy(1)], on=ON, **EPI), b_values)
    row = {"patient": "P1", column: study.save([file]), "segmentation": contours(tmp_path / "a.seg.nrrd")}
    files = rr.export(table(tmp_path, row), tmp_path / "out").files["P1"]
    assert_same_masks(files[0])
    assert_conforms(files)


def test_a_file_from_another_converter_is_matched_by_its_voxels(tmp_path):
    study = Study(tmp_path / "pacs")
    study.series("t2 first try", [anatomy(1)], on=ON, **T2W)
    series = study.series("t2", [anatomy(2)], on=ON, **T2W)
    image = read_volume(series)
    flipped = Grid(ON.shape, ON.affine @ [[1, 0, 0, 0], [0, -1, 0, 63], [0, 0, 1, 0], [0, 0, 0, 1]])
    write_volume(Volume(image.array[:, ::-1], flipped), tmp_path / "t2.nii")
    cohort = table(tmp_path, {"patient": "P1", "t2w": "t2.nii", "segmentation": contours(tmp_path / "a.seg.nrrd")})
    with pytest.raises(InputError, match="--dicom"):
        rr.export(cohort, tmp_path / "out")
    path, _ = rr.export(cohort, tmp_path / "out", dicom=tmp_path / "pacs").files["P1"]
    assert (pydicom.dcmread(path).ReferencedSeriesSequence[0].SeriesInstanceUID,) == image.source.series_uids
    assert_same_masks(path)


def test_a_complete_response_is_an_empty_segment_and_a_draft_is_not_exported(tmp_path):
    gone = {"Tumour": np.zeros(ON.shape, bool)}
    rows = []
    for seed, (visit, date, masks) in enumerate([("pre", "20200110", MASKS), ("post", "20200401", gone)]):
        series = Study(tmp_path / visit, date=date).series("t2", [anatomy(seed)], on=ON, **T2W)
        drawn = contours(tmp_path / f"{visit}.seg.nrrd", masks)
        rows.append({"patient": "P1", "visit": visit, "t2w": series, "segmentation": drawn})
    result = rr.export(table(tmp_path, *rows), tmp_path / "out", model="clinical-pcr")
    first = result.files["P1"]
    assert [path.name for path in first] == ["pre-t2w-seg.dcm", "pre-report.dcm", "post-t2w-seg.dcm", "post-report.dcm"]
    assert_same_masks(first[2], gone)
    assert numbers_in(first[3]) == {("Tumour", "Volume"): 0}
    assert "no probability" in result.problems[0] and "Probability" not in {name for _, name in numbers_in(first[1])}
    uid = pydicom.dcmread(first[0]).SOPInstanceUID
    copies = [shutil.copy(path, tmp_path) for path in first]

    contours(tmp_path / "post.seg.nrrd", gone, tags={STATE_TAG: "draft"})
    assert rr.export(table(tmp_path, *rows), tmp_path / "out").files["P1"] == first[:2] and not first[2].exists()
    assert pydicom.dcmread(first[0]).SOPInstanceUID == uid
    assert_conforms(copies)


def test_a_contour_that_the_gate_stops_is_not_exported(tmp_path):
    stray = MASKS["Tumour"].copy()
    stray[11, 5, 5] = True
    series = Study(tmp_path / "pacs").series("t2", [anatomy()], on=ON, **T2W)
    row = {"patient": "P1", "t2w": series, "tumour": contours(tmp_path / "a.seg.nrrd", {"Tumour": stray})}
    with pytest.raises(InputError, match="accept"):
        rr.export(table(tmp_path, row), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_experts_lesion_on_real_mri(shared_data, tmp_path):
    folder = shared_data / "prostatex"
    row = {"patient": "ProstateX-0000", "t2w": folder / "nifti/ProstateX-0000/t2w.nii.gz"}
    row["tumour"] = folder / "masks/ProstateX-0000-lesion.nii.gz"
    files = rr.export(table(tmp_path, row), tmp_path / "out", dicom=folder / "dicom").files["ProstateX-0000"]
    lesion = read_volume(row["tumour"])
    assert np.array_equal(read_regions(files[0], lesion.grid)["tumour"].array, lesion.array > 0)
    assert_conforms(files)
