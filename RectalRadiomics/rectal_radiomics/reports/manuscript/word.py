"""A Word file of headings, paragraphs, three-rule tables and figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from rectal_radiomics.reports.study.parts import Figure, Table

TEXT_WIDTH_MM = 175
_FONT = "Times New Roman"
_RULE = 'w:val="single" w:sz="6" w:color="000000"'
_TABLE_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="Ruled">
<w:name w:val="Ruled"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr><w:tcPr><w:tcBorders><w:top {_RULE}/><w:bottom {_RULE}/>
</w:tcBorders></w:tcPr></w:tblStylePr></w:style>"""
_ROWS_KEPT_TOGETHER = 25


class WordFile:
    """All formatting is in named styles, so that a journal's template can replace it."""

    def __init__(self, title: str) -> None:
        self._document: Any = docx.Document()
        properties = self._document.core_properties
        properties.title, properties.author, properties.comments = _text(title)[:255], "", ""
        page = self._document.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Mm((210 - TEXT_WIDTH_MM) / 2)
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t/></w:r></w:fldSimple>'))
        self._set_styles()
        self._document.add_paragraph(_text(title), "Title")

    def heading(self, text: str, level: int = 1, *, new_page: bool = False) -> None:
        heading = self._document.add_heading(_text(text), level)
        heading.paragraph_format.page_break_before = new_page

    def paragraph(self, text: str, lead: str = "") -> None:
        paragraph = self._document.add_paragraph()
        if lead:
            paragraph.add_run(f"{_text(lead)} ").bold = True
        paragraph.add_run(_text(text))

    def for_the_authors(self, text: str) -> None:
        run = self._document.add_paragraph().add_run(f"[For the authors: {_text(text)}]")
        run.font.highlight_color = WD_COLOR_INDEX.YELLOW

    def table(self, table: Table) -> None:
        self._caption(table.label, table.caption).paragraph_format.keep_with_next = True
        texts = [list(table.headers), *table.frame.to_numpy().tolist()]
        indented = [False, *(row.indented for row in table.rows)]
        grid = self._document.add_table(0, len(table.headers), "Ruled")
        grid.autofit = False
        widths = _column_widths(texts)
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = Mm(width)
        for number, cells in enumerate(texts):
            held = number == 0 or (len(texts) <= _ROWS_KEPT_TOGETHER and (number + 1 < len(texts) or bool(table.note)))
            grid._tbl.append(_row(cells, widths, header=number == 0, held=held, indented=indented[number]))
        self._document.add_paragraph(_text(table.note), "Table Note")

    def figure(self, figure: Figure, picture: Path, width_mm: float) -> None:
        paragraph = self._document.add_paragraph()
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        paragraph.paragraph_format.keep_with_next = True
        paragraph.add_run().add_picture(str(picture), width=Mm(width_mm))
        self._caption(figure.label, figure.caption)

    def save(self, path: Path) -> None:
        self._document.save(str(path))

    def _caption(self, label: str, text: str) -> Any:
        paragraph = self._document.add_paragraph(style="Caption")
        if label:
            paragraph.add_run(f"{label}. ").bold = True
        paragraph.add_run(_text(text))
        return paragraph

    def _set_styles(self) -> None:
        styles = self._document.styles
        styles.element.append(parse_xml(_TABLE_STYLE))
        for name in ("Table Text", "Table Note"):
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        sizes = {"Normal": 11, "Title": 18, "Heading 1": 14, "Heading 2": 12, "Caption": 10}
        for name, size in (sizes | {"Table Text": 8.5, "Table Note": 8.5}).items():
            # The template's theme fonts and coloured rule would outrank what is set here.
            for themed in styles[name].element.xpath(".//w:rFonts | .//w:pBdr"):
                themed.getparent().remove(themed)
            font = styles[name].font
            font.name, font.size, font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
        styles["Caption"].font.bold = False
        styles["Caption"].paragraph_format.space_after = Pt(6)
        styles["Table Note"].paragraph_format.space_before = Pt(3)
        styles["Heading 2"].paragraph_format.space_after = Pt(4)
        cells = styles["Table Text"].paragraph_format
        cells.space_before, cells.space_after, cells.line_spacing = Pt(1.5), Pt(1.5), 1


def _row(texts: Sequence[str], widths: Sequence[float], *, header: bool, held: bool, indented: bool) -> Any:
    """As XML, since python-docx takes ten times as long to fill a cell. A row that is held stays with the next."""
    cells: list[str] = []
    for text, width in zip(texts, widths, strict=True):
        layout = '<w:pStyle w:val="TableText"/>'
        if held:
            layout += "<w:keepNext/>"
        if indented and not cells:
            layout += f'<w:ind w:left="{Mm(4).twips}"/>'
        paragraph = f"<w:p><w:pPr>{layout}</w:pPr><w:r><w:t>{escape(_text(text))}</w:t></w:r></w:p>"
        cells.append(f'<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{Mm(width).twips}"/></w:tcPr>{paragraph}</w:tc>')
    if header:
        cells.insert(0, "<w:trPr><w:tblHeader/></w:trPr>")
    return parse_xml(f"<w:tr {nsdecls('w')}>{''.join(cells)}</w:tr>")


def _column_widths(texts: Sequence[Sequence[str]]) -> list[float]:
    """By each column's longest cell. A header may wrap, but not within a word."""
    needs = []
    for header, *cells in zip(*texts, strict=True):
        longest = max(map(len, [*header.split(), *cells, ""]))
        needs.append(min(longest, 45) + 4)
    return [TEXT_WIDTH_MM * need / sum(needs) for need in needs]


def _text(text: str) -> str:
    """XML cannot hold control characters."""
    return ILLEGAL_CHARACTERS_RE.sub("", text)
