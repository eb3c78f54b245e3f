"""Sites from a centre, a scanner or plainly different acquisitions; and pyradiomics' settings."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.tables.settings import SETTINGS_COLUMN, recorded_settings, settings_differences
from rectal_radiomics.tables.sites import find_sites, site_of

PIXEL, SLICE = "pre_t2w_acquisition_pixel_mm", "pre_t2w_acquisition_slice_mm"


def scans(count, pixel, thickness, **labels):
    pixels = np.random.default_rng(0).uniform(0.92 * pixel, 1.08 * pixel, count)
    return [{PIXEL: f"{each:.3f}", SLICE: str(thickness), **labels} for each in pixels]


def test_a_centre_column_in_any_spelling():
    sites = find_sites([{"Hospital": name} for name in ("B", "a", "A ", "", "B")])
    assert sites.of_rows.tolist() == ["B", "A", "A", "not recorded", "B"]
    assert (sites.source, site_of({"centre": "b"}, sites.known), site_of({"centre": "C"}, sites.known)) == (
        "centre",
        "B",
        "C",
    )
    assert site_of({}, sites.known[:2]) == ""


def test_a_site_in_the_body_is_no_site():
    assert find_sites([{"site": "upper rectum"}, {"site": "low"}]) is None


def test_plainly_different_voxels_are_sites_but_a_few_odd_scans_are_not():
    assert not find_sites(scans(40, 0.7, 3) + scans(3, 1.1, 3)).several
    sites = find_sites(scans(20, 0.7, 3) + scans(20, 1.1, 4.5))
    assert sites.names == ("3 mm slices, 0.71 mm pixels", "4.5 mm slices, 1.1 mm pixels")
    assert site_of({PIXEL: "0.8", SLICE: "3.3"}, sites.known) == sites.names[0]
    assert site_of({PIXEL: "0.4", SLICE: "3"}, sites.known) not in sites.names
    assert site_of({"diagnostics_Image-original_Spacing": "(1.1, 1.1, 4.4)"}, sites.known) == sites.names[1]


def test_a_scanner_is_recognised_without_its_centre_unless_two_centres_have_one():
    rows = [{"centre": centre, "scanner": scanner} for centre, scanner in ("AX", "BX", "BY")]
    known = find_sites(rows).known
    assert [site_of({"scanner": scanner}, known) for scanner in "XYZ"] == ["", "B, Y", "Z"]
    assert find_sites([rows[2], {"centre": "C", "scanner": "Y"}], known).names == ("B, Y", "C, Y")


@given(
    st.lists(
        st.tuples(
            st.integers(1, 12), st.sampled_from([0.5, 0.7, 1.1]), st.sampled_from([3, 4]), st.sampled_from("AB ")
        ),
        min_size=1,
        max_size=4,
    )
)
def test_each_training_row_is_recognised_as_its_own_site(groups):
    rows = [row for count, pixel, thickness, centre in groups for row in scans(count, pixel, thickness, centre=centre)]
    sites = find_sites(rows)
    assert [site_of(row, sites.known) for row in rows] == sites.of_rows.tolist()
    assert find_sites(rows[::-1]).known == sites.known


@pytest.mark.parametrize(
    ("theirs", "differences"),
    [
        ("{'binWidth': 25.0, 'label': 2, 'normalizeScale': 100}", []),
        ('{"normalize": false, "resampledPixelSpacing": null}', []),
        ("{'binWidth': 5, 'normalize': True}", ["binWidth 5 in place of 25", "normalize True in place of False"]),
    ],
)
def test_only_settings_that_change_values_are_compared(theirs, differences):
    ours = recorded_settings({SETTINGS_COLUMN: "{'normalize': False, 'label': 1}"})
    assert settings_differences(ours, recorded_settings({SETTINGS_COLUMN: theirs})) == differences
