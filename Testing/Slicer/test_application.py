"""The extension in the real Slicer, as a new user meets it: installed from the archive into clean settings.

Starting Slicer is slow, so one start runs several files of inside/, in order. Each ``check_`` function there goes on
from the last, and is one test here.
"""

import csv
import json
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

import rectal_radiomics
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.writing import write_segmentation
from rectal_radiomics.models.store import load_model
from rectal_radiomics.tables.sheet import read_sheet, write_sheet
from support.slicer_app import ABSENT, build_archive, clean_app

pytestmark = [pytest.mark.skipif(ABSENT is not None, reason=str(ABSENT)), pytest.mark.xdist_group("slicer")]

INSIDE = Path(__file__).with_name("inside")
STARTS = {
    "installing": ["installing"],
    "first_use": [
        "first_nomogram",
        "predicting",
        "contouring",
        "other_patients",
        "from_dicom",
        "worklist",
        "modelling",
    ],
    "restarted": ["restarted"],
}


def checks_of(start):
    source = "".join((INSIDE / f"{name}.py").read_text() for name in STARTS[start])
    return re.findall(r"^def check_(\w+)", source, re.M)


CHECKS = [(start, check) for start in STARTS for check in checks_of(start)]
FIRST_STEP = next(each for each in CHECKS if each[0] == "first_use")
PROSTATEX = Path(__file__).resolve().parents[3] / "shared" / "data" / "prostatex"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with clean_app(tmp_path_factory.mktemp("slicer")) as app:
        build_archive(app.home, "--no-macos").rename(app.home / "extension.zip")
        build_archive(app.home, "--macos").rename(app.home / "macos.zip")
        write_study(app.home / "study")
        if PROSTATEX.is_dir():
            write_real_case(app.home / "real")
        yield app


def write_study(folder):
    """Thirty patients before treatment; five with two visits and no contours; and three, of whom one lacks a file."""
    rectal_radiomics.phantom(30, folder, seed=5, sequences="t2w", visits="pre")
    rectal_radiomics.phantom(5, folder / "unread", seed=6, sequences="t2w,adc")
    rows = [row | {"segmentation": ""} for row in read_sheet(folder / "unread/cohort.csv").rows]
    write_sheet(folder / "unread/unread.csv", list(rows[0]), rows)
    header, first, second, third, *_ = (folder / "cohort.csv").read_text().splitlines()
    (folder / "faulty.csv").write_text("\n".join([header, first, second.replace("t2w.nrrd", "lost.nrrd"), third]))


def write_real_case(folder):
    """An oblique T2w image. Its lesion and its gland, which overlap, stand in for tumour and mesorectum."""
    masks = {name: read_volume(PROSTATEX / f"masks/ProstateX-0000-{name}.nii.gz") for name in ("lesion", "gland")}
    masks = {name: mask.with_array(mask.array > 0) for name, mask in masks.items()}
    write_segmentation({"GTV": masks["lesion"], "Mesorectum": masks["gland"]}, folder / "contours.seg.nrrd")
    shutil.copy(PROSTATEX / "nifti/ProstateX-0000/t2w.nii.gz", folder)
    (folder / "cohort.csv").write_text("patient,t2w,segmentation,cT,cN,cea\nP,t2w.nii.gz,contours.seg.nrrd,T3,N1,4.5\n")
    (folder / "dicom").symlink_to(PROSTATEX / "dicom")
    # The demonstration model, without what would rightly stop it on a real prostate.
    model = load_model("demo-pcr").model_dump(mode="json") | {"status": "ready", "title": "Ready", "domain": None}
    for feature in model["terms"][0]["features"]:
        feature["range"] = None
    (folder / "model.json").write_text(json.dumps(model | {"sites": []}))
    model["terms"][0]["features"] = [each for each in model["terms"][0]["features"] if "_tumour_" in each["column"]]
    (folder / "tumour-model.json").write_text(json.dumps(model | {"title": "Tumour alone"}))


@pytest.fixture(scope="module")
def start(app):
    @cache
    def start(name):
        """Each start comes after those before it."""
        if position := list(STARTS).index(name):
            start(list(STARTS)[position - 1])
        if name == "restarted":  # As a crash would have left it.
            (left := app.home / "tmp/RectalRadiomics-scratch-crashed").mkdir()
            for file in ("in-use", "pre-t2w.nrrd"):
                (left / file).touch()
        done = app.run(INSIDE / "runner.py", name, *STARTS[name], window=name != "installing")
        report = app.home / f"{name}.json"
        return done, json.loads(report.read_text()) if report.exists() else {}

    return start


@pytest.mark.parametrize(("name", "check"), CHECKS, ids=[check for _, check in CHECKS])
def test_in_slicer(start, name, check):
    done, report = start(name)
    first = next(iter(start("first_use")[1].values()), None) if name != "installing" else None
    if name != "installing" and (name, check) != FIRST_STEP and (first is None or first["failure"]):
        pytest.skip(f"the module did not open; see {FIRST_STEP[1]}")
    assert check in report, done.stdout[-5000:]
    if report[check]["skipped"]:
        pytest.skip(report[check]["skipped"])
    assert not report[check]["failure"], report[check]["failure"]
    assert report[check]["console"] == []


@pytest.mark.parametrize("name", STARTS)
def test_slicer_exits_cleanly_and_leaves_no_patient_images(app, start, name):
    done, _ = start(name)
    assert done.returncode == 0
    assert "Traceback" not in done.stdout
    assert not list((app.home / "tmp").glob("RectalRadiomics-*"))


@pytest.fixture
def batch(app, start):
    start("first_use")
    script = next((app.home).glob("**/RectalRadiomics/lib/*/qt-scripted-modules/RectalRadiomicsLib/batch.py"))
    return lambda *arguments: app.run(script, *arguments, window=False)


def numbers(path):
    with path.open() as file:
        row = next(csv.DictReader(file))
    return {name: float(row[name]) for name in row if row[name] and re.match("pre_(tumour|mesorectum)|prob", name)}


def test_every_interface_gives_the_same_numbers_for_a_real_oblique_case(app, batch, shared_data):
    real = app.home / "real"
    rectal_radiomics.predict(real / "cohort.csv", real / "model.json", real / "shell", pages=False)
    done = batch("predict", "real/cohort.csv", "--model", "real/model.json", "--out", "real/batch")
    assert done.returncode == 0, done.stdout
    shell, script = (
        numbers(real / name / "predictions.features.csv") | numbers(real / name / "predictions.csv")
        for name in ("shell", "batch")
    )
    assert len(shell) > 10
    assert 0.001 < shell["probability"] < 0.999
    assert script == pytest.approx(shell, rel=1e-9)
    for interface in ("gui", "gui-transformed", "logic"):
        assert json.loads((real / f"{interface}.json").read_text()) == pytest.approx(shell, rel=1e-6), interface


def test_the_batch_script_s_status_tells_of_a_failed_patient(app, batch):
    done = batch("extract", "study/faulty.csv", "--out", "study/broken-features.csv", "--jobs", 1)
    assert done.returncode == 1, done.stdout
    assert "lost.nrrd does not exist" in done.stdout
    assert len((app.home / "study/broken-features.csv").read_text().splitlines()) == 3
