"""Tiny cohorts of boxes in noise, whose sizes can be worked out by hand."""

import numpy as np

from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.imaging.writing import write_volume

GRID = Grid((12, 40, 40), np.array([[0, 0, 1.0, 0], [0, 1, 0, 0], [4, 0, 0, 0], [0, 0, 0, 1]]))
PARAMETERS = "setting: {binWidth: 10}\nfeatureClass: {shape: [VoxelVolume], firstorder: [Mean], glcm: [Contrast]}\n"


def write_visit(folder, name, seed, slices=5):
    """A tumour of 20 x 20 mm on ``slices`` slices of 4 mm. Returns its mean intensity."""
    image = np.random.default_rng(seed).normal(300, 40, GRID.shape).astype(np.int16)
    mask = np.zeros(GRID.shape, dtype=bool)
    mask[2 : 2 + slices, 10:30, 10:30] = True
    write_volume(Volume(image, GRID), folder / f"{name}-t2.nrrd")
    write_volume(Volume(mask, GRID), folder / f"{name}-mask.nrrd")
    return image[mask].mean() if slices else None


def write_cohort(folder, ids):
    """Writes cohort.csv and parameters.yaml. Returns each patient's mean tumour intensity."""
    rows = [f"{patient},{n}-t2.nrrd,{n}-mask.nrrd,cT3,N1\n" for n, patient in enumerate(ids)]
    (folder / "cohort.csv").write_text("patient,t2w,tumour,cT,cN\n" + "".join(rows), encoding="utf-8")
    (folder / "parameters.yaml").write_text(PARAMETERS)
    return [write_visit(folder, n, seed=n) for n in range(len(ids))]
