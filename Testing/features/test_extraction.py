"""Blocks, rates of change, engines, and computing only what is asked for."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.engines import builtin
from rectal_radiomics.features.extraction import blocks, check_engine, extract_patient, rate_of_change
from rectal_radiomics.features.protocol import Extraction, load_protocol, shipped_protocols
from rectal_radiomics.imaging.scan import Scan
from support.textured import assert_agreement, axial, features_of, lump, textured


def scan(*sequences, regions=("tumour",), seed=0):
    images = {name: axial(textured(seed=seed + n, mean=1000 + 300 * n)) for n, name in enumerate(sequences)}
    drawn = {"tumour": lump(), "mesorectum": lump(radii=(3.5, 16, 18))}
    return Scan.of(images, {name: axial(drawn[name]) for name in regions})


def test_standard_uses_what_the_patient_has():
    scans = {"pre": scan("t2w", "adc", "dce1", "dce2", regions=("tumour", "mesorectum")), "post": scan("t2w", "t1w")}
    assert blocks(load_protocol("standard").extraction, scans) == [
        *(f"pre_{region}_{name}" for region in ("tumour", "mesorectum") for name in ("t2w", "enhancement", "adc")),
        *("post_tumour_t2w", "post_tumour_t1w", "delta_tumour_t2w"),
    ]


def test_a_set_without_sequences_takes_every_image_given():
    found = blocks(Extraction(sets=[{}]), {"mid": scan("image", "dce1", "dce2")})
    assert found == ["mid_tumour_image", "mid_tumour_dce1", "mid_tumour_dce2"]


@pytest.mark.parametrize(("before", "after", "rate"), [(4, 5, 0.25), (-4, -3, 0.25), (-4, 4, 2), (2, 0, -1), (0, 0, 0)])
def test_a_rise_is_a_positive_rate_from_any_baseline(before, after, rate):
    assert rate_of_change(before, after, "post") == rate


def test_a_zero_baseline_has_no_rate():
    assert "is 0" in rate_of_change(0, 3, "post")
    assert "is 0" in rate_of_change(0.1 + 0.2 - 0.3, 3, "post")


def test_changes_compare_each_later_visit_with_the_first():
    scans = {visit: scan("t2w", seed=n) for n, visit in enumerate(("pre", "mid", "post"))}
    values = extract_patient(scans, load_protocol("standard").extraction).values
    pre, mid, post, delta, middelta = (
        values[f"{visit}_tumour_t2w_original_glcm_Contrast"] for visit in (*scans, "delta", "middelta")
    )
    assert (delta, middelta) == pytest.approx((post / pre - 1, mid / pre - 1))


@pytest.mark.parametrize("name", shipped_protocols())
def test_a_few_columns_alone_have_the_same_values(name):
    extraction = load_protocol(name).extraction
    scans = {"pre": scan("t2w"), "post": scan("t2w", seed=1)}
    everything = extract_patient(scans, extraction).values
    some = list(everything)[3 :: len(everything) // 9]
    alone = extract_patient(scans, extraction, only=[*some, "pre_tumour_t1w_original_firstorder_Mean"]).values
    assert alone == pytest.approx({column: everything[column] for column in some}, rel=1e-9)


def test_only_the_named_images_and_classes_are_computed(monkeypatch):
    seen = []
    compute = builtin.compute
    monkeypatch.setattr(builtin, "compute", lambda region, requests: seen.extend(requests) or compute(region, requests))
    scans = {"pre": scan("t2w"), "post": scan("t2w", seed=1)}
    extract_patient(
        scans, load_protocol("delta").extraction, only=["delta_tumour_t2w_wavelet-LHH_gldm_DependenceEntropy"]
    )
    assert [request.names for request in seen] == [["wavelet-LHH_gldm_DependenceEntropy"]] * 2


def test_the_default_needs_no_large_library():
    script = """if True:
        import sys
        import numpy as np
        from rectal_radiomics.features.protocol import load_protocol
        extraction = load_protocol("robust").extraction
        from rectal_radiomics.features.extraction import extract_patient
        from rectal_radiomics.imaging.scan import Scan
        from rectal_radiomics.imaging.volume import Grid, Volume
        image = Volume(np.random.default_rng(0).random((6, 9, 9)), Grid((6, 9, 9), np.diag([3, 0.7, 0.7, 1])))
        scan = Scan.of({"t2w": image}, {"tumour": image.with_array(image.array > 0.2)})
        assert not extract_patient({"pre": scan}, extraction).reasons
        print([name for name in ("scipy", "skimage", "SimpleITK", "pywt", "radiomics") if name in sys.modules])
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=Path.home(), check=True)
    assert result.stdout.strip() == "[]"


@pytest.mark.parametrize("name", ["standard", "delta"])
def test_both_engines_give_one_set_of_numbers(pyradiomics, name):
    scans, extraction = {"pre": scan("t2w", "adc")}, load_protocol(name).extraction
    assert_agreement(*(extract_patient(scans, extraction, engine=e).values for e in ("builtin", "pyradiomics")))


@pytest.mark.parametrize(
    ("parameters", "engine", "message"),
    [
        ({"setting": {"erosion": 1}}, "pyradiomics", "lacks the setting 'erosion'"),
        (
            {"featureClass": {"firstorder": ["95Percentile"]}},
            "pyradiomics",
            "lacks the firstorder feature '95Percentile'",
        ),
        ({}, "pyradiomics", "not installed; install the SlicerRadiomics"),
        ({}, "fast", "no engine 'fast'"),
    ],
)
def test_what_cannot_be_computed_is_refused_by_name(monkeypatch, parameters, engine, message):
    monkeypatch.setitem(sys.modules, "radiomics", None)
    with pytest.raises(InputError, match=message):
        check_engine(Extraction(sets=[parameters]), engine)


def test_minimum_roi_size_is_honoured():
    image, mask = axial(textured()), axial(lump())
    voxels = int(mask.array.sum())
    means = [
        features_of(image, mask, {"setting": {"minimumROISize": size}})["original_firstorder_Mean"]
        for size in (voxels - 1, voxels)
    ]
    assert np.isnan(means).tolist() == [False, True]
