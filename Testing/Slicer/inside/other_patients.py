"""A saved scene, and patients from files."""

import json
import tempfile
from pathlib import Path
from unittest import SkipTest

import slicer
import vtk

from support import slicer_driver as user
from support.slicer_driver import answering, choose, click, find, pause, state, tab, text
from support.slicer_screen import (
    HOME,
    result,
    shows_a_probability,
)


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
    assert (user.module().steps.tab, user.shown("nomogram")) == ("images", False)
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
    tab("Predict")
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
