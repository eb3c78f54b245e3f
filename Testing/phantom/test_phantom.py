import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu, skew, spearmanr

import rectal_radiomics
from rectal_radiomics import InputError
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.phantom.case import draw_case
from rectal_radiomics.phantom.machines import MACHINES, machine_for
from rectal_radiomics.phantom.scanner import Visit
from rectal_radiomics.tables.sheet import read_sheet
from support.visits import synthetic_scan


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return rectal_radiomics.phantom(1, tmp_path_factory.mktemp("直肠 01"), seed=3).cohort


def test_every_sequence_is_synthetic_oblique_and_covers_the_regions(whole):
    (patient,) = read_cohort(whole).patients
    assert list(patient.visits) == ["pre", "post"]
    for scan in patient.scans().values():
        assert scan.synthetic
        normals = [scan.image(name).grid.directions[:, 0] for name in ("t2w", "t1w", "adc", "dce4")]
        assert len({tuple(normal.round(3)) for normal in normals}) == 4
        assert all(abs(normal[2]) < 0.99999 for normal in normals)
        for name in ("t1w", "adc", "dwi", "sub4"):
            assert volume_ml(scan.mask("mesorectum", name)) == pytest.approx(volume_ml(scan.region("mesorectum")), 0.03)


def test_the_tumour_has_the_contrasts_of_a_carcinoma(whole):
    scan = read_cohort(whole).patients[0].scans()["pre"]

    def median(region, sequence):
        return np.median(scan.image(sequence, (15, 60, 120)).array[scan.mask(region, sequence).array])

    assert 0.3 < median("tumour", "t2w") / median("mesorectum", "t2w") < 0.7
    assert 700 < median("tumour", "adc") < 1350
    assert median("tumour", "dwi") > 2 * median("mesorectum", "dwi")
    assert median("tumour", "dce3") > 1.6 * median("tumour", "dce1")


def test_a_patient_is_the_same_whatever_else_is_asked_for(whole, tmp_path):
    fewer = rectal_radiomics.phantom(2, tmp_path, seed=3, sequences="adc", visits=["post"], jobs=1)
    first, second = read_sheet(fewer.cohort).rows
    assert first.items() <= read_sheet(whole).rows[1].items()
    assert "t2w" not in first
    for column in ("adc", "segmentation"):
        assert (tmp_path / first[column]).read_bytes() == (whole.parent / first[column]).read_bytes()
        assert (tmp_path / first[column]).read_bytes() != (tmp_path / second[column]).read_bytes()


@given(st.integers(0, 2**64 - 1), st.integers(1, 10_000))
def test_records_agree_with_themselves(seed, number):
    case = draw_case(seed, number)
    record = case.record
    assert case.id != draw_case(seed + 1, number).id
    assert (record["yN"] != "N0") == (record["node_metastasis"] == "1") == (float(record["positive_node_ratio"]) > 0)
    assert float(record["survival_months"]) > 0
    if record["pcr"] == "1":
        assert (record["good_response"], record["node_metastasis"], record["perineural_invasion"]) == ("1", "0", "0")
    else:
        assert case.residue > 0


def test_outcomes_are_common_enough_to_model():
    records = [draw_case(0, number).record for number in range(1, 501)]
    for outcome in ("pcr", "good_response", "node_metastasis", "perineural_invasion", "death"):
        assert 0.25 < np.mean([int(record[outcome]) for record in records]) < 0.65
    assert skew([float(record["cea"]) for record in records]) > 1.5


def test_a_complete_responder_may_have_nothing_left_to_contour():
    number = next(n for n in range(1, 200) if draw_case(41, n).residue == 0)
    assert synthetic_scan(number)[1]["tumour"].any()
    _, after = synthetic_scan(number, "post")
    assert not after["tumour"].any()
    assert after["mesorectum"].any()


def test_t2w_alone_shows_the_response():
    cases = [draw_case(41, number) for number in range(1, 21)]
    variation = []
    for case in cases:
        image, truth = synthetic_scan(case.number)
        assert 2 < truth["tumour"].sum() * image.grid.voxel_ml < 100
        variation.append(image.array[truth["tumour"]].std() / image.array[truth["tumour"]].mean())
    assert spearmanr(variation, [case.resistance for case in cases]).statistic > 0.7
    responded = np.array([case.complete_response for case in cases])
    assert (
        mannwhitneyu(np.array(variation)[responded], np.array(variation)[~responded], alternative="less").pvalue < 0.05
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"patients": 0}, "number of patients"),
        ({"patients": 10**9}, "number of patients"),
        ({"seed": -1}, "seed"),
        ({"sequences": "t2w,flair"}, "'flair'"),
        ({"visits": []}, "choose from pre, post"),
        ({"scanners": "A,Z"}, "no scanners 'z'"),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        rectal_radiomics.phantom(**{"patients": 1, "out": tmp_path, **options})
    assert not any(tmp_path.iterdir())


def test_a_real_cohort_is_not_replaced(tmp_path):
    (tmp_path / "cohort.csv").write_text("patient,t2w\n007,a.nrrd\n")
    with pytest.raises(InputError, match="not synthetic"):
        rectal_radiomics.phantom(1, tmp_path)
    assert "007" in (tmp_path / "cohort.csv").read_text()


def test_another_scanner_shows_the_same_tumour_differently():
    usual, other = (Visit(draw_case(3, 1), "pre", MACHINES[name]).acquire("t2w") for name in "AC")

    def contrast(scan):
        tumour, fat = (np.median(scan.frames[0].array[scan.regions[name].array]) for name in ("tumour", "mesorectum"))
        return tumour / fat

    assert other.frames[0].grid.spacing == pytest.approx([3.4, 0.6, 0.6])
    assert other.frames[0].source.acquisition.scanner == "Synthetic C 3T"
    assert volume_ml(other.regions["tumour"]) == pytest.approx(volume_ml(usual.regions["tumour"]), rel=0.05)
    assert contrast(other) == pytest.approx(contrast(usual) ** 1.25, rel=0.1)


def test_scanners_share_the_patients_evenly_and_the_responders_unevenly():
    responses = {"A": [], "B": []}
    for case in (draw_case(0, number) for number in range(1, 401)):
        responses[machine_for(case, "AB").name].append(case.complete_response)
    assert 170 < len(responses["A"]) < 230
    assert np.mean(responses["A"]) > np.mean(responses["B"]) + 0.15


def test_awkward_tumours_come_in_turn(tmp_path):
    options = {"sequences": "t2w", "scanners": "b", "tumours": "small,vanished,oblique", "jobs": 1}
    cohort = rectal_radiomics.phantom(3, tmp_path, **options).cohort
    assert {row["scanner"] for row in read_sheet(cohort).rows} == {"Synthetic B 1.5T"}
    small, vanished, oblique = (patient.scans() for patient in read_cohort(cohort).patients)
    acquisition = small["pre"].acquisition("t2w")
    assert (acquisition.scanner, acquisition.echo_ms) == ("Synthetic B 1.5T", 80)
    assert 0 < volume_ml(small["pre"].region("tumour")) < 2
    assert volume_ml(vanished["post"].region("tumour")) == 0
    assert abs(oblique["pre"].image("t2w").grid.directions[2, 0]) < np.cos(np.radians(30))
