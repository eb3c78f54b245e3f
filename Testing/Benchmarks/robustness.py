"""How well a protocol's features survive another scanner.

    python Testing/Benchmarks/robustness.py SARCOMA_FOLDER [--patients 60]

SARCOMA_FOLDER holds the IBSI's soft-tissue sarcomas, one folder each. Every image is changed as another scanner might
change it, and each feature is compared with its value on the unchanged image by Lin's concordance over the tumours.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.preparation import widened
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.features.shading import bias_field
from rectal_radiomics.imaging.grids import bounding_box, canonical, carry_mask, crop
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.phantom.case import draw_case
from rectal_radiomics.phantom.machines import MACHINES
from rectal_radiomics.phantom.scanner import Visit

PROTOCOLS = ("standard", "robust")
SEED = 77


def sarcomas(folder):
    """Each image with its tumour, slices first, without the slices that lie far from the tumour."""
    for case in sorted(Path(folder).iterdir()):
        image, mask = (read_volume(case / f"MR_T1_{part}.nii.gz") for part in ("image", "mask"))
        image = canonical(image.with_array(image.array.astype(np.float32)))
        mask = carry_mask(mask.with_array(mask.array > 0), image.grid)
        slices, *_ = bounding_box(mask.array)
        rows, columns = (slice(0, size) for size in image.grid.shape[1:])
        box = slice(max(slices.start - 2, 0), min(slices.stop + 2, image.grid.shape[0])), rows, columns
        yield crop(image, box), crop(mask, box)


def coil_field(image, mask, rng):
    """Two surface coils on opposite sides, 100 and 140 mm from the tumour, with the profile of a loop on its axis."""
    centre = np.argwhere(mask.array).mean(axis=0)
    steps = [
        (np.arange(size) - at) * step
        for size, at, step in zip(mask.array.shape, centre, mask.grid.spacing, strict=True)
    ]
    z, y, x = np.ix_(*steps)
    angle, height = rng.uniform(0, 2 * np.pi), rng.uniform(-30, 30)
    field = 0
    for distance in (100, -140):
        squared = (x - distance * np.cos(angle)) ** 2 + (y - distance * np.sin(angle)) ** 2 + (z - height) ** 2
        field = field + (1 + squared / 90**2) ** -1.5
    return (field / field[mask.array].mean()).astype(np.float32)


def shaded(image, mask, rng):
    return image.array * coil_field(image, mask, rng)


def noisy(image, mask, rng):
    """Rician, with an SD of 3% of the image's 99th percentile."""
    noise = 0.03 * np.percentile(image.array, 99) * rng.standard_normal((2, *image.array.shape), np.float32)
    return np.hypot(image.array + noise[0], noise[1])


def blurred(image, mask, rng):
    return gaussian_filter(image.array, 0.6 / image.grid.spacing[1:], axes=(1, 2))


def flatter(image, mask, rng):
    return np.maximum(image.array, 0) ** 0.7


def steeper(image, mask, rng):
    return np.maximum(image.array, 0) ** 1.4


def everything(image, mask, rng):
    for change in (flatter, shaded, blurred, noisy):
        image = image.with_array(change(image, mask, rng))
    return image.array


CHANGES = {"Shading": shaded, "Noise": noisy, "Blur": blurred, "Less contrast": flatter, "More contrast": steeper}


def concordance(first, second):
    """Lin's, for each column."""
    covariance = np.mean((first - first.mean(axis=0)) * (second - second.mean(axis=0)), axis=0)
    return 2 * covariance / (first.var(axis=0) + second.var(axis=0) + (first.mean(axis=0) - second.mean(axis=0)) ** 2)


def features(image, mask, protocol):
    """Those that read intensities. Shape is the same on any scanner, and would flatter every count."""
    scans = {"pre": Scan.of({"t1w": image}, {"tumour": mask})}
    return extract_patient(scans, load_protocol(protocol).extraction).values


def table_of(pairs, protocol):
    return np.array([list(features(image, mask, protocol).values()) for image, mask in pairs])


