"""Stepping through a cohort table, and saving contours into it."""

import numpy as np
import openpyxl
import pytest

import rectal_radiomics
from rectal_radiomics import InputError
from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.contour_states import STATE_TAG
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from rectal_radiomics.models.store import load_model
from rectal_radiomics.tables.sheet import read_sheet
from rectal_radiomics.verbs.check import ContourVolume
from rectal_radiomics.verbs.draft import Draft, Drafted
from RectalRadiomicsLib.scene.assistance.drafting import Network
from RectalRadiomicsLib.scene.cohort.drafts import draftingCohort
from RectalRadiomicsLib.scene.cohort.worklist import Worklist
from RectalRadiomicsLib.scene.contours.approval import approve, contourState
from RectalRadiomicsLib.scene.contours.regions import chooseSegmentation, readySegment, regionVolumes
from RectalRadiomicsLib.scene.images.choosing import chooseImage, setAlign
from RectalRadiomicsLib.scene.images.export import exportPatient
from RectalRadiomicsLib.scene.nodes.volumes import fromNode
from RectalRadiomicsLib.scene.prediction.clinical import chooseModel, clinicalValues, readTableValues
from RectalRadiomicsLib.scene.prediction.needs import obstacles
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


def draw(visit, region, mask):
    paint(visit.segmentation, readySegment(visit, region), mask)


def states(table):
    return [entry.state for entry in Worklist(table).entries.values()]


@pytest.fixture
def opened(logic, table):
    return logic.openCohort(table, reader="AB")


def test_stepping_on_saves_what_changed_and_keeps_the_rest(scene, logic, state, table, opened):
    before, original = read_sheet(table), table.read_bytes()
    assert states(table) == ["approved", "not started", "not started"]
    logic.openVisit("007")
    assert logic.desk.save() == []
    draw(state.pre, "tumour", box((2, 7)))
    paint(state.pre.segmentation, "Lymph node", box((0, 1)))
    state.visits["post"].completeResponse = True
    logic.approve("post")
    logic.openVisit("8")

    assert [node.GetName() for node in state.images] == ["8 pre T2w"]
    assert scene.GetNumberOfNodesByClass("vtkMRMLScalarVolumeNode") == 1
    assert states(table) == ["draft", "approved", "not started"]
    scans = read_cohort(table).patients[0].scans()
    assert np.array_equal(scans["pre"].mask("tumour", "t2w").array, box((2, 7)))
    assert not scans["pre"].has_region("mesorectum")
    assert not scans["post"].region("tumour").array.any()
    kept = [header for header in before.headers if header != "Mask"]
    assert [[row[h] for h in kept] for row in read_sheet(table).rows] == [[row[h] for h in kept] for row in before.rows]
    assert table.with_name("cohort-original.csv").read_bytes() == original

    logic.openVisit("007")
    assert state.visits["post"].completeResponse
    assert [contourState(visit) for visit in state.imaged] == ["draft", "approved"]
    assert state.pre.segmentation.GetSegmentation().GetSegmentIdBySegmentName("Lymph node")


def test_contours_pass_through_their_states_and_a_stroke_takes_approval_away(logic, state, table, opened):
    def saved():
        logic.desk.save()
        assert opened.entries["8", "pre"].state == states(table)[-1]
        return states(table)[-1]

    logic.openVisit("8")
    with pytest.raises(InputError, match="no tumour"):
        logic.approve()
    draw(state.pre, "tumour", box((3, 4)) | box((6, 7)))
    assert saved() == "marks"
    draw(state.pre, "tumour", box())
    assert saved() == "draft"
    logic.approve()
    assert saved() == "approved"
    draw(state.pre, "tumour", box((2, 7)))
    assert saved() == "draft"
    draw(state.pre, "tumour", box())
    assert saved() == "approved"
    assert Worklist(table).entries["8", "pre"].known.volumes == pytest.approx({"tumour": 2})


def test_a_finding_stops_approval_and_its_acceptance_is_kept_in_the_table(logic, state, table, opened):
    logic.openVisit("8")
    draw(state.pre, "tumour", box((1, 3)) | box((5, 8)))
    with pytest.raises(InputError):
        logic.approve()
    logic.accept(*logic.findings)
    logic.approve()
    assert states(table)[-1] == "approved"
    checked = rectal_radiomics.check(table, jobs=1)
    assert [each.accepted for each in checked.findings if each.key == "gaps:tumour"] == [True]
    assert [each.accepted for each in Worklist(table).entries["8", "pre"].findings] == [True]
    draw(state.pre, "tumour", box())
    logic.desk.save()
    assert read_cohort(table).patients[1].accepted == {}


