"""The third start: a reader's day, with real mouse and key events. Each check goes on from the last."""

import csv
from pathlib import Path
from unittest import SkipTest

import numpy as np
import qt
import slicer

from support import slicer_driver as user
from support.slicer_driver import answering, choose, click, find, pause, state, tab, text

HOME = Path.cwd()
STUDY = HOME / "study"
UNREAD = STUDY / "unread/unread.csv"


def truth(patient, visit):
    from rectal_radiomics.imaging.regions import read_regions
    from RectalRadiomicsLib.scene.segments import cropped

    (file,) = STUDY.rglob(f"{patient}/{visit}/regions.seg.nrrd")
    return {name: cropped(mask) for name, mask in read_regions(file).items()}


def listed():
    """The worklist's lines, as the reader sees them."""
    tree = user.usable("worklist")
    lines = map(tree.topLevelItem, range(tree.topLevelItemCount))
    return [[line.text(column) for column in range(tree.columnCount)] for line in lines]


def double_click(line):
    tree = user.usable("worklist")
    place = user.middle_of(tree.viewport(), tree.visualItemRect(tree.topLevelItem(line)).center())
    user.send("mousemove", *place, "click", "--repeat", 2, "--delay", 20, 1)
    user.wait_until(lambda: user.module().steps.tab == "segment", 30)


def open_table(path):
    tab("Cohort")
    answering(path)
    click("openTable")


def background(view):
    return slicer.app.layoutManager().sliceWidget(view).sliceLogic().GetBackgroundLayer().GetVolumeNode().GetName()


def load_in_the_dicom_browser(patient):
    from DICOMLib import DICOMUtils

    if not (HOME / "real").exists():
        raise SkipTest("the public test data (../shared/data) is absent")
    if not slicer.dicomDatabase.isOpen:
        DICOMUtils.openTemporaryDatabase(str(HOME / "database"))
    slicer.util.selectModule("DICOM")
    browser = slicer.modules.DICOMWidget.browserWidget
    DICOMUtils.importDicom(str(HOME / "real/dicom" / patient))
    database = slicer.dicomDatabase
    series = database.seriesForStudy(database.studiesForPatient(database.patients()[-1])[0])
    browser.dicomBrowser.dicomTableManager().seriesTable().tableView().selectAll()
    browser.onSeriesSelected(series)
    browser.loadCheckedLoadables()
    user.open_module()


def check_series_from_the_dicom_browser_find_their_places():
    user.fill_screen()
    load_in_the_dicom_browser("ProstateX-0218")
    images = state().pre.images
    assert ("t2_tse_tra" in images["t2w"].GetName(), "ADC" in images["adc"].GetName()) == (True, True), images
    assert find("bValues").placeholderText == "0 100 400 800"
    times = [float(word) for word in find("dceTimes").placeholderText.split()]
    # The series' own names give their times, as in TT=33.3s. The first phase is longer than the others.
    assert np.allclose(np.diff(times[1:]), np.diff([33.3, 45.9, 54.4, 62.8, 79.7, 126.0, 180.8, 298.9]), atol=0.5)


def check_another_dicom_patient_is_contoured_approved_predicted_and_exported():
    load_in_the_dicom_browser("ProstateX-0000")
    from rectal_radiomics.imaging.regions import read_regions
    from RectalRadiomicsLib.scene.segments import cropped

    assert text("patient") == "ProstateX-0000"
    tab("Segment")
    shown = [background(view) for view in ("Red", "RectalCompanion", "Yellow")]
    assert all(word in name for word, name in zip(("t2_tse_tra", "ADC", "t2_tse_sag"), shown, strict=True)), shown
    gland = cropped(read_regions(HOME / "real/contours.seg.nrrd")["mesorectum"])  # It stands in for a tumour.
    user.mark("tumour", gland)
    user.settle()
    user.key("n")
    assert user.module().steps.tab == "predict", text("segmentMessage")
    answering(HOME / "real/tumour-model.json")
    click("openModel")
    choose("clinical.cT", "T3")
    choose("clinical.cN", "N1")
    user.type_in("clinical.cea", "4.5")
    assert text("needs") == "", text("needs")
    user.mouse_click("predict")
    user.wait_for_jobs()
    pause(0.01)
    assert "%" not in text("resultHeading")
    assert "Siemens Skyra 3T" in text("finding.new-scanner")
    user.mouse_click("finding.new-scanner.accept")
    assert "probability of" in text("resultHeading"), text("predictMessage") + text("resultHeading")
    assert find("nomogram").visible
    assert "Accepted" in text("resultHeading")

    (out := HOME / "to-hospital").mkdir()
    answering(out)
    click("saveDicom")
    assert len(list(out.rglob("*.dcm"))) == 2, text("predictMessage")


