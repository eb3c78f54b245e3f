"""Names propose, values confirm, and what stays open is asked."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.tables.codes import find_codes
from rectal_radiomics.tables.columns import read_column
from rectal_radiomics.tables.units import conversion, header_unit, without_unit
from rectal_radiomics.tables.vocabulary import proposed_moment
from support.typed_tables import offered, typed

CEA = "1.2|2.5|3.1|4|5.5|8|12|20|35|61"
AGES = "45|51|55|58|62|66|70|74|77|81|88"
CODES = "|".join("123" * 5)


def read(name, cells, answers=""):
    return read_column(typed(answers, **{name: cells}), name)


@pytest.mark.parametrize(
    ("name", "cells", "kind", "unit", "last"),
    [
        ("cea", f"{CEA}|999", "number", "ng/mL", ""),
        ("cea", f"{CEA}|-99", "number", "ng/mL", ""),
        ("cea", f"{CEA}|-1", "number", "ng/mL", ""),
        ("cea", f"{CEA}|99", "number", "ng/mL", "99"),
        ("cea", f"{CEA}|<0.5", "number", "ng/mL", "0.5"),
        ("cea", f"{CEA}|3,5 ng/ml", "number", "ng/mL", "3.5"),
        ("cea", f"{CEA}|Not collected", "number", "ng/mL", ""),
        ("cea", f"{CEA}|-", "number", "ng/mL", ""),
        ("change", "-12|-3.5|0|4|9|15|-9", "number", None, "-9"),
        ("stay", "420|850|610|1,234", "number", None, "1234"),
        ("age", AGES, "number", "years", "88"),
        ("age", f"{AGES}|888", "number", "years", ""),
        ("Length (mm)", "45|30|22|6 cm", "number", "mm", "60"),
        ("tumour_length", "4.5|3|2.2|6", "number", "cm", "6"),
        ("tumour_length", "45|30|22|60", "number", "mm", "60"),
        ("positive_nodes", CODES, "number", None, "3"),
        ("regimen", CODES, "category", None, "3"),
        ("emvi", "0|1|1|0|9", "category", None, ""),
        ("emvi", "0|1|1|0|#NULL!", "category", None, ""),
        ("emvi", "yes|no|no|-", "category", None, ""),
        ("emvi", "+|-|+|-", "category", None, "-"),
        ("tumour_stage", "1a|2|3|4|3b", "category", None, "3"),
        ("cT", "2|T3|cT4|Tx", "stage", None, ""),
        ("scanned", "2019-03-01|2020-12-31", "date", None, "2020-12-31"),
    ],
)
def test_what_names_and_values_settle(name, cells, kind, unit, last):
    column = read(name, cells)
    assert (column.declaration.type, column.declaration.unit, column.texts[-1]) == (kind, unit, last)


@pytest.mark.parametrize(
    ("name", "cells", "line", "last"),
    [
        ("rx", CODES, '"rx".type = "category"', "3"),
        ("days", "420|850|610|1.234", '"days".decimal = ","', "1234"),
        ("days", "2,410|1,234", '"days".decimal = "."', "1234"),
        ("cea", "1.5|2.25|3|1,234", '"cea".decimal = ","', "1.234"),
        ("cea", f"{CEA}|600|999", '"cea".levels."999" = "999"', "999"),
        ("cea", f"{CEA}|555|555|555", '"cea".levels."555" = "unknown"', ""),
        ("age", f"{AGES}|99|99", '"age".levels."99" = "unknown"', ""),
        ("weight", f"{AGES}|0|0|0", '"weight".levels."0" = "unknown"', ""),
        ("depth", "3|4.5|2|45 mm", '"depth".unit = "cm"', "4.5"),
        ("emvi", "yes|yes|-", '"emvi".levels."-" = "-"', "-"),
    ],
)
def test_an_open_question_is_answered_by_the_line_that_it_offers(name, cells, line, last):
    assert line in offered(read, name, cells)
    assert read(name, cells, line).texts[-1] == last


def test_answers_name_codes_and_levels():
    column = read("sex", "1|2|3|2.0", '[sex]\nlevels = {1 = "male", 2 = "female"}\nmissing = 3')
    assert column.texts == ["male", "female", "", "female"]
    assert column.declaration.sentence == "sex: category (female and male), 3 is not known"


@given(st.integers(0, 10_000), st.sampled_from([-999, -99, -9, 999, 9999, 888]), st.integers(1, 30))
def test_a_code_is_found_however_common_and_real_values_are_not(seed, code, count):
    real = np.random.default_rng(seed).uniform(18, 90, 50).round().tolist()
    assert find_codes(real).sure == ()
    assert find_codes(real + [code] * count).sure == (code,)


@pytest.mark.parametrize(
    ("header", "unit", "quantity"),
    [
        ("Tumour length (mm)", "mm", "tumour length"),
        ("length_in_cm", "cm", "length"),
        ("cea_ng_ml", "ng/mL", "cea"),
        ("CEA [µg/L]", "ng/mL", "cea"),
        ("volume, cm³", "mL", "volume"),
        ("days_to_death", "days", "days_to_death"),
        ("OSmonths", "months", "OSmonths"),
        ("os_5year", None, "os_5year"),
        ("alive_at_5_years", None, "alive_at_5_years"),
        ("clinical_M", None, "clinical_M"),
    ],
)
def test_units_in_headers(header, unit, quantity):
    assert (header_unit(header), without_unit(header)) == (unit, quantity)


def test_conversions():
    assert (conversion("mm", "cm"), conversion("cc", "mm3"), conversion("mm", "mL")) == (0.1, 1000, None)


@pytest.mark.parametrize(
    ("moment", "headers"),
    [
        ("after surgery", "ypT ypN_stage pT pTRG Mandard positive_node_ratio surgery resection_margin adjuvant_chemo"),
        ("after treatment", "ymrT ycN mrTRG post_cea CEA_post postCRT_length post_tumour_volume_ml"),
        ("during treatment", "mid_cea mid_tumour_reduction_percent"),
        ("before treatment", "cT mrT mT pre_cea neoadjuvant_regimen biopsy_pathology"),
        (None, "age cea post_menopausal mid_rectum mr_perineural pt_age psa neutrophils"),
    ],
)
def test_a_name_proposes_when_a_value_is_known(moment, headers):
    assert {header: proposed_moment(header) for header in headers.split()} == dict.fromkeys(headers.split(), moment)


def test_values_say_when_a_stage_was_known_whatever_its_header():
    assert read("T", "ypT0|ypT2|ypT3").declaration.known == "after surgery"
