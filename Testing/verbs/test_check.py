import csv
import re

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import rectal_radiomics as rr
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_volume
from support.volumes import ball, grid, noise

GRID = grid((16, 64, 64), (3, 1.5, 1.5))
PROTOCOL = "setting: {binWidth: 10}\nfeatureClass: {firstorder: [], glcm: []}\nimageType: {Original: {}}\n"


def tissue(seed, on=GRID):
    smooth = gaussian_filter(np.random.default_rng(seed).normal(size=on.shape), (2, 4, 4))
    return Volume((1000 + 200 * smooth / smooth.std()).astype(np.int16), on)


def patient(seed, **changes):
    return {
        "t2w": tissue(seed),
        "adc": tissue(seed).with_array(2200 - tissue(seed).array),
        "tumour": ball(GRID, 9 + seed),
    } | changes


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    nothing, skipping = ball(GRID, 0), ball(GRID, 8.5)
    skipping.array[7] = False
    cohort = {
        ("sound", "pre"): patient(0),
        ("sound", "post"): patient(1, tumour=nothing),
        ("<b>no adc", "pre"): patient(2, adc=None),
        ("outside", "pre"): patient(3, tumour=ball(grid(centre=(0, 0, 300)), 9, (0, 0, 300))),
        ("empty", "pre"): patient(4, tumour=nothing),
        ("copy", "pre"): patient(5, t2w=tissue(0), adc=None),
        ("flat", "pre"): patient(6, t2w=noise(GRID).with_array(noise(GRID).array // 100 + 1000), adc=None),
        ("moved", "pre"): patient(7, adc=Volume(tissue(7).array + 1, grid(GRID.shape, GRID.spacing, centre=(8, 0, 0)))),
        ("truncated", "pre"): patient(8),
        ("skips", "pre"): patient(9, tumour=skipping),
        ("Sound", "pre"): patient(10, tumour=None),
    }
    lines = ["patient,visit,t2w,adc,tumour"]
    for number, (row, volumes) in enumerate(cohort.items()):
        for column, volume in volumes.items():
            if volume:
                write_volume(volume, folder / f"{column}{number}.nrrd", compress=False)
        lines.append(
            ",".join([*row, *(f"{column}{number}.nrrd" if volume else "" for column, volume in volumes.items())])
        )
    (folder / "adc8.nrrd").write_bytes((folder / "adc8.nrrd").read_bytes()[:5000])
    (folder / "cohort.csv").write_text("\n".join(lines))
    (folder / "protocol.yaml").write_text(PROTOCOL)
    return rr.check(folder / "cohort.csv", protocol=folder / "protocol.yaml", jobs=2)


def test_each_fault_is_found_and_nothing_else(checked):
    assert {(f.patient, f.severity, f.kind) for f in checked.findings} == {
        ("sound", "note", "empty"),
        ("<b>no adc", "warning", "missing"),
        ("outside", "error", "misaligned"),
        ("empty", "error", "empty"),
        ("sound", "error", "duplicated"),
        ("copy", "error", "duplicated"),
        ("copy", "warning", "missing"),
        ("flat", "error", "grey levels"),
        ("flat", "warning", "missing"),
        ("moved", "error", "misaligned"),
        ("truncated", "error", "damaged"),
        ("skips", "error", "gaps"),
        ("Sound", "error", "missing"),
        ("Sound", "warning", "duplicated"),
    }
    assert any(re.search("adc image seems [789] mm off T2w", finding.message) for finding in checked.findings)


def test_the_failing_patients_are_those_that_extract_loses(checked):
    folder = checked.page.parents[1]
    extracted = rr.extract(
        folder / "cohort.csv", protocol=folder / "protocol.yaml", out=folder / "features.csv", jobs=1
    )
    assert set(checked.failed) == set(extracted.failed) and len(checked.problems) == 9


def test_the_table_and_the_contact_sheet(checked):
    with checked.table.open(encoding="utf-8", newline="") as file:
        assert list(csv.DictReader(file)) == checked.frame.to_dict("records")
    page = checked.page.read_text(encoding="utf-8")
    assert "&lt;b&gt;no adc" in page and "<b>no adc" not in page
    assert page.count("<svg") == 12  # seven contours on T2w, three on ADC too, and two findings at their slices
