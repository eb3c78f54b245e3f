import gzip

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics import InputError
from rectal_radiomics.tables import sheet as sheet_module
from rectal_radiomics.tables.sheet import read_sheet, write_sheet

CLEAN = [{"patient": "007", "age": "61", "cea": "3.5"}, {"patient": "Sättiger", "age": "55", "cea": "1.234"}]


@pytest.mark.parametrize(
    "text",
    [
        "patient,age,cea\n007,61,3.5\nSättiger,55,1.234",
        "\ufeffpatient;age;cea\r\n007;61;3,5\r\nSättiger;55;1,234\r\n;;\r\n",
        "sep=;\npatient;age;cea\n007;61;3,5\nSättiger;55;1,234\nTotal;116;4,734\n",
        "Rectal cohort\nExported,today\n\npatient, age ,cea,\n007, 61,3.5,\n\nSättiger ,55,1.234,\n",
        'patient\tage\tcea\r"007"\t61\t3.5\rSättiger\t55\t1.234\r',
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    (path := tmp_path / "table.CSV").write_bytes(text.encode())
    sheet = read_sheet(path)
    assert [{name: sheet.with_decimal_point(cell) for name, cell in row.items()} for row in sheet.rows] == CLEAN


@pytest.mark.parametrize(
    ("text", "patients"),
    [
        ("patient,cT,cm\nAAA,T3,3\nBBB,T2,4\nSUM,T3,7\n", "AAA BBB SUM"),
        ("patient,cm\nAAA,3\nBBB,4\nMAX,5\n", "AAA BBB MAX"),
        ("patient,cT,cm\nAAA,T3,3\nBBB,T2,4\nMean,,3.5\nSum,,7\nSD,,0.71\n", "AAA BBB"),
        ("patient,cm\nAAA,3\nSubtotal,3\nPatient,CM\nBBB,4\n", "AAA BBB"),
        ("patient,cm\nAAA,3\nBBB,\n* as measured on sagittal T2w,\n", "AAA BBB"),
        ("patient,cT,cm\n,,-\nAAA,T2,3\n", "AAA"),
        ("MRN,group,cm\nAAA,control,3\nBBB,case,\nCCC,case,4\n", "AAA BBB CCC"),
    ],
)
def test_every_row_is_a_patient_or_is_listed(tmp_path, text, patients):
    (tmp_path / "t.csv").write_text(text)
    sheet = read_sheet(tmp_path / "t.csv")
    assert sheet.texts(sheet.headers[0]) == patients.split()
    others = set(range(2, text.count("\n") + 1)) - set(sheet.lines)
    assert all(str(line) in "".join(sheet.notes) for line in others)


def test_a_row_of_units_declares_them(tmp_path):
    (tmp_path / "t.csv").write_text("patient,length,cea,cT\n,(mm),ng/ml,\nA,45,3.5,T3\n")
    sheet = read_sheet(tmp_path / "t.csv")
    assert ([sheet.declaration(header).unit for header in sheet.headers], sheet.lines) == (
        [None, "mm", "ng/mL", None],
        [3],
    )


def test_workbook_with_a_cover_sheet_a_title_and_a_formatted_id(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    data = book.create_sheet("data")
    for row in (["Cohort"], [], ["patient", "age", "cea"], [7, 61, 3.5], ["Sättiger", 55, 1.234]):
        data.append(row)
    data["A4"].number_format = "000"
    book.save(tmp_path / "table.xlsx")
    sheet = read_sheet(tmp_path / "table.xlsx")
    assert (sheet.rows, sheet.lines) == (CLEAN, [4, 5])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "no patients"),
        ("t.csv", b"patient,age\n", "no patients"),
        ("t.csv", "patient,age\nSättiger,5".encode("cp1252"), "not UTF-8"),
        ("t.csv", b"patient,cea,age\nA,3,5,61\n", "Row 2 .* 4 cells for 3 columns"),
        ("t.csv", b'patient,note\nA,"open\nB,x\nC,y\n', "cannot be read as a table"),
        ("t.csv", b"patient,age,age\nA,1,2\n", "2 columns named 'age'"),
        ("t.csv", b"patient,cT,cm\nA,T2,1\npatient,cT,cm,centre\nB,T3,2,X\n", "Row 3 .* second header"),
        ("t.csv.gz", gzip.compress(b"patient,age\nA,1\n", mtime=0)[:10] + b"\xff" * 30, "cannot be read as a table"),
        ("t.xlsx", b"patient,age\nA,1\n", "damaged"),
    ],
)
def test_bad_tables_are_refused_with_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_sheet(tmp_path / name)


def test_the_size_limit_holds_for_what_a_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_module, "MAX_BYTES", 10_000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"patient,age\n" + b"A,1\n" * 5000))
    with pytest.raises(InputError, match="past the limit"):
        read_sheet(tmp_path / "t.csv.gz")


def test_text_never_becomes_a_formula(tmp_path):
    rows = [{"patient": "=1+1", "value": -1.5}, {"patient": "@x", "value": float("nan")}]
    write_sheet(tmp_path / "t.csv", ["patient", "value"], rows)
    write_sheet(tmp_path / "t.xlsx", ["patient", "value"], rows)
    assert (tmp_path / "t.csv").read_text() == "patient,value\n'=1+1,-1.5\n'@x,\n"
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@given(st.lists(st.text("=+-@'\",;<>07aé直 ", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4))
def test_ids_survive_writing_and_reading(tmp_path_factory, suffix, ids):
    path = tmp_path_factory.mktemp("ids") / f"t.{suffix}"
    write_sheet(path, ["patient", "x"], [{"patient": patient, "x": 1} for patient in ids])
    assert [row["patient"] for row in read_sheet(path).rows] == ids
