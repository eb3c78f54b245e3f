"""The rest of the Predict panel: exports, maps, features, and a worker that is ended."""

import importlib.metadata
import importlib.util
import os
import signal
from unittest import SkipTest

import numpy as np
import qt
import slicer

from support import slicer_driver as user
from support.slicer_driver import answering, choose, click, find, state, tab, text
from support.slicer_screen import (
    HOME,
    result,
    shows_a_probability,
)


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
    choose("visit", "After")
    assert (overlay(), find("featureMap").currentText) == (None, "None")
    choose("featureMap", "_tumour_")
    assert (overlay() is not None, state().shownVisit) == (True, "pre")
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
