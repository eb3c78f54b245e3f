"""What the studies add to pyradiomics, against values from elsewhere."""

from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage, stats
from skimage.feature import graycomatrix, graycoprops

from support.textured import axial, features_of, lump, textured

ONE_BIN_EACH = {"binWidth": 1, "force2D": True}


def one_slice(pixels, parameters):
    pixels = np.asarray(pixels)[None]
    return features_of(axial(pixels), axial(pixels > 0), parameters)


@pytest.mark.parametrize("step", [1, 4, 7])
def test_cooccurrence_per_angle_and_offset_equals_scikit_image(step):
    pixels = np.random.default_rng(1).integers(1, 7, (19, 23)).cumsum(axis=0) % 6 + 1
    names = {"Contrast": "contrast", "JointEnergy": "ASM", "Idm": "homogeneity", "Correlation": "correlation"}
    setting = ONE_BIN_EACH | {"step": step, "perAngle": True}
    values = one_slice(pixels, {"setting": setting, "featureClass": {"glcm": list(names)}})
    # scikit-image turns clockwise on the screen, and measures a diagonal's length.
    matrices = {
        angle: graycomatrix(pixels, [step * np.hypot(1, angle % 90 > 0)], [-np.radians(angle)], 7, True, True)
        for angle in (0, 45, 90, 135)
    }
    for ours, theirs in names.items():
        expected = {angle: graycoprops(matrix, theirs).item() for angle, matrix in matrices.items()}
        assert {angle: values[f"original_glcm-angle{angle}_{ours}"] for angle in expected} == pytest.approx(expected)
        assert values[f"original_glcm_{ours}"] == pytest.approx(np.mean(list(expected.values())))
        assert values[f"original_glcm-sd_{ours}"] == pytest.approx(np.std(list(expected.values())))


def test_45_degrees_runs_up_and_to_the_right():
    pixels = np.add.outer(np.arange(4), np.arange(4)) + 1  # constant from bottom left to top right
    values = one_slice(pixels, {"setting": ONE_BIN_EACH | {"perAngle": True}, "featureClass": {"glcm": ["Contrast"]}})
    assert [values[f"original_glcm-angle{angle}_Contrast"] for angle in (0, 45, 90, 135)] == pytest.approx([1, 0, 1, 4])


def test_runs_in_steps_by_hand():
    """In steps of 2, each row reads as 1 1 1 2 and 2 3 3: runs of 3, 1, 1 and 2."""
    setting = ONE_BIN_EACH | {"step": 2, "perAngle": True}
    values = one_slice([[1, 2, 1, 3, 1, 3, 2]] * 2, {"setting": setting, "featureClass": {"glrlm": []}})
    assert values["original_glrlm-angle0_LongRunEmphasis"] == pytest.approx((9 + 1 + 1 + 4) / 4)
    assert values["original_glrlm-angle0_LongRunHighGrayLevelEmphasis"] == pytest.approx((9 + 4 + 4 + 4 * 9) / 4)
    assert values["original_glrlm-angle0_GrayLevelNonUniformity"] == pytest.approx((2**2 + 4**2 + 2**2) / 8)
    # Two rows hold no vertical step of 2, and a deviation over fewer than four angles would look real.
    assert np.isnan([values["original_glrlm-angle90_RunEntropy"], values["original_glrlm-sd_RunEntropy"]]).all()


@given(arrays(np.int16, (9, 11), elements=st.integers(0, 2), fill=st.nothing()), st.integers(1, 4))
def test_runs_in_steps_equal_a_plain_count(pixels, step):
    pixels[0], pixels[1] = 1, 2
    lines = [row[start::step] for row in pixels for start in range(step)]
    lengths = np.array([len(list(run)) for line in lines for level, run in groupby(line) if level])
    setting = ONE_BIN_EACH | {"step": step, "perAngle": True}
    values = one_slice(pixels, {"setting": setting, "featureClass": {"glrlm": ["LongRunEmphasis"]}})
    assert values["original_glrlm-angle0_LongRunEmphasis"] == pytest.approx(np.mean(lengths**2))


def test_a_step_of_two_in_3d_takes_13_directions():
    levels = textured((6, 7, 8)) // 40
    contrasts = []
    for offset in [offset for offset in product((-2, 0, 2), repeat=3) if offset > (0, 0, 0)]:
        there = ndimage.shift(levels.astype(float), offset, order=0, cval=np.nan)
        contrasts.append(np.nanmean((levels - there) ** 2))
    parameters = {"setting": {"binWidth": 1, "step": 2}, "featureClass": {"glcm": ["Contrast"]}}
    values = features_of(axial(levels), axial(np.ones(levels.shape, bool)), parameters)
    assert values["original_glcm_Contrast"] == pytest.approx(np.mean(contrasts))


def test_itk_correlations_by_hand():
    """Each row has the pairs 11, 11, 11, 12, 22: p = [[0.6, 0.1], [0.1, 0.2]], with margins 0.7 and 0.3."""
    classes = {"glcm": ["ItkCorrelation", "ItkHaralickCorrelation"]}
    values = one_slice(
        [[1, 1, 1, 1, 2, 2]] * 2, {"setting": ONE_BIN_EACH | {"perAngle": True}, "featureClass": classes}
    )
    assert values["original_glcm-angle0_ItkCorrelation"] == pytest.approx((0.2 - 0.3**2) / 0.21**2)
    assert values["original_glcm-angle0_ItkHaralickCorrelation"] == pytest.approx((0.2 - 0.5**2) / 0.2**2)


