"""The peritumoral ring as a region."""

import numpy as np
import pytest

import rectal_radiomics
from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.imaging.scan import Scan
from support.textured import axial

SET = {"featureClass": {"shape": ["VoxelVolume"], "firstorder": ["Minimum", "Maximum"]}}
Y, X = np.ogrid[-30:30:0.25, -30:30:0.25]
RADIUS = np.broadcast_to(np.hypot(X, Y), (3, 240, 240))


def ring(regions, **options):
    """Of an image that holds the distance from its axis."""
    volumes = {name: axial(mask, (8, 0.25, 0.25)) for name, mask in regions.items()}
    scan = Scan.of({"t2w": axial(RADIUS, (8, 0.25, 0.25))}, volumes)
    found = extract_patient({"pre": scan}, Extraction(regions=["peritumoral"], sets=[SET], **options))
    return {name.rpartition("_")[2]: value for name, value in found.values.items()}


@pytest.mark.parametrize(("options", "outer"), [({}, 15), ({"ring_mm": 3}, 13)])
def test_around_a_cylinder_it_is_the_part_of_a_tube_within_the_mesorectum(options, outer):
    found = ring({"tumour": RADIUS <= 10, "mesorectum": (RADIUS < 25) & (X > 0)}, **options)
    assert found["VoxelVolume"] == pytest.approx(np.pi * (outer**2 - 100) / 2 * 24, rel=0.04)
    assert (found["Minimum"], found["Maximum"]) == pytest.approx((10, outer), abs=0.125)


def test_a_vanished_tumour_has_an_empty_ring_and_no_mesorectum_has_none():
    found = ring({"tumour": RADIUS < 0, "mesorectum": RADIUS < 25})
    assert found["VoxelVolume"] == 0
    assert np.isnan(found["Minimum"])
    assert ring({"tumour": RADIUS <= 10}) == {}


def test_it_passes_the_gate_and_reaches_the_table(tmp_path):
    cohort = rectal_radiomics.phantom(1, tmp_path / "cohort", sequences="t2w", visits="pre").cohort
    protocol = tmp_path / "ring.yaml"
    protocol.write_text("extraction: {regions: [peritumoral], sets: [{featureClass: {firstorder: [Mean]}}]}")
    assert not rectal_radiomics.check(cohort, protocol=protocol).problems
    table = rectal_radiomics.extract(cohort, tmp_path / "features.csv", protocol=protocol, jobs=1).path
    assert "pre_peritumoral_t2w_original_firstorder_Mean" in table.read_text(encoding="utf-8")