def test_a_network_s_drafts_join_the_table_but_never_replace_a_reader_s_work(logic, state, table, opened, tmp_path):
    """The command's part is played by hand, as a network takes minutes to train."""
    logic.openVisit("8")
    steps = draftingCohort(logic.desk, Network(tmp_path), tmp_path / "scratch")
    asked = read_cohort(next(steps)[1])
    assert [(patient.id, *patient.visits) for patient in asked.patients] == [("007", "post"), ("8", "pre")]
    draw(state.pre, "tumour", box((2, 7)))
    path = tmp_path / "scratch/draft.seg.nrrd"
    mask = Volume(box().astype(bool), fromNode(state.pre.drawnOn).grid)
    write_segmentation({"Tumour": mask}, path, tags={STATE_TAG: "draft"})
    with pytest.raises(StopIteration):
        steps.send(Done.of(Drafted(table, (Draft("007", "post", path), Draft("8", "pre", path)), ("tumour",), ())))
    assert states(table) == ["approved", "draft", "draft"]
    assert regionVolumes(state.pre) == pytest.approx({"tumour": 2.5})
    logic.openVisit("007")
    assert "are a draft" in obstacles(state, None)[0]


@pytest.mark.parametrize(("tag", "complete"), [("draft", False), ("approved", True)])
def test_an_empty_tumour_in_a_draft_is_not_a_complete_response(logic, state, table, tag, complete):
    image = read_volume(table.with_name("t2.nrrd"))
    empty = image.with_array(np.zeros(image.grid.shape, bool))
    write_segmentation({"Tumour": empty}, table.with_name("post.seg.nrrd"), tags={STATE_TAG: tag})
    table.write_text("patient,visit,t2w,segmentation\nA,pre,t2.nrrd,\nA,post,t2.nrrd,post.seg.nrrd\n")
    logic.openCohort(table, reader="AB")
    logic.openVisit("A")
    assert state.visits["post"].completeResponse is complete


def test_next_takes_a_patient_s_later_visit_and_goes_round(logic, opened):
    places = [(entry.patient, entry.visit) for entry in (logic.openNext() for _ in range(3))]
    assert places == [("007", "post"), ("8", "pre"), ("007", "post")]


def test_skipping_both_of_a_patient_s_visits_leads_to_the_next_patient(logic, table):
    table.write_text("patient,visit,t2w\nA,pre,t2.nrrd\nA,post,t2.nrrd\nB,pre,t2.nrrd\n")
    logic.openCohort(table)
    assert [logic.openNext().patient for _ in range(3)] == ["A", "A", "B"]


@pytest.mark.parametrize(("drawn_for", "stopped"), [("4713", False), ("4726", True)])
def test_a_corrected_dicom_contour_stays_its_own_patient_s(logic, state, table, drawn_for, stopped):
    image = read_volume(table.with_name("t2.nrrd"))
    write_volume(image, table.with_name("t2.nrrd"), source=Source(patient_id="4713"))
    regions = {"Tumour": image.with_array(box() > 0), "Mesorectum": image.with_array(box((1, 9), (5, 35), (6, 42)) > 0)}
    write_segmentation(regions, table.with_name("seg.seg.nrrd"), source=Source(patient_id=drawn_for))
    table.write_text("patient,t2w,segmentation\nA,t2.nrrd,seg.seg.nrrd\n")
    logic.openCohort(table)
    logic.openVisit("A")
    draw(state.pre, "tumour", box((2, 7)))
    approve(state.pre)
    logic.desk.save()
    found = rectal_radiomics.check(table, jobs=1).findings
    assert any(finding.kind == "other-patient" for finding in found) is stopped


def test_alignment_and_typed_numbers_are_saved_but_never_half_typed(logic, state, table, opened):
    logic.openVisit("007")
    setAlign(state.pre, ["adc"])
    for typed in ("0 800", "0 8oo", ""):
        state.pre.bValues = typed
        logic.desk.save()
        files = read_cohort(table).patients[0].visits["pre"]
        assert (files.align, files.b_values) == (("adc",), (0, 800))


def test_a_run_says_nothing_of_a_visit_that_was_redrawn_meanwhile(logic, state, opened):
    logic.openVisit("007")
    began = opened.stamps()
    draw(state.pre, "tumour", box((2, 7)))
    logic.desk.noteRun(began, [], [ContourVolume("007", "pre", "tumour", 2.0)])
    known = opened.entries["007", "pre"].known
    assert (known.volumes, known.findings) == (pytest.approx({"tumour": 2.5}), None)
    assert opened.entries["8", "pre"].known.findings == ()


def test_features_are_out_of_date_once_a_contour_is_saved(logic, state, table, opened):
    (features := table.with_name("features.csv")).touch()
    logic.openVisit("007")
    assert not opened.changedSince(features)
    draw(state.pre, "tumour", box((2, 7)))
    logic.desk.save()
    assert opened.changedSince(features)


def test_a_cohort_s_spreadsheet_is_remembered_and_gives_the_clinical_values(logic, state, table, opened):
    table.with_name("clinic.csv").write_text("patient,cT,cN\n8,T4,N0\n007,T2,N1\n")
    logic.desk.chooseSpreadsheet(table.with_name("clinic.csv"))
    logic.openCohort(table)
    chooseModel(state, model := load_model("demo-pcr"))
    for patient, values in {"007": ("T2", "N1", "3.5"), "8": ("T4", "N0", "12")}.items():
        logic.openVisit(patient)
        readTableValues(state)
        assert tuple(clinicalValues(state, model).values()) == values

    table.with_name("clinic.csv").write_text("patient,pcr\n8,1\n007,0\n")
    table.write_text("patient,t2w,cT,cN,cea\n8,t2.nrrd,T3,N2,5\n")
    readTableValues(state)
    assert tuple(clinicalValues(state, model).values()) == ("T3", "N2", "5")


