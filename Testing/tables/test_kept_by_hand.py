"""A spreadsheet that several people have kept over years."""

import numpy as np
import openpyxl
import pytest

from rectal_radiomics.tables.codes import heaped
from rectal_radiomics.tables.columns import read_column
from rectal_radiomics.tables.identity import alike_ids
from rectal_radiomics.tables.joining import join
from rectal_radiomics.tables.sheet import read_sheet
from support.typed_tables import offered, read_table, typed


def workbook(folder, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([cell or None for cell in row.split("|")])
    book.save(folder / "master.xlsx")
    return folder / "master.xlsx"


@pytest.mark.parametrize("more", ["", "|Sex|BMI|Smoker|ECOG|ASA|Weight"])
def test_merged_headings_name_their_columns_and_say_when_they_are_known(tmp_path, more):
    headers = ["Study No|Baseline||Pathology|" + more, "|T stage|CEA\n(ng/ml)|T stage|EMVI"]
    rows = ["1|T3|4,5|T2|no", "From 2016", *headers, "2|T4|7|T0|yes", "Total|2"]
    sheet = read_table(workbook(tmp_path, "Master list", "", *headers, *rows))
    assert sheet.headers[:5] == ("Study No", "Baseline T stage", "CEA (ng/ml)", "Pathology T stage", "EMVI")
    assert sheet.texts("Study No") == ["1", "2"]
    assert read_column(sheet, sheet.find_clinical("cea")).texts == ["4.5", "7"]
    assert read_column(sheet, "EMVI").declaration.known == "after surgery"


def test_a_title_of_two_cells_is_no_heading(tmp_path):
    sheet = read_table(workbook(tmp_path, "Pathology export|today", "patient|age|cea", "1|60|4"))
    assert not sheet.declared


def test_spellings_of_one_value_and_one_unit_are_one():
    sheet = typed(operation="lar|L.A.R.|LAR|apr|A.P.R.", age="61|55 y|70 years old|48yrs|59")
    assert set(read_column(sheet, "operation").declaration.levels.values()) == {"LAR", "apr"}
    assert read_column(sheet, "age").texts == ["61", "55", "70", "48", "59"]


def test_ids_that_lost_their_zeros_are_matched_only_on_their_owners_word(tmp_path):
    ours, ids = typed(x="1|2|3"), ["007", "RC-012", "099"]
    path = workbook(tmp_path, "patient|pCR?", "rc 12|no", "7|yes", "8|yes")
    assert offered(join, ours, ids, read_sheet(path), ["pcr"])[0] == '"patient".match = "loose"'
    path.with_suffix(".columns.toml").write_text('"patient".match = "loose"')
    joined = join(ours, ids, read_sheet(path), ["pcr"])
    assert (joined.sheet.texts("pCR?"), joined.unmatched) == (["yes", "no", ""], ("8",))


def test_an_id_is_not_matched_loosely_where_it_could_be_another():
    assert alike_ids(["7", "1-12"], ["007", "07", "11-2"]) == {}


def test_a_code_inside_the_real_range_is_asked_about_where_patients_heap_on_it():
    cea = [*np.geomspace(1, 200, 80).round(1), 99, 99, 99, 99]
    assert offered(read_column, typed(cea=cea), "cea")[0] == '"cea".levels."99" = "unknown"'
    assert read_column(typed(**{"cea (99 = not done)": cea[:81]}), "cea (99 = not done)").texts[-1] == ""
    ages = np.random.default_rng(0).normal(66, 11, (300, 150)).round()
    assert sum(bool(heaped(cohort.tolist())) for cohort in ages) <= 3
