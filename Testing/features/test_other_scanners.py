"""Shading, a common resolution, and the protocol that stands on them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.patch import Patch
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.features.shading import bias_field
from rectal_radiomics.features.smoothing import smoothed
from rectal_radiomics.imaging.grids import crop
from rectal_radiomics.imaging.scan import Scan
from support.textured import axial
from support.visits import synthetic_scan

SPACING = np.array([4.0, 1.5, 1.5])


def two_tissues(rng, shape=(10, 70, 70)):
    bright = gaussian_filter(rng.standard_normal(shape), (1, 5, 5)) > 0
    return np.where(bright, 700.0, 200.0) * rng.normal(1, 0.04, shape)


def features(image, mask, protocol="robust"):
    scans = {"pre": Scan.of({"t2w": image}, {"tumour": image.with_array(mask)})}
    return extract_patient(scans, load_protocol(protocol).extraction).values


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_a_known_field_is_found(seed):
    rng = np.random.default_rng(seed)
    image = two_tissues(rng)
    z, y, x = np.ix_(*(np.linspace(-1, 1, size) for size in image.shape))
    a, b, c, d = rng.uniform(-0.25, 0.25, 4)
    field = np.exp(a * y + b * x**2 + c * x * y + 0.5 * d * z)
    assert np.log(bias_field(image * field, SPACING) / field).std() < 0.01


@pytest.mark.parametrize("image", [np.zeros((10, 70, 70)), np.full((10, 70, 70), 5.0), np.eye(8)[None] + 1])
def test_a_blank_or_tiny_image_is_left_alone(image):
    assert bias_field(image, SPACING) == pytest.approx(1)


@pytest.mark.parametrize("pixel", [0.4, 1.0, 1.8])
def test_a_point_is_spread_to_the_same_width_from_any_pixel_size(pixel):
    point = np.zeros((1, 81, 81))
    point[0, 40, 40] = 1
    patch = Patch(point, np.ones(point.shape, bool), axial(point, (3, pixel, pixel)).grid)
    profile = smoothed(patch, 1.5, 0).raw[0].sum(axis=0)
    own_variance = (pixel / 2.355) ** 2
    assert profile @ ((np.arange(81) - 40) * pixel) ** 2 + own_variance == pytest.approx(1.5**2, rel=0.01)


def test_bright_surroundings_do_not_seep_into_the_region():
    mask = np.pad(np.ones((1, 4, 20), bool), [(0, 0), (10, 10), (10, 10)])
    image = axial(np.where(mask, 300.0, 900.0))
    assert smoothed(Patch(image.array, mask, image.grid), 1.5, 0).raw[mask] == pytest.approx(300, abs=0.01)


def test_shading_gain_and_noise_move_robust_less_than_standard():
    image, truth = synthetic_scan(1)
    shading = 3 * np.exp(0.8 * np.linspace(-1, 1, image.array.shape[1]))[:, None]
    noise = np.random.default_rng(0).normal(0, 60, image.array.shape)
    other = image.with_array(np.abs(image.array * shading + noise))
    changes = {}
    for protocol in ("standard", "robust"):
        before, after = (features(each, truth["tumour"], protocol) for each in (image, other))
        changes[protocol] = np.median([abs(after[name] / before[name] - 1) for name in before if "shape" not in name])
    assert changes["robust"] < min(0.03, changes["standard"] / 2)


def test_robust_has_the_columns_of_standard():
    robust, standard = (load_protocol(name).extraction for name in ("robust", "standard"))
    for sequence in ("t2w", "image", "t1w", "adc", "enhancement"):
        assert robust.feature_names(sequence) == standard.feature_names(sequence)


def test_a_wider_field_of_view_changes_nothing():
    image = axial(two_tissues(np.random.default_rng(0), (14, 110, 110)), SPACING)
    mask = image.with_array(np.pad(np.ones((4, 16, 16), bool), [(5, 5), (47, 47), (47, 47)]))
    box = slice(1, 14), slice(5, 107), slice(10, 101)
    assert features(crop(image, box), crop(mask, box).array) == pytest.approx(features(image, mask.array))
