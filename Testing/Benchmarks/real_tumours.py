"""The built-in engine beside pyradiomics on each real tumour, in CPU time on one thread.

    python Testing/Benchmarks/real_tumours.py DATA_FOLDER [--only NAME ...]

Both get SimpleITK images in memory and compute every class on the original image: once as stored, and once normalised
and resampled to 1 mm. The two take turns, and each one's fastest run counts.
"""

import argparse
import logging
import time
from functools import partial
from pathlib import Path

import numpy as np
from engines import one_thread
from radiomics.featureextractor import RadiomicsFeatureExtractor

from rectal_radiomics import extract_image
from rectal_radiomics.imaging.grids import carry_mask
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.segments import read_segments

SETTINGS = {
    "as stored": {"binWidth": 25},
    "1 mm": {"normalize": True, "normalizeScale": 100, "binWidth": 5, "resampledPixelSpacing": [1, 1, 1]},
}


def tumours(data):
    """Each one's name, image and mask."""
    adc = read_volume(data / "qin-prostate/ADC")
    segments = read_segments(next((data / "qin-prostate/seg").iterdir()), lambda: iter([adc.grid]))
    yield "QIN lesion", adc, next(each.mask() for each in segments if each.mask().array.sum() == 140)
    lesion = read_volume(data / "prostatex/masks/ProstateX-0000-lesion.nii.gz")
    yield "PROSTATEx lesion", read_volume(data / "prostatex/nifti/ProstateX-0000/t2w.nii.gz"), lesion
    for case in sorted((data / "ibsi/sarcoma/nifti").iterdir()):
        yield case.name, read_volume(case / "MR_T1_image.nii.gz"), read_volume(case / "MR_T1_mask.nii.gz")


def compare(image, mask, setting):
    """Milliseconds of the engine, of the same with its checks and of pyradiomics; and the largest relative error."""
    extractor = RadiomicsFeatureExtractor({"setting": setting | {"additionalInfo": False}})
    ours = partial(extract_image, image, mask, {"setting": setting})
    engines = (partial(ours, check=False), ours, partial(extractor.execute, image, mask))
    seconds, results, began = np.full(3, np.inf), [None] * 3, time.process_time()
    while time.process_time() - began < 0.8:
        for engine in (0, 1, 0, 1, 2):
            start = time.process_time()
            results[engine] = engines[engine]()
            seconds[engine] = min(seconds[engine], time.process_time() - start)
    return *1000 * seconds, max(
        abs(results[0][name] - value) / max(abs(value), 1e-9) for name, value in results[2].items()
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--only", nargs="+", default=[""], metavar="NAME")
    arguments = parser.parse_args()
    one_thread()
    logging.getLogger("radiomics").setLevel(logging.ERROR)
    print(
        "| Tumour | Voxels |",
        " | ".join(f"{name}: ms, pyradiomics ms, ratio, with checks, error" for name in SETTINGS),
        "|",
    )
    for name, image, mask in tumours(arguments.data):
        if any(part in name for part in arguments.only):
            region = carry_mask(mask.with_array(mask.array > 0), image.grid)
            cells = [name, str(region.array.sum())]
            for setting in SETTINGS.values():
                ours, checked, theirs, error = compare(image.to_sitk(), region.to_sitk(), setting)
                cells.append(f"{ours:.1f}, {theirs:.0f}, {theirs / ours:.1f}, {theirs / checked:.1f}, {error:.0e}")
            print("|", " | ".join(cells), "|", flush=True)
