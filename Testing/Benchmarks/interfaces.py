"""Every verb from the command line, start-up included, and from Python with its imports done, at three sizes."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from dicom import SOURCE, copy_patients

import rectal_radiomics
from rectal_radiomics.imaging.grids import carry_mask, resample
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.imaging.writing import write_segmentation, write_volume

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.marks import outlines
from support.visits import synthetic_scan

SEED = 2027
SIZES = ("small", "usual", "tenfold")
STUDY, FEW, VERY_FEW, ONCE = (30, 100, 1000), (1, 20, 200), (1, 3, 30), (None, 1, None)
ROWS = {
    "phantom": FEW,
    "import": FEW,
    "check": STUDY,
    "segment": (0.25, 1, 10),
    "nnunet-dataset": (5, 20, 200),
    "draft": VERY_FEW,
    "extract": STUDY,
    "reread": STUDY,
    "train": STUDY,
    "tune": STUDY,
    "validate": STUDY,
    "predict-table": STUDY,
    "predict-images": FEW,
    "maps": VERY_FEW,
    "export": (1, 10, 100),
    "models": ONCE,
    "demo": ONCE,
}
"""The patients at each size; for ``segment``, the multiple of the phantom's voxels."""

# A child's peak memory starts at that of its parent, so a small process stands between.
# Status 1 says that some patients had no result, as a few of a thousand do.
PEAK = """import resource, subprocess, sys, time
start = time.perf_counter()
finished = subprocess.run(sys.argv[1:], capture_output=True, text=True)
assert finished.returncode in (0, 1) and "Traceback" not in finished.stderr, finished.stderr
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, finished.stdout)"""
CALL = """import json, sys, time, rectal_radiomics
verb, arguments, options = json.loads(sys.argv[1])
function = getattr(rectal_radiomics, verb.replace("import", "import_dicom").replace("-", "_"))
function = getattr(function, "__wrapped__", function)
start = time.perf_counter()
function(*arguments, **options)
print(time.perf_counter() - start)"""


class Inputs:
    """Each is made when it is first needed, and stays in the folder for later runs."""

    def __init__(self, folder, largest):
        self.folder, self.largest = folder, largest

    def cohort(self, patients, contoured=True):
        whole = self.folder / f"cohort-{STUDY[self.largest]}/cohort.csv"
        if not whole.exists():
            rectal_radiomics.phantom(STUDY[self.largest], whole.parent, seed=SEED, sequences="t2w,adc", visits="pre")
        table = pd.read_csv(whole, dtype=str, nrows=patients)
        if not contoured:
            table["segmentation"] = ""
        table.to_csv(whole.with_name("part.csv"), index=False)
        return whole.with_name("part.csv")

    def features(self, patients):
        whole = self.folder / f"features-{STUDY[self.largest]}.csv"
        if not whole.exists():
            rectal_radiomics.extract(self.cohort(STUDY[self.largest]), whole)
        pd.read_csv(whole, dtype=str, nrows=patients).to_csv(self.folder / "features.csv", index=False)
        return self.folder / "features.csv"

    def dicom(self, patients):
        folder = self.folder / f"dicom-{patients}"
        if not folder.exists():
            copy_patients(SOURCE, folder.with_suffix(".partial"), patients)
            folder.with_suffix(".partial").rename(folder)
        return folder

    def imported(self, patients):
        """The DICOM folder and the cohort table of so many copies of the patient who has a mask."""
        dicom = self.dicom(FEW[ROWS["export"].index(patients)])
        whole = self.folder / f"imported-{patients}/cohort.csv"
        if not whole.exists():
            rectal_radiomics.import_dicom(dicom, whole.parent)
        table = pd.read_csv(whole)[::2].assign(tumour=SOURCE.with_name("masks") / "ProstateX-0000-lesion.nii.gz")
        table.to_csv(whole.with_name("part.csv"), index=False)
        return dicom, whole.with_name("part.csv")

    def marked_image(self, multiple):
        """One T2w volume with three outlines of the tumour."""
        image, truth = synthetic_scan(1, "pre", SEED)
        factor = multiple**0.5
        shape = (image.grid.shape[0], *(round(size * factor) for size in image.grid.shape[1:]))
        grid = Grid(shape, image.grid.affine @ np.diag([1, 1 / factor, 1 / factor, 1]))
        tumour = carry_mask(image.with_array(truth["tumour"]), grid)
        write_volume(resample(image, grid), self.folder / "t2w.nrrd", compress=False)
        write_segmentation({"Tumour": tumour.with_array(outlines(tumour.array))}, self.folder / "marks.seg.nrrd")
        return self.folder / "t2w.nrrd", self.folder / "marks.seg.nrrd"


