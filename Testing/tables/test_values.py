import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.tables.values import read_number, read_number_list, read_stage, stage_letter


@pytest.mark.parametrize(
    ("text", "number"),
    [("3,5", 3.5), (" 3.5 ", 3.5), ("−2", -2), ("１２", 12), ("1e-3", 0.001), ("0,125", 0.125), ("1234,567", 1234.567)],
)
def test_numbers_as_typed(text, number):
    assert read_number(text) == number


@pytest.mark.parametrize("text", ["1,234.5", "1.234,5", "1\u00a0234,5"])
def test_grouped_thousands_with_decimals_are_unambiguous(text):
    assert read_number(text) == 1234.5


@pytest.mark.parametrize("text", ["1,234", "1.234.567", "<0.5", "3-4", "inf", "1e999", "1_000", "about 3", "", "10²"])
def test_anything_doubtful_is_no_number(text):
    assert read_number(text) is None


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_written_numbers_read_back(number):
    assert read_number(repr(number)) == number


@pytest.mark.parametrize("text", ["0 50 800", "0,50,800", "0; 50; 800", "0, 50, 800", "[0, 50, 800]", "0/50/800"])
def test_lists_of_numbers(text):
    assert read_number_list(text) == (0, 50, 800)


def test_a_list_may_have_decimal_commas():
    assert read_number_list("0 25,5 60") == (0, 25.5, 60)


@pytest.mark.parametrize("text", ["3", "3.0", "3b", "T3", "t3", "cT3", "ymrT3b", "pT 3", "cT3N1M0", "Ｔ３"])
def test_stages_as_typed(text):
    assert read_stage(text, "T") == "T3"


@pytest.mark.parametrize("text", ["N1", "Tx", "T3-4", "T3/T4", "T5", "3.5", "34", "III", "T3T4"])
def test_doubtful_stages_are_not_guessed(text):
    assert read_stage(text, "T") is None


@pytest.mark.parametrize(
    ("name", "values", "letter"),
    [
        ("cT", ["3", "2", ""], "T"),
        ("Clinical.N.Stage", ["0", "2"], "N"),
        ("mrTRG", ["1", "5"], "TRG"),
        ("depth", ["ymrT3b", "T2"], "T"),
        ("ecog", ["0", "2"], None),
        ("n", ["12", "31"], None),
    ],
)
def test_a_column_is_a_stage_by_its_name_or_its_values(name, values, letter):
    assert stage_letter(name, values) == letter
