"""Images and contours as users bring them."""

import tracemalloc

import numpy as np
import pytest

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import block_columns, blocks, extract_patient
from rectal_radiomics.features.preflight import grey_levels
from rectal_radiomics.features.protocol import Extraction, load_protocol, shipped_protocols
from rectal_radiomics.imaging.grids import crop
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Grid, Volume, moved
from support.textured import CLASSES, FILTERS, axial, features_of, lump, result_of, textured

STANDARD = load_protocol("standard").extraction


def restored(volume, order, flipped):
    """The same voxels in the same places, stored another way and with a header in single precision."""
    affine = volume.grid.affine.copy()
    for axis in flipped:
        affine[:, 3] += affine[:, axis] * (volume.array.shape[axis] - 1)
        affine[:, axis] *= -1
    array = np.flip(volume.array, flipped).transpose(order)
    return Volume(array, Grid(array.shape, affine[:, [*order, 3]].astype(np.float32).astype(float)))


def tilted(array):
    motion = np.eye(4)
    motion[1:3, 1:] = [[np.cos(0.3), -np.sin(0.3), -81.7], [np.sin(0.3), np.cos(0.3), 12.3]]
    return moved(axial(array, (3.0, 0.5, 0.5)), motion)  # at 1 mm, every new voxel lies halfway between two old ones


def visits(images, regions, change=lambda volume: volume):
    scan = Scan.of({k: change(v) for k, v in images.items()}, {k: change(v) for k, v in regions.items()})
    return {"pre": scan, "post": scan}


@pytest.mark.parametrize("name", shipped_protocols())
def test_shipped_protocols_do_not_depend_on_storage(name):
    extraction = load_protocol(name).extraction
    images = {"t2w": tilted(textured()), "adc": tilted(textured(seed=1, mean=1000))}
    regions = {"tumour": tilted(lump())}
    expected = extract_patient(visits(images, regions), extraction).values
    assert np.isfinite(list(expected.values())).all()
    for order, flipped in (((2, 0, 1), (1,)), ((0, 2, 1), (0, 1, 2))):

        def change(volume, order=order, flipped=flipped):
            volume = restored(volume, order, flipped)
            return volume if volume.array.dtype == bool else volume.with_array(volume.array.astype(np.float32))

        assert extract_patient(visits(images, regions, change), extraction).values == expected


def test_a_parameter_file_names_wavelet_bands_by_the_stored_axes():
    image, mask = axial(textured((10, 40, 44))), axial(lump((10, 40, 44)))
    parameters = {"imageType": {"Wavelet": {}}, "featureClass": {"firstorder": ["Variance"]}}
    usual = features_of(image, mask, parameters)
    swapped = features_of(restored(image, (0, 2, 1), ()), restored(mask, (0, 2, 1), ()), parameters)
    assert swapped["wavelet-HLL_firstorder_Variance"] == pytest.approx(usual["wavelet-LHL_firstorder_Variance"])
    assert swapped["wavelet-HLL_firstorder_Variance"] != pytest.approx(usual["wavelet-HLL_firstorder_Variance"])


@pytest.mark.parametrize("name", ["robust", "standard", "delta", "perineural"])
def test_one_painted_slice_is_found_in_an_axial_or_a_coronal_stack(name):
    mask = lump()
    mask[:4] = mask[5:] = False
    results = []
    for motion, order in ((np.eye(4), (0, 1, 2)), (np.eye(4)[[0, 2, 1, 3]], (1, 0, 2))):
        image, tumour = (restored(moved(axial(array), motion), order, ()) for array in (textured(), mask))
        scan = Scan.of({"t2w": image}, {"tumour": tumour})
        results.append(extract_patient({"pre": scan}, load_protocol(name).extraction))
    assert results[0].values == results[1].values
    assert not [column for column in results[1].reasons if "original" in column]


@pytest.mark.parametrize("name", shipped_protocols())
@pytest.mark.parametrize("voxels", [0, 1, 5])
def test_a_vanishing_tumour_keeps_its_volume_and_its_patient(name, voxels):
    extraction = load_protocol(name).extraction
    mask = np.zeros((9, 40, 44), bool)
    mask[4, 20, 18 : 18 + voxels] = True
    scans = visits({"t2w": axial(textured())}, {"tumour": axial(mask)})
    result = extract_patient(scans, extraction)
    assert list(result.values) == [c for block in blocks(extraction, scans) for c in block_columns(extraction, block)]
    assert result.reasons.keys() == {column for column, value in result.values.items() if np.isnan(value)}
    for column, value in result.values.items():
        if column.endswith("VoxelVolume") and not column.startswith("delta"):
            assert value == pytest.approx(voxels * 3 * 0.7 * 0.7)
        elif "_shape_" not in column:
            assert ("empty" if voxels == 0 else f"{voxels} voxel") in result.reasons[column]


def test_a_complete_responder_has_lost_all_volume():
    image = {"t2w": axial(textured())}
    before, after = Scan.of(image, {"tumour": axial(lump())}), Scan.of(image, {"tumour": axial(lump() & False)})
    result = extract_patient({"pre": before, "post": after}, STANDARD)
    assert result.values["delta_tumour_t2w_original_shape_MeshVolume"] == -1
    assert result.reasons["delta_tumour_t2w_original_glcm_Contrast"] == "at the post visit, the region is empty"