def call_for(row, size, inputs, out, network):
    """The verb, with its positional arguments and its options."""
    match row:
        case "phantom":
            return row, [], {"patients": size, "seed": SEED, "sequences": "t2w,adc", "visits": "pre", "out": out}
        case "import":
            return row, [inputs.dicom(size)], {"out": out}
        case "check" | "nnunet-dataset":
            return row, [inputs.cohort(size)], {"out": out}
        case "segment":
            image, marks = inputs.marked_image(size)
            return row, [image], {"marks": marks, "out": out / "regions.seg.nrrd"}
        case "draft":
            return row, [inputs.cohort(size, contoured=False)], {"network": network}
        case "extract":
            return row, [inputs.cohort(size)], {"out": out / "features.csv"}
        case "reread":
            return row, [inputs.cohort(size)], {"reader": "AB"}
        case "train":
            return row, [inputs.features(size)], {"outcome": "pcr", "clinical": "cea", "out": out}
        case "tune" | "validate":
            return row, ["demo-pcr", inputs.features(size)], {"outcome": "pcr", "out": out}
        case "predict-table":
            return "predict", [inputs.features(size)], {"model": "demo-pcr", "out": out}
        case "predict-images" | "maps":
            return row.removesuffix("-images"), [inputs.cohort(size)], {"model": "demo-pcr", "out": out}
        case "export":
            dicom, cohort = inputs.imported(size)
            return row, [cohort], {"dicom": dicom, "out": out}
        case "demo":
            return row, [], {"out": out}
    return row, [], {}


def timed(python, interface, verb, arguments, options):
    """Seconds, and the peak MB of the largest process."""
    if interface == "shell":
        flags = [str(word) for name, value in options.items() for word in (f"--{name}", value)]
        command = [python, "-m", "rectal_radiomics", verb, *arguments, *flags]
    else:
        command = [python, "-c", CALL, json.dumps([verb, arguments, options], default=str)]
    seconds, kilobytes, *printed = subprocess.check_output([sys.executable, "-c", PEAK, *command], text=True).split()
    if interface == "python":
        seconds = printed[-1]
    return float(seconds), int(kilobytes) // 1024


def row_text(row, inputs, options):
    cells, peaks = [], {"shell": 0, "python": 0}
    for size in (ROWS[row][SIZES.index(name)] for name in options.sizes):
        times = []
        for interface in peaks:
            if size is None:
                break
            with tempfile.TemporaryDirectory(dir=inputs.folder) as scratch:
                call = call_for(row, size, inputs, Path(scratch, "out"), options.network)
                if options.prepare:
                    continue
                python = {"draft": options.nnunet_python}.get(row, sys.executable)
                seconds, megabytes = timed(python, interface, *call)
            for left in inputs.folder.glob("cohort-*/part.reader-*"):  # extract would take it for a second reading
                left.unlink()
            times.append(f"{seconds:.1f}")
            peaks[interface] = max(peaks[interface], megabytes)
        cells.append(" / ".join(times))
    sizes = ", ".join(f"{size:,}" for size in ROWS[row] if size and ROWS[row] != ONCE)
    return f"| {row} | {sizes} | {' | '.join(cells)} | {peaks['shell']} / {peaks['python']} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=f"some of {', '.join(ROWS)}")
    parser.add_argument("--sizes", nargs="+", default=SIZES, choices=SIZES)
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the inputs between runs; tenfold needs 12 GB")
    parser.add_argument("--prepare", action="store_true", help="only make the inputs")
    parser.add_argument("--network", help="a trained model folder for draft, such as nnunet.py leaves")
    parser.add_argument("--nnunet-python", default=sys.executable, help="a Python that has nnU-Net")
    options = parser.parse_args()
    skipped = set()
    if not SOURCE.is_dir():
        skipped |= {"import", "export"}
    if not options.network:
        skipped.add("draft")
    folder = (options.inputs or Path(tempfile.mkdtemp())).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(folder, max(map(SIZES.index, options.sizes)))
    print(f"| Seconds, shell / Python | Sizes | {' | '.join(map(str.capitalize, options.sizes))} | Peak MB |")
    print("|---" * (len(options.sizes) + 3) + "|")
    start = time.perf_counter()
    try:
        for row in options.rows:
            if row not in skipped:
                print(row_text(row, inputs, options), flush=True)
    finally:
        if not options.inputs:
            shutil.rmtree(folder)
    print(f"\nThat took {time.perf_counter() - start:.0f} s. Skipped: {', '.join(sorted(skipped)) or 'none'}.")


if __name__ == "__main__":
    main()
