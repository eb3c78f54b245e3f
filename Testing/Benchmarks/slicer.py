"""Every verb that the module offers, by its widgets and by Slicer batch, at three sizes, with peak memory.

It makes the inputs, and then starts the real Slicer on slicer_timing.py, once with its window and once without.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import interfaces
import numpy as np
from dicom import SOURCE
from interfaces import ONCE, SEED, SIZES, STUDY, Inputs

import rectal_radiomics
from rectal_radiomics.imaging.grids import carry_mask, resample
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from rectal_radiomics.tables.sheet import read_sheet, write_sheet

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.marks import outlines
from support.slicer_app import ABSENT, clean_app
from support.visits import synthetic_scan

PIXELS = (256, 512, 1620)
COHORT_VERBS = ("import", "check", "extract", "reread", "nnunet-dataset", "export", "train", "tune", "validate")
ROWS = {"worklist": STUDY, "phantom": ONCE, "predict": PIXELS, "maps": PIXELS, "segment": PIXELS}
ROWS |= {verb: interfaces.ROWS[verb] for verb in COHORT_VERBS}
"""Patients at each size; or the pixels across one T2w volume, of which the last has ten times the voxels of 512."""


def write_patient(folder, pixels):
    """A T2w volume with its contours, three outlines of the tumour, and a table of that one patient."""
    image, truth = synthetic_scan(1, "pre", SEED)
    steps = np.diag([1, *(np.array(image.grid.shape[1:]) / pixels), 1])
    grid = Grid((image.grid.shape[0], pixels, pixels), image.grid.affine @ steps)
    regions = {name: carry_mask(image.with_array(truth[name]), grid) for name in ("tumour", "mesorectum")}
    marks = {"tumour": regions["tumour"].with_array(outlines(regions["tumour"].array))}
    write_volume(resample(image, grid), folder / "t2w.nrrd", compress=False)
    write_segmentation(regions, folder / "regions.seg.nrrd")
    write_segmentation(marks, folder / "marks.seg.nrrd")
    row = {"patient": "P", "t2w": "t2w.nrrd", "segmentation": "regions.seg.nrrd", "cT": "T3", "cN": "N1", "cea": "4"}
    write_sheet(folder / "one.csv", [*row, "accept"], [row | {"accept": "outside-domain new-scanner"}])


def rows_of(table, *left_out):
    """With whole paths, since the module writes beside a table, and the inputs are kept."""
    rows = read_sheet(table).rows
    for row in rows:
        for column in left_out:
            del row[column]
        row |= {name: str(table.parent / cell) for name, cell in row.items() if cell.endswith(".nrrd")}
    return rows


def undrawn(inputs, patients):
    """Two visits each, with T2w and ADC. They share the files of four patients, whose contours lie beside them."""
    table = inputs.folder / "two-visits/cohort.csv"
    if not table.exists():
        rectal_radiomics.phantom(4, table.parent, seed=SEED + 1, sequences="t2w,adc")
    rows = rows_of(table, "segmentation")
    return [rows[line % len(rows)] | {"patient": f"P{line // 2}"} for line in range(2 * patients)]


def prepared(row, size, inputs, folder):
    """Write what a row reads into its folder. Returns the paths of the inputs that lie elsewhere."""
    paths, rows = {}, []
    if ROWS[row] == PIXELS:
        paths["patient"] = inputs.folder / f"pixels-{size}"
        if not (paths["patient"] / "one.csv").exists():
            write_patient(paths["patient"], size)
    elif row == "worklist":
        rows = undrawn(inputs, size)
    elif row == "import":
        paths["dicom"] = inputs.dicom(size)
    elif row == "export":
        paths["dicom"], table = inputs.imported(size)
        rows = rows_of(table)
    elif row in ("train", "tune", "validate"):
        rows = read_sheet(inputs.features(size)).rows
    elif row != "phantom":
        rows = rows_of(inputs.cohort(size), "adc")
    if rows:
        write_sheet(folder / "table.csv", list(rows[0]), rows)
    return {name: str(path) for name, path in paths.items()}


def timed(app, interface, options, inputs):
    """The readings of each step, by size."""
    plan = []
    for row in options.rows:
        for name, size in zip(SIZES, ROWS[row], strict=True):
            if size and name in options.sizes:
                (folder := app.home / interface / f"{row}-{name}").mkdir(parents=True)
                plan.append({"row": row, "size": name, "folder": str(folder), **prepared(row, size, inputs, folder)})
    if options.prepare:
        return {}
    (app.home / "plan.json").write_text(json.dumps(plan))
    script = Path(__file__).resolve().with_name("slicer_timing.py")
    done = app.run(script, interface, window=interface == "module", checkout=True, seconds=3600)
    if done.returncode or "Traceback" in done.stdout:
        print(f"Not every step of the {interface} ended well, so check its figures:\n{done.stdout[-5000:]}")
    return json.loads((app.home / "readings.json").read_text())


def print_table(module, batch, sizes):
    def cell(readings, figure, digits):
        medians = [statistics.median(each[figure] for each in readings[size]) for size in sizes if size in readings]
        return " / ".join(f"{median:.{digits}f}" for median in medians)

    print("| Step | Module, s | Longest stall, s | Window's CPU, s | Batch, s | Slicer, MB | Worker, MB |")
    print("|---" * 7 + "|")
    for step in module | batch:
        clicked, scripted = module.get(step, {}), batch.get(step, {})
        seconds = [cell(clicked, figure, 2) for figure in ("seconds", "stall", "cpu")]
        memory = [cell(clicked or scripted, figure, 0) for figure in ("slicer", "worker")]
        print(f"| {' | '.join([step, *seconds, cell(scripted, 'seconds', 2), *memory])} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=f"some of {', '.join(ROWS)}")
    parser.add_argument("--sizes", nargs="+", default=SIZES, choices=SIZES)
    parser.add_argument("--interfaces", nargs="+", default=("module", "batch"), choices=("module", "batch"))
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the inputs between runs, as for interfaces.py")
    parser.add_argument("--prepare", action="store_true", help="only make the inputs")
    options = parser.parse_args()
    if ABSENT:
        sys.exit(ABSENT)
    if not SOURCE.is_dir():
        options.rows = [row for row in options.rows if row not in ("import", "export")]
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as home, clean_app(Path(home)) as app:
        folder = (options.inputs or app.home / "inputs").resolve()
        folder.mkdir(parents=True, exist_ok=True)
        inputs = Inputs(folder, max(map(SIZES.index, options.sizes)))
        if not options.prepare:
            app.install_packages()
        if "batch" in options.interfaces and not options.prepare:
            start = time.perf_counter()
            app.batch("models")
            print(f"Starting Slicer for batch.py, to list the models and exit: {time.perf_counter() - start:.1f} s\n")
        readings = {interface: timed(app, interface, options, inputs) for interface in options.interfaces}
    print_table(readings.get("module", {}), readings.get("batch", {}), options.sizes)
    print(f"\nThat took {time.perf_counter() - began:.0f} s.")


if __name__ == "__main__":
    main()
