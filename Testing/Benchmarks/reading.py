"""Time reading beside SimpleITK and pydicom, in CPU time on one thread, on the public data.

python Testing/Benchmarks/reading.py [--data FOLDER]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS="1", OPENBLAS_NUM_THREADS="1")

import pydicom
import SimpleITK as sitk

from rectal_radiomics.imaging.dicom.listing import list_files
from rectal_radiomics.imaging.reading import read_volume

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
REPEATS = 7
OURS = "import sys; from rectal_radiomics.imaging.reading import read_volume; read_volume(sys.argv[1])"
THEIRS = "import sys, SimpleITK as sitk; sitk.GetArrayFromImage(sitk.ReadImage(sys.argv[1]))"


def cpu_seconds():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(name, peer, ours, theirs):
    """The quickest of several turns each."""
    best = {ours: float("inf"), theirs: float("inf")}
    for _ in range(REPEATS):
        for work in best:
            start = cpu_seconds()
            work()
            best[work] = min(best[work], cpu_seconds() - start)
    here, there = 1000 * best[ours], 1000 * best[theirs]
    print(f"| {name} | {here:.1f} | {there:.1f} ({peer}) | {there / here:.1f} |", flush=True)


def by_itk(path):
    return sitk.GetArrayFromImage(sitk.ReadImage(path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of public test data")
    data = parser.parse_args().data
    nifti = data / "prostatex/nifti/ProstateX-0000/t2w.nii.gz"
    series = next((data / "prostatex/dicom/ProstateX-0000").glob("4.*"))
    files = sorted(map(str, (data / "prostatex/dicom").rglob("*.dcm")))
    print("| Reading | This package, ms | Peer, ms | Times as fast |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        paths = {"`.nii.gz`": nifti, "NRRD, gzip": Path(scratch, "a.nrrd"), "NRRD, raw": Path(scratch, "b.nrrd")}
        sitk.WriteImage(sitk.ReadImage(nifti), paths["NRRD, gzip"], True)
        sitk.WriteImage(sitk.ReadImage(nifti), paths["NRRD, raw"], False)
        for name, path in paths.items():
            compare(f"A T2w as {name}", "SimpleITK", lambda p=path: read_volume(p), lambda p=path: by_itk(p))
    names = sitk.ImageSeriesReader.GetGDCMSeriesFileNames
    compare("A T2w as DICOM", "SimpleITK", lambda: read_volume(series), lambda: by_itk(names(str(series))))
    compare(
        "A new process, and one `.nii.gz`",
        "SimpleITK",
        lambda: subprocess.run([sys.executable, "-c", OURS, nifti], check=True),
        lambda: subprocess.run([sys.executable, "-c", THEIRS, nifti], check=True),
    )
    compare(
        f"{len(files)} DICOM headers",
        "pydicom",
        lambda: list_files(files),
        lambda: [pydicom.dcmread(file, stop_before_pixels=True) for file in files],
    )


if __name__ == "__main__":
    main()
