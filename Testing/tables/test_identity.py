"""Which column is the ID, and which columns stay out of what is shared."""

import pandas as pd
import pytest

from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.identity import is_private
from rectal_radiomics.tables.namesakes import same_identifiers
from rectal_radiomics.tables.sites import find_sites
from support.typed_tables import offered, typed

VALUES = {"cT": ["T3", "T2", "T4"], "tumour_length": [2, 9, 4]}


@pytest.mark.parametrize("header", ["Patient No", "record_id", "Study ID", "PID"])
def test_a_study_id_is_known_by_its_name(header):
    assert read_feature_table(pd.DataFrame({**VALUES, header: [3, 1, 4]})).patients == ("3", "1", "4")


@pytest.mark.parametrize("header", ["MRN", "Name", "Nummer", "编号"])
def test_any_other_id_is_asked_for(header):
    frame = pd.DataFrame({header: [3, 1, 4], **VALUES})
    as_id, left_out = offered(read_feature_table, frame)
    for answer, patients in {as_id: ("3", "1", "4"), left_out: ("1", "2", "3")}.items():
        frame.attrs["columns"] = answer
        assert read_feature_table(frame).patients == patients


@pytest.mark.parametrize("header", ["Hospital No", "hospital_id"])
def test_a_hospital_number_is_no_site(header):
    numbers = [f"H{number}" for number in range(10)]
    frame = pd.DataFrame({"patient": range(10), header: numbers, "age": 60})
    assert find_sites(read_feature_table(frame).sheet.rows) is None
    assert is_private(Declaration(column=header), numbers)
    by_number = read_feature_table(frame.drop(columns="patient"), header)
    assert (by_number.patients, find_sites(by_number.sheet.rows)) == (tuple(numbers), None)


def test_rows_are_numbered_only_where_nothing_could_be_an_id():
    assert read_feature_table(pd.DataFrame(VALUES).iloc[:, ::-1]).patients == ("1", "2", "3")


@pytest.mark.parametrize(
    ("header", "cells", "private"),
    [
        ("Surname", "a|b", True),
        ("Date of birth", "x|y", True),
        ("NHS number", "1|2", True),
        ("x", "1951-02-03|1962-03-04", True),
        ("x", "03/02/51|04/03/62", True),
        ("x", "Ann Example|Bo Sample", True),
        ("x", "EXAMPLE^ANN|", True),
        ("x", "4410023|4410871", True),
        ("x", "rang the daughter about the scan|", True),
        ("x", "a|b|c|d|e|f|g|h", True),
        ("scan_date", "2019-02-03|2021-03-04", False),
        ("regimen_name", "Long Course|Short Course", False),
        ("centre", "St Example|Sample General", False),
        ("mrN", "0|1", False),
        ("MRN", "N0|N1|N1", False),
        ("surgery", "APR|LAR", False),
        ("age", "61|72", False),
        ("platelets", "250000|310000", False),
        ("x", "complete response|residual tumour|residual tumour|complete response", False),
    ],
)
def test_identifiers_are_found_by_name_or_by_content(header, cells, private):
    assert is_private(Declaration(column=header), cells.split("|")) == private
    assert not is_private(Declaration(column=header, role="predictor"), cells.split("|"))


@pytest.mark.parametrize(
    ("columns", "people"),
    [
        ({"MRN": "4401|4402|4401|"}, [["P0", "P2"]]),
        ({"MRN": "4401|4402|4401|", "centre": "A|A|B|B"}, []),
        ({"Name": "Ann|Bo|ANN|Bo", "DOB": "1950-01-02|1951-01-01|1950-01-02|1960-01-01"}, [["P0", "P2"]]),
        ({"Name": "Anon|Anon", "DOB": "1900-01-01|1900-01-01"}, []),
        ({"mrN": "0|1|1|2"}, []),
    ],
)
def test_one_person_is_found_by_their_identifiers(columns, people):
    sheet = typed(**columns)
    assert same_identifiers(sheet, sheet.texts("patient")) == people


def cohort(answers="", **columns):
    frame = pd.DataFrame({"patient": list("AABB"), "visit": ["pre", "post"] * 2, "t2w": "t2w.nrrd", **columns})
    frame.attrs["columns"] = answers
    return read_cohort(frame)


def test_a_cohort_keeps_no_identifier_and_says_so():
    read = cohort(name=["Ann", "Ann", "Bo", "Bo"], age=[61, None, 72, None])
    assert [patient.clinical for patient in read.patients] == [{"age": "61"}, {"age": "72"}]
    assert "name: left out, as it could identify a patient" in [column.sentence for column in read.declarations]


@pytest.mark.parametrize(
    ("name", "cells", "second"),
    [
        ("cea", [14.5, None, None, 1.2], {"pre_cea": "", "post_cea": "1.2"}),
        ("marker", [14.5, None, None, 1.2], {"pre_marker": "", "post_marker": "1.2"}),
        ("cea", [None, 2, None, 1.2], {"post_cea": "1.2"}),
        ("cea", [14.5, 14.5, 8, 8], {"cea": "8"}),
        ("age", [61, None, None, 72], {"age": "72"}),
        ("cT", ["T2", None, None, "T3"], {"cT": "T3"}),
        ("pcr", ["no", None, None, "yes"], {"pcr": "yes"}),
    ],
)
def test_a_later_value_never_becomes_the_baseline(name, cells, second):
    assert cohort(**{name: cells}).patients[1].clinical == second
