"""Stepping through a cohort table, and saving contours into it."""

import numpy as np
import openpyxl
import pytest

from rectal_radiomics import InputError
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_volume
from rectal_radiomics.tables.sheet import read_sheet
from RectalRadiomicsLib.scene import cohort
from RectalRadiomicsLib.scene.choosing import chooseImage
from RectalRadiomicsLib.scene.contours import readySegment, regionVolumes
from RectalRadiomicsLib.scene.export import exportPatient
from RectalRadiomicsLib.scene.volumes import fromNode
from support.scene_nodes import add_volume, box, noise, paint, put_under, shift

ROWS = [
    ["Patient", "Visit", "T2", "ADC", "Mask", "tumour_adc", "CEA", "Remark"],
    ["007", "pre", "t2.nrrd", "t2.nrrd", "mask.nrrd", "small.nrrd", "3,5", "Sättiger; seen"],
    ["007", "post", "t2.nrrd", "", "", "", "", ""],
    ["8", "pre", "t2.nrrd", "", "", "", "12", "=1+1"],
]


@pytest.fixture
def table(scene, tmp_path):
    grid = fromNode(node := add_volume(scene)).grid
    scene.RemoveNode(node)
    for name, array in {"t2": noise(), "mask": box() * 255, "small": box((4, 5))}.items():
        write_volume(Volume(array, grid), tmp_path / f"{name}.nrrd")
    lines = [";".join(f'"{cell}"' for cell in row) for row in ROWS]
    (tmp_path / "cohort.csv").write_text("\n".join(lines), encoding="utf-8-sig")
    return tmp_path / "cohort.csv"


def open_patient(state, table, index):
    cohort.openPatient(state, table, read_cohort(table).patients[index])


def draw(state, visit, region, mask):
    paint(state.segmentation(visit), readySegment(state, visit, region), mask)


def states(table):
    return [cohort.visitState(files) for patient in read_cohort(table).patients for files in patient.visits.values()]


def test_stepping_on_saves_what_changed_and_keeps_the_rest(scene, state, table):
    before, original = read_sheet(table), table.read_bytes()
    assert states(table) == ["Contoured", "To contour", "To contour"]
    open_patient(state, table, 0)
    assert cohort.unsavedVisits(state) == []
    draw(state, "pre", "tumour", box((2, 7)))
    paint(state.segmentation("pre"), "Lymph node", box((0, 1)))
    state.set("post.completeResponse", True)
    open_patient(state, table, 1)

    assert [node.GetName() for node in state.allImages()] == ["8 pre T2w"]
    assert scene.GetNumberOfNodesByClass("vtkMRMLScalarVolumeNode") == 1
    assert states(table) == ["Contoured", "Contoured", "To contour"]
    scans = read_cohort(table).patients[0].scans()
    assert np.array_equal(scans["pre"].mask("tumour", "t2w").array, box((2, 7)))
    assert not scans["pre"].has_region("mesorectum")
    assert not scans["post"].region("tumour").array.any()
    kept = [header for header in before.headers if header != "Mask"]
    assert [[row[h] for h in kept] for row in read_sheet(table).rows] == [[row[h] for h in kept] for row in before.rows]
    assert table.with_name("cohort-original.csv").read_bytes() == original

    open_patient(state, table, 0)
    assert state.get("post.completeResponse")
    assert state.segmentation("pre").GetSegmentation().GetSegmentIdBySegmentName("Lymph node")


def test_a_contour_for_one_image_is_used_as_on_the_command_line(state, table, tmp_path):
    open_patient(state, table, 0)
    scan = read_cohort(exportPatient(state, tmp_path / "out")).patients[0].scans()["pre"]
    assert np.array_equal(scan.mask("tumour", "adc").array, box((4, 5)))
    assert np.array_equal(scan.mask("tumour", "t2w").array, box())


def test_contours_are_saved_where_the_image_s_file_is(state, table):
    open_patient(state, table, 1)
    draw(state, "pre", "tumour", box())
    put_under(shift(9, 9, 9), state.drawnOn("pre"), state.segmentation("pre"))
    cohort.saveContours(state)
    assert np.array_equal(read_cohort(table).patients[1].scans()["pre"].mask("tumour", "t2w").array, box())


def test_a_failed_save_keeps_the_patient_on_screen(state, table):
    other = read_cohort(table).patients[0]
    open_patient(state, table, 1)
    draw(state, "pre", "tumour", box())
    table.write_text("\n".join(table.read_text("utf-8-sig").splitlines()[:-1]), encoding="utf-8")
    with pytest.raises(InputError, match="no longer has 8"):
        cohort.openPatient(state, table, other)
    assert regionVolumes(state, "pre") == pytest.approx({"tumour": 2})


def test_another_image_s_contours_are_never_saved_under_this_patient(scene, state, table):
    open_patient(state, table, 0)
    chooseImage(state, "post", "t2w", add_volume(scene, "someone else"))
    readySegment(state, "post", "tumour")
    draw(state, "post", "tumour", box())
    with pytest.raises(InputError, match="not the table's image"):
        cohort.saveContours(state)


def test_deleting_the_node_does_not_erase_the_saved_contours(scene, state, table):
    open_patient(state, table, 0)
    scene.RemoveNode(state.segmentation("pre"))
    readySegment(state, "pre", "tumour")
    assert cohort.saveContours(state) == []


def test_a_workbook_is_left_alone(state, table):
    book, path = openpyxl.Workbook(), table.with_suffix(".xlsx")
    for row in ROWS:
        book.active.append(row)
    book.save(path)
    original = path.read_bytes()
    open_patient(state, path, 1)
    draw(state, "pre", "tumour", box())
    cohort.saveContours(state)
    assert path.read_bytes() == original
    assert states(path.with_name("cohort-contoured.csv")) == ["Contoured", "To contour", "Contoured"]
