"""The built-in engine beside pyradiomics and Pictologics, in CPU seconds on one thread.

    python Testing/Benchmarks/engines.py [--pictologics PYTHON]

The workload is a synthetic T2w image of 512 x 512 x 30 voxels at 0.49 x 0.49 x 4 mm, with a 34 mL tumour and a 153 mL
mesorectum, under the delta protocol: z-score x 100, bin width 5, 1 mm B-spline, the original, 8 wavelet and 4 LoG
images, and all classes. Images are in memory for every engine. PYTHON is an interpreter that has Pictologics, which
needs Python 3.12 and compiles for minutes on its first import.
"""

import argparse
import json
import logging
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter
from threadpoolctl import threadpool_limits

from rectal_radiomics.features.engines.library import is_installed
from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Grid, Volume

SPACING = (4.0, 0.49, 0.49)
DELTA = load_protocol("delta").extraction


def one_thread():
    threadpool_limits(1)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)


def cpu_seconds(work, repeats=5):
    """The fastest of some runs, and the work's result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def ellipsoid(shape, millilitres, ratios, centre=(0, 0, 0)):
    radii = np.multiply(ratios, np.cbrt(millilitres * 750 / np.pi / np.prod(ratios)))
    axes = [(np.arange(n) - n / 2) * step - at for n, step, at in zip(shape, SPACING, centre, strict=True)]
    return (
        sum(np.ix_(*((axis / radius).astype(np.float32) ** 2 for axis, radius in zip(axes, radii, strict=True)))) <= 1
    )


def volume(array):
    affine = np.eye(4)
    affine[:3, :3] = np.diag(SPACING)[::-1]
    return Volume(array, Grid(array.shape, affine))


def mottled(rng, shape, tissue):
    """Tissue signal with coarse and fine structure, and noise."""
    signal = tissue.astype(np.float32)
    for width, strength in ((8, 0.12), (2, 0.12)):
        field = gaussian_filter(rng.standard_normal(shape, np.float32), (width / 8, width, width), truncate=3)
        signal *= 1 + strength * field / field.std()
    signal += 18 * rng.standard_normal(shape, np.float32)
    return np.abs(signal).astype(np.int16)


def workload():
    """The image, and its two regions."""
    shape = (30, 512, 512)
    tumour = ellipsoid(shape, 34, (1.4, 1, 1), (0, 3, 2))
    rectum = ellipsoid(shape, 52, (1.9, 1, 1)) | tumour
    compartment = ellipsoid(shape, 153 + rectum.sum() * np.prod(SPACING) / 1000, (1.45, 0.95, 1.1))
    body = ellipsoid(shape, 20000, (6, 1, 1.2))
    tissue = np.select([tumour, rectum, compartment, body], [330, 220, 650, 300], 0)
    image = mottled(np.random.default_rng(0), shape, gaussian_filter(tissue.astype(np.float32), (0.3, 1.5, 1.5)))
    return volume(image), {"tumour": volume(tumour), "mesorectum": volume(compartment & ~rectum)}


def builtin(image, regions):
    return extract_patient({"pre": Scan.of({"t2w": image}, regions)}, DELTA).values


def pyradiomics(image, regions):
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.ERROR)
    parameters = DELTA.sets[0].model_dump(mode="json", exclude={"sequences"})
    parameters["setting"]["additionalInfo"] = False
    extractor = RadiomicsFeatureExtractor(parameters)
    return {
        f"pre_{region}_t2w_{name}": float(value)
        for region, mask in regions.items()
        for name, value in extractor.execute(image.to_sitk(), mask.to_sitk()).items()
    }


def in_turn_with_pictologics(python, image, regions, turns=9):
    """The fastest turn of builtin, and of each of Pictologics' cases; and how many features that gives a region."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workload.npz")
        np.savez(path, image=image.array, spacing=SPACING, masks=[mask.array for mask in regions.values()])
        command = [python, str(Path(__file__).with_name("pictologics_peer.py")), str(path)]
        ours, theirs = [], []
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
            for _ in range(turns):
                print(file=peer.stdin, flush=True)
                theirs.append(json.loads(peer.stdout.readline()))
                ours.append(cpu_seconds(lambda: builtin(image, regions), repeats=1)[0])
    fastest = {case: min(turn["seconds"][case] for turn in theirs) for case in theirs[0]["seconds"]}
    return min(ours), fastest, theirs[0]["features"]


def compare_engines(python):
    image, regions = workload()
    ours, values = cpu_seconds(lambda: builtin(image, regions))
    peers, features = {}, 0
    if python:
        ours, peers, features = in_turn_with_pictologics(python, image, regions)
    print("| Engine | Features a region | CPU s | Times builtin's |\n|---|---:|---:|---:|")
    print(f"| builtin | {len(values) // 2} | {ours:.2f} | 1.0 |")
    for case, seconds in peers.items():
        print(f"| {case} | {features} | {seconds:.2f} | {seconds / ours:.1f} |")
    if is_installed():
        seconds, theirs = cpu_seconds(lambda: pyradiomics(image, regions), repeats=2)
        print(f"| pyradiomics | {len(theirs) // 2} | {seconds:.2f} | {seconds / ours:.1f} |")
        errors = np.array([abs(values[name] - value) / max(abs(value), 1e-9) for name, value in theirs.items()])
        print(
            f"\n{np.mean(errors <= 1e-4):.1%} of values are within 1e-4 of pyradiomics', all within {errors.max():.0e}."
        )


def compare_sizes():
    """Smallest first, because a process's peak memory only ever rises."""
    shape = (44, 512, 512)
    image = volume(mottled(np.random.default_rng(0), shape, np.full(shape, 400, np.int16)))
    print("| Region, mL | CPU s | ms per mL | Peak memory of the process, MB |\n|---:|---:|---:|---:|")
    for millilitres in (2, 15, 150, 500, 1500):
        regions = {"tumour": volume(ellipsoid(shape, millilitres, (1.1, 1, 1)))}
        seconds, _ = cpu_seconds(partial(builtin, image, regions), repeats=3)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"| {millilitres} | {seconds:.2f} | {1000 * seconds / millilitres:.1f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictologics", metavar="PYTHON")
    arguments = parser.parse_args()
    one_thread()
    compare_sizes()
    print()
    compare_engines(arguments.pictologics)
