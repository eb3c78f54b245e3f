"""Every verb from the command line, start-up included, and from Python with its imports done, at three sizes."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from dicom import copy_patients

import rectal_radiomics
from rectal_radiomics.imaging.grids import carry_mask, resample
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.imaging.writing import write_segmentation, write_volume

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.marks import outlines
from support.visits import synthetic_scan

SEED = 2027
SOURCE = Path(__file__).resolve().parents[3] / "shared/data/prostatex/dicom"
PATIENTS = {"small": 30, "usual": 100, "tenfold": 1000}
DICOM_PATIENTS = {"small": 2, "usual": 20, "tenfold": 200}
PIXELS = {"small": 0.5, "usual": 1, "tenfold": 10**0.5}
PEAK = """import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)"""


def write_marked_image(folder, factor):
    """One T2w volume with three tumour outlines, at ``factor`` times the phantom's resolution in plane."""
    image, truth = synthetic_scan(1, "pre", SEED)
    shape = (image.grid.shape[0], *(round(size * factor) for size in image.grid.shape[1:]))
    grid = Grid(shape, image.grid.affine @ np.diag([1, 1 / factor, 1 / factor, 1]))
    tumour = carry_mask(image.with_array(truth["tumour"]), grid)
    write_volume(resample(image, grid), folder / "t2w.nrrd")
    write_segmentation({"Tumour": tumour.with_array(outlines(tumour.array))}, folder / "marks.seg.nrrd")


def calls(size, inputs, out):
    """Each row's name, verb, positional arguments and options. Each interface writes under its own ``out``."""
    cohort, features, model = inputs / "cohort/cohort.csv", out / "features.csv", out / "model"
    synthetic = {"seed": SEED, "sequences": "t2w,adc", "visits": "pre"}
    if not cohort.exists():  # Both interfaces then read the same patients.
        yield "phantom", "phantom", [], synthetic | {"patients": PATIENTS[size], "out": cohort.parent}
    if SOURCE.is_dir():
        yield "import", "import", [inputs / "dicom"], {"out": out / "imported"}
    yield "check", "check", [cohort], {"out": out / "checked"}
    yield "segment", "segment", [inputs / "t2w.nrrd"], {"marks": inputs / "marks.seg.nrrd", "out": out / "s.seg.nrrd"}
    yield "extract", "extract", [cohort], {"out": features}
    yield "train", "train", [features], {"outcome": "pcr", "clinical": "cea", "out": model}
    yield "tune", "tune", ["demo-pcr", features], {"outcome": "pcr", "out": out / "tuned"}
    yield "validate", "validate", ["demo-pcr", features], {"outcome": "pcr", "out": out / "validated"}
    yield "predict, from a table", "predict", [features], {"model": "demo-pcr", "out": out / "from-table"}
    yield "predict, from images", "predict", [cohort], {"model": "demo-pcr", "out": out / "from-images"}
    if size == "usual":
        (one := cohort.with_name("one.csv")).write_text("".join(cohort.read_text().splitlines(keepends=True)[:2]))
        yield "predict, one patient", "predict", [one], {"model": "demo-pcr", "out": out / "one"}
        yield "models", "models", [], {}
        yield "demo", "demo", [], {"out": out / "demo"}


def in_shell(verb, arguments, options):
    flags = [str(word) for name, value in options.items() for word in (f"--{name}", value)]
    command = [sys.executable, "-m", "rectal_radiomics", verb, *arguments, *flags]
    # A small process in between, since a child's peak memory starts at that of its parent.
    finished = subprocess.run([sys.executable, "-c", PEAK, *command], capture_output=True, text=True)
    assert finished.returncode in (0, 1), finished.stderr
    return int(finished.stdout) // 1024


def in_python(verb, arguments, options):
    getattr(rectal_radiomics, verb.replace("import", "import_dicom"))(*arguments, **options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(PATIENTS), help=f"some of {', '.join(PATIENTS)}")
    sizes = parser.parse_args().sizes
    seconds = defaultdict(lambda: defaultdict(list))
    peaks = defaultdict(int)
    for name in rectal_radiomics.__all__:
        getattr(rectal_radiomics, name)
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            inputs = Path(name)
            write_marked_image(inputs, PIXELS[size])
            if SOURCE.is_dir():
                copy_patients(SOURCE, inputs / "dicom", DICOM_PATIENTS[size])
            for interface in (in_shell, in_python):
                for row, *call in calls(size, inputs, inputs / interface.__name__):
                    start = time.perf_counter()
                    peaks[row] = max(peaks[row], interface(*call) or 0)
                    seconds[row][size].append(f"{time.perf_counter() - start:.1f}")
                    print(size, row, seconds[row][size], peaks[row], file=sys.stderr)
    print(f"| Seconds, shell / Python | {' | '.join(map(str.capitalize, sizes))} | Peak MB |")
    print("|---" * (len(sizes) + 2) + "|")
    for row, times in seconds.items():
        print(f"| {row} | {' | '.join(' / '.join(times[size]) for size in sizes)} | {peaks[row]} |")


if __name__ == "__main__":
    main()
