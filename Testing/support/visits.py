"""Synthetic T2w scans with their true regions, and real scans moved in a known way."""

from functools import cache

import numpy as np
import SimpleITK as sitk

from rectal_radiomics.imaging.volume import Volume, moved
from rectal_radiomics.phantom.case import draw_case
from rectal_radiomics.phantom.scanner import Visit


@cache
def synthetic_scan(number, visit="pre", seed=41):
    """The T2w image, and arrays for its regions, the bowel, and all within the fascia."""
    scan = Visit(draw_case(seed, number), visit).acquire("t2w")
    truth = {name: mask.array for name, mask in scan.regions.items()}
    truth["bowel"] = truth["rectum"] | truth["tumour"]
    truth["envelope"] = truth["bowel"] | truth["mesorectum"]
    return scan.frames[0], truth


def later_visit(image, mask, rng):
    """The same anatomy turned by up to 6 degrees, bent by about 3 mm, shaded anew and far along the table."""
    source = image.to_sitk()
    centre = image.grid.to_patient((np.array(image.grid.shape) - 1) / 2)
    turn = sitk.Euler3DTransform(centre.tolist(), *np.radians(rng.uniform(-6, 6, 3)), rng.uniform(-8, 8, 3).tolist())
    bend = sitk.BSplineTransformInitializer(source, [4, 4, 1])
    bend.SetParameters(rng.normal(0, 6, len(bend.GetParameters())).tolist())
    both = sitk.CompositeTransform([turn, bend])
    field = sitk.TransformToDisplacementField(both, sitk.sitkVectorFloat64, *_geometry(sitk.Shrink(source, [8, 8, 1])))
    warp = sitk.DisplacementFieldTransform(field)
    signal, share = (
        sitk.GetArrayFromImage(sitk.Resample(image.with_array(array.astype(np.float32)).to_sitk(), warp))
        for array in (image.array, mask)
    )
    shading = np.exp(rng.uniform(-0.6, 0.6) * np.linspace(-1, 1, signal.shape[1]))[:, None]
    signal = np.abs(signal * shading + rng.normal(0, 0.05 * signal.mean(), signal.shape)).astype(np.float32)
    table = np.eye(4)
    table[:3, 3] = rng.uniform(-150, 150, 3)
    return moved(Volume(signal, image.grid), table), share > 0.5


def _geometry(image):
    return image.GetSize(), image.GetOrigin(), image.GetSpacing(), image.GetDirection()
