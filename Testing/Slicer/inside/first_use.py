"""The second start: the tutorial from top to bottom, by the module's widgets. Each check goes on from the last."""

import importlib.metadata
import importlib.util
import json
import os
import signal
import tempfile
from pathlib import Path
from unittest import SkipTest

import numpy as np
import qt
import slicer
import vtk

from support import slicer_driver as user
from support.slicer_driver import answering, choose, click, find, pause, state, tab, text

HOME = Path.cwd()


def result():
    from RectalRadiomicsLib.scene.results import currentResult

    return currentResult(state())


def regions(visit="pre"):
    from RectalRadiomicsLib.scene.contours import drawnRegions

    return drawnRegions(state(), visit)


def erase(region, visit="pre"):
    segmentation = state().segmentation(visit).GetSegmentation()
    segmentation.ClearSegment(segmentation.GetSegmentIdBySegmentName(region.capitalize()))
    pause()


def dice(first, second):
    from rectal_radiomics.imaging.grids import carry_mask

    return 2 * (carry_mask(first, second.grid).array & second.array).sum() / (first.array.sum() + second.array.sum())


def shows_a_probability():
    return "%" in text("resultHeading") and find("nomogram").drawn[1] is not None


def versions():
    importlib.invalidate_caches()
    return {each.name: each.version for each in reversed(list(importlib.metadata.distributions()))}


def ended(pid):
    stat = Path(f"/proc/{pid}/stat")
    return not stat.exists() or stat.read_text().rpartition(")")[2].split()[0] == "Z"


def check_three_clicks_from_a_bare_slicer_to_a_nomogram():
    assert Path(slicer.util.modulePath("RectalRadiomics")).is_relative_to(HOME)
    user.fill_screen()
    user.open_module()
    if user.module().steps is None:
        before = versions()
        answering(qt.QMessageBox.Cancel)
        click("installAndTry")
        assert (text("installMessage"), versions()) == ("Nothing was installed.", before)
        asked = answering(qt.QMessageBox.Ok)
        click("installAndTry")
        assert len(asked) == 1
        assert before.items() < versions().items()
    else:
        click("sample")
    click("predict")
    assert f"{result().prediction.probability:.1%}" in text("resultHeading")
    assert "95% interval" in text("resultHeading")
    assert "(synthetic)" in text("resultHeading")
    assert find("nomogram").visible
    table = state().reference("table")
    names = {table.GetCellText(n, 0) for n in range(table.GetNumberOfRows())}
    assert names >= set(result().model.feature_columns)


def check_the_views_turn_to_the_oblique_slices():
    view = slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode()
    normal, across = slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS())[:3, 2], [0.0] * 3
    state().drawnOn("pre").GetKToRASDirection(across)
    assert abs(across[2]) < 0.999
    assert abs(abs(normal @ across) - 1) < 1e-6


def check_a_clinical_value_redraws_without_extracting():
    before = result()
    choose("clinical.cN", "N2")
    assert not any(runner.job for runner in user.runners())
    levels = {
        level.name: level.coefficient for term in before.model.terms if term.name == "cN" for level in term.levels
    }
    change = find("nomogram").drawn[1].logit - before.prediction.logit
    assert abs(change - (levels["N2"] - levels[before.row["cN"]])) < 1e-9
    user.type_in("clinical.cea", "")
    assert "Fill in: CEA" in text("needs")
    assert "No probability yet" in text("resultHeading")
    user.type_in("clinical.cea", "7,5")
    assert find("nomogram").drawn[1].terms[-1].value == 7.5


