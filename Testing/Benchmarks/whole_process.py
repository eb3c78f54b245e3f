"""``extract`` beside pyradiomics' own batch command, as whole processes, in CPU seconds on one thread.

    python Testing/Benchmarks/whole_process.py [--patients 8] [--pyradiomics COMMAND]

Each patient is the workload of engines.py, turned or mirrored and with its own noise, in uncompressed NRRD. Both read
the same files and the same parameter file, and write a table. ``extract`` also checks every patient.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml
from engines import DELTA, workload

from rectal_radiomics.imaging.writing import write_volume

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"), "1")


def write_patients(folder, count):
    image, regions = workload()
    ours, theirs = ["patient,t2w,tumour,mesorectum"], ["Image,Mask"]
    for number in range(count):
        noise = np.random.default_rng(number).integers(0, 4, image.array.shape, np.int16)
        flips = [axis for axis in range(3) if number >> axis & 1]
        for name, volume in ({"t2w": image.with_array(image.array + noise)} | regions).items():
            turned = volume.with_array(np.ascontiguousarray(np.flip(volume.array, flips)))
            write_volume(turned, folder / f"{number}-{name}.nrrd", compress=name != "t2w")
        ours.append(f"P{number},{number}-t2w.nrrd,{number}-tumour.nrrd,{number}-mesorectum.nrrd")
        theirs += [f"{number}-t2w.nrrd,{number}-{region}.nrrd" for region in regions]
    (folder / "cohort.csv").write_text("\n".join(ours) + "\n")
    (folder / "batch.csv").write_text("\n".join(theirs) + "\n")
    parameters = DELTA.sets[0].model_dump(mode="json", exclude={"sequences"})
    parameters["setting"]["additionalInfo"] = False
    (folder / "parameters.yaml").write_text(yaml.safe_dump(parameters))


def cpu_seconds(command, folder):
    """Of the process and all that it started."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=os.environ | ONE_THREAD, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def extract_seconds(folder, run):
    options = ["--protocol", "parameters.yaml", "--jobs", "1", "--out", f"run-{run}/features.csv"]
    return cpu_seconds([sys.executable, "-m", "rectal_radiomics", "extract", "cohort.csv", *options], folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--patients", type=int, default=8)
    parser.add_argument("--pyradiomics", default="pyradiomics", metavar="COMMAND")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_patients(Path(scratch), arguments.patients)
        before = extract_seconds(scratch, 1)
        options = ["--param", "parameters.yaml", "--format", "csv", "--out", "theirs.csv", "--verbosity", "2"]
        theirs = cpu_seconds([arguments.pyradiomics, "batch.csv", *options], scratch)
        ours = (before + extract_seconds(scratch, 2)) / 2
    print(f"extract {ours:.1f} s (the mean of two runs), pyradiomics {theirs:.1f} s: {theirs / ours:.1f} times")