def test_contours_that_were_saved_elsewhere_are_loaded_again_or_kept(logic, state, table, opened):
    def save_elsewhere():
        mask = Volume(box((1, 7)).astype(bool), fromNode(state.pre.drawnOn).grid)
        write_segmentation({"Tumour": mask}, read_cohort(table).patients[1].visits["pre"].regions["segmentation"])

    logic.openVisit("8")
    draw(state.pre, "tumour", box())
    logic.desk.save()
    save_elsewhere()
    logic.openVisit("8")
    assert regionVolumes(state.pre) == pytest.approx({"tumour": 3})
    save_elsewhere()
    draw(state.pre, "tumour", box((2, 7)))
    logic.desk.save()
    (kept,) = table.parent.glob("cohort-contours/replaced-*")
    assert read_regions(kept)["tumour"].array.sum() == 3000


def test_choosing_another_segmentation_keeps_the_saved_contours(logic, state, table, opened):
    logic.openVisit("8")
    for mask in (box(), box((2, 7))):
        chooseSegmentation(state.pre, None)
        readySegment(state.pre, "tumour")
        draw(state.pre, "tumour", mask)
        logic.desk.save()
    (kept,) = table.parent.glob("cohort-contours/replaced-*")
    assert read_regions(kept)["tumour"].array.sum() == 2000


def test_what_was_read_ahead_gives_way_to_a_changed_file(logic, state, table, opened):
    logic.desk.ahead.begin(opened.patient("8"))
    while logic.desk.ahead.busy:
        logic.desk.ahead.giveTime()
    image = read_cohort(table).patients[1].scans()["pre"].image("t2w")
    write_volume(image.with_array(noise(1)), table.with_name("t2.nrrd"))
    logic.openVisit("8")
    assert np.array_equal(fromNode(state.pre.drawnOn).array, noise(1))


def test_findings_go_to_their_patient_whatever_their_wording(table, opened):
    opened.noteRun(opened.stamps(), [Finding("missing", "error", "Anything at all", patient="007", sequence="t2w")])
    assert [bool(entry.errors) for entry in Worklist(table).entries.values()] == [True, True, False]


def test_another_table_takes_the_patient_off_the_screen(scene, logic, table, opened):
    logic.openVisit("007")
    table.with_name("second.csv").write_text("patient,t2w\n007,t2.nrrd\n")
    logic.openCohort(table.with_name("second.csv"))
    assert scene.GetNumberOfNodesByClass("vtkMRMLSegmentationNode") == 0


def test_a_contour_for_one_image_is_used_as_on_the_command_line(logic, state, opened, tmp_path):
    logic.openVisit("007")
    scan = read_cohort(exportPatient(state, tmp_path / "out")).patients[0].scans()["pre"]
    assert np.array_equal(scan.mask("tumour", "adc").array, box((4, 5)))
    assert np.array_equal(scan.mask("tumour", "t2w").array, box())


def test_contours_are_saved_where_the_image_s_file_is(logic, state, table, opened):
    logic.openVisit("8")
    draw(state.pre, "tumour", box())
    put_under(shift(9, 9, 9), state.pre.drawnOn, state.pre.segmentation)
    logic.desk.save()
    assert np.array_equal(read_cohort(table).patients[1].scans()["pre"].mask("tumour", "t2w").array, box())


def test_a_failed_save_keeps_the_patient_on_screen(logic, state, table, opened):
    logic.openVisit("8")
    draw(state.pre, "tumour", box())
    table.write_text("\n".join(table.read_text("utf-8-sig").splitlines()[:-1]), encoding="utf-8")
    with pytest.raises(InputError, match="no longer has 8"):
        logic.openVisit("007")
    assert regionVolumes(state.pre) == pytest.approx({"tumour": 2})


def test_another_image_s_contours_are_never_saved_under_this_patient(scene, logic, state, opened):
    logic.openVisit("007")
    later = state.visits["post"]
    chooseImage(later, "t2w", add_volume(scene, "someone else"))
    readySegment(later, "tumour")
    draw(later, "tumour", box())
    with pytest.raises(InputError, match="not the table's image"):
        logic.desk.save()


def test_deleting_the_node_does_not_erase_the_saved_contours(scene, logic, state, opened):
    logic.openVisit("007")
    scene.RemoveNode(state.pre.segmentation)
    readySegment(state.pre, "tumour")
    assert logic.desk.save() == []


def test_a_workbook_is_left_alone(logic, state, table):
    book, path = openpyxl.Workbook(), table.with_suffix(".xlsx")
    for row in ROWS:
        book.active.append(row)
    book.save(path)
    original = path.read_bytes()
    logic.openCohort(path)
    logic.openVisit("8")
    draw(state.pre, "tumour", box())
    logic.approve()
    assert path.read_bytes() == original
    assert states(path.with_name("cohort-contoured.csv")) == ["approved", "not started", "approved"]
