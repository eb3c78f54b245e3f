import pytest

from rectal_radiomics.lists import split_names
from rectal_radiomics.wording import counted, listed, lower_first, percent


def test_counts_and_lists():
    assert [counted(number, "patient") for number in (0, 1, 1200)] == ["0 patients", "1 patient", "1,200 patients"]
    assert [listed("abc"[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed("abcde", most=2) == "a, b and 3 more"


def test_no_probability_reads_as_certain():
    assert [percent(p) for p in (0.0004, 0.001, 0.186, 0.9996)] == ["<0.1%", "0.1%", "18.6%", ">99.9%"]


@pytest.mark.parametrize("sentence", ["ADC is missing", "T2w is missing", ""])
def test_an_abbreviation_keeps_its_capitals_within_a_sentence(sentence):
    assert lower_first(sentence) == sentence
    assert lower_first(f"The {sentence}") == f"the {sentence}"


def test_a_comma_within_a_name_does_not_split_it():
    assert split_names("age, pCR (1 yes, 0 no),,age") == ["age", "pCR (1 yes, 0 no)"]
    assert split_names("Smith, J", whole={"Smith, J"}) == ["Smith, J"]
