"""Real examinations, by way of Slicer's DICOM browser and of the module's import."""

from unittest import SkipTest

import numpy as np
import slicer

from support import slicer_driver as user
from support.slicer_driver import answering, choose, click, find, pause, state, tab, text
from support.slicer_screen import (
    HOME,
    listed,
)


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
    user.close_scene()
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
    from RectalRadiomicsLib.scene.nodes.segments import cropped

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
    assert "Probability of" in text("resultHeading"), text("predictMessage") + text("resultHeading")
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
