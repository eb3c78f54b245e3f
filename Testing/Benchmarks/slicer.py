"""Every verb through the module's widgets and through Slicer batch, beside the command line.

It starts the real Slicer, in which it runs again. All patients are synthetic, apart from the imported DICOM.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

TESTING = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTING))

DICOM = TESTING.parents[1] / "shared" / "data" / "prostatex" / "dicom"
SEED = 3031
PIXELS = (256, 512, 1024)
"""In plane. The last has sixteen times the voxels of the first."""
READING_SECONDS = 2
"""Between clicks, as a user would take; the next worker loads its libraries meanwhile."""


def write_inputs(home, patients):
    import numpy as np

    import rectal_radiomics
    from rectal_radiomics.cohort.table import read_cohort
    from rectal_radiomics.imaging.grids import carry_mask, resample
    from rectal_radiomics.imaging.volume import Grid
    from rectal_radiomics.imaging.writing import write_segmentation, write_volume
    from support.marks import outlines

    made = rectal_radiomics.phantom(patients, home / "study", seed=SEED, sequences="t2w", visits="pre")
    scan = read_cohort(made.cohort).patients[0].scans()["pre"]
    image = scan.image("t2w")
    for pixels in PIXELS:
        steps = np.diag([1, *(np.array(image.grid.shape[1:]) / pixels), 1])
        grid = Grid((image.grid.shape[0], pixels, pixels), image.grid.affine @ steps)
        regions = {name: carry_mask(scan.region(name), grid) for name in ("tumour", "mesorectum")}
        write_volume(resample(image, grid), home / f"{pixels}/t2w.nrrd", source=image.source)
        write_segmentation(regions, home / f"{pixels}/regions.seg.nrrd")
        marks = {"tumour": regions["tumour"].with_array(outlines(regions["tumour"].array))}
        write_segmentation(marks, home / f"{pixels}/marks.seg.nrrd")
    (home / "512/one.csv").write_text(
        "patient,t2w,segmentation,cT,cN,cea,accept\nP,t2w.nrrd,regions.seg.nrrd,T3,N1,4,outside-domain new-scanner\n"
    )


def write_worklists(home):
    """Six patients with two visits of T2w and ADC, undrawn; and a thousand who share one patient's files."""
    import rectal_radiomics
    from rectal_radiomics.tables.sheet import read_sheet, write_sheet

    rectal_radiomics.phantom(6, home / "unread", seed=SEED + 1, sequences="t2w,adc")
    rows = read_sheet(home / "unread/cohort.csv").rows
    write_sheet(home / "unread/unread.csv", list(rows[0]), [row | {"segmentation": ""} for row in rows])
    many = [row | {"patient": f"P{number}"} for number in range(1000) for row in rows[:2]]
    write_sheet(home / "unread/thousand.csv", list(rows[0]), many)


def commands(patients):
    """Each has the name of its row among the clicks, where the module has that verb."""
    study = ["features.csv", "--outcome", "pcr", "--out"]
    if DICOM.is_dir():
        yield "import, 2 patients", ["import", DICOM, "--out", "imported"]
    yield "phantom, 1 patient", ["phantom", "--patients", 1, "--out", "made"]
    yield "predict, 512 pixels", ["predict", "../512/one.csv", "--model", "demo-pcr", "--no-pages", "--out", "one"]
    yield (
        "segment, 512 pixels",
        ["segment", "../512/t2w.nrrd", "--marks", "../512/marks.seg.nrrd", "--out", "s.seg.nrrd"],
    )
    yield f"check, {patients} patients", ["check", "../study/cohort.csv", "--out", "check"]
    yield f"extract, {patients} patients", ["extract", "../study/cohort.csv", "--out", "features.csv"]
    yield f"train, {patients} patients", ["train", *study, "trained"]
    yield f"tune, {patients} patients", ["tune", "demo-pcr", *study, "tuned"]
    yield f"validate, {patients} patients", ["validate", "demo-pcr", *study, "validated"]
    yield "models", ["models"]


