import html
import re
from dataclasses import replace

import docx
import openpyxl
import pypdfium2
import pytest
from PIL import Image

from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.reports.manuscript.checklists import checklists
from rectal_radiomics.reports.manuscript.pack import write_pack
from rectal_radiomics.reports.study.contents import build_report
from rectal_radiomics.reports.study.page import write_page
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Section
from rectal_radiomics.training.data.records import Exclusion
from rectal_radiomics.training.evaluation.judging import judge
from support.study_results import study_result

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
HOSTILE = "=cmd|<b>\x07"


def result_under(protocol):
    result = study_result({"combined": 1.2, "clinical": 0.5}, patients=90, name=HOSTILE)
    model = result.model.model_copy(update={"extraction": load_protocol(protocol).extraction})
    excluded = (Exclusion("with no outcome", ("Smith-1957",)),)
    return replace(result, model=model, survival=None, split=None, subgroups=(), exclusions=excluded)


def report_under(protocol):
    result = result_under(protocol)
    return build_report(result, judge(result))


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder, report = tmp_path_factory.mktemp("pack"), report_under("standard")
    drawn = ("roc", "nomogram")
    sections = []
    for section in report.sections:
        parts = [part for part in section.parts if not isinstance(part, Figure) or part.name in drawn]
        sections.append(Section(section.name, section.title, parts, section.supplementary))
    report = replace(report, sections=sections)
    write_page(report, folder)
    write_pack(report, folder / "manuscript", has_model_file=True)
    return folder


def page_text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).replace("\x07", "").split())


def test_every_number_in_the_word_file_is_the_reports(pack):
    page = re.sub(r"<(svg|style|script).*?</\1>", "", (pack / "report.html").read_text(encoding="utf-8"), flags=re.S)
    paper = docx.Document(pack / "manuscript/manuscript.docx")
    page_tables = [page_text(table) for table in re.findall(r"<table.*?</table>", page, re.S)]
    assert len(paper.tables) > 5
    for table in paper.tables:
        cells = " ".join(" ".join(cell.text for row in table.rows for cell in row.cells).split())
        assert any(cells in text for text in page_tables), cells

    on_page = " ".join(NUMBER.findall(page_text(page)))
    checked = 0
    for paragraph in paper.paragraphs:
        for sentence in re.sub(r"(Table|Figure)s? S?\d+(–S?\d+)?", "", paragraph.text).split(". "):
            numbers = NUMBER.findall(sentence)
            assert f" {' '.join(numbers)} " in f" {on_page} " or not numbers, sentence
            checked += len(numbers)
    assert checked > 50


def test_the_paper_names_no_patient_and_says_that_they_are_synthetic(pack):
    text = "\n".join(paragraph.text for paragraph in docx.Document(pack / "manuscript/manuscript.docx").paragraphs)
    assert "Smith-1957" in (pack / "report.html").read_text(encoding="utf-8")
    assert "Smith" not in text
    assert "Every patient in this study is synthetic" in text


def test_figures_have_a_journals_width(pack):
    for name, millimetres in (("roc", 85), ("nomogram", 175)):
        (path,) = pack.glob(f"manuscript/figures/Figure-*-{name}.png")
        with Image.open(path) as picture, pypdfium2.PdfDocument(path.with_suffix(".pdf")) as pdf:
            assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)
            assert picture.width == pytest.approx(millimetres / 25.4 * 300, abs=1)
            assert pdf.get_page_size(0)[0] == pytest.approx(millimetres / 25.4 * 72, abs=0.1)
            assert pdf[0].get_textpage().count_chars() > 20


def test_a_users_text_is_never_a_formula(pack):
    book = openpyxl.load_workbook(pack / "manuscript/tables.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert book.sheetnames[0] == "Table 1"
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}


def test_checklists_point_only_at_what_the_run_has():
    tripod, clear = checklists(report_under("standard"), has_model_file=True)
    where = {row.cells[0]: row.cells[2] for row in tripod.rows}
    assert (len(tripod.rows), [row.cells[0] for row in clear.rows]) == (52, [str(n) for n in range(1, 59)])
    assert (where["20a"], where["17"], where["24"]) == ("Figure 1", "For the authors", "For the authors")


def test_methods_give_the_protocols_settings():
    (section,) = [section for section in report_under("standard").sections if section.name == "extraction"]
    text = " ".join(part.text for part in section.parts if isinstance(part, Paragraph))
    assert "For T2w, intensities were normalised to a mean of 300 and an SD of 100 within 50 mm" in text
    assert "For ADC, intensities were not normalised" in text
    assert "T1w" not in text
