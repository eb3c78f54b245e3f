"""The built-in engine against pyradiomics itself."""

import json

import numpy as np
import pytest
import SimpleITK as sitk
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rectal_radiomics import extract_image
from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.patch import Patch
from rectal_radiomics.features.protocol import Extraction, load_protocol
from rectal_radiomics.features.resampling import resampled
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.volume import Volume
from support import recorded
from support.textured import (
    CLASSES,
    FILTERS,
    assert_agreement,
    axial,
    features_of,
    from_pyradiomics,
    lump,
    relative_errors,
    textured,
)

SCALED = {"normalize": True, "normalizeScale": 100, "binWidth": 5}
POINTWISE = {"Square": {}, "SquareRoot": {}, "Logarithm": {}, "Exponential": {}}
REAL = {
    "prostate": ("prostatex/nifti/ProstateX-0000/t2w.nii.gz", "prostatex/masks/ProstateX-0000-lesion.nii.gz", 3),
    "sarcoma": ("ibsi/sarcoma/nifti/STS_002/MR_T1_image.nii.gz", "ibsi/sarcoma/nifti/STS_002/MR_T1_mask.nii.gz", 1),
}


@pytest.mark.parametrize("case", REAL)
@pytest.mark.parametrize(
    "setting",
    [
        {"preCrop": True},
        SCALED | {"resampledPixelSpacing": [1, 1, 1], "binWidth": 10},
        {"binCount": 32, "resampledPixelSpacing": [2, 2, 2], "distances": [1, 2]},
        SCALED | {"force2D": True, "resampledPixelSpacing": [0.8, 0.8, 0], "interpolator": "sitkLinear"},
    ],
    ids=["defaults", "1 mm", "bin count", "2D"],
)
def test_a_parameter_file_gives_pyradiomics_values_on_real_mri(pyradiomics, shared_data, tmp_path, case, setting):
    image_path, mask_path, label = REAL[case]
    parameters = {"setting": setting, "imageType": FILTERS, "featureClass": CLASSES}
    (tmp_path / "parameters.yaml").write_text(yaml.safe_dump(parameters))
    scan = Scan(ScanFiles({"t2w": shared_data / image_path}, {"tumour": shared_data / mask_path}))
    values = extract_patient({"pre": scan}, load_protocol(tmp_path / "parameters.yaml").extraction).values

    image, mask = sitk.ReadImage(shared_data / image_path), sitk.ReadImage(shared_data / mask_path)
    mask.CopyInformation(image)  # the lesion's header differs in its fourth decimal, which pyradiomics refuses
    ours = {name.removeprefix("pre_tumour_t2w_"): value for name, value in values.items()}
    assert_agreement(ours, from_pyradiomics(image, mask, parameters, label))


def test_real_adc_stored_as_integers(pyradiomics, shared_data):
    path = shared_data / "prostatex" / "nifti" / "ProstateX-0000" / "adc.nii.gz"
    image, gland = sitk.ReadImage(path), sitk.ReadImage(shared_data / "prostatex/masks/ProstateX-0000-gland.nii.gz")
    mask = sitk.Resample(gland, image, interpolator=sitk.sitkNearestNeighbor)
    parameters = {"setting": {"binWidth": 50, "resampledPixelSpacing": [2, 2, 2]}, "featureClass": CLASSES}
    scan = Scan.of({"adc": read_volume(path)}, {"tumour": Volume.from_sitk(mask)})
    values = extract_patient({"pre": scan}, Extraction(axes="stored", sets=[parameters])).values
    ours = {name.removeprefix("pre_tumour_adc_"): value for name, value in values.items()}
    assert_agreement(ours, from_pyradiomics(image, mask, parameters))


@pytest.mark.parametrize(
    ("setting", "image_types"),
    [
        ({"resegmentRange": [350, 480]}, {}),
        ({"resegmentRange": [-1, 1], "resegmentMode": "sigma", "resegmentShape": True}, {}),
        ({"resegmentRange": [0.7], "resegmentMode": "relative"}, {}),
        (SCALED | {"removeOutliers": 1.5, "voxelArrayShift": 300, "gldm_a": 2}, {}),
        ({"weightingNorm": "no_weighting", "distances": [2]}, {}),
        ({"weightingNorm": "euclidean", "distances": [1, 2]}, {}),
        ({"weightingNorm": "manhattan", "force2D": True}, {}),
        ({"weightingNorm": "infinity", "symmetricalGLCM": False}, {}),
        ({"symmetricalGLCM": False}, {}),
        ({"resampledPixelSpacing": [1.3, 0.9, 2], "interpolator": 2}, {}),
        ({"binWidth": 5}, POINTWISE | {"Gradient": {}}),
        (SCALED | {"resampledPixelSpacing": [1, 1, 1]}, POINTWISE | {"Gradient": {"gradientUseSpacing": False}}),
        ({"force2D": True, "binWidth": 1}, {"LBP2D": {}}),
        ({"binCount": 9, "force2Ddimension": 1}, {"LBP2D": {"lbp2DMethod": "ror", "lbp2DRadius": 1.5}}),
        ({"preCrop": True, "binCount": 16}, {"LBP2D": {"lbp2DMethod": "var", "lbp2DSamples": 12}}),
        ({"force2D": True, "force2Ddimension": 1}, {"Wavelet": {"wavelet": "haar"}}),
        ({"force2D": True, "force2Ddimension": 2, "distances": [1, 3]}, {}),
        (SCALED | {"force2D": True}, {"Wavelet": {"wavelet": "db3", "level": 2, "start_level": 1, "binWidth": 20}}),
        ({"force2D": True, "binCount": 8}, {"Wavelet": {"level": 2}}),
        ({"resampledPixelSpacing": [1.3, 0.9, 2], "interpolator": "sitkLanczosWindowedSinc"}, {}),
        (SCALED | {"resampledPixelSpacing": [1.3, 1.3, 1.3], "padDistance": 30}, {"LoG": {"sigma": [2, 0.5]}}),
        ({"resampledPixelSpacing": [0.7, 0.7, 3], "padDistance": 2}, {"LoG": {"sigma": [3.0]}}),
    ],
)
def test_other_settings(pyradiomics, setting, image_types):
    image, mask = axial(textured()), axial(lump())
    parameters = {"setting": setting, "imageType": image_types, "featureClass": CLASSES}
    assert_agreement(
        features_of(image, mask, parameters), from_pyradiomics(image.to_sitk(), mask.to_sitk(), parameters)
    )