class Clock:
    """Seconds from a click to its drawn result, the longest stall meanwhile, and the window's own CPU time."""

    def __init__(self):
        self.rows = {}

    @contextmanager
    def timing(self, name, wait=True):
        import qt
        import slicer

        from support import slicer_driver as user

        user.pause(READING_SECONDS * wait)
        ticks, timer, used = [time.perf_counter()], qt.QTimer(), time.thread_time()
        timer.connect("timeout()", lambda: ticks.append(time.perf_counter()))
        timer.start(10)
        yield
        user.pause(0)
        slicer.util.forceRenderAllViews()
        timer.stop()
        ticks.append(time.perf_counter())
        stall = max(later - earlier for earlier, later in pairwise(ticks))
        self.rows.setdefault(name, []).append((ticks[-1] - ticks[0], stall, time.thread_time() - used))
        Path("clicks.json").write_text(json.dumps(self.rows))


def time_one_patient(clock):
    import slicer

    from rectal_radiomics.imaging.grids import carry_mask
    from RectalRadiomicsLib.scene.contours import drawnRegions, segmentFor
    from RectalRadiomicsLib.scene.segments import maskOf, setMask
    from support import slicer_driver as user

    user.close_scene()
    with clock.timing("phantom, 1 patient"):
        user.click("sample")
    user.tab("Segment")
    user.choose("visit", "After")
    user.state().shown.segmentation.GetSegmentation().RemoveAllSegments()
    with clock.timing("carry contours"):
        user.click("carry")
    for pixels in PIXELS:
        user.close_scene()
        folder = Path(str(pixels)).resolve()
        slicer.util.loadVolume(str(folder / "t2w.nrrd"))
        slicer.util.loadSegmentation(str(folder / "regions.seg.nrrd"))
        user.tab("Predict")
        user.choose_model("demo-pcr")
        user.choose("clinical.cT", "T3")
        user.choose("clinical.cN", "N1")
        user.type_in("clinical.cea", "4")
        for _ in range(3):
            with clock.timing(f"predict, {pixels} pixels"):
                user.click("predict")
            for finding in user.module().logic.findings:  # An enlarged image is unlike the model's own.
                user.module().logic.accept(finding)
        user.pause()
        assert "Probability of" in user.text("resultHeading"), user.text("resultHeading") + user.text("predictMessage")
        if pixels == 512:
            with clock.timing("change a clinical value"):
                user.choose("clinical.cN", "N2")
            with clock.timing("contour uncertainty, 512 pixels"):
                user.click("uncertainty")
            user.click("uncertainty")
        tumour = drawnRegions(user.state().pre)["tumour"]
        marks = slicer.util.loadSegmentation(str(folder / "marks.seg.nrrd"))
        user.tab("Segment")
        user.unfold("moreContours")
        with clock.timing(f"segment, {pixels} pixels"):
            user.choose("segmentation", marks.GetName())
            user.wait_for_jobs()
        user.click("tumour")
        with clock.timing(f"correct the preview, {pixels} pixels"):
            outlined = maskOf(marks, segmentFor(user.state().pre, "tumour"))
            more = carry_mask(outlined, tumour.grid).array.copy()
            more[len(more) // 4] = tumour.array[len(more) // 4]
            setMask(marks, segmentFor(user.state().pre, "tumour"), tumour.with_array(more))
            user.wait_until(lambda: not user.find("apply").enabled)
            user.wait_until(lambda: user.find("apply").enabled)
        user.click("discard")


def time_worklist(clock):
    from rectal_radiomics.imaging.regions import read_regions
    from RectalRadiomicsLib.scene.contours import drawnRegions, readySegment
    from RectalRadiomicsLib.scene.segments import setMask
    from support import slicer_driver as user

    user.close_scene()
    user.tab("Cohort")
    panel = user.module().steps.cohort
    for _ in range(3):
        with clock.timing("open a list of 1,000 patients, two visits each"):
            panel.runner.guarded(panel.open)(Path("unread/thousand.csv").resolve())
    panel.runner.guarded(panel.open)(Path("unread/unread.csv").resolve())
    user.click("nextVisit")
    for _ in range(10):
        visit, patient = user.state().shown, user.state().patient
        for region, mask in read_regions(f"unread/{patient}/{visit.name}/regions.seg.nrrd").items():
            setMask(visit.segmentation, readySegment(visit, region), mask)
        visit.completeResponse = "tumour" not in drawnRegions(visit)
        with clock.timing(f"approve, and show the {'later visit' if visit.name == 'pre' else 'next patient'}"):
            user.find("approve").click()
        assert (user.state().patient, user.state().shownVisit) != (patient, visit.name)


def time_cohort(clock, patients):
    from support import slicer_driver as user

    user.close_scene()
    user.tab("Cohort")
    if DICOM.is_dir():
        Path("imported").mkdir()
        with clock.timing("import, 2 patients"):
            user.answering(DICOM, Path("imported").resolve())
            user.click("import")
        with clock.timing("open an imported patient"):
            user.click("nextVisit")
        user.tab("Cohort")
    user.answering(Path("study/cohort.csv").resolve())
    user.click("openTable")
    for verb, button in (("check", "check"), ("extract", "extractCohort")):
        with clock.timing(f"{verb}, {patients} patients"):
            user.click(button)
    user.tab("Models")
    user.choose("outcome", "pcr")
    for verb in ("train", "tune", "validate"):
        user.choose("verb", verb.capitalize())
        if verb != "train":
            user.choose_model("demo-pcr", "studiedModel")
        with clock.timing(f"{verb}, {patients} patients"):
            user.click("runStudy")
        assert user.find("openReport").visible, user.text("modelsMessage")


def time_clicks():
    from support import slicer_driver as user

    clock = Clock()
    user.fill_screen()
    with clock.timing("open the module"):
        user.open_module()
    time_worklist(clock)
    time_one_patient(clock)
    time_cohort(clock, sys.argv[1])
    print(f"Slicer's peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


def seconds(run, arguments):
    start = time.perf_counter()
    done = run(*arguments)
    assert done.returncode == 0, done.stdout
    return time.perf_counter() - start


def main():
    from support.slicer_app import ABSENT, clean_app

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=40)
    patients = parser.parse_args().patients
    if ABSENT:
        sys.exit(ABSENT)
    with tempfile.TemporaryDirectory() as home, clean_app(Path(home)) as app:
        app.install_packages()
        write_inputs(Path(home), patients)
        write_worklists(Path(home))
        done = app.run(Path(__file__).resolve(), patients, checkout=True, seconds=3600)
        assert done.returncode == 0, done.stdout
        print(*(line for line in done.stdout.splitlines() if "peak memory" in line))
        clicks = json.loads(Path(home, "clicks.json").read_text())

        def shell(*arguments):
            command = [sys.executable, "-m", "rectal_radiomics", *map(str, arguments)]
            return subprocess.run(command, cwd=app.folder, capture_output=True, text=True)

        times = {}
        for name, run in {"batch": app.batch, "shell": shell}.items():
            app.folder = Path(home, name)
            app.folder.mkdir()
            times[name] = {row: seconds(run, arguments) for row, arguments in commands(patients)}
    print(
        "| Seconds | Module | Longest stall | Window's CPU | Slicer batch | Command line |\n|---|---|---|---|---|---|"
    )
    for row in dict.fromkeys([*clicks, *times["batch"]]):
        gui = [statistics.median(each) for each in zip(*clicks[row], strict=True)] if row in clicks else [None] * 3
        cells = [*gui, times["batch"].get(row), times["shell"].get(row)]
        print(f"| {row} | {' | '.join('' if cell is None else f'{cell:.2f}' for cell in cells)} |")


if __name__ == "__main__":
    if hasattr(sys.modules.get("slicer"), "app"):
        from support.slicer_driver import run_and_exit

        run_and_exit(time_clicks)
    else:
        main()
