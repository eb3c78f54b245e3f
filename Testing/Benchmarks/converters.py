"""What this package and dcm2niix make of the same DICOM: the real series, and synthetic ones with a known fault.

    python Testing/Benchmarks/converters.py [--data FOLDER]

It needs dcm2niix's wheel (pip install dcm2niix).
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import dcm2niix
import nibabel
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from rectal_radiomics import InputError
from rectal_radiomics.imaging.grids import canonical, furthest_apart_mm
from rectal_radiomics.imaging.reading import read_frames
from support.dicom import GRADIENT, T2W, Study, exported_again, texture
from support.volumes import grid

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
ON = grid((8, 16, 16), (3.0, 1.0, 1.0), (15, 0, 0))
PHASES = [texture(level, ON) for level in (100, 200, 300)]
TIMES = [{"AcquisitionTime": f"10{n:02}00", "AcquisitionNumber": n + 1} for n in range(3)]


def converted(folder, out):
    """dcm2niix's exit status and the files that it wrote."""
    out.mkdir()
    status = subprocess.run([dcm2niix.bin, "-z", "n", "-f", "%s", "-o", out, folder], capture_output=True).returncode
    return status, sorted(out.glob("*.nii"))


def faulty_exports(folder):
    """Each export's folder, by what is wrong with it."""

    def t2w(name):
        study = Study(folder / name)
        return study, study.images("t2", on=ON, **T2W)

    study, images = t2w("A slice is missing")
    study.save(images[:3] + images[4:])
    study, images = t2w("The last slice's file is cut short")
    last = min(study.save(images).iterdir())
    last.write_bytes(last.read_bytes()[:-100])
    study, images = t2w("The last slice's file is empty")
    min(study.save(images).iterdir()).write_bytes(b"")
    study = Study(folder / "One of three DCE phases lacks a slice")
    study.save(study.images("dyn", PHASES, on=ON, each=TIMES, **GRADIENT)[:-1])
    twice = folder / "Three DCE phases, exported again under new UIDs"
    images = Study(twice).images("dyn", PHASES, on=ON, each=TIMES, **GRADIENT)
    Study(twice / "a").save(images)
    Study(twice / "b").save(exported_again(images, "SOPInstanceUID", "SeriesInstanceUID"))
    return {path.name: path for path in sorted(folder.iterdir())}


def size(slices, volumes=1):
    return f"{volumes} x {slices} slices"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of public test data")
    real = sorted({path.parent for path in parser.parse_args().data.rglob("*.dcm")})
    with tempfile.TemporaryDirectory() as scratch:
        equal, apart = [], []
        for number, folder in enumerate(path for path in real if path.name not in ("seg", "mask")):
            _, files = converted(folder, Path(scratch, str(number)))
            ours, theirs = read_frames(folder).volumes, read_frames(files[0]).volumes
            ours, theirs = [canonical(each) for each in ours], [canonical(each) for each in theirs]
            found = [any(np.allclose(one.array, other.array, rtol=1e-6) for other in theirs) for one in ours]
            equal.append(all(found) and len(ours) == len(theirs))
            apart.append(furthest_apart_mm(ours[0].grid, theirs[0].grid))
        print(f"{sum(equal)} of {len(equal)} real series have equal voxels, placed within {max(apart):.4f} mm.\n")
        print("| Export | This package | dcm2niix |\n|---|---|---|")
        for name, folder in faulty_exports(Path(scratch, "faulty")).items():
            try:
                volumes = read_frames(folder).volumes
                ours = size(volumes[0].grid.shape[0], len(volumes))
            except InputError:
                ours = "refused"
            status, files = converted(folder, Path(scratch, name))
            theirs = ", ".join(size(*nibabel.load(file).shape[2:]) for file in files) or "nothing"
            print(f"| {name} | {ours} | {theirs}; exit status {status} |")


if __name__ == "__main__":
    main()
