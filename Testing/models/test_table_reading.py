"""Another hospital's table, read against a model's terms."""

import pytest

from rectal_radiomics import InputError
from rectal_radiomics.models.store import load_model
from rectal_radiomics.models.table_reading import read_for_model
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm
from support.typed_tables import offered, typed

LENGTH = NumberTerm(name="tumour_length", label="Length", unit="cm", range=(1, 15), limits=(0.1, 25))
MARKER = NumberTerm(name="marker", label="Marker", range=(2, 8), typical=5)
EMVI = CategoryTerm(
    name="emvi", label="EMVI", levels=(Level(name="no", includes=("0",)), Level(name="yes", includes=("1",)))
)
STAGE = CategoryTerm(name="cT", label="T", levels=(Level(name="T2"), Level(name="T3")), stage="T")


def read(term, header, cells, answers=""):
    model = load_model("clinical-pcr").model_copy(update={"terms": (term,), "moment": "before treatment"})
    return read_for_model(typed(answers, **{header: cells}), model).texts(term.name)


@pytest.mark.parametrize(
    ("term", "header", "cells", "expected"),
    [
        (LENGTH, "Tumor length (mm)", "45|14|999", "4.5|1.4|"),
        (LENGTH, "pre_tumour_length", "4,5|3 cm|about 5", "4.5|3|about 5"),
        (LENGTH, "tumour_length", "4|45|6", "4|45|6"),
        (MARKER, "marker", "-99", ""),
        (MARKER, "marker", "5|999", "5|"),
        (MARKER.model_copy(update={"missing": (0,)}), "marker", "5|0", "5|"),
        (EMVI, "EMVI", "Y|neg|1.0|maybe", "yes|no|yes|maybe"),
    ],
)
def test_names_units_and_codes_are_mapped(term, header, cells, expected):
    assert read(term, header, cells) == expected.split("|")


@pytest.mark.parametrize(
    ("term", "header", "cells", "lines", "expected"),
    [
        (LENGTH, "tumour_length", "12|14|15|13", ['"tumour_length".unit = "mm"'], "1.2|1.4|1.5|1.3"),
        (LENGTH, "tLength", "45|60|14", ['"tLength".name = "tumour_length"', '"tLength".unit = "mm"'], "4.5|6|1.4"),
        (LENGTH, "tumour_length_cm", "12|20|25", ['"tumour_length_cm".unit = "mm"'], "1.2|2|2.5"),
        (MARKER, "marker", "45|60|30", ['"marker".unit = "as the model"'], "45|60|30"),
        (EMVI, "emvi", "1|2", ['"emvi".levels."1" = "no"', '"emvi".levels."2" = "yes"'], "no|yes"),
        (EMVI, "emvi", "da|nu|da", ['"emvi".levels."da" = "yes"', '"emvi".levels."nu" = "no"'], "yes|no|yes"),
    ],
)
def test_a_doubt_is_asked_and_its_answer_used(term, header, cells, lines, expected):
    assert lines[0] in offered(read, term, header, cells)
    assert read(term, header, cells, "\n".join(lines)) == expected.split("|")


def test_a_column_does_not_take_its_unit_from_the_term_that_it_is_mapped_to():
    term = LENGTH.model_copy(update={"name": "length_cm"})
    assert '"L".unit = "mm"' in offered(read, term, "L", "14|20|24", 'L.name = "length_cm"')


def test_a_later_value_or_a_foreign_unit_is_refused():
    with pytest.raises(InputError, match="known only after surgery"):
        read(STAGE, "cT", "ypT2|ypT3")
    with pytest.raises(InputError, match="is in mL"):
        read(LENGTH, "tumour_length", "4|5", 'tumour_length.unit = "ml"')


def test_one_length_that_could_be_mm_or_cm_is_asked_about():
    model = load_model("clinical-pcr")
    lone = typed(cT="T3", cN="N1", tumour_length="14")
    assert offered(read_for_model, lone, model)[0] == '"tumour_length".unit = "mm"'
    for header, cell in (("tumour_length", "14 cm"), ("tumour_length_cm", "14"), ("tumour_length", "140 mm")):
        assert read_for_model(typed(cT="T3", cN="N1", **{header: cell}), model).texts("tumour_length") == ["14"]
