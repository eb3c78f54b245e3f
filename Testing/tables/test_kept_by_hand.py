"""A spreadsheet that several people have kept over years."""

import numpy as np
import openpyxl
import pytest

from rectal_radiomics import InputError
from rectal_radiomics.tables.codes import heaped
from rectal_radiomics.tables.columns import read_column
from rectal_radiomics.tables.dates import day_numbers, with_days_between
from rectal_radiomics.tables.identity import alike_ids
from rectal_radiomics.tables.joining import join
from rectal_radiomics.tables.sheet import read_sheet
from rectal_radiomics.tables.units import tenfold_groups
from rectal_radiomics.training.data.clinical import code_column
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


def test_a_column_in_two_units_is_asked_about_and_a_skewed_one_is_not():
    random = np.random.default_rng(0)
    lengths = random.lognormal(1.5, 0.35, 60).round(1) * np.repeat([1, 10], [40, 20])
    assert offered(read_column, typed(length=lengths), "length") == ['"length".type = "number"']
    assert read_column(typed('length.type = "number"', length=lengths), "length").texts
    skewed = [random.lognormal(1.5, 1.2, size).round(1).tolist() for size in (20, 40, 100) * 100]
    assert sum(tenfold_groups(values) is not None for values in skewed) <= 1


def test_a_number_that_excel_took_for_a_date_is_asked_about():
    assert offered(read_column, typed(cea="4.5|3|7.1|45416|2.2|12"), "cea")[0] == '"cea".levels."45416" = "unknown"'


def test_codes_beside_words_are_asked_about_and_synonyms_are_not():
    assert '"sex".levels."2" = "female"' in offered(read_column, typed(sex="M|F|1|2|male|w"), "sex")
    emvi = code_column(read_column(typed(emvi="ja|nein|pos|neg|1|0|equivocal"), "emvi"))
    assert [level.name for level in emvi.levels] == ["no", "yes", "equivocal"]
    assert read_column(typed(cN="N0|N1|N2|neg|pos"), "cN").texts[3:] == ["N0", "N+"]


def test_follow_up_is_counted_between_dates_in_any_one_order():
    sheet = typed(mri="2020-01-01|01.02.2020|15/02/2020|", seen="2021-01-01|2020-03-01|1 Mar 2020|2020-05-05")
    assert with_days_between(sheet, "days", "mri", "seen").texts("days") == ["366", "29", "15", ""]
    for doubtful in (["01/02/2020", "03/04/2020"], ["13/02/2020", "14/02/2020", "02/13/2020"]):
        with pytest.raises(InputError, match="day or the month first"):
            day_numbers("mri", doubtful)


def test_a_joined_time_does_not_replace_the_outcome_that_it_is_named_after():
    joined = join(typed(os="1|0"), ["P0", "P1"], typed(**{"OS (months)": "12|80"}), ["os", "OS (months)"]).sheet
    assert (joined.texts("os"), joined.texts("OS (months)")) == (["1", "0"], ["12", "80"])


def test_a_heap_at_nil_is_a_code_only_where_nil_is_no_usual_value():
    values = [0] * 27 + [0.043, 0.05, 0.053, 0.062, 0.077, 0.08, 0.09, 0.111, 0.143]
    assert read_column(typed(positive_node_ratio=values), "positive_node_ratio").texts[0] == "0"
    assert offered(read_column, typed(marker=values), "marker")
