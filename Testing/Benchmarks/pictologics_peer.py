"""Times Pictologics on the workload that engines.py saved. That script runs it, in Pictologics' own environment.

For each line of input it is timed twice: given the whole image like the other engines, and given only a crop around
each region, made outside the timing. It must be told where the first bin starts, which an untimed run finds out.
"""

import json
import sys
import time
from itertools import product

import numpy as np
import pictologics

FILTERS = [
    None,
    *({"type": "wavelet", "wavelet": "coif1", "decomposition": "".join(band)} for band in product("LH", repeat=3)),
    *({"type": "log", "sigma_mm": sigma} for sigma in (0.5, 1.0, 2.0, 4.0)),
]
CLASSES = ["intensity", "glcm", "glrlm", "glszm", "ngldm", "ngtdm"]


def pipeline(starts=None):
    """One configuration for each of the 13 images; without the bins' starts, only for their intensities."""
    made = pictologics.RadiomicsPipeline(load_standard=False)
    for n, chosen in enumerate(FILTERS):
        steps = [("resample", {"new_spacing": (1.0, 1.0, 1.0), "interpolation": "cubic"})]
        steps += [("filter", chosen)] if chosen else []
        steps += [("discretise", {"method": "FBS", "bin_width": 5.0, "min_val": starts[n]})] if starts else []
        families = CLASSES + ([] if chosen else ["morphology"]) if starts else ["intensity"]
        steps += [("extract_features", {"families": families})]
        made.add_config(str(n), [{"step": step, "params": parameters} for step, parameters in steps])
    return made


def run(image, masks, spacing, boxes, pipelines):
    mean, sd = image.mean(dtype=np.float32), image.std(dtype=np.float32)
    results = []
    for mask, box, each in zip(masks, boxes, pipelines, strict=True):
        arrays = (image[box] - mean) * (100 / sd), mask[box].astype(np.uint8)
        scaled, region = (pictologics.Image(array.T, spacing[::-1], (0.0, 0.0, 0.0)) for array in arrays)
        results.append(each.run(scaled, region, config_names=[str(n) for n in range(len(FILTERS))]))
    return results


def around(mask, spacing, millimetres=6):
    places, margins = np.argwhere(mask), np.ceil(millimetres / np.array(spacing)).astype(int)
    return tuple(map(slice, np.maximum(places.min(axis=0) - margins, 0), places.max(axis=0) + margins + 1))


def main(path):
    pictologics.set_num_threads(1)
    saved = np.load(path)
    image, masks, spacing = saved["image"], saved["masks"], tuple(saved["spacing"].tolist())
    cases = {"whole image": [...] * len(masks), "cropped for it": [around(mask, spacing) for mask in masks]}
    pipelines = {}
    for case, boxes in cases.items():
        first = run(image, masks, spacing, boxes, [pipeline()] * len(masks))
        pipelines[case] = [pipeline([each["minimum_intensity_1GSF"] for each in region.values()]) for region in first]
    for _ in sys.stdin:
        seconds = {}
        for case, boxes in cases.items():
            start = time.process_time()
            results = run(image, masks, spacing, boxes, pipelines[case])
            seconds[f"Pictologics {pictologics.__version__}, {case}"] = time.process_time() - start
        features = sum(int(each.notna().sum()) for each in results[-1].values())
        print(json.dumps({"features": features, "seconds": seconds}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
