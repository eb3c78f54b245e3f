"""Carrying one visit's contours to another's scan: a search for the shift, a rigid fit, then a gentle deformation."""

from collections.abc import Mapping

import numpy as np
import SimpleITK as sitk
from skimage.registration import phase_cross_correlation

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import canonical, crop, resample
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.registration import rigid_motion
from rectal_radiomics.imaging.volume import Grid, Volume, moved
from rectal_radiomics.segmentation.arrays import Floats, blur, box_around

MIN_LIKENESS = 0.5
"""The correlation between the registered scans, below which the search has failed."""

_CONTEXT_MM = 35.0
"""How much of the pelvis around the contours is matched."""
_SEARCH_MM = 4.0
_DEFORMING_MM = 2.0
_STIFFNESS_MM = 4.0


def carry_contours(earlier: Volume, contours: Mapping[str, Volume], later: Volume) -> dict[str, Volume]:
    """Contours on ``earlier``'s grid, moved onto ``later``'s. The two scans need no common frame of reference."""
    everything = np.any([mask.array for mask in contours.values()], axis=0)
    source = _evened(crop(earlier, box_around(everything, _CONTEXT_MM / earlier.grid.spacing)))
    target = _evened(later)
    motion = _best_shift(source, target)
    try:
        motion = np.linalg.inv(rigid_motion(target, moved(source, motion), "the scan")) @ motion
    except InputError:
        raise _unlike() from None
    deformation = _deformation(moved(source, motion), target)

    def carried(mask: Volume) -> Volume:
        image = moved(mask.with_array(mask.array.astype(np.float32)), motion).to_sitk()
        share = sitk.Resample(image, later.to_sitk(), deformation, sitk.sitkLinear)
        return later.with_array(sitk.GetArrayFromImage(share) > 0.5)

    drafts = {name: carried(mask) for name, mask in contours.items()}
    if sum(map(volume_ml, drafts.values())) < 0.3 * sum(map(volume_ml, contours.values())):
        raise _unlike()  # most of the contours landed beyond the later scan
    return drafts


def _unlike() -> InputError:
    return InputError(
        "The two scans could not be matched",
        "check that they are the same sequence of the same patient, or register them in Slicer first.",
    )


def _evened(image: Volume) -> Volume:
    """Positive, smooth and relative to the signal nearby, since shading and scale differ between visits."""
    image = canonical(image)
    values = np.nan_to_num(image.array.astype(np.float32), posinf=0, neginf=0)
    values -= min(float(values.min()), 0)
    spacing = image.grid.spacing
    level = np.sqrt(blur(values**2, 25 / spacing)) + 1e-20
    return image.with_array(np.minimum(blur(values, 1 / spacing) / level, 2.5) + 1e-3)


def _lattice(volume: Volume, step_mm: float, directions: Floats) -> Grid:
    """Cubic voxels along these directions that cover a volume."""
    corners = volume.grid.to_patient(np.indices((2, 2, 2)).reshape(3, -1).T * (np.array(volume.grid.shape) - 1))
    along = corners @ directions
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = directions * step_mm, directions @ along.min(axis=0)
    return Grid(tuple((np.ptp(along, axis=0) // step_mm + 1).astype(int).tolist()), affine)


def _best_shift(source: Volume, target: Volume) -> Floats:
    """The shift with the highest correlation, of all shifts: the table's position means nothing between visits."""
    grids = [_lattice(volume, _SEARCH_MM, target.grid.directions) for volume in (source, target)]
    shape = tuple(np.max([grid.shape for grid in grids], axis=0).tolist())
    moving, fixed = (
        resample(volume.with_array(blur(volume.array, 2 / volume.grid.spacing)), Grid(shape, grid.affine)).array
        for volume, grid in zip((source, target), grids, strict=True)
    )
    steps = phase_cross_correlation(fixed, moving, reference_mask=fixed > 0, moving_mask=moving > 0, overlap_ratio=0.4)[
        0
    ]
    motion = np.eye(4)
    motion[:3, 3] = grids[1].to_patient(steps) - grids[0].to_patient((0, 0, 0))
    return motion


def _deformation(source: Volume, target: Volume) -> sitk.Transform:
    """From the target's space to the source's, by the demons method, for a rectum that is fuller or emptier."""
    grid = _lattice(source, _DEFORMING_MM, source.grid.directions)
    moving, fixed = resample(source, grid), resample(target, grid)
    shared = (moving.array > 0) & (fixed.array > 0)
    one, other = moving.array[shared], fixed.array[shared]
    if one.size < 1000 or min(one.std(), other.std()) < 1e-3 or np.corrcoef(one, other)[0, 1] < MIN_LIKENESS:
        raise _unlike()
    # Where the later scan ends it shows what the earlier did, so that its edge pulls on nothing.
    fixed = fixed.with_array(np.where(shared, fixed.array * np.float32(one.mean() / other.mean()), moving.array))
    demons = sitk.FastSymmetricForcesDemonsRegistrationFilter()
    demons.SetNumberOfIterations(25)
    demons.SetStandardDeviations(_STIFFNESS_MM / _DEFORMING_MM)
    return sitk.DisplacementFieldTransform(demons.Execute(fixed.to_sitk(), moving.to_sitk()))
