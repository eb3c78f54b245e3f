"""The filter behind Slicer's Grow from seeds, on the sarcomas and outlines that ``segmentation.py`` uses.

    Slicer --no-splash --no-main-window --python-script Testing/Benchmarks/grow_from_seeds.py DATA_FOLDER

It needs background marks too, and is given perfect ones: all else on the three outlined slices, and the slices just
beyond the tumour's ends. Several values of its seed locality are tried.
"""

import sys
from pathlib import Path

import numpy as np
import slicer
import vtk
import vtkITK
from vtk.util import numpy_support

LOCALITIES = (0.0, 0.3, 1.0, 3.0, 10.0)
MARGIN = 12


def as_image(array, spacing):
    image = vtk.vtkImageData()
    image.SetDimensions(array.shape[::-1])
    image.SetSpacing(spacing)
    image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(array.ravel(), deep=True))
    return image


def read_case(folder):
    """The image and mask around the tumour, and their spacing."""
    image, mask = (slicer.util.loadVolume(str(folder / f"MR_T1_{name}.nii.gz")) for name in ("image", "mask"))
    truth = slicer.util.arrayFromVolume(mask) > 0
    voxels = np.argwhere(truth)
    margins = np.array([1, MARGIN, MARGIN])
    box = tuple(map(slice, np.maximum(voxels.min(axis=0) - margins, 0), voxels.max(axis=0) + margins + 1))
    return slicer.util.arrayFromVolume(image)[box].astype(np.float32), truth[box], image.GetSpacing()


def scores(image, truth, spacing):
    present = np.flatnonzero(truth.any(axis=(1, 2)))
    seeds = np.full(truth.shape, 2, np.int16)
    seeds[present] = 0
    for k in (present[0], present[len(present) // 2], present[-1]):
        seeds[k] = np.where(truth[k], 1, 2)
    for locality in LOCALITIES:
        grow = vtkITK.vtkITKGrowCut()
        grow.SetIntensityVolume(as_image(image, spacing))
        grow.SetSeedLabelVolume(as_image(seeds, spacing))
        grow.SetDistancePenalty(locality)
        grow.Update()
        found = numpy_support.vtk_to_numpy(grow.GetOutput().GetPointData().GetScalars()).reshape(truth.shape) == 1
        yield 2 * (found & truth).sum() / (found.sum() + truth.sum())


def main():
    cases = sorted((Path(sys.argv[1]) / "ibsi/sarcoma/nifti").iterdir())
    table = np.array([list(scores(*read_case(case))) for case in cases])
    print("| Seed locality | Cases | Mean Dice | Lowest |\n|---|---|---|---|")
    for locality, values in zip(LOCALITIES, table.T, strict=True):
        print(f"| {locality} | {len(values)} | {values.mean():.3f} | {values.min():.3f} |", flush=True)


if __name__ == "__main__":
    main()
    sys.exit(0)
