"""Runs inside Slicer, for slicer.py: each row of its plan, by the module's widgets or as a batch command."""

import json
import sys
import traceback
from pathlib import Path

import slicer

from rectal_radiomics.imaging.grids import carry_mask
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.tables.sheet import read_sheet
from RectalRadiomicsLib import batch
from RectalRadiomicsLib.scene.contours.regions import drawnRegions, readySegment
from RectalRadiomicsLib.scene.nodes.segments import setMask
from support import slicer_driver as user
from support.slicer_clock import Clock

CLOCK = Clock(Path("readings.json"))
timing = CLOCK.timing


def open_table(folder):
    user.tab("Cohort")
    panel = user.module().steps.cohort
    panel.runner.guarded(panel.open)(folder / "table.csv")


def worklist(folder):
    with timing("open a worklist"):
        open_table(folder)
    user.click("nextVisit")
    for row in read_sheet(folder / "table.csv").rows[:6]:
        visit = user.state().shown
        assert (user.state().patient, visit.name) == (row["patient"], row["visit"])
        for region, mask in read_regions(Path(row["t2w"]).with_name("regions.seg.nrrd")).items():
            setMask(visit.segmentation, readySegment(visit, region), mask)
        visit.completeResponse = "tumour" not in drawnRegions(visit)
        with timing("save the contours, when the reader pauses"):
            user.module().logic.desk.save()
        with timing(f"approve, and show the {'later visit' if visit.name == 'pre' else 'next patient'}", reading=1.2):
            user.find("approve").click()


def phantom(folder):
    with timing("phantom"):
        user.click("sample")
    user.tab("Segment")
    user.choose("visit", "After")
    user.state().shown.segmentation.GetSegmentation().RemoveAllSegments()
    with timing("carry contours"):
        user.click("carry")


def load(patient, contours="regions"):
    slicer.util.loadVolume(str(patient / "t2w.nrrd"))
    slicer.util.loadSegmentation(str(patient / f"{contours}.seg.nrrd"))
    user.pause()
    user.tab("Predict")
    user.choose_model("demo-pcr")


def predict(folder, patient):
    load(patient)
    user.choose("clinical.cT", "T3")
    user.choose("clinical.cN", "N1")
    user.type_in("clinical.cea", "4")
    for _ in range(3):
        with timing("predict"):
            user.click("predict")
        for finding in user.module().logic.findings:  # An enlarged image is unlike the model's own.
            if finding.acceptable and not finding.accepted:
                user.module().logic.accept(finding)
    user.pause()
    assert "Probability of" in user.text("resultHeading"), user.text("resultHeading") + user.text("predictMessage")
    with timing("change a clinical value"):
        user.choose("clinical.cN", "N2")
    with timing("save the page"):
        user.answering(folder / "page.html")
        user.click("savePage")
    with timing("contour uncertainty"):
        user.click("uncertainty")
    user.state().variations = 0


def maps(folder, patient):
    load(patient)
    user.unfold("featureMaps")
    with timing("maps"):
        user.click("mapFeatures")
    assert user.find("featureMap").visible, user.text("predictMessage")


def segment(folder, patient):
    load(patient, "marks")
    visit, truth = user.state().pre, read_regions(patient / "regions.seg.nrrd")["tumour"]
    with timing("segment"):
        user.tab("Segment")
        user.wait_for_jobs()
    apply = user.find("apply")
    outlined = carry_mask(drawnRegions(visit)["tumour"], truth.grid).array.copy()
    for index in (truth.array.any(axis=(1, 2)) & ~outlined.any(axis=(1, 2))).nonzero()[0][:3]:
        outlined[index] = truth.array[index]
        setMask(visit.segmentation, readySegment(visit, "tumour"), truth.with_array(outlined))
        with timing("correct the preview", reading=None):
            user.wait_until(lambda: not apply.enabled)
            user.wait_until(lambda: apply.enabled)
        user.pause(0.3)
    user.click("apply")
    with timing("measurements"):
        user.unfold("measurements")
    user.find("measurements").collapsed = True


