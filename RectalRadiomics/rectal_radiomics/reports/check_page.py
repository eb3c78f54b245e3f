"""The pages of ``check``: its findings, and a contact sheet of the contours on each sequence."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.cohort.gate.checks import Inspection, shown_sequences
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import write_text
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.reports.overlay import COLOURS, scan_overlay
from rectal_radiomics.reports.pages import render_page

VISITS_PER_PAGE = 60
"""Browsers grow slow on more pictures than these hold."""

_TITLES = {
    "t2w": "T2w",
    "image": "Image",
    "t1w": "T1w",
    "adc": "ADC",
    "dwi": "DWI, highest b",
    "dce": "DCE, last phase",
}


@dataclass(frozen=True)
class Strip:
    """One visit on the contact sheet."""

    inspection: Inspection
    pictures: dict[str, str | None]
    """SVG by sequence; None where there is nothing to draw."""
    synthetic: bool


def strip_of(scan: Scan, inspection: Inspection) -> Strip:
    shown = shown_sequences(scan)
    pictures: dict[str, str | None] = dict.fromkeys(shown)
    for name, sequence in shown.items():
        with suppress(InputError):  # it is among the findings
            pictures[name] = scan_overlay(scan, sequence)
    return Strip(inspection, pictures, any(scan.image(shown[name]).synthetic for name in inspection.images))


def write_check_pages(strips: Sequence[Strip], findings: Sequence[Finding], title: str, out: Path) -> Path:
    """Write check.html, and check-2.html onward for a large cohort; return the first."""
    sheets = [strips[start : start + VISITS_PER_PAGE] for start in range(0, len(strips), VISITS_PER_PAGE)] or [[]]
    names = ["check.html", *(f"check-{number}.html" for number in range(2, len(sheets) + 1))]
    links = {
        (strip.inspection.patient, strip.inspection.visit): f"{name}#visit-{number}"
        for name, sheet in zip(names, sheets, strict=True)
        for number, strip in enumerate(sheet, start=1)
    }
    by_visit = defaultdict(list)
    for finding in findings:
        by_visit[finding.patient, finding.visit].append(finding)
    for name, sheet in zip(names, sheets, strict=True):
        page = render_page(
            "check.html",
            title=title,
            name=name,
            names=names,
            patients=len({finding.patient for finding in findings} | {strip.inspection.patient for strip in strips}),
            visits=len(strips),
            counts=Counter(finding.severity for finding in findings),
            findings=[finding for finding in findings if finding.severity != "note"],
            by_visit=by_visit,
            links=links,
            strips=sheet,
            columns={key: text for key, text in _TITLES.items() if any(key in strip.pictures for strip in strips)},
            colours={key: hue for key, hue in COLOURS.items() if any(key in s.inspection.volumes_ml for s in strips)},
            synthetic=any(strip.synthetic for strip in strips),
        )
        write_text(out / name, page)
    return out / names[0]
