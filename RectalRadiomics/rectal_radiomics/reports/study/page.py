"""Putting the sections together as one self-contained page, with each figure also as a file."""

import base64
import re
from pathlib import Path

from rectal_radiomics.files import write_text
from rectal_radiomics.reports.pages import render_page
from rectal_radiomics.reports.study.parts import Figure
from rectal_radiomics.reports.study.verdicts import findings
from rectal_radiomics.training.evaluation.results import StudyResult

_KINDS = {"train": "Model development", "tune": "Local tuning", "validate": "External validation"}
_SYNTHETIC = (
    '<text x="99.5%" y="100%" dy="-3" text-anchor="end" font-family="sans-serif" font-size="8" fill="#8a5f00">'
    "Synthetic data</text>"
)
_LINKED_FIGURE = re.compile(r'<a download="([a-z-]+\.svg)"')


def write_report(result: StudyResult, out: Path) -> None:
    """Write report.html and figures/*.svg. The same result gives the same bytes."""
    from rectal_radiomics.reports.study.sections.contents import sections

    contents = sections(result)
    figures = {p.name: _exported(p, result) for section in contents for p in section.parts if isinstance(p, Figure)}
    page = render_page(
        "study.html",
        result=result,
        kind=_KINDS[result.kind],
        findings=findings(result),
        sections=contents,
        inline=lambda svg: svg[svg.index("<svg") :],
        downloads={name: base64.b64encode(svg.encode()).decode() for name, svg in figures.items()},
    )
    report = out / "report.html"
    # An earlier run's figure must not pass for this one's; files that the user put there are not ours to remove.
    for name in set(_LINKED_FIGURE.findall(report.read_text("utf-8", "replace")) if report.is_file() else ()):
        (out / "figures" / name).unlink(missing_ok=True)
    for name, svg in figures.items():
        write_text(out / "figures" / f"{name}.svg", svg)
    write_text(report, page)


def _exported(figure: Figure, result: StudyResult) -> str:
    """A figure that leaves the page takes the page's warning with it."""
    says_so = figure.name == "nomogram" and result.model.status == "demonstration"
    return figure.svg.replace("</svg>", f"{_SYNTHETIC}</svg>") if result.synthetic and not says_so else figure.svg
