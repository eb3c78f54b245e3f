"""Each test of the gate on one visit, with the sound twin that it must let through."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from rectal_radiomics.cohort.gate.pieces import distant_pieces
from rectal_radiomics.cohort.gate.roles import judge_times
from rectal_radiomics.cohort.gate.visit import judge_scan
from rectal_radiomics.imaging.grids import carry_mask, crop
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Grid, Volume
from support import gate_cases
from support.volumes import ball, grid, positions, stored_as

GRID = grid((16, 80, 80), (4, 1.5, 1.5), turn=(12, 0, 0))
X, Y, Z = np.moveaxis(positions(GRID), -1, 0)
TUMOUR = ball(GRID, 14)


def pelvis(tumour=TUMOUR, cancer=350):
    signal = np.select([tumour.array, np.hypot(X, Y) < 50], [cancer, 800])
    rng = np.random.default_rng(0)
    noisy = np.hypot(signal * rng.normal(1, 0.05, X.shape) + rng.normal(0, 8, X.shape), rng.normal(0, 8, X.shape))
    return Volume(noisy.astype(np.int16), GRID)


T2W = pelvis()


def keys(images, regions, **options):
    findings = judge_scan(Scan.of(images, regions), **options)
    return [finding.key for finding in findings if finding.severity == "error"]


def with_source(volume, **fields):
    return replace(volume, source=Source(**fields))


def painted(mask, *indices):
    array = mask.array.copy()
    for index in indices:
        array[index] = True
    return mask.with_array(array)


@cache
def synthetic(number):
    return gate_cases.synthetic_patient(7, number)


@given(st.permutations(range(3)), st.sets(st.integers(0, 2)))
def test_a_sound_mask_passes_however_it_is_stored(order, flips):
    assert keys({"t2w": T2W}, {"tumour": stored_as(TUMOUR, order, flips)}) == []


def test_a_cropped_finer_or_axis_aligned_mask_passes():
    cropped = crop(TUMOUR, (slice(2, 14), slice(20, 60), slice(20, 60)))
    finer = carry_mask(TUMOUR, grid((32, 60, 60), (2, 0.75, 0.75), turn=(12, 0, 0)))
    for mask in (cropped, finer, ball(grid((40, 40, 40), (1, 1, 1)), 14)):
        assert keys({"t2w": T2W}, {"tumour": mask}) == []


@pytest.mark.parametrize(
    "elsewhere",
    [
        gate_cases.shifted(TUMOUR, (3, 0, 0)),  # two whole voxels
        Volume(TUMOUR.array, grid(GRID.shape, (4, 1, 1), turn=(12, 0, 0))),
        ball(grid((14, 70, 70), (4, 1.5, 1.5), turn=(25, 0, 0)), 14),
    ],
)
def test_a_mask_with_another_header_is_stopped(elsewhere):
    assert keys({"t2w": T2W}, {"tumour": elsewhere}) == ["geometry:tumour"]


def test_an_image_without_geometry_is_stopped_though_its_mask_agrees():
    default = Grid(GRID.shape, np.eye(4)[:, [2, 1, 0, 3]])
    assert keys({"t2w": Volume(T2W.array, default)}, {"tumour": Volume(TUMOUR.array, default)}) == ["geometry:t2w"]


def test_two_nifti_forms_matter_unless_the_mask_fits_the_one_in_use():
    rival = tuple(gate_cases.shifted(T2W, (10, 0, 0)).grid.affine.ravel())
    image = with_source(T2W, rival_affine=rival)
    assert keys({"t2w": image}, {"tumour": TUMOUR}) == []
    (finding,) = judge_scan(Scan.of({"t2w": image}, {"tumour": gate_cases.shifted(TUMOUR, (10, 0, 0))}))
    assert "qform" in finding.cause
    assert keys({"t2w": T2W, "t1w": image}, {"tumour": TUMOUR}) == ["geometry:t1w"]


def test_air_is_outside_the_body_and_fibrosis_as_dark_is_not():
    in_air = ball(GRID, 8, (50, 0, 0))
    (finding,) = judge_scan(Scan.of({"t2w": T2W}, {"tumour": in_air}))
    assert finding.kind == "outside-body"
    assert np.hypot(*finding.place[:2]) > 50
    assert keys({"t2w": pelvis(cancer=50)}, {"tumour": TUMOUR}) == []
    assert keys({"t2w": pelvis(cancer=0)}, {"tumour": TUMOUR}) == ["outside-body:tumour:t2w"]


def test_a_stray_voxel_is_found_at_its_place_and_is_no_gap_as_well():
    (finding,) = judge_scan(Scan.of({"t2w": T2W}, {"tumour": painted(TUMOUR, (15, 40, 45))}))
    assert (finding.key, finding.acceptable) == ("stray:tumour", True)
    assert finding.place == pytest.approx(GRID.to_patient((15, 40, 45)), abs=0.01)


def test_a_fragment_close_by_is_stray_only_before_treatment():
    fragmented = {"tumour": painted(TUMOUR, (8, 40, 54))}  # 9 mm from the edge
    assert keys({"t2w": T2W}, fragmented) == ["stray:tumour"]
    assert keys({"t2w": T2W}, fragmented, visit="post") == []


@given(st.integers(0, 2**32 - 1))
def test_pieces_are_those_of_scipy_where_cells_are_voxels(seed):
    array = np.random.default_rng(seed).random((4, 9, 7)) < 0.06
    labels, count = ndimage.label(array, np.ones((3, 3, 3)))
    if count:
        pieces = distant_pieces(Volume(array, grid(array.shape, (3, 3, 3))), 0)
        sizes = sorted(np.bincount(labels.ravel())[1:])
        assert sorted(piece.mask.array.sum() for piece in pieces) == sizes[:-1]


def test_a_skipped_slice_stops_a_contour_but_not_marks_nor_a_rectum_that_the_tumour_fills():
    skipping = TUMOUR.with_array(TUMOUR.array & (np.indices(GRID.shape)[0] != 7))
    (finding,) = judge_scan(Scan.of({"t2w": T2W}, {"tumour": skipping}))
    assert (finding.key, GRID.to_index(finding.place)[0].round()) == ("gaps:tumour", 7)
    assert keys({"t2w": T2W}, {"tumour": skipping}, marks=True) == []
    rectum = TUMOUR.with_array((np.hypot(X, Y) < 6) & ~TUMOUR.array)
    assert keys({"t2w": T2W}, {"tumour": TUMOUR, "rectum": rectum}) == []


def test_the_mesorectum_must_lie_around_the_tumour():
    envelope = TUMOUR.with_array(np.hypot(X, Y) < 30)
    fat = envelope.with_array(envelope.array & ~TUMOUR.array)
    for mesorectum in (envelope, fat):
        assert keys({"t2w": T2W}, {"tumour": TUMOUR, "mesorectum": mesorectum}) == []
        assert keys({"t2w": T2W}, {"tumour": mesorectum, "mesorectum": TUMOUR}) == ["enclosure:mesorectum"]
    assert keys({"t2w": T2W}, {"tumour": TUMOUR, "mesorectum": ball(GRID, 8, (36, 0, 0))}) == ["enclosure:mesorectum"]


@pytest.mark.parametrize("filler", [0, -1024, 32767])
def test_padding_within_the_tumour_is_stopped(filler):
    adc = pelvis(cancer=1100)
    padded = adc.with_array(np.where((Y > 8) & (abs(X) < 20) & (Y < 20), filler, adc.array).astype(np.int16))
    assert keys({"adc": adc}, {"tumour": TUMOUR}) == []
    assert keys({"adc": padded}, {"tumour": TUMOUR}) == ["padding:tumour:adc"]


def test_noise_that_reaches_zero_is_no_padding():
    noisy = np.random.default_rng(0).normal(800, 550, GRID.shape).clip(0)
    assert (noisy == 0).mean() > 0.05
    assert keys({"adc": Volume(noisy.astype(np.int16), GRID)}, {"tumour": TUMOUR}) == []


def test_phases_in_reverse_order_are_stopped():
    enhanced = pelvis(cancer=700)
    assert keys({"dce1": T2W, "dce2": enhanced}, {"tumour": TUMOUR}) == []
    assert keys({"dce1": enhanced, "dce2": T2W}, {"tumour": TUMOUR}) == ["wrong-sequence:dce"]


@pytest.mark.parametrize("column", ["t2w", "image", "t1w", "adc", "dwi", "dce2"])
def test_a_contour_may_be_on_any_one_image(column):
    for key in ("tumour", f"tumour_{column}"):
        assert keys({column: pelvis(cancer=1100)}, {key: with_source(TUMOUR, frame_uid="1")}) == []


def test_headers_tell_another_person_examination_modality_and_sequence():
    own = {"patient_id": "A", "study_date": "2020-01-01", "study_uid": "1", "frame_uid": "1"}

    def found(mask=None, **t1w):
        images = {"t2w": with_source(T2W, **own), "t1w": with_source(T2W, **own | t1w)}
        return keys(images, {"tumour": with_source(TUMOUR, **own | (mask or {}))})

    assert found() == found(study_uid="2", frame_uid="2") == []  # An anonymiser gave each series new UIDs.
    assert found(patient_id="B") == ["other-patient:t1w"]
    assert found(study_date="2020-03-01") == ["other-exam:t1w"]
    assert found({"patient_id": "B"}) == ["other-patient:tumour"]
    assert found({"frame_uid": "2"}) == ["other-exam:tumour"]
    assert found(sequence="t2w") == ["wrong-sequence:t1w"]
    assert found(modality="CT") == ["modality:t1w"]
    assert keys({"image": with_source(T2W, modality="CT")}, {"tumour": TUMOUR}) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [("P1_ADC.nrrd", ["wrong-sequence:t2w"]), ("P1_T1.nrrd", []), ("t2_in_adc_space.nrrd", []), ("radcliffe.nrrd", [])],
)
def test_a_file_named_as_another_sequence_is_stopped(name, expected):
    scan = Scan.of({"t2w": T2W}, {"tumour": TUMOUR})
    scan.files = ScanFiles({"t2w": Path(name)}, {})
    assert [finding.key for finding in judge_scan(scan)] == expected


def test_acceptance_is_for_one_finding_and_never_for_what_is_unusable():
    faulty = {"tumour": gate_cases.shifted(painted(TUMOUR, (15, 40, 45)), (3, 0, 0))}
    assert keys({"t2w": T2W}, faulty, accepted=["stray:tumour"]) == ["geometry:tumour"]
    assert keys({"t2w": T2W}, faulty, accepted=["stray:mesorectum", "geometry"]) == ["stray:tumour"]
    far = {"tumour": gate_cases.shifted(TUMOUR, (300, 0, 0))}
    assert keys({"t2w": T2W}, far, accepted=["geometry", "misaligned"]) == ["misaligned"]


@pytest.mark.parametrize("number", range(4), ids=gate_cases.TUMOURS)
def test_synthetic_patients_pass(number):
    assert gate_cases.errors_of(synthetic(number)) == []


@pytest.mark.parametrize("corruption", gate_cases.CORRUPTIONS)
def test_each_corruption_of_a_synthetic_patient_is_stopped(corruption):
    assert gate_cases.errors_of(gate_cases.corrupted(synthetic(0), corruption, synthetic(3), np.random.default_rng(0)))


def test_the_shift_of_an_image_is_measured():
    visit = synthetic(0)["pre"]
    findings = gate_cases.errors_of({"pre": visit | {"adc": gate_cases.shifted(visit["adc"], (9, 0, 0))}})
    assert findings[0].cause == "The adc image seems 9 mm off T2w"


@pytest.mark.parametrize(("slices", "expected"), [(16, []), (11, []), (10, ["coverage:tumour:t1w"])])
def test_an_image_must_cover_nearly_all_of_the_tumour(slices, expected):
    """Cut 12 mm and 8 mm from its centre, a ball of radius 14 mm loses caps of 1.5% and 12%."""
    t1w = crop(pelvis(cancer=300), (slice(0, slices), slice(0, 80), slice(0, 80)))
    assert keys({"t2w": T2W, "t1w": t1w}, {"tumour": TUMOUR}) == expected


def test_motion_between_phases_is_found_though_the_last_lies_on_t2w():
    visit = gate_cases.synthetic_patient(7, 0, ("dce",))["pre"]
    assert gate_cases.errors_of({"pre": visit}) == []
    (finding,) = gate_cases.errors_of({"pre": visit | {"dce1": gate_cases.shifted(visit["dce1"], (0, 9, 0))}})
    assert (finding.key, finding.cause) == ("moved:dce", "The patient seems to have moved 9 mm between the DCE phases")


def test_phases_in_one_file_are_not_timed_by_their_number():
    def kinds(images, times=()):
        scan = Scan.from_sitk(images, {}, dce_times=times)
        return [finding.kind for finding in judge_times(scan, "sub2", (60,))]

    phases = [pelvis(cancer=level).to_sitk() for level in (300, 600)]
    assert kinds({"dce": sitk.JoinSeries(phases)}) == ["untimed"]
    assert kinds({"dce": sitk.JoinSeries(phases)}, (-10, 60)) == []
    assert kinds({"dce1": phases[0], "dce2": phases[1]}) == []


def test_visits_are_ordered_by_their_dates_or_else_by_the_tumours_size():
    def order(small, large, dates=("", "")):
        visits = {}
        for visit, mask, date in zip((small, large), (ball(GRID, 8), TUMOUR), dates, strict=True):
            visits[visit] = {"t2w": with_source(pelvis(mask), study_date=date), "tumour": mask}
        return [finding.kind for finding in gate_cases.errors_of(dict(sorted(visits.items(), reverse=True)))]

    assert order("post", "pre") == []
    assert order("pre", "post") == ["visit-order"]
    assert order("pre", "post", ("2020-01-01", "2020-04-01")) == []  # It progressed.
    assert order("post", "pre", ("2020-01-01", "2020-04-01")) == ["visit-order"]
