"""A report as one self-contained page, with each figure also as a file."""

import base64
from pathlib import Path

from rectal_radiomics.files import write_text
from rectal_radiomics.reports.pages import render_page
from rectal_radiomics.reports.study.figures.canvas import as_svg
from rectal_radiomics.reports.study.parts import Report


def write_page(report: Report, out: Path) -> None:
    """Write report.html and figures/*.svg. The same report gives the same bytes."""
    inline, downloads = {}, {}
    for figure in report.figures:
        svg = as_svg(figure.drawing)
        write_text(out / "figures" / f"{figure.name}.svg", svg)
        inline[figure.name] = svg[svg.index("<svg") :]
        downloads[figure.name] = base64.b64encode(svg.encode()).decode()
    write_text(out / "report.html", render_page("study.html", report=report, inline=inline, downloads=downloads))