@given(
    levels=arrays(np.int16, st.tuples(*[st.integers(1, 7)] * 3), elements=st.integers(0, 5), fill=st.nothing()),
    plane=st.sampled_from([None, 0, 1, 2]),
    distances=st.sampled_from([[1], [2], [1, 2]]),
)
def test_the_same_discretised_array_gives_the_same_values(pyradiomics, levels, plane, distances):
    """Level 0 is outside, so the regions are ragged, holed and in pieces."""
    inside = levels > 0
    assume(inside.sum() >= 10 and np.ptp(levels[inside]) and (np.ptp(np.argwhere(inside), axis=0) > 0).sum() > 1)
    image, mask = (axial(np.pad(array, 1), (2.0, 0.9, 0.6)) for array in (levels**2, inside))
    setting = {"binWidth": 1, "distances": distances, "force2D": plane is not None, "force2Ddimension": plane or 0}
    parameters = {"setting": setting, "featureClass": CLASSES}
    theirs = from_pyradiomics(image.to_sitk(), mask.to_sitk(), parameters)
    ours = features_of(image, mask, parameters)
    # Roots of a rounding error: where the true value is 0, pyradiomics gives up to 1e-7, or NaN and skips the angle.
    roots = {name for name in theirs if name.endswith(("Imc2", "MCC", "LeastAxisLength", "Flatness"))}
    for name in theirs.keys() - roots:
        assert ours[name] == pytest.approx(theirs[name], rel=1e-6, abs=1e-9, nan_ok=True), name


@given(arrays(bool, (1, 6, 7), fill=st.nothing()))
def test_shape_on_one_slice(pyradiomics, pixels):
    assume(pixels.sum() >= 10)
    mask = axial(np.pad(pixels, 1), (3.0, 0.9, 0.6))
    image = mask.with_array(textured(mask.array.shape))
    parameters = {"setting": {"force2D": True}, "featureClass": {"shape2D": []}}
    theirs = from_pyradiomics(image.to_sitk(), mask.to_sitk(), parameters)
    assert features_of(image, mask, parameters) == pytest.approx(theirs, rel=1e-9)


def test_every_feature_is_within_1e_6_without_filters(pyradiomics):
    image, mask = axial(textured()), axial(lump())
    extras = {"shape": ["Compactness1", "Compactness2", "SphericalDisproportion"], "firstorder": ["StandardDeviation"]}
    for classes in (CLASSES, extras):
        theirs = from_pyradiomics(image.to_sitk(), mask.to_sitk(), {"featureClass": classes})
        assert max(relative_errors(features_of(image, mask, {"featureClass": classes}), theirs).values()) < 1e-6


@pytest.mark.parametrize("case", recorded.CASES)
def test_recorded_values(case):
    expected = json.loads(recorded.RECORD.read_text())[case]
    assert_agreement(features_of(*recorded.inputs(case), recorded.CASES[case]), expected)


@given(
    pixel=st.sampled_from([0.25, 0.3, 0.375, 0.49, 0.5, 0.6, 0.75, 0.9375, 1.8]),
    asked=st.sampled_from([0.8, 1, 1.2, 1.5]),
    margin=st.integers(0, 12),
)
def test_a_mask_is_resampled_as_itk_does_it_ties_included(pixel, asked, margin):
    mask = np.pad(np.random.default_rng(0).random((5, 23, 37)) < 0.5, margin)
    patch = Patch(mask.view(np.uint8), mask, axial(mask, (0.5, pixel, pixel)).grid)
    both = resampled(patch, Settings(resampledPixelSpacing=[asked] * 3, interpolator="sitkNearestNeighbor"))
    assert np.array_equal(both.mask, both.raw)  # an image of integers goes through ITK


def test_a_2d_image(pyradiomics):
    image, mask = (axial(array, (3, 0.9, 0.6)).to_sitk()[:, :, 4] for array in (textured(), lump()))
    classes = {name.replace("shape", "shape2D"): [] for name in CLASSES}
    parameters = {"imageType": {"Original": {}, "Gradient": {}, "Wavelet": {}}, "featureClass": classes}
    ours = extract_image(image, mask, parameters | {"setting": {"force2D": True}})
    assert_agreement(ours.features, from_pyradiomics(image, mask, parameters))
