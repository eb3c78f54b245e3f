"""Rigid alignment of one image to another of a different contrast."""

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.formats.itk import quiet_itk
from rectal_radiomics.imaging.grids import canonical
from rectal_radiomics.imaging.volume import Grid, Volume

MAX_SHIFT_MM = 30.0
MAX_TURN_DEGREES = 15.0
"""A patient lying on the table moves less than this; a larger answer is a failed search."""

_WORKING_MM = 2.0
_LEVER_MM = 60
"""A turn weighs as much as the shift that it causes this far from the centre."""
_LEVELS: tuple[tuple[int, int], ...] = ((5, 3000), (2, 4000), (0, 12_000))
"""The smoothing in millimetres, and the voxels sampled, from coarse to fine."""


def rigid_motion(moving: Volume, fixed: Volume, name: str, *, rough: bool = False) -> NDArray[np.floating]:
    """The 4 x 4 motion in patient space that gives ``moving`` the most mutual information with ``fixed``.

    A ``rough`` search is three times as quick and good to about 2 mm. Apply the motion with ``volume.moved``, which
    changes only the grid, so that no interpolation blurs the texture.
    """
    target = _coarse(fixed)
    transform = sitk.Euler3DTransform(_centre(fixed.grid).tolist())
    search = sitk.ImageRegistrationMethod()
    search.SetMetricAsMattesMutualInformation(32)
    search.SetMetricSamplingStrategy(search.RANDOM)
    levels, least_step, lever = _LEVELS, 0.05, _LEVER_MM
    if rough:
        levels, least_step, lever = _LEVELS[1:2], 0.4, 3 * _LEVER_MM
    voxels = target.GetNumberOfPixels()
    search.SetMetricSamplingPercentagePerLevel([min(1.0, samples / voxels) for _, samples in levels], seed=1)
    search.SetShrinkFactorsPerLevel([1] * len(levels))
    search.SetSmoothingSigmasPerLevel([sigma for sigma, _ in levels])
    search.SetInterpolator(sitk.sitkLinear)
    search.SetOptimizerAsRegularStepGradientDescent(2.0, least_step, 80, gradientMagnitudeTolerance=1e-8)
    search.SetOptimizerScales([lever**2] * 3 + [1] * 3)
    search.SetInitialTransform(transform)
    search.SetNumberOfWorkUnits(1)  # threads would add in varying order, and features would vary between runs
    advice = "remove it from the column align, or register it in Slicer."
    try:
        with quiet_itk():
            search.Execute(target, _coarse(moving))
    except RuntimeError as error:
        raise InputError(
            f"{name} has too little in common with the T2w image to be aligned", advice, kind="misaligned"
        ) from error
    onto_moving = np.eye(4)
    onto_moving[:3, :3] = np.reshape(transform.GetMatrix(), (3, 3))
    onto_moving[:3, 3] = transform.TransformPoint((0, 0, 0))
    motion = np.linalg.inv(onto_moving)
    shift, turn = motion_size(motion, fixed.grid)
    if shift > MAX_SHIFT_MM or turn > MAX_TURN_DEGREES:
        raise InputError(
            f"Aligning {name} gave an implausible {shift:.0f} mm and {turn:.0f} degrees", advice, kind="misaligned"
        )
    return motion


def motion_size(motion: NDArray[np.floating], grid: Grid) -> tuple[float, float]:
    """The millimetres that a motion shifts a grid's centre, and the degrees that it turns."""
    centre = _centre(grid)
    shift = np.linalg.norm(motion[:3, :3] @ centre + motion[:3, 3] - centre)
    return float(shift), float(np.degrees(np.arccos(np.clip((np.trace(motion[:3, :3]) - 1) / 2, -1, 1))))


def _centre(grid: Grid) -> NDArray[np.floating]:
    return grid.to_patient((np.array(grid.shape) - 1) / 2)


def _coarse(volume: Volume) -> sitk.Image:
    volume = canonical(volume)
    values = np.nan_to_num(volume.array.astype(np.float32), posinf=0, neginf=0)
    factors = np.clip(np.rint(_WORKING_MM / volume.grid.spacing), 1, volume.grid.shape)[::-1]
    # A few bright voxels, such as urine or a vessel, would take most of the histogram's bins.
    clipped = np.minimum(values, np.percentile(values.ravel()[::7], 99.5))
    return sitk.BinShrink(volume.with_array(clipped).to_sitk(), [int(factor) for factor in factors])
