"""The folder ``manuscript`` beside a report."""

from pathlib import Path

from rectal_radiomics.reports.manuscript.checklists import checklists, write_checklists
from rectal_radiomics.reports.manuscript.figure_files import write_figures
from rectal_radiomics.reports.manuscript.paper import SYNTHETIC, write_paper
from rectal_radiomics.reports.manuscript.table_file import write_tables
from rectal_radiomics.reports.study.parts import Report


def write_pack(report: Report, folder: Path, *, has_model_file: bool) -> None:
    """Nothing is computed here: every number is the report's own text."""
    write_figures(report.figures, folder / "figures")
    write_paper(report, folder / "figures", folder / "manuscript.docx")
    write_checklists(checklists(report, has_model_file), folder / "checklists.docx")
    heading = report.title
    if report.synthetic:
        heading += f". {SYNTHETIC}"
    write_tables(report.tables, heading, folder / "tables.xlsx")