def import_dicom(folder, dicom):
    user.tab("Cohort")
    with timing("import"):
        user.answering(dicom, folder)
        user.click("import")
    with timing("open an imported patient", reading=1.2):
        user.click("nextVisit")


def cohort_verb(row, folder, dicom=None):
    open_table(folder)
    (out := folder / "out").mkdir()
    boxes = {"reread": "secondReaderBox", "nnunet-dataset": "networkBox", "export": "exportBox"}
    if row in boxes:
        user.unfold(boxes[row])
    if row == "reread":
        user.type_in("secondReader", "CD")
    buttons = {"extract": "extractCohort", "reread": "secondReading", "nnunet-dataset": "trainingSet"}
    with timing(row):
        if row in ("nnunet-dataset", "export"):
            user.answering(*filter(None, [dicom, out]))
        user.click((buttons | {"export": "exportCohort"}).get(row, row))
    assert user.find("cohortPage").visible or "reader" in user.text("cohortAbout"), user.text("cohortMessage")
    if row in boxes:
        user.find(boxes[row]).collapsed = True


def study_verb(row, folder):
    user.tab("Models")
    user.module().steps.models.form.useFeatures(folder / "table.csv")
    user.choose("verb", row.capitalize())
    user.choose("outcome", "pcr")
    if row != "train":
        user.choose("studiedModel", "pCR from T2w before treatment (demonstration)")
    with timing(row):
        user.click("runStudy")
    assert user.find("openReport").visible, user.text("modelsMessage")


def by_widgets(row, **paths):
    user.close_scene()
    if row in ("train", "tune", "validate"):
        study_verb(row, **paths)
    elif row in ("check", "extract", "reread", "nnunet-dataset", "export"):
        cohort_verb(row, **paths)
    else:
        clicks = {"worklist": worklist, "phantom": phantom, "predict": predict, "maps": maps, "segment": segment}
        clicks.get(row, import_dicom)(**paths)


def by_batch(row, folder, patient=Path(), dicom=None):
    table, out = folder / "table.csv", folder / "out"
    model, outcome = [patient / "one.csv", "--model", "demo-pcr"], [table, "--outcome", "pcr", "--out", out]
    commands = {
        "phantom": ["--patients", 1, "--out", out],
        "predict": [*model, "--no-pages", "--out", out],
        "maps": [*model, "--radius", 2, "--out", out],
        "segment": [patient / "t2w.nrrd", "--marks", patient / "marks.seg.nrrd", "--out", out / "regions.seg.nrrd"],
        "import": [dicom, "--out", out],
        "check": [table],
        "extract": [table, "--out", out / "features.csv"],
        "reread": [table, "--reader", "CD"],
        "nnunet-dataset": [table, "--out", out],
        "export": [table, "--dicom", dicom, "--out", out],
        "train": outcome,
        "tune": ["demo-pcr", *outcome],
        "validate": ["demo-pcr", *outcome],
    }
    if row in commands:
        with timing(row):
            status = batch.main([row, *map(str, commands[row])])
        assert status != batch.REFUSED, row


def main(interface):
    plan = json.loads(Path("plan.json").read_text())
    if interface == "module":
        user.fill_screen()
        CLOCK.size = plan[0]["size"]
        with timing("open the module"):
            user.open_module()
    for step in plan:
        row, CLOCK.size = step.pop("row"), step.pop("size")
        paths = {name: Path(text) for name, text in step.items()}
        try:
            {"module": by_widgets, "batch": by_batch}[interface](row, **paths)
        except Exception:  # The other rows are still worth having.
            print(f"{row} failed at the {CLOCK.size} size:")
            traceback.print_exc()


user.run_and_exit(lambda: main(sys.argv[1]))