def dimensions(table):
    """How many principal components hold 95% of the standardised features' variance."""
    shares = np.linalg.eigvalsh(np.corrcoef(table.T))[::-1] / table.shape[1]
    return int(np.searchsorted(np.cumsum(shares), 0.95)) + 1


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def real_tumours(cases):
    row("Protocol", *CHANGES, "Each of them", "All at once", "Dimensions", "Which fail")
    for protocol in PROTOCOLS:
        plain, kept = table_of(cases, protocol), []
        for change in (*CHANGES.values(), everything):
            rng = np.random.default_rng(0)
            changed = [(image.with_array(change(image, mask, rng)), mask) for image, mask in cases]
            kept.append(concordance(plain, table_of(changed, protocol)) > 0.85)
        each = np.all(kept[:-1], axis=0)
        names = [name.partition("original_")[2] for name in features(*cases[0], protocol)]
        counts = np.sum([*kept[:-1], each, kept[-1]], axis=1)
        row(protocol, *counts, dimensions(plain), ", ".join(np.array(names)[~each]))


def held_out_r2(table, trait):
    """Of ridge regression, leaving one patient out at a time."""
    model = make_pipeline(StandardScaler(), Ridge(3))
    return r2_score(trait, cross_val_predict(model, table, trait, cv=LeaveOneOut()))


def synthetic_patients(count):
    cases = [draw_case(SEED, number) for number in range(1, count + 1)]
    resistance, spread = np.array([(case.resistance, case.spread) for case in cases]).T
    tables = {}
    for name, machine in MACHINES.items():
        scans = [Visit(case, "pre", machine).acquire("t2w") for case in cases]
        for protocol in PROTOCOLS:
            tables[protocol, name] = table_of([(scan.frames[0], scan.regions["tumour"]) for scan in scans], protocol)
    row("Protocol", "R2 of resistance", "R2 of spread", "Resistance, scanners mixed", "Dimensions", *"BCD")
    for protocol in PROTOCOLS:
        own = tables[protocol, "A"]
        mixed = np.array([tables[protocol, "ABCD"[n % 4]][n] for n in range(count)])
        found = [held_out_r2(own, resistance), held_out_r2(own, spread), held_out_r2(mixed, resistance)]
        kept = [np.sum(concordance(own, tables[protocol, name]) > 0.85) for name in "BCD"]
        row(protocol, *np.round(found, 2), dimensions(own), *kept)


def n4_field(image, spacing):
    """ITK's N4 on 4 mm cells, at two levels of 50 iterations."""
    whole = sitk.GetImageFromArray(image.astype(np.float32))
    whole.SetSpacing(spacing[::-1].tolist())
    cells = sitk.BinShrink(whole, [max(1, round(4 / step)) for step in whole.GetSpacing()])
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations([50, 50])
    n4.Execute(cells, cells > 0.1 * np.percentile(image, 95))
    return np.exp(sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(whole)))


def against_n4(cases):
    """Each figure is the SD of a log field within the tumour, in percent, averaged over tumours."""
    row("Method", "Shading laid on", "Left after correction", "From the method's own result without it", "CPU s")
    for name, method in {"N4": n4_field, "biasCorrection": bias_field}.items():
        rng, figures, start = np.random.default_rng(0), [], time.process_time()
        for image, mask in cases:
            spacing = image.grid.spacing
            window = widened(bounding_box(mask.array), np.ceil(50 / spacing), mask.array.shape)
            field, inside = coil_field(image, mask, rng)[window], mask.array[window]
            left = np.log(field / method(image.array[window] * field, spacing))
            own = np.log(method(image.array[window], spacing))
            figures.append([100 * each[inside].std() for each in (np.log(field), left, left + own)])
        row(name, *np.mean(figures, axis=0).round(1), f"{(time.process_time() - start) / len(cases) / 2:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sarcomas", metavar="SARCOMA_FOLDER")
    parser.add_argument("--patients", type=int, default=60)
    arguments = parser.parse_args()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    tumours = list(sarcomas(arguments.sarcomas))
    real_tumours(tumours)
    synthetic_patients(arguments.patients)
    against_n4(tumours[1::3])