def check_a_stroke_takes_the_result_away_and_undo_brings_it_back():
    tab("Segment")
    click("tumour")
    user.use_tool("Erase")
    volume, tumour = text("tumourVolume"), regions()["tumour"]
    user.stroke(user.outline(tumour, len(tumour.array) // 2)[:8])
    pause()
    assert "Out of date" in text("resultHeading")
    assert not shows_a_probability()
    assert float(text("tumourVolume").split()[0]) < float(volume.split()[0])
    click("UndoButton")
    pause()
    assert shows_a_probability()
    assert text("tumourVolume") == volume


def check_a_change_in_another_module_takes_the_result_away():
    slicer.util.selectModule("Data")
    transform = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    state().segmentation("pre").SetAndObserveTransformNodeID(transform.GetID())
    slicer.util.updateTransformMatrixFromArray(transform, np.eye(4) + 2 * np.eye(4, k=3))
    pause()
    assert not shows_a_probability()
    state().segmentation("pre").SetAndObserveTransformNodeID(None)
    slicer.mrmlScene.RemoveNode(transform)
    user.open_module()
    assert shows_a_probability()


def check_stepping_through_dce_frames_changes_nothing():
    for browser in slicer.util.getNodesByClass("vtkMRMLSequenceBrowserNode"):
        browser.SelectNextItem()
    pause()
    assert shows_a_probability()


def check_contour_uncertainty_and_the_exports():
    tab("Predict")
    click("uncertainty")
    assert "Over 20 variations" in text("resultHeading")
    click("uncertainty")
    for name in ("page.html", "nomogram.svg", "nomogram.png"):
        answering(HOME / name)
        click("savePage" if name == "page.html" else "saveNomogram")
    probability = f"{result().prediction.probability:.1%}"
    assert all(probability in (HOME / name).read_text() for name in ("page.html", "nomogram.svg"))
    assert qt.QImage(str(HOME / "nomogram.png")).width() == 2700


def check_cancel_and_a_crash_end_the_worker_and_leave_the_scene():
    user.unfold("features")
    choose("patientProtocol", "survival")
    for ending, said in (("cancel", "Cancelled."), ("crash", "stopped unexpectedly")):
        click("extract", wait=False)
        worker = user.module().steps.panels["predict"].runner.job.worker
        user.wait_until(lambda worker=worker: worker.pid and list(worker.folder.glob("*.nrrd")))
        if ending == "cancel":
            click("predictCancel")
        else:
            os.kill(worker.pid, signal.SIGKILL)
            user.wait_for_jobs()
        assert said in text("predictMessage")
        user.wait_until(lambda worker=worker: ended(worker.pid), 2)
        assert not worker.folder.exists()
        assert shows_a_probability()


def check_the_five_studies_protocols_run():
    fewest = {"nodes": 4 * 264, "survival": 4686, "response": 10, "perineural": 396, "delta": 1000}
    for protocol, count in fewest.items():
        choose("patientProtocol", protocol)
        click("extract")
        assert "values are in the table" in text("predictMessage"), text("predictMessage")
        assert state().reference("table").GetNumberOfRows() >= count
    choose("patientProtocol", "standard")


def check_a_model_that_needs_tuning_shows_features_and_gaps():
    user.choose_model("perineural")
    click("predict")
    model = result().model
    assert "needs tuning" in text("resultHeading")
    assert "%" not in text("resultHeading")
    assert all(part in text("resultNotes") for part in (*model.gaps, *model.feature_columns))


def check_pyradiomics_is_offered_when_it_is_wanted():
    if importlib.util.find_spec("radiomics"):
        raise SkipTest("SlicerRadiomics is installed")
    asked = answering(qt.QMessageBox.No)
    choose("patientEngine", "pyradiomics")
    assert "SlicerRadiomics" in asked[0]
    assert find("patientEngine").currentText == "Built-in"


def check_three_outlines_become_a_tumour_with_correction_and_undo():
    truth = regions()["tumour"]
    last = len(truth.array) - 1
    erase("tumour")
    tab("Segment")
    click("tumour")
    user.use_tool("Draw")
    for index in (0, last // 2, last):
        user.stroke(user.outline(truth, index))
    pause()
    marks = regions()["tumour"]
    click("tumourComplete")
    assert np.array_equal(regions()["tumour"].array, marks.array)
    first = text("segmentMessage")

    click("exclude")
    user.stroke(user.outline(truth, last // 4)[:8])
    user.wait_until(lambda: "Completed" in text("segmentMessage") and text("segmentMessage") != first, 30)
    tab("Predict")
    assert "Apply or discard" in text("needs")
    tab("Segment")
    click("apply")
    assert dice(regions()["tumour"], truth) > 0.8
    shared = dice(regions()["tumour"], marks) * (regions()["tumour"].array.sum() + marks.array.sum()) / 2
    assert round(shared) == marks.array.sum()
    click("UndoButton")
    assert np.array_equal(regions()["tumour"].array, marks.array)
    click("RedoButton")
    assert dice(regions()["tumour"], truth) > 0.8


def check_clicks_become_a_rectum_and_outlines_a_mesorectum():
    truth = regions()
    for region in ("mesorectum", "rectum"):
        erase(region)
    for region, tool in (("rectum", "Paint"), ("mesorectum", "Draw")):
        click(region)
        user.use_tool(tool)
        last = len(truth[region].array) - 1
        for index in (0, last // 2, last):
            inside = truth[region].grid.to_patient([index, *np.argwhere(truth[region].array[index]).mean(axis=0)])
            user.stroke(user.outline(truth[region], index) if tool == "Draw" else [inside * [-1, -1, 1]])
        pause()
        click(f"{region}Complete")
        click("apply")
        assert dice(regions()[region], truth[region]) > 0.7, region
    assert np.array_equal(regions()["tumour"].array, truth["tumour"].array)


def check_contours_are_carried_to_the_later_scan():
    truth = regions("post")
    choose("visit", "After")
    for region in ("tumour", "mesorectum"):
        erase(region, "post")
    assert text("tumourVolume") == "not drawn"
    click("completeResponse")
    assert text("tumourVolume") == "0.0 mL"
    click("carry")
    click("apply")
    assert dice(regions("post")["mesorectum"], truth["mesorectum"]) > 0.6
    assert np.array_equal(regions("post")["rectum"].array, truth["rectum"].array)
    assert text("tumourVolume") == "0.0 mL"


def check_a_scene_is_saved_closed_and_reopened():
    tab("Predict")
    user.choose_model("demo-pcr")
    click("predict")
    shown = text("resultHeading")
    assert shows_a_probability()
    (HOME / "shown.txt").write_text(shown)
    assert slicer.util.saveScene(str(HOME / "scene.mrb"))
    user.close_scene()
    assert (text("patient"), state().get("clinical"), state().get("result")) == ("No patient yet", None, None)
    assert "%" not in find("resultHeading").text
    slicer.util.loadScene(str(HOME / "scene.mrb"))
    pause()
    assert text("resultHeading") == shown
    assert (find("clinical.cN").currentText, find("clinical.cea").text) == ("N2", "7,5")
    assert state().get("post.completeResponse")


def check_another_patient_s_files_take_the_result_away():
    folder = HOME / "study/SYN5-001/pre"
    slicer.util.loadVolume(str(folder / "t2w.nrrd"))
    slicer.util.loadSegmentation(str(folder / "regions.seg.nrrd"))
    pause()
    assert not shows_a_probability()
    assert not find("predict").enabled
    click("newPatient")
    assert (find("clinical.cN").currentText, find("clinical.cea").text) == ("", "")
    assert [node.GetName() for node in state().allImages()] == ["t2w"]
    assert text("patient") == "SYN5-001 t2w"
    assert text("needs").startswith("Fill in")
    click("predict")  # A demonstration model: the file's synthetic origin has been carried.
    assert "No probability yet" in text("resultHeading")


def check_a_real_oblique_case_also_under_a_transform():
    from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic

    def record(name, found):
        values = {key: value for key, value in found.row.items() if key.startswith("pre_")}
        (real / f"{name}.json").write_text(json.dumps(values | {"probability": found.prediction.probability}))

    if not (real := HOME / "real").exists():
        raise SkipTest("the public test data (../shared/data) is absent")
    user.close_scene()
    image, contours = (
        slicer.util.loadVolume(str(real / "t2w.nii.gz")),
        slicer.util.loadSegmentation(str(real / "contours.seg.nrrd")),
    )
    pause()
    user.choose_model("demo-pcr")
    assert "synthetic patients only" in text("needs")
    assert not find("predict").enabled
    answering(real / "model.json")
    click("openModel")
    choose("clinical.cT", "T3")
    choose("clinical.cN", "N1")
    user.type_in("clinical.cea", "4.5")
    click("predict")
    record("gui", result())

    motion, parent = vtk.vtkTransform(), slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    motion.Translate(31, -12, 7)
    motion.RotateWXYZ(12, 1, 2, 3)
    parent.SetMatrixTransformToParent(motion.GetMatrix())
    for node in (image, contours):
        node.SetAndObserveTransformNodeID(parent.GetID())
    pause()
    assert not shows_a_probability()
    click("predict")
    record("gui-transformed", result())

    logic = RectalRadiomicsLogic()
    logic.newPatient("P", cT=3, cN=1, cea=4.5)
    logic.setVisit(t2w=image, segmentation=contours)
    record("logic", logic.predict(real / "model.json"))


def check_dicom_is_imported_contoured_and_saved():
    if not (HOME / "real").exists():
        raise SkipTest("the public test data (../shared/data) is absent")
    user.close_scene()
    (out := HOME / "imported").mkdir()
    tab("Cohort")
    answering(HOME / "real/dicom", out)
    click("import")
    assert "0 of 2 patients contoured" in text("cohortAbout"), text("cohortMessage")
    click("nextPatient")
    first = text("patient")
    click("tumour")
    user.use_tool("Paint")
    user.stroke([slicer.util.arrayFromVTKMatrix(slicer.util.getNode("vtkMRMLSliceNodeRed").GetSliceToRAS())[:3, 3]])
    drawn = regions()["tumour"]
    click("saveAndNext")
    assert text("patient") != first
    assert text("tumourVolume") == "not drawn"
    tab("Cohort")
    assert "1 of 2 patients contoured" in text("cohortAbout")
    find("patients").selectRow(0)
    click("openPatient")
    assert dice(regions()["tumour"], drawn) == 1
    click("tumour")  # Removing the segmentation with a tool in hand once crashed Slicer.
    slicer.mrmlScene.RemoveNode(state().segmentation("pre"))
    pause()
    assert text("tumourVolume") == "not drawn"


def check_a_cohort_is_checked_cancelled_and_extracted():
    user.close_scene()
    tab("Cohort")
    answering(HOME / "study/cohort.csv")
    click("openTable")
    click("check")
    assert find("patients").item(0, 2).text() == "No errors"
    assert (HOME / "study/check/check.html").exists()
    click("extractCohort", wait=False)
    worker = user.module().steps.panels["cohort"].runner.job.worker
    user.wait_until(lambda: find("cohortProgress").maximum == 30 and find("cohortProgress").value > 1)
    children = Path(f"/proc/{worker.pid}/task").glob("*/children")
    processes = [worker.pid, *(int(pid) for file in children for pid in file.read_text().split())]
    click("cohortCancel")
    user.wait_until(lambda: all(map(ended, processes)), 5)
    click("extractCohort")
    assert "had not changed" in text("cohortMessage")
    assert {find("patients").item(n, 2).text() for n in range(30)} == {"Extracted"}


def check_a_model_is_trained_tuned_and_validated():
    tab("Models")
    choose("outcome", "pcr")
    user.tick("clinicalColumns", "cT")
    user.type_in("modelName", "ours")
    click("runStudy")
    assert "is now chosen under Predict" in text("modelsMessage"), text("modelsMessage")
    assert find("openReport").visible
    for verb in ("Validate", "Tune"):
        choose("verb", verb)
        user.choose_model("clinical-pcr", "studiedModel")
        if verb == "Tune":
            user.type_in("modelName", "tuned")
        click("runStudy")
        assert (HOME / f"study/cohort-features-standard-{verb.lower()}-1/report.html").exists(), text("modelsMessage")


def check_no_patient_image_is_left_while_idle():
    assert not list(Path(tempfile.gettempdir()).glob("RectalRadiomics-*/**/*.nrrd"))