def test_added_first_order_features():
    image, mask = textured(dtype=float), lump()
    inside = image[mask]
    expected = {
        "95Percentile": np.percentile(inside, 95),
        "40Percentile": np.percentile(inside, 40),
        "Quantile0-025": np.quantile(inside, 0.025),
        "Sum": inside.sum(),
        "VoxelCount": mask.sum(),
        "CoefficientOfVariation": stats.variation(inside),
        "NaturalEntropy": stats.entropy(np.histogram(inside, 25)[0]),
    }
    parameters = {"setting": {"binCount": 25}, "featureClass": {"firstorder": list(expected)}}
    values = features_of(axial(image), axial(mask), parameters)
    assert values == pytest.approx({f"original_firstorder_{name}": value for name, value in expected.items()})


def moddicom(image, mask, sigma, spacing=0.625):
    parameters = {"imageType": {"ModdicomLoG": {"sigma": [sigma]}}, "featureClass": {"firstorder": ["Maximum", "Sum"]}}
    values = features_of(axial(image, (3.85, spacing, spacing)), axial(mask, (3.85, spacing, spacing)), parameters)
    return list(values.values())


@pytest.mark.parametrize(("sigma", "centre"), [(0.5, 21.149), (0.65, 22.121), (0.15, 1)])
def test_moddicom_kernel_has_its_known_centre_weight_and_sums_to_one(sigma, centre):
    impulse = np.zeros((3, 21, 21))
    impulse[1, 10, 10] = 1
    assert moddicom(impulse, np.ones(impulse.shape, bool), sigma) == pytest.approx([centre, 1], abs=5e-4)


@pytest.mark.parametrize(("sigma", "total"), [(0.5, -0.0367447), (0.65, -0.0123001)])
def test_moddicom_log_is_the_described_convolution_with_repeated_edges(sigma, total):
    s = sigma / 0.625
    y, x = np.ogrid[-int(3.5 * s) : int(3.5 * s) + 1, -int(3.5 * s) : int(3.5 * s) + 1]
    q = (x**2 + y**2) / (2 * s**2)
    kernel = -(1 - q) * np.exp(-q) / (np.pi * s**4)
    assert kernel.sum() == pytest.approx(total, abs=1e-7)
    image, mask = textured(dtype=float), np.zeros((9, 40, 44), bool)
    mask[2:5, :12, -9:] = True
    expected = ndimage.convolve(image, kernel[None] / kernel.sum(), mode="nearest")[mask]
    assert moddicom(image, mask, sigma) == pytest.approx([expected.max(), expected.sum()])


def test_log_within_slices_equals_scipy():
    image, mask = textured((3, 70, 70), dtype=float), lump((3, 70, 70))
    parameters = {"imageType": {"LoG2D": {"sigma": [2.0]}}, "featureClass": {"firstorder": ["Minimum", "Variance"]}}
    width = 2.0 / 0.7
    expected = width**2 * np.array([ndimage.gaussian_laplace(each, width, truncate=8) for each in image])[mask]
    values = features_of(axial(image), axial(mask), parameters)
    assert list(values.values()) == pytest.approx([expected.min(), expected.var()], rel=0.02)  # ITK's is recursive


def test_a_bin_count_per_slice_spans_each_slice():
    ramp = np.tile(np.arange(4.0), (4, 1))
    image = np.array([ramp, 1000 + 50 * ramp])
    setting = {"force2D": True, "perSlice": True, "binCount": 4}
    parameters = {"setting": setting, "featureClass": {"glcm": ["Contrast", "JointAverage"]}}
    values = features_of(axial(image), axial(np.ones(image.shape, bool)), parameters)
    assert list(values.values()) == pytest.approx([3 / 4, 2.5])


def test_erosion_takes_a_millimetre_off_every_face():
    mask = np.zeros((9, 40, 44), bool)
    mask[2:6, 10:30, 10:34] = True  # 12 x 10 x 12 mm
    image, mask = axial(textured(), (3, 0.5, 0.5)), axial(mask, (3, 0.5, 0.5))
    setting = {"resampledPixelSpacing": [1, 1, 1], "erosion": 1}
    values = features_of(image, mask, {"setting": setting, "featureClass": {"shape": ["VoxelVolume"]}}, axes="patient")
    assert values["original_shape_VoxelVolume"] == pytest.approx(10 * 8 * 10)


def test_the_largest_slice_alone_counts():
    image, mask = textured(), lump()
    largest = mask.sum(axis=(1, 2)).argmax()
    parameters = {"setting": {"largestSlice": True}, "featureClass": {"firstorder": ["Mean"]}}
    values = features_of(axial(image), axial(mask), parameters)
    assert values["original_firstorder_Mean"] == pytest.approx(image[largest][mask[largest]].mean())


def test_local_normalisation_is_a_z_score_within_a_disc():
    image, mask = textured(dtype=float), np.zeros((9, 40, 44), bool)
    mask[3:5, 15:20, 20:25] = True
    j, i = np.ogrid[:40, :44]
    disc = image[3:5][:, np.hypot(j - 17, i - 22) * 0.7 <= 8]
    setting = {"normalize": True, "normalizeRadius": 8, "normalizeScale": 100, "normalizeOffset": 300}
    values = features_of(axial(image), axial(mask), {"setting": setting, "featureClass": {"firstorder": ["Mean"]}})
    expected = 300 + 100 * (image[mask].mean() - disc.mean()) / disc.std(ddof=1)
    assert values["original_firstorder_Mean"] == pytest.approx(expected)
