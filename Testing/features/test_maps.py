"""Feature maps: against pyradiomics, against the features of each kernel as a region, and in their place."""

import logging

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st

from rectal_radiomics import InputError, extract_image, map_image
from rectal_radiomics.features.registry import feature_classes
from rectal_radiomics.imaging.volume import Volume
from support.textured import CLASSES, axial, lump, textured

SHAPE = (7, 16, 18)
IMAGE, MASK = textured(SHAPE), lump(SHAPE, (2.2, 5, 6))
MAPPED = {name: [] for name in CLASSES if name != "shape"}


def maps(parameters, image=IMAGE, mask=MASK):
    return map_image(axial(image).to_sitk(), axial(mask).to_sitk(), parameters, check=False)


@pytest.mark.parametrize(
    ("setting", "voxel_setting"),
    [
        ({}, {}),
        ({"force2D": True, "gldm_a": 1}, {"kernelRadius": 2, "initValue": -1.0}),
        ({"force2D": True, "force2Ddimension": 1, "symmetricalGLCM": False}, {"maskedKernel": False}),
        ({"weightingNorm": "euclidean", "binCount": 6}, {}),
        (
            {"distances": [1, 2], "normalize": True, "binWidth": 1, "resampledPixelSpacing": [2, 2, 2]},
            {"kernelRadius": 2},
        ),
    ],
)
def test_they_are_pyradiomics_maps(pyradiomics, setting, voxel_setting):
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    # In pyradiomics, MCC fails altogether once any kernel lacks a direction.
    glcm = [name for name in feature_classes()["glcm"].default if name != "MCC"]
    parameters = {"setting": setting | {"additionalInfo": False}, "featureClass": MAPPED | {"glcm": glcm}}
    parameters |= {"voxelSetting": {"kernelRadius": 1} | voxel_setting, "imageType": {"Original": {}, "Gradient": {}}}
    theirs = RadiomicsFeatureExtractor(parameters).execute(
        axial(IMAGE).to_sitk(), axial(MASK).to_sitk(), voxelBased=True
    )
    ours = maps(parameters)
    assert ours.keys() == theirs.keys()
    for name, expected in theirs.items():
        assert ours[name].GetOrigin() == pytest.approx(expected.GetOrigin())
        found, expected = sitk.GetArrayFromImage(ours[name]), sitk.GetArrayFromImage(expected)
        close = np.isclose(found, expected, rtol=1e-6, atol=1e-7, equal_nan=True)
        if name.endswith("JointAverage"):  # its mean over directions alone does not skip the empty ones
            close |= np.isnan(expected)
        # Where the true value is a special case, it may skip a direction or divide by a rounding error.
        rounded = name.endswith("Imc2") or (name.endswith("Correlation") and "symmetricalGLCM" in setting)
        assert close.mean() > 0.9 if rounded else close.all(), name


@settings(max_examples=5)
@given(seed=st.integers(0, 1000), planar=st.booleans(), norm=st.sampled_from([None, "manhattan"]))
def test_a_voxel_has_the_features_of_its_kernel(seed, planar, norm):
    rng = np.random.default_rng(seed)
    image, mask = rng.integers(1, 5, (5, 7, 7)).astype(np.int16), rng.random((5, 7, 7)) < 0.85
    mask[2, 2:5, 2:5] = mask[0, 0, 0] = mask[-1, -1, -1] = True
    image[2, 3, 3:5] = 1, 4  # so that the kernel has the region's grey levels
    kernel = np.zeros_like(mask)
    kernel[slice(2, 3) if planar else slice(None), 1:6, 1:6] = True
    parameters = {"setting": {"binWidth": 1, "force2D": planar, "weightingNorm": norm}, "featureClass": MAPPED}
    found = maps(parameters | {"voxelSetting": {"kernelRadius": 2}}, image, mask)
    expected = extract_image(axial(image).to_sitk(), axial(mask & kernel).to_sitk(), parameters, check=False)
    assert {name: each[3, 3, 2] for name, each in found.items()} == pytest.approx(expected.features, abs=1e-7)


@pytest.mark.parametrize("orientation", ["LPS", "SAR"])
def test_a_map_lies_on_its_region_however_the_image_is_stored(orientation):
    image, mask = (axial(array).to_sitk() for array in (textured(), lump()))
    for each in (image, mask):
        each.SetOrigin((-40, 25, 130))
        each.SetDirection(sitk.Euler3DTransform((0, 0, 0), 0.3, 0.1, -0.2).GetMatrix())
    found = map_image(sitk.DICOMOrient(image, orientation), mask, "robust")["original_glcm_Contrast"]

    def centre(volume, inside):
        return volume.grid.to_patient(np.argwhere(inside(volume.array))).mean(axis=0)

    assert centre(Volume.from_sitk(found), np.isfinite) == pytest.approx(
        centre(Volume.from_sitk(mask), np.abs), abs=0.3
    )


def test_a_step_longer_than_the_radius_widens_the_kernel():
    stripes = np.broadcast_to(np.arange(18) * 10, SHAPE).astype(np.int16)
    setting = {"binWidth": 10, "force2D": True, "step": 4, "perAngle": True}
    found = maps({"setting": setting, "featureClass": {"glcm": ["Contrast"]}}, stripes, np.ones(SHAPE, bool))
    assert [found[f"original_glcm{label}_Contrast"][9, 8, 3] for label in ("-angle0", "-angle90", "")] == [16, 0, 12]


def test_a_region_too_small_for_features_has_no_maps():
    with pytest.raises(InputError, match="the region has 1 voxel"):
        maps({"featureClass": {"glcm": []}}, mask=np.pad([[[True]]], [(3, 3), (7, 8), (8, 9)]))
