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

    return drawnRegions(state().visits[visit])


def erase(region, visit="pre"):
    segmentation = state().visits[visit].segmentation.GetSegmentation()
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
    assert not user.shown("nomogram")
    slicer.app.layoutManager().addMaximizedViewNode(user.slice_node())
    click("predict")
    assert f"{result().prediction.probability:.1%}" in text("resultHeading")
    assert "interval" in text("resultHeading")
    assert "(synthetic)" in text("resultHeading")
    assert find("nomogram").visible
    table = state().table
    names = {table.GetCellText(n, 0) for n in range(table.GetNumberOfRows())}
    assert names >= set(result().model.feature_columns)


def check_the_views_turn_to_the_oblique_slices():
    view = slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode()
    normal, across = slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS())[:3, 2], [0.0] * 3
    state().pre.drawnOn.GetKToRASDirection(across)
    assert abs(across[2]) < 0.999
    assert abs(abs(normal @ across) - 1) < 1e-6
    tumour = regions()["tumour"]
    centre = tumour.grid.to_patient(np.argwhere(tumour.array).mean(axis=0)) * [-1, -1, 1]
    assert abs(user.millimetres_off(centre)) <= state().pre.drawnOn.GetSpacing()[2] / 2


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
    user.settle()
    assert float(text("tumourVolume").split()[0]) < float(volume.split()[0])
    assert text("contourState") == "Contours: draft"
    tab("Predict")
    assert "Out of date" in text("resultHeading")
    assert not shows_a_probability()
    tab("Segment")
    user.key("z")
    user.settle()
    assert (text("tumourVolume"), text("contourState")) == (volume, "Contours: approved")
    tab("Predict")
    assert shows_a_probability()


def check_the_panel_keeps_its_width():
    widths = set()
    for title in ("Images", "Segment", "Cohort", "Models", "Predict"):
        tab(title)
        pause(0.05)
        widths.add(find("PanelDockWidget").width)
    assert len(widths) == 1


