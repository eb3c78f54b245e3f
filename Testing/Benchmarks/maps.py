"""Feature maps beside pyradiomics' voxel-based extraction, in CPU seconds on one thread.

    python Testing/Benchmarks/maps.py

The image is that of engines.py, normalised, at a bin width of 10, with SimpleITK images in memory for both.
"""

import logging

import numpy as np
import SimpleITK as sitk
from engines import cpu_seconds, ellipsoid, one_thread, volume, workload
from radiomics.featureextractor import RadiomicsFeatureExtractor

from rectal_radiomics import map_image
from rectal_radiomics.features.registry import feature_classes

FOUR = {"firstorder": ["Mean", "Entropy"], "glcm": ["Contrast", "JointEntropy"]}
ALL = {name: [] for name in ("firstorder", "glrlm", "glszm", "gldm", "ngtdm")}
ALL["glcm"] = [name for name in feature_classes()["glcm"].default if name != "MCC"]  # which pyradiomics cannot map
CASES = [
    ("Four, 2D, radius 1", FOUR, True, 1, 56.7),
    ("Four, 2D, radius 2", FOUR, True, 2, 56.7),
    ("Four, 3D, radius 1", FOUR, False, 1, 10),
    ("All but MCC, 2D, radius 1", ALL, True, 1, 10),
]


def compare(image, name, classes, planar, radius, millilitres):
    mask = volume(ellipsoid(image.GetSize()[::-1], millilitres, (1.4, 1, 1)))
    setting = {"normalize": True, "normalizeScale": 100, "binWidth": 10, "force2D": planar, "additionalInfo": False}
    kernel = {"kernelRadius": radius, "voxelBatch": 2000}
    parameters, region = {"setting": setting, "featureClass": classes, "voxelSetting": kernel}, mask.to_sitk()
    ours, found = cpu_seconds(lambda: map_image(image, region, parameters, check=False), repeats=3)
    extractor = RadiomicsFeatureExtractor(parameters)
    theirs, expected = cpu_seconds(lambda: extractor.execute(image, region, voxelBased=True), repeats=1)
    agree = [np.isclose(*map(sitk.GetArrayFromImage, (found[key], expected[key])), atol=1e-7).mean() for key in found]
    print(f"| {name} | {mask.array.sum():,} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.0f} | {np.mean(agree):.3%} |")


if __name__ == "__main__":
    one_thread()
    logging.getLogger("radiomics").setLevel(logging.ERROR)
    print("| Features | Voxels | builtin s | pyradiomics s | Ratio | Voxels that agree |")
    t2w = workload()[0].to_sitk()
    for case in CASES:
        compare(t2w, *case)
