"""``segment``: Dice on real masks and synthetic patients, and the time for a correction.

python Testing/Benchmarks/segmentation.py [--data FOLDER] [--only TABLE ...]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy import ndimage

from rectal_radiomics import segment
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.phantom.case import draw_case
from rectal_radiomics.phantom.scanner import Visit, adc_map
from rectal_radiomics.segmentation.carrying import carry_contours
from rectal_radiomics.segmentation.correction import correct_regions
from rectal_radiomics.segmentation.settings import Settings
from rectal_radiomics.segmentation.variation import contour_varier

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.marks import (
    clicks,
    complete,
    completion,
    dice,
    lines,
    lumen_clicks,
    marks_on,
    outlines,
    shaky,
    slices_at,
    strokes,
    volumes_on,
)
from support.prostatex_marks import LUMEN, fascia_discs
from support.visits import later_visit, synthetic_scan
from support.walls import ARCS, LUMENS, wall_tumour

PELVIS = "prostatex/nifti/ProstateX-0000/t2w.nii.gz"
GLAND = "prostatex/masks/ProstateX-0000-gland.nii.gz"
CANDIDATES = [Settings(*each) for each in product((1.0, 1.25), (0.0, 0.85, 1.0), (0.4, 1.0))]


def print_scores(title, scores):
    print(f"| {title} | Cases | Mean Dice | Lowest |\n|---|---|---|---|")
    for row, values in scores.items():
        print(f"| {row} | {len(values)} | {np.mean(values):.3f} | {min(values):.3f} |")


@cache
def sarcomas(data):
    cases = {}
    for case in sorted((data / "ibsi/sarcoma/nifti").iterdir()):
        cases[case.name] = read_volume(case / "MR_T1_image.nii.gz"), read_volume(case / "MR_T1_mask.nii.gz").array > 0
    return cases


def with_slice(marks, truth, k):
    more = marks.copy()
    more[k] = truth[k]
    return more


def real(options):
    scores = defaultdict(list)
    for image, truth in sarcomas(options.data).values():
        marks, marked = outlines(truth), slices_at(truth)
        first = completion(image, tumour=marks)
        scores["First, middle and last slices"].append(dice(first.regions["tumour"].array, truth))
        widest = np.diff(marked).argmax()
        further = {
            "Those and the suggested slice": with_slice(marks, truth, first.next_outline.index),
            "Those and the middle of the widest gap": with_slice(marks, truth, sum(marked[widest : widest + 2]) // 2),
            "The slices 20%, 50% and 80% of the way through": outlines(truth, (0.2, 0.5, 0.8)),
        }
        for row, more in further.items():
            scores[row].append(dice(complete(image, tumour=more)["tumour"], truth))
    print_scores("Sarcomas, outlined on", scores)


def cross_validation(options):
    """Each case is scored with the settings that do best on the other seventeen."""
    table = np.zeros((len(CANDIDATES), len(sarcomas(options.data))))
    for row, settings in zip(table, CANDIDATES, strict=True):
        for case, (image, truth) in enumerate(sarcomas(options.data).values()):
            row[case] = dice(complete(image, tumour=outlines(truth), settings=settings)["tumour"], truth)
    chosen = (table.sum(axis=1, keepdims=True) - table).argmax(axis=0)
    scores = {"Chosen without the case": table[chosen, np.arange(table.shape[1])]}
    for number, settings in enumerate(CANDIDATES):
        scores[f"{settings}, chosen {np.sum(chosen == number)} times"] = table[number]
    print_scores("Settings", scores)


def walls(options):
    scores, rng = defaultdict(list), np.random.default_rng(options.seed)
    for kind, thickness_mm, lumen in product(ARCS, (3, 5, 8), LUMENS):
        image, truth = wall_tumour(kind, thickness_mm, rng, lumen=lumen, pixel_mm=rng.uniform(0.5, 0.9))
        marks = outlines(truth)
        scores[f"{thickness_mm} mm, filled"].append(dice(complete(image, tumour=marks)["tumour"], truth))
        scores[f"{thickness_mm} mm, lines"].append(dice(complete(image, tumour=lines(marks))["tumour"], truth))
    for kind, lumen in product(ARCS, LUMENS):
        image, truth = wall_tumour(kind, rng.uniform(3, 8), rng, lumen=lumen, visible=False)
        scores["3 to 8 mm, not visible"].append(dice(complete(image, tumour=outlines(truth))["tumour"], truth))
    print_scores("Synthetic walls", scores)


def spoilt(truth, spacing, rng):
    """A draft with a ball of 10 mm radius added at one place on its edge, and one taken away at another."""
    edge = np.argwhere(lines(truth))
    indices = np.moveaxis(np.indices(truth.shape), 0, -1)
    added, taken = (np.linalg.norm((indices - rng.choice(edge)) * spacing, axis=-1) < 10 for _ in range(2))
    return (truth | added) & ~taken


def stroke_in(error, pixel_mm):
    """One stroke on the slice where an error is largest."""
    largest = error & (np.arange(len(error)) == error.sum(axis=(1, 2)).argmax())[:, None, None]
    return strokes(largest, pixel_mm, (0.5,), brush_mm=2) & error


def synthetic_patient(seed, number, rng):
    """Each row's name and this patient's Dice."""
    image, truth = synthetic_scan(number, "pre", seed)
    pixel, tumour = image.grid.spacing[1], truth["tumour"]
    drawn, fascia = shaky(outlines(tumour), pixel, rng), shaky(outlines(truth["envelope"]), pixel, rng, 1.5)
    found = complete(image, tumour=drawn, rectum=lumen_clicks(truth["bowel"], pixel, rng), mesorectum=lines(fascia))
    yield "Tumour, three outlines", dice(found["tumour"], tumour)
    adc = {"adc": adc_map(Visit(draw_case(seed, number), "pre").acquire("dwi").frames)}
    yield "Tumour, three outlines, with ADC", dice(complete(image, others=adc, tumour=drawn)["tumour"], tumour)
    seeds = strokes(tumour, pixel)
    yield "Tumour, three seed strokes", dice(complete(image, seeds=seeds)["tumour"], tumour)
    yield "Tumour, three seed strokes, with ADC", dice(complete(image, others=adc, seeds=seeds)["tumour"], tumour)

    draft = spoilt(tumour, image.grid.spacing, rng)
    yield "Tumour, a draft with two errors", dice(draft, tumour)
    missed, leaked = stroke_in(tumour & ~draft, pixel), stroke_in(draft & ~tumour, pixel)
    marks = marks_on(image, seeds=missed, excluded={"tumour": leaked})
    corrected = correct_regions(image, volumes_on(image, {"tumour": draft}), marks, ["tumour"], {})
    yield "Tumour, that draft after a stroke in each", dice(corrected["tumour"].array, tumour)

    later, after = synthetic_scan(number, "post", seed)
    if after["tumour"].any():
        treated = complete(later, tumour=shaky(outlines(after["tumour"]), pixel, rng))["tumour"]
        yield "Treated tumour, three outlines", dice(treated, after["tumour"])
        treated = complete(later, seeds=strokes(after["tumour"], pixel))["tumour"]
        yield "Treated tumour, three seed strokes", dice(treated, after["tumour"])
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


def synthetic(options):
    scores, rng = defaultdict(list), np.random.default_rng(options.seed)
    for number in range(1, options.patients + 1):
        for row, score in synthetic_patient(options.seed, number, rng):
            scores[row].append(score)
    print_scores(f"Synthetic patients, seed {options.seed}", scores)


def gland(options):
    image, mask = read_volume(options.data / PELVIS), read_volume(options.data / GLAND).array > 0
    scores, rng = defaultdict(list), np.random.default_rng(0)
    scores["Three outlines"].append(dice(complete(image, tumour=outlines(mask))["tumour"], mask))
    for _ in range(5):
        later, expected = later_visit(image, mask, rng)
        carried = carry_contours(image, {"gland": image.with_array(mask)}, later)["gland"]
        scores["Carried across a known motion"].append(dice(carried.array, expected))
    print_scores("ProstateX-0000 gland", scores)


def write_512_pixel_scan(data, folder):
    """A real pelvis on finer pixels, with marks for every region, and a draft with strokes."""
    image, mask = read_volume(data / PELVIS), read_volume(data / GLAND).array > 0
    shape, zoom = image.grid.shape, 512 / image.grid.shape[1]
    fine = Grid((shape[0], 512, 512), image.grid.affine @ np.diag([1, 1 / zoom, 1 / zoom, 1]))

    def finer(array):
        return Volume(ndimage.zoom(array, (1, zoom, zoom), order=0), fine)

    write_volume(finer(image.array), folder / "t2w.nrrd", compress=False)
    fascia = finer(fascia_discs("0000", shape))
    marks = {
        "Tumour": finer(outlines(mask)),
        "Rectum": finer(clicks(LUMEN["0000"], shape)),
        "Mesorectum": fascia.with_array(lines(fascia.array)),
    }
    write_segmentation(marks, folder / "marks.seg.nrrd")
    write_segmentation({"Tumour": finer(mask)}, folder / "draft.seg.nrrd")
    stroke = clicks([np.argwhere(mask[9:10])[40] + (9, 0, 0)], shape, 3)
    write_segmentation({"Not tumour": finer(stroke)}, folder / "strokes.seg.nrrd")


def median_seconds(run, clock):
    seconds = []
    for _ in range(5):
        start = clock()
        run()
        seconds.append(clock() - start)
    return statistics.median(seconds)


def speed(options):
    print("| On 512 x 512 x 19 voxels | CPU seconds in a running process | As a new command |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_512_pixel_scan(options.data, folder)
        jobs = {region: {"marks": folder / "marks.seg.nrrd", "regions": region} for region in REGIONS}
        jobs["a stroke on a draft"] = {"marks": folder / "strokes.seg.nrrd", "draft": folder / "draft.seg.nrrd"}
        for row, arguments in jobs.items():
            arguments["out"] = folder / "out.seg.nrrd"
            command = [sys.executable, "-m", "rectal_radiomics", "segment", folder / "t2w.nrrd"]
            command += [f"--{flag}={value}" for flag, value in arguments.items()]
            warm = median_seconds(partial(segment, folder / "t2w.nrrd", **arguments), time.process_time)
            cold = median_seconds(partial(subprocess.run, command, check=True, capture_output=True), children_time)
            print(f"| {row.capitalize()} | {warm:.2f} | {cold:.2f} |")


def children_time():
    times = os.times()
    return times.children_user + times.children_system


def main():
    tables = {table.__name__: table for table in (walls, synthetic, real, cross_validation, gland, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="the public test data; without it, only synthetic tables are printed")
    parser.add_argument("--only", nargs="+", choices=tables, metavar="TABLE", help=", ".join(tables))
    parser.add_argument("--seed", type=int, default=7301, help="the default was not used to choose any parameter")
    parser.add_argument("--patients", type=int, default=10)
    options = parser.parse_args()
    for name in options.only or tables:
        if options.data or name in ("walls", "synthetic"):
            tables[name](options)
            print(flush=True)


if __name__ == "__main__":
    main()
