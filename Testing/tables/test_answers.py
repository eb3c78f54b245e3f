"""The answers file, and the labels of SPSS and Stata files."""

import pickle

import pandas as pd
import pyreadstat
import pytest

from rectal_radiomics import InputError
from rectal_radiomics.cli.protocol import Refused, decode, encode
from rectal_radiomics.tables.answers import save_answers
from rectal_radiomics.tables.columns import read_column
from rectal_radiomics.tables.questions import Answer, OpenQuestions
from rectal_radiomics.training.data.outcome import read_outcome
from support.typed_tables import read_table

HEADER = 'TRG "Mandard" (1.5)'


def test_a_question_crosses_to_the_module_and_its_answers_are_kept(tmp_path):
    table = tmp_path / "table.csv"
    pd.DataFrame({"patient": list("ABC"), HEADER: [1, 2, 3]}).to_csv(table, index=False)
    (tmp_path / "table.columns.toml").write_text('# mine\n[patient]\nrole = "id"\n')
    with pytest.raises(OpenQuestions, match=r"table\.columns\.toml") as refusal:
        read_outcome(read_table(table), HEADER)
    (question,) = decode(encode(Refused.of(refusal.value))).error().questions
    assert (question,) == pickle.loads(pickle.dumps(refusal.value)).questions
    save_answers(question.table, question.choices[2:])
    path = save_answers(question.table, question.choices[:2])
    assert read_outcome(read_table(table), HEADER).values.tolist() == [1, 1, 0]
    assert path.read_text().startswith("# mine")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('age.units = "years"', "unknown key 'units'"),
        ('agee.unit = "years"', "a column 'agee'"),
        ('age.unit = "years"\nage.unit = "days"', "each answer once"),
        ('age.known = "later"', "before treatment"),
        ('age = "years"', "not valid"),
        ('age.name = "patient"', "both be read as"),
    ],
)
def test_a_slip_in_the_answers_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text("patient,age\nA,61\n")
    (tmp_path / "t.columns.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_spss_and_stata_files_are_read_with_their_labels(tmp_path, suffix):
    path = tmp_path / f"直肠.{suffix}"
    frame = pd.DataFrame(
        {"id": ["007", "8", "9"], "pcr": [1, 2, 2], "len": [45.0, None, 30.5], "cea": [3.0, 7.0, 55.0]}
    )
    labels = {"pcr": {1: "no", 2: "yes"}, "cea": {55: "Not measured"}}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, tmp_path / "t", column_labels={"len": "Tumour length (mm)"}, variable_value_labels=labels)
    (tmp_path / "t").rename(path)
    save_answers(path, [Answer("", "len", "name", "tumour_length")])
    sheet = read_table(path)
    assert sheet.texts("id") == ["007", "8", "9"]
    assert read_outcome(sheet, "pcr").values.tolist() == read_outcome(sheet, "pcr", ["2"]).values.tolist() == [0, 1, 1]
    length = read_column(sheet, "tumour_length")
    assert (length.declaration.unit, length.texts) == ("mm", ["45", "", "30.5"])
    assert read_column(sheet, "cea", "number").texts == ["3", "7", ""]
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="cannot be read as an SPSS or Stata file"):
        read_table(path)


def test_what_spss_marks_as_missing_is_missing(tmp_path):
    frame = pd.DataFrame({"id": ["a", "b"], "cea": [3.0, 7.0]})
    pyreadstat.write_sav(frame, tmp_path / "t.sav", missing_ranges={"cea": [7]})
    assert read_table(tmp_path / "t.sav").texts("cea") == ["3", ""]
