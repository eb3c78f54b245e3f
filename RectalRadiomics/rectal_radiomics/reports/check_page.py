"""The pages of ``check``: its findings, and a contact sheet of the contours on each sequence."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.cohort.gate.contents import shown_sequences
from rectal_radiomics.cohort.gate.evidence import Inspection, VisitEvidence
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
_MOST_PLACES = 3


@dataclass(frozen=True)
class Strip:
    """One visit on the contact sheet.

    Attributes:
        patient: The patient's ID.
        evidence: What the gate saw.
        pictures: SVG by image; empty where it has no contour, and None where it cannot be read.
        places: SVG of the slice at which a finding is, by the finding's key.
        synthetic: Whether its images are.
    """

    patient: str
    evidence: VisitEvidence
    pictures: dict[str, str | None]
    places: dict[str, str]
    synthetic: bool


def strips_of(scans: Mapping[str, Scan], inspection: Inspection) -> tuple[Strip, ...]:
    return tuple(_strip(scans[evidence.visit], evidence, inspection) for evidence in inspection.visits)


def _strip(scan: Scan, evidence: VisitEvidence, inspection: Inspection) -> Strip:
    shown: dict[str, str] = {}
    with suppress(InputError):  # Whatever cannot be read here is among the findings.
        shown = shown_sequences(scan)
    pictures: dict[str, str | None] = dict.fromkeys(shown)
    synthetic = False
    for name, sequence in shown.items():
        with suppress(InputError):
            synthetic |= scan.image(sequence).synthetic
            pictures[name] = ""
            pictures[name] = scan_overlay(scan, sequence) or ""
    places = {}
    placed = [finding for finding in inspection.findings if finding.place and finding.visit == evidence.visit]
    for finding in placed[:_MOST_PLACES]:
        with suppress(InputError):
            sequence = shown.get(finding.sequence) or next(iter(shown.values()), "t2w")
            places[finding.key] = scan_overlay(scan, sequence, ring=finding.place) or ""
    return Strip(inspection.patient, evidence, pictures, places, synthetic)


def write_check_pages(
    strips: Sequence[Strip], findings: Sequence[Finding], title: str, patients: int, out: Path
) -> Path:
    """Write check.html, and check-2.html onward for a large cohort; return the first."""
    sheets = {"check.html": strips[:VISITS_PER_PAGE]}
    for start in range(VISITS_PER_PAGE, len(strips), VISITS_PER_PAGE):
        sheets[f"check-{len(sheets) + 1}.html"] = strips[start : start + VISITS_PER_PAGE]
    links = {}
    images: set[str] = set()
    regions: set[str] = set()
    for name, sheet in sheets.items():
        for number, strip in enumerate(sheet, start=1):
            links[strip.patient, strip.evidence.visit] = f"{name}#visit-{number}"
            images.update(strip.pictures)
            regions.update(dict(strip.evidence.volumes_ml))
    by_visit = defaultdict(list)
    for finding in findings:
        by_visit[finding.patient, finding.visit].append(finding)
    for name, sheet in sheets.items():
        page = render_page(
            "check.html",
            title=title,
            name=name,
            names=list(sheets),
            patients=patients,
            visits=len(strips),
            counts=Counter(finding.severity for finding in findings),
            findings=[finding for finding in findings if finding.severity != "note" or finding.accepted],
            by_visit=by_visit,
            links=links,
            strips=sheet,
            columns={image: text for image, text in _TITLES.items() if image in images},
            colours={region: colour for region, colour in COLOURS.items() if region in regions},
            synthetic=any(strip.synthetic for strip in strips),
        )
        write_text(out / name, page)
    return out / "check.html"