def check_dicom_is_imported_into_a_worklist():
    if not (HOME / "real").exists():
        raise SkipTest("the public test data (../shared/data) is absent")
    user.close_scene()
    (out := HOME / "imported").mkdir()
    tab("Cohort")
    answering(HOME / "real/dicom/ProstateX-0000", out)
    click("import")
    assert [line[:3] for line in listed()] == [["ProstateX-0000", "Before", "Not started"]], text("cohortMessage")
    click("nextVisit")
    assert "sagittal" in background("Yellow")
    slicer.mrmlScene.RemoveNode(state().pre.segmentation)  # With a tool in hand, this can crash Slicer.
    pause()
    assert text("tumourVolume") == "not drawn"


def check_ten_visits_take_their_marks_and_three_keys_each():
    user.fill_screen()
    user.open_module()
    open_table(UNREAD)
    user.type_in("reader", "AB")
    user.mouse_click("nextVisit")
    seen = []
    for number in range(10):
        seen.append((state().patient, state().shownVisit))
        user.actions.clear()
        masks = truth(*seen[-1])
        for region in ("tumour", "rectum", "mesorectum") if number == 0 else ("tumour",):
            if region != "tumour":
                user.key(region[0])
            if masks[region]:
                user.mark(region, masks[region], corners=8)
            else:
                user.mouse_click("completeResponse")
        user.settle()
        user.key("n")
        assert (state().patient, state().shownVisit) != seen[-1] or number == 9, (seen, user.module().logic.findings)
        assert len(user.actions) <= 3
    assert [visit for _, visit in seen] == ["pre", "post"] * 5
    assert {(line[2], line[3]) for line in listed()} == {("Approved", "AB")}
    assert all(float(line[4]) > 0 for line in listed()[::2])


def check_a_stroke_is_on_disk_without_being_asked_for():
    from RectalRadiomicsLib.scene.worklist import Worklist

    double_click(2)
    assert (text("contourState"), find("editor").activeEffect()) == ("Contours: approved", None)
    user.key("t")
    user.use_tool("Paint")
    tumour = truth(state().patient, "pre")["tumour"]
    stray = np.array(user.outline(tumour, 0)[0]) + np.array([40, 0, 0])
    stray -= user.millimetres_off(stray) * slicer.util.arrayFromVTKMatrix(user.slice_node().GetSliceToRAS())[:3, 2]
    user.stroke([stray])
    user.wait_until(lambda: Worklist(UNREAD).entries[state().patient, "pre"].state != "approved", 10)


def check_a_finding_stops_approval_opens_at_its_slice_and_can_be_accepted():
    patient, offset = state().patient, user.slice_node().GetSliceOffset()
    user.send("click", "--repeat", 3, "--delay", 1, 4)
    user.settle()
    user.key("n")
    assert state().patient == patient
    assert text("found.stray:tumour")
    assert abs(user.slice_node().GetSliceOffset() - offset) < 0.1
    user.mouse_click("found.stray:tumour.accept")
    user.key("n")
    assert listed()[2][2] == "Approved"
    assert listed()[2][-1].startswith("Accepted")
    assert [row["accept"] for row in csv.DictReader((UNREAD).open())][2] == "stray:tumour"


