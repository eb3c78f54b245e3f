"""From a bare Slicer to a nomogram, which then follows the patient."""

import importlib.metadata
import importlib.util
from pathlib import Path

import numpy as np
import qt
import slicer

from support import slicer_driver as user
from support.slicer_driver import answering, choose, click, find, pause, state, tab, text
from support.slicer_screen import (
    HOME,
    dice,
    regions,
    result,
    shows_a_probability,
)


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