def check_the_second_sequence_and_the_earlier_visit_follow_the_wheel():
    tab("Segment")
    choose("visit", "After")
    pause(0.05)
    views = [user.slice_node(name) for name in ("Red", "RectalCompanion", "RectalBefore")]
    start = [view.GetSliceOffset() for view in views]
    user.send("mousemove", *user.middle_of(slicer.app.layoutManager().sliceWidget("Red").sliceView()), "click", 4)
    user.wait_until(lambda: views[0].GetSliceOffset() != start[0], 10)
    moved = [view.GetSliceOffset() - offset for view, offset in zip(views, start, strict=True)]
    assert np.allclose(moved, state().shown.drawnOn.GetSpacing()[2], atol=1e-3), moved

    click("tumour")  # The earlier visit is for looking at.
    before = regions()["tumour"], regions("post")["tumour"]
    user.stroke(user.outline(before[0], len(before[0].array) // 2), "RectalBefore")
    user.settle()
    assert (dice(regions()["tumour"], before[0]), dice(regions("post")["tumour"], before[1])) == (1, 1)
    choose("visit", "Before")


def check_a_measurement_is_shown_on_its_slice():
    user.unfold("measurements")
    (distance, *_) = user.module().logic.measure()
    assert distance.text in text("measured.fascia_distance")
    click("measured.fascia_distance.show")
    (line,) = slicer.util.getNodesByClass("vtkMRMLMarkupsCurveNode")
    assert abs(line.GetCurveLengthWorld() - distance.value) < 1
    assert abs(user.millimetres_off(slicer.util.arrayFromMarkupsControlPoints(line).mean(axis=0))) < 2
    find("measurements").collapsed = True
    assert not slicer.util.getNodesByClass("vtkMRMLMarkupsCurveNode")
    tab("Predict")


def check_a_change_in_another_module_takes_the_result_away():
    slicer.util.selectModule("Data")
    transform = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    state().pre.segmentation.SetAndObserveTransformNodeID(transform.GetID())
    slicer.util.updateTransformMatrixFromArray(transform, np.eye(4) + 2 * np.eye(4, k=3))
    pause()
    assert not shows_a_probability()
    state().pre.segmentation.SetAndObserveTransformNodeID(None)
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


def check_a_feature_map_lies_over_the_tumour_until_the_model_changes():
    def overlay():
        return slicer.app.layoutManager().sliceWidget("Red").sliceLogic().GetForegroundLayer().GetVolumeNode()

    user.unfold("featureMaps")
    click("mapFeatures")
    assert find("featureMap").currentText in result().model.feature_columns, text("predictMessage")
    coloured = slicer.util.arrayFromVolume(overlay()) >= overlay().GetDisplayNode().GetLowerThreshold()
    millilitres = coloured.sum() * np.prod(overlay().GetSpacing()) / 1000
    region = find("featureMap").currentText.split("_")[1]
    assert abs(millilitres / result().row[f"pre_{region}_volume_ml"] - 1) < 0.1
    user.screenshot("map.png")
    user.choose_model("clinical-pcr")
    assert overlay() is None
    user.choose_model("demo-pcr")


def check_cancel_and_a_crash_end_the_worker_and_leave_the_scene():
    user.unfold("features")
    choose("patientProtocol", "survival")
    for ending, said in (("cancel", "Cancelled."), ("crash", "stopped unexpectedly")):
        click("extract", wait=False)
        job = user.module().steps.panels["predict"].runner.job
        worker = job.worker
        user.wait_until(lambda job=job: job.worker.pid and list(job.folder.glob("*.nrrd")))
        if ending == "cancel":
            click("predictCancel")
        else:
            os.kill(worker.pid, signal.SIGKILL)
            user.wait_for_jobs()
        assert said in text("predictMessage")
        user.wait_until(lambda worker=worker: user.ended(worker.pid), 2)
        assert not job.folder.exists()
        assert shows_a_probability()


def check_a_protocol_s_features_fill_the_table():
    choose("patientProtocol", "perineural")
    click("extract")
    assert "values are in the table" in text("predictMessage"), text("predictMessage")
    assert state().table.GetNumberOfRows() >= 396
    assert slicer.app.layoutManager().tableWidget(0).visible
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
    erase("tumour")
    tab("Segment")
    user.mark("tumour", truth)
    user.settle()
    marks, first = regions()["tumour"], text("tumourVolume")
    assert text("contourState") == "Contours: preview"
    assert marks.array.any(axis=(1, 2)).sum() == 3

    click("nextOutline")
    assert (
        min(abs(user.millimetres_off(user.outline(truth, n)[0])) for n in np.flatnonzero(marks.array.any(axis=(1, 2))))
        > 1
    )
    click("exclude")
    user.stroke(user.outline(truth, len(truth.array) // 4)[:8])
    user.wait_until(lambda: text("tumourVolume") != first and find("apply").enabled, 30)
    tab("Predict")
    assert "Apply or discard" in text("needs")
    tab("Segment")
    click("apply")
    assert dice(regions()["tumour"], truth) > 0.8
    shared = dice(regions()["tumour"], marks) * (regions()["tumour"].array.sum() + marks.array.sum()) / 2
    assert round(shared) == marks.array.sum()
    click("UndoButton", wait=False)
    assert np.array_equal(regions()["tumour"].array, marks.array)
    user.settle()
    click("apply")
    assert dice(regions()["tumour"], truth) > 0.8


def check_clicks_become_a_rectum_and_outlines_a_mesorectum():
    truth = regions()
    for region in ("mesorectum", "rectum"):
        erase(region)
    for region in ("rectum", "mesorectum"):
        user.mouse_click(region)
        user.mark(region, truth[region])
    user.settle()
    user.mouse_click("approve")
    assert user.module().steps.tab == "predict", text("segmentMessage")
    for region in ("rectum", "mesorectum"):
        assert dice(regions()[region], truth[region]) > 0.6, region
    assert np.array_equal(regions()["tumour"].array, truth["tumour"].array)


def check_carried_contours_are_a_draft_until_they_are_approved():
    truth = regions("post")
    tab("Segment")
    choose("visit", "After")
    for region in ("tumour", "mesorectum"):
        erase(region, "post")
    assert text("tumourVolume") == "not drawn"
    click("completeResponse")
    assert text("tumourVolume") == "0.0 mL"
    click("carry")
    assert dice(regions("post")["mesorectum"], truth["mesorectum"]) > 0.6
    assert np.array_equal(regions("post")["rectum"].array, truth["rectum"].array)
    assert (text("tumourVolume"), text("contourState")) == ("0.0 mL", "Contours: draft")
    volume = text("mesorectumVolume")
    user.key("m")
    click("exclude")
    user.stroke(user.outline(truth["mesorectum"], len(truth["mesorectum"].array) // 2)[:5])
    user.settle()
    assert text("contourState") == "Contours: preview", text("segmentMessage")
    assert text("mesorectumVolume") != volume
    click("apply")
    tab("Predict")
    assert "are a draft" in text("needs")
    tab("Segment")
    click("approve")


def check_a_scene_is_saved_closed_and_reopened():
    tab("Predict")
    user.choose_model("demo-pcr")
    click("predict")
    shown = text("resultHeading")
    assert shows_a_probability()
    (HOME / "shown.txt").write_text(shown)
    assert slicer.util.saveScene(str(HOME / "scene.mrb"))
    user.close_scene()
    assert (text("patient"), state().clinical, state().result) == ("No patient yet", {}, None)
    assert not user.shown("nomogram")
    slicer.util.loadScene(str(HOME / "scene.mrb"))
    pause()
    assert text("resultHeading") == shown, text("resultHeading")
    assert (find("clinical.cN").currentText, find("clinical.cea").text) == ("N2", "7,5")
    assert state().visits["post"].completeResponse


def check_another_patient_s_files_take_the_result_away():
    folder = HOME / "study/SYN5-001/pre"
    slicer.util.loadVolume(str(folder / "t2w.nrrd"))
    slicer.util.loadSegmentation(str(folder / "regions.seg.nrrd"))
    pause()
    assert not shows_a_probability()
    assert not find("predict").enabled
    click("newPatient")
    assert (find("clinical.cN").currentText, find("clinical.cea").text) == ("", "")
    assert [node.GetName() for node in state().images] == ["t2w"]
    assert text("patient") == "SYN5-001 t2w"
    assert text("needs").startswith("Fill in")
    click("predict")  # A demonstration model: the file's synthetic origin has been carried.
    assert "No probability yet" in text("resultHeading")


def check_a_real_oblique_case_also_under_a_transform():
    def record(name, found):
        values = {key: value for key, value in found.row.items() if key.startswith(("pre_tumour", "pre_mesorectum"))}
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

    logic = user.module().logic
    logic.newPatient("P", cT=3, cN=1, cea=4.5)
    logic.setVisit(t2w=image, segmentation=contours)
    record("logic", logic.predict(real / "model.json"))


def check_no_patient_image_is_left_while_idle():
    assert not list(Path(tempfile.gettempdir()).glob("RectalRadiomics-*/**/*.nrrd"))
