import math

import pytest

from rectal_radiomics import InputError
from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.features.protocol import load_protocol


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


def test_headers_in_any_case_and_windows_paths(written, tmp_path):
    path = written(
        "Patient ID;Visit;T2W;Tumor;Tumor label;DCE 2;b-values;CEA\n007;Post;直肠 01\\t2.nrrd;m.nrrd;3.0;d;0,800;3,5"
    )
    (patient,) = read_cohort(path).patients
    files = patient.visits["post"]
    assert (patient.id, patient.clinical) == ("007", {"CEA": "3.5"})
    assert files.images == {"t2w": tmp_path / "直肠 01" / "t2.nrrd", "dce2": tmp_path / "d"}
    assert (files.regions, files.labels, files.b_values) == ({"tumour": tmp_path / "m.nrrd"}, {"tumour": "3"}, (0, 800))


def test_ids_are_exact_text(written):
    cohort = read_cohort(written("patient,t2w\n007,a\n7,a\nP1,a\nP10,a\np1 ,a\nNA,a"))
    assert [patient.id for patient in cohort.patients] == ["007", "7", "P1", "P10", "p1", "NA"]


def test_clinical_values_are_merged_or_kept_apart_by_visit(written):
    cohort = read_cohort(written("patient,visit,t2w,age,pcr,cea\nA,post,b,61,1,2\nA,pre,a,61,,9\nB,,c,50,0,4"))
    assert [patient.clinical for patient in cohort.patients] == [
        {"age": "61", "pcr": "1", "pre_cea": "9", "post_cea": "2"},
        {"age": "50", "pcr": "0", "pre_cea": "4", "post_cea": ""},
    ]


def test_pyradiomics_batch_table(written, tmp_path):
    first, second = read_cohort(written("Image,Mask,Label\na.nrrd,m.nrrd,1\na.nrrd,m.nrrd,2")).patients
    assert (first.id, second.id, second.visits["pre"].labels) == ("1", "2", {"tumour": "2"})
    assert second.visits["pre"].images == {"image": tmp_path / "a.nrrd"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("patient,t2w\nP1,a\nP2,b\nP1 ,c", r"'P1' \(pre\) in rows 2 and 4"),
        ("patient,visit,t2w\nP1,2,a", "visit in row 2 .* is '2'"),
        ("patient,t2w\nP1,a\n,b", "Row 3 .* has no patient"),
        ("name,t2w\nP1,a", "no column named 'patient'"),
        ("patient,scan\nP1,a", "no image column"),
        ("patient,t2w,T2\nP1,a,b", "both mean t2w"),
        ("patient,dwi,b_values\nP1,a,high", "b_values in row 2"),
    ],
)
def test_bad_cohorts_are_refused_with_their_cause(written, text, cause):
    with pytest.raises(InputError, match=cause):
        read_cohort(written(text))


def test_an_absent_image_differs_from_a_feature_that_could_not_be_computed(written):
    column = "post_tumour_t2w_original_glcm_Contrast"
    table = read_feature_table(written(f"patient,extracted_from,{column}\nA,post_tumour_t2w,\nB,pre_tumour_t2w,"))
    assert all(map(math.isnan, table.numbers([column])[:, 0]))
    assert table.absent([column])[:, 0].tolist() == [False, True]
    assert [column in table.row(index) for index in (0, 1)] == [True, False]


def test_a_renamed_table_still_knows_its_protocol_and_refuses_another(written):
    standard = load_protocol("standard")
    table = read_feature_table(written(f"patient,extraction_protocol\nA,standard@{standard.extraction.fingerprint}"))
    assert table.protocol == standard
    with pytest.raises(InputError, match="another protocol"):
        table.require_extraction(load_protocol("delta").extraction)


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_features_are_known_in_any_case(written, case):
    column, stamp = "pre_tumour_t2w_original_glcm_Contrast", load_protocol("standard").extraction.fingerprint
    headers = case(f"patient,extraction_protocol,extracted_from,{column}")
    table = read_feature_table(written(f"{headers}\nA,standard@{stamp},pre_tumour_t2w,4"))
    assert (table.radiomic_columns, table.row(0)[column]) == ((column,), "4")


def test_rows_from_two_protocols_are_refused(written):
    with pytest.raises(InputError, match="mixes features"):
        _ = read_feature_table(written("patient,extraction_protocol\nA,a@1\nB,b@2")).protocol


def test_a_cell_that_is_no_number_is_named(written):
    with pytest.raises(InputError, match=r"'x' is '#DIV/0!' in row 3"):
        read_feature_table(written("patient,x\nA,1\nB,#DIV/0!")).numbers(["x"])