def test_a_bin_width_wider_than_the_image_is_refused_with_the_number_of_levels():
    image, mask = axial(textured()), axial(lump())
    parameters = {"setting": {"normalize": True}}
    with pytest.raises(InputError, match=r"tumour on t2w.*collapsed.*2 grey levels; use a smaller binWidth"):
        result_of(image, mask, parameters)
    with pytest.raises(InputError, match="2 grey levels"):
        grey_levels(Scan.of({"t2w": image}, {"tumour": mask}), Extraction(sets=[parameters]), "tumour", "t2w")


@pytest.mark.parametrize(("ripple", "reason"), [(0, "uniform"), (3, "1 grey level")])
def test_an_even_residual_tumour_loses_only_its_texture(ripple, reason):
    image, mask = textured(), lump()
    image[mask] = 205 + np.arange(mask.sum()) % (ripple + 1)
    result = result_of(axial(image), axial(mask), {})
    assert result.values["pre_tumour_t2w_original_firstorder_Minimum"] == 205
    assert result.values["pre_tumour_t2w_original_shape_MeshVolume"] > 0
    assert reason in result.reasons["pre_tumour_t2w_original_glcm_Correlation"]
    assert reason in result.reasons["pre_tumour_t2w_original_firstorder_Entropy"]


@pytest.mark.parametrize("engine", ["builtin", "pyradiomics"])
def test_too_many_levels_are_refused_before_allocating(request, engine):
    if engine == "pyradiomics":
        request.getfixturevalue("pyradiomics")
    image = np.linspace(0, 65535, 4 * 8 * 8).reshape(4, 8, 8).astype(np.uint16)
    tracemalloc.start()
    with pytest.raises(InputError, match="65536 grey levels"):
        result_of(axial(image), axial(image >= 0), {"setting": {"binWidth": 1}}, engine)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_too_fine_a_spacing_is_refused():
    with pytest.raises(InputError, match="million voxels"):
        result_of(axial(textured()), axial(lump()), {"setting": {"resampledPixelSpacing": [0.001] * 3}})


def test_grey_levels_counts_the_bins_that_the_region_spans():
    image, mask = textured(), lump()
    scan = Scan.of({"t2w": axial(image)}, {"tumour": axial(mask), "rectum": axial(mask & False)})
    extraction = Extraction(sets=[{}])
    assert grey_levels(scan, extraction, "tumour", "t2w") == image[mask].max() // 25 - image[mask].min() // 25 + 1
    assert grey_levels(scan, extraction, "rectum", "t2w") == 0


SMOOTHED = {"setting": {"normalize": True, "normalizeScale": 100, "resampledPixelSpacing": [1, 1, 1]}}
SMOOTHED |= {"imageType": FILTERS, "featureClass": CLASSES}


def test_nan_far_from_the_region_spoils_nothing():
    image, mask = textured(dtype=float), lump()
    clean = features_of(axial(image), axial(mask), SMOOTHED)
    image[0, 0, 0], image[-1, -1, -1] = np.nan, np.inf
    holed = features_of(axial(image), axial(mask), SMOOTHED)
    assert np.isfinite(list(holed.values())).all()
    for name in ("original_firstorder_Variance", "log-sigma-3-0-mm-3D_firstorder_Variance"):
        assert holed[name] == pytest.approx(clean[name], rel=2e-3)


def test_nan_in_the_region_leaves_its_shape():
    image, mask = textured(dtype=float), lump()
    image[4, 20, 22] = np.nan
    result = result_of(axial(image), axial(mask), SMOOTHED)
    assert result.reasons.keys() == {column for column in result.values if "_shape_" not in column}
    assert set(result.reasons.values()) == {"the image holds no number in 1 of the region's voxels"}


def test_log_on_three_slices_keeps_its_columns():
    result = result_of(axial(textured((3, 40, 44))), axial(lump((3, 40, 44))), {"imageType": FILTERS})
    assert result.reasons.keys() == {column for column in result.values if "log-sigma" in column}
    assert len(result.reasons) == 2 * 93
    assert all("needs 4 slices" in reason for reason in result.reasons.values())


def test_standard_is_the_same_in_a_smaller_field_of_view_and_at_another_gain():
    shape = (9, 200, 210)
    image = textured(shape)
    image[:, :15] = 0  # air, which the smaller field of view leaves out
    image, mask = axial(image, (3, 0.9, 0.9)), axial(lump(shape), (3, 0.9, 0.9))
    box = np.s_[1:9, 31:175, 38:170]
    smaller = crop(image.with_array(3.0 * image.array + 50), box)
    wide, narrow = (
        extract_patient({"pre": Scan.of({"t2w": each}, {"tumour": mask})}, STANDARD).values for each in (image, smaller)
    )
    assert narrow == pytest.approx(wide, rel=1e-9)


def test_standard_keeps_adc_in_its_unit():
    adc, mask = textured(mean=1000), lump()
    values = extract_patient({"pre": Scan.of({"adc": axial(adc)}, {"tumour": axial(mask)})}, STANDARD).values
    assert values["pre_tumour_adc_original_firstorder_Mean"] == pytest.approx(adc[mask].mean(), rel=0.01)
