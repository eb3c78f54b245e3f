"""``segment``: Dice on real masks beside Slicer's tools, Dice on synthetic patients, and the time for a correction."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from rectal_radiomics.phantom.case import draw_case
from rectal_radiomics.phantom.scanner import Visit, adc_map
from rectal_radiomics.segmentation.carrying import carry_contours
from rectal_radiomics.segmentation.completion import complete_regions
from rectal_radiomics.segmentation.variation import contour_varier

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.marks import clicks, dice, lines, lumen_clicks, outlines, shaky, strokes
from support.prostatex_marks import LUMEN, fascia_discs
from support.visits import later_visit, synthetic_scan

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
PELVIS = "prostatex/nifti/ProstateX-0000/t2w"
GLAND = "prostatex/masks/ProstateX-0000-gland"
REAL = {
    "STS_001": ("ibsi/sarcoma/nifti/STS_001/MR_T1_image", "ibsi/sarcoma/nifti/STS_001/MR_T1_mask", 0.576, 0.754),
    "STS_002": ("ibsi/sarcoma/nifti/STS_002/MR_T1_image", "ibsi/sarcoma/nifti/STS_002/MR_T1_mask", 0.842, 0.911),
    "ProstateX-0000 gland": (PELVIS, GLAND, 0.843, 0.846),
}
"""The image, its mask, and the Dice recorded in Slicer 5.12.3 for Fill between slices and Grow from seeds."""


def real(name):
    return read_volume(DATA / f"{name}.nii.gz")


def complete(image, others=None, **marks):
    drawn = {region: image.with_array(mask) for region, mask in marks.items()}
    return {region: mask.array for region, mask in complete_regions(image, drawn, {}, marks, others or {}).items()}


def real_masks():
    print(
        "| Real mask | Fill between slices | Grow from seeds | `segment` | Error against the better | Inner outlines |"
    )
    print("|---|---|---|---|---|---|")
    for name, (image, mask, fill, grow) in REAL.items():
        image, mask = real(image), real(mask).array > 0
        ends, inner = (
            dice(complete(image, tumour=outlines(mask, at))["tumour"], mask) for at in ((0, 0.5, 1), (0.2, 0.5, 0.8))
        )
        print(f"| {name} | {fill} | {grow} | {ends:.3f} | {(1 - ends) / (1 - max(fill, grow)):.2f} | {inner:.3f} |")


def synthetic_patient(seed, number, rng):
    """Each row's name and this patient's Dice."""
    image, truth = synthetic_scan(number, "pre", seed)
    pixel, tumour = image.grid.spacing[1], truth["tumour"]
    drawn, fascia = shaky(outlines(tumour), pixel, rng), shaky(outlines(truth["envelope"]), pixel, rng, 1.5)
    found = complete(image, tumour=drawn, rectum=lumen_clicks(truth["bowel"], pixel, rng), mesorectum=lines(fascia))
    yield "Tumour, three outlines", dice(found["tumour"], tumour)
    adc = {"adc": adc_map(Visit(draw_case(seed, number), "pre").acquire("dwi").frames)}
    yield "Tumour, three outlines, with ADC", dice(complete(image, adc, tumour=drawn)["tumour"], tumour)
    yield "Tumour, three strokes", dice(complete(image, tumour=strokes(tumour, pixel))["tumour"], tumour)
    yield "Tumour, three strokes, with ADC", dice(complete(image, adc, tumour=strokes(tumour, pixel))["tumour"], tumour)

    later, after = synthetic_scan(number, "post", seed)
    if after["tumour"].any():
        treated = complete(later, tumour=shaky(outlines(after["tumour"]), pixel, rng))["tumour"]
        yield "Treated tumour, three outlines", dice(treated, after["tumour"])
        treated = complete(later, tumour=strokes(after["tumour"], pixel))["tumour"]
        yield "Treated tumour, three strokes", dice(treated, after["tumour"])
    yield "Rectum, three clicks", dice(found["rectum"], truth["rectum"])
    yield "Mesorectum, three outlines and those marks", dice(found["mesorectum"], truth["mesorectum"])
    alone = complete(image, mesorectum=lines(fascia & outlines(truth["envelope"], (0, 1)).any((1, 2), keepdims=True)))
    yield "Mesorectum, two outlines alone", dice(alone["mesorectum"], truth["mesorectum"])
    carried = carry_contours(image, {"mesorectum": image.with_array(truth["mesorectum"])}, later)["mesorectum"]
    yield "Mesorectum, carried to the second visit", dice(carried.array, after["mesorectum"])
    for region in ("tumour", "mesorectum"):
        for guide, how in ((image, "with"), (None, "without")):
            varied = contour_varier(image.with_array(truth[region]), guide)(number).array
            yield f"{region.capitalize()}, against a variation made {how} the image", dice(varied, truth[region])


def synthetic_patients(seed, patients):
    scores, rng = defaultdict(list), np.random.default_rng(seed)
    for number in range(1, patients + 1):
        for row, score in synthetic_patient(seed, number, rng):
            scores[row].append(score)
    print(f"| Synthetic patients, seed {seed} | Patients | Mean Dice | Lowest |\n|---|---|---|---|")
    for row, values in scores.items():
        print(f"| {row} | {len(values)} | {np.mean(values):.3f} | {min(values):.3f} |")


def known_motion():
    image, mask, rng = real(PELVIS), real(GLAND).array > 0, np.random.default_rng(0)
    scores = []
    for _ in range(5):
        later, expected = later_visit(image, mask, rng)
        scores.append(dice(carry_contours(image, {"gland": image.with_array(mask)}, later)["gland"].array, expected))
    print("| Carried across a known motion | Motions | Mean Dice | Lowest |\n|---|---|---|---|")
    print(f"| ProstateX-0000 gland | {len(scores)} | {np.mean(scores):.3f} | {min(scores):.3f} |")


def timings(folder):
    image = real(PELVIS)
    write_volume(image, folder / "t2w.nrrd", compress=False)
    marks = {
        "Tumour": outlines(real(GLAND).array > 0),
        "Rectum": clicks(LUMEN["0000"], image.grid.shape),
        "Mesorectum": lines(fascia_discs("0000", image.grid.shape)),
    }
    write_segmentation({name: image.with_array(mask) for name, mask in marks.items()}, folder / "marks.seg.nrrd")
    command = [sys.executable, "-m", "rectal_radiomics", "segment", "t2w.nrrd", "--marks", "marks.seg.nrrd"]
    print("| The whole command, on 384 x 384 x 19 voxels | Seconds, median of 5 |\n|---|---|")
    for regions in (*marks, ",".join(marks)):
        seconds = []
        for _ in range(5):
            start = time.perf_counter()
            subprocess.run(
                [*command, "--regions", regions, "--out", "out.seg.nrrd"], cwd=folder, check=True, capture_output=True
            )
            seconds.append(time.perf_counter() - start)
        print(f"| {regions.replace(',', ', ')} | {statistics.median(seconds):.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7301, help="the default was not used to choose any parameter")
    parser.add_argument("--patients", type=int, default=20)
    options = parser.parse_args()
    synthetic_patients(options.seed, options.patients)
    if not DATA.is_dir():
        print("\nThe public test data (../shared/data) is absent, so nothing was measured on real images.")
        return
    with tempfile.TemporaryDirectory() as folder:
        for table in (real_masks, known_motion, lambda: timings(Path(folder))):
            print()
            table()


if __name__ == "__main__":
    main()