def check_the_list_names_failed_patients_and_sorts_and_filters():
    open_table(STUDY / "faulty.csv")
    click("check")
    assert [line[-1] == "No errors" for line in listed()] == [True, False, True], listed()
    assert "lost.nrrd" in listed()[1][-1]
    header = find("worklist").header()
    title = qt.QPoint(header.sectionViewportPosition(4) + 20, header.height // 2)
    user.send("mousemove", *user.middle_of(header, title), "click", 1)
    volumes = [float(line[4] or -1) for line in listed()]
    assert volumes in (sorted(volumes), sorted(volumes, reverse=True))
    assert max(volumes) > 0
    choose("filter", "Stopped")
    assert [line[2] for line in listed()] == ["File missing"]
    choose("filter", "All")
    header.setSortIndicator(-1, qt.Qt.AscendingOrder)


def check_a_cohort_s_extraction_is_cancelled_and_taken_up_again():
    open_table(STUDY / "cohort.csv")
    click("extractCohort", wait=False)
    worker = user.module().steps.panels["cohort"].runner.job.worker
    user.wait_until(lambda: find("cohortProgress").maximum > 1 and find("cohortProgress").value > 1)
    children = Path(f"/proc/{worker.pid}/task").glob("*/children")
    processes = [worker.pid, *(int(pid) for file in children for pid in file.read_text().split())]
    click("cohortCancel")
    user.wait_until(lambda: all(map(user.ended, processes)), 5)
    click("extractCohort")
    assert "had not changed" in find("cohortSummary").text, text("cohortMessage")
    assert {line[-1] for line in listed()} == {"No errors"}


def check_a_second_reader_is_blind_and_is_compared_in_one_step():
    from RectalRadiomicsLib.scene.contours import readySegment
    from RectalRadiomicsLib.scene.segments import setMask

    logic = user.module().logic
    user.unfold("secondReaderBox")
    user.type_in("secondReader", "CD")
    find("secondPatients").value = 8
    click("secondReading")
    assert {tuple(line[2:]) for line in listed()} == {("Not started", "CD", "", "", "")}, listed()
    for _ in range(8):
        visit = state().visits[logic.openNext().visit]
        assert not state().clinical
        tumour = truth(state().patient, "pre")["tumour"]
        tumour.array[0] = False  # This reader ends a slice sooner.
        setMask(visit.segmentation, readySegment(visit, "tumour"), tumour)
        logic.approve()
    pause(0.1)
    assert {line[3] for line in listed()} == {"CD"}
    click("compareReaders")
    assert "Dice" in text("cohortMessage"), text("cohortMessage")


def check_an_open_question_is_a_form_and_a_model_is_trained():
    rows = list(csv.DictReader((STUDY / "cohort.csv").open()))
    lines = [f"{row['patient']},{int(row['pcr']) + 1}" for row in rows]
    (STUDY / "outcomes.csv").write_text("\n".join(["patient,group", *lines]))
    tab("Models")
    user.unfold("moreStudy")
    answering(STUDY / "outcomes.csv")
    click("flag.join.browse")
    choose("outcome", "group")
    choose("flag.recipe", "standard")
    assert "--recipe=standard" in user.module().steps.panels["models"].options("train")
    user.tick("clinicalColumns", "cT")
    user.type_in("modelName", "ours")
    click("runStudy")
    assert "group" in text("modelsQuestion"), text("modelsMessage")
    (answer,) = [each for each in slicer.util.findChildren(name="modelsAnswer.*") if '"2"' in each.objectName]
    answer.click()
    click("modelsAnswered")
    assert "is now chosen under Predict" in text("modelsMessage"), text("modelsMessage")
    assert find("openReport").visible
    assert (STUDY / "outcomes.columns.toml").exists()


def check_a_column_is_declared_in_the_module():
    user.unfold("columnsBox")
    choose("column", "age")
    assert "years" in text("columnUnderstood")
    user.type_in("column.missing", "999")
    click("declareColumn")
    assert "999" in text("columnUnderstood"), text("modelsMessage")
    assert '["999"]' in next(STUDY.glob("cohort-features-*.columns.toml")).read_text()


def check_a_model_is_validated_and_tuned():
    user.type_in("flag.join", "")
    for verb in ("Validate", "Tune"):
        choose("verb", verb)
        user.choose_model("clinical-pcr", "studiedModel")
        choose("outcome", "pcr")
        if verb == "Tune":
            user.type_in("modelName", "tuned")
        click("runStudy")
        assert list(STUDY.glob(f"cohort-features-*-{verb.lower()}-1/report.html")), text("modelsMessage")
