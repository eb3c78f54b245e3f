"""The rows of the tables that import writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from rectal_radiomics.dicom_import.outcome import Outcome, Sorted
from rectal_radiomics.imaging.acquisition import ACQUISITION_FIELDS, SCANNER_COLUMN

Row = Mapping[str, str]

ACQUISITION_HEADERS = ("patient", "visit", "sequence", SCANNER_COLUMN, *ACQUISITION_FIELDS)
NOT_FILES = ("patient", "visit", SCANNER_COLUMN)
_ORDER = (*NOT_FILES, "t2w", "t1w", "adc", "dwi", "dce", "dce2", "sagittal", "high_b", "segmentation")


@dataclass
class Tables:
    cohort: list[Row] = field(default_factory=list)
    undecided: list[Row] = field(default_factory=list)
    """Examinations whose visit is unclear."""
    acquisition: list[Row] = field(default_factory=list)
    """A row for each series in the other two."""


def tables_of(outcomes: Sequence[Outcome]) -> Tables:
    tables = Tables()
    for outcome in outcomes:
        for examination in outcome.examinations:
            who = {"patient": outcome.patient, "visit": examination.visit or f"? {examination.date}".strip()}
            row = who | _scanner(examination) | examination.cells
            asked = any(finding.severity == "warning" for finding in examination.findings)
            if examination.visit and (examination.cells or asked):
                tables.cohort.append(row)
            elif examination.cells:
                tables.undecided.append(row)
            for sequence, acquisition in examination.acquisitions.items():
                if sequence in examination.cells:
                    own = {"sequence": sequence, SCANNER_COLUMN: acquisition.scanner}
                    tables.acquisition.append(who | own | acquisition.cells())
    return tables


def _scanner(examination: Sorted) -> dict[str, str]:
    """That of the T2w, which comes first. A map may name the workstation that computed it."""
    for acquisition in examination.acquisitions.values():
        if acquisition.scanner:
            return {SCANNER_COLUMN: acquisition.scanner}
    return {}


def headers_for(rows: Sequence[Row]) -> list[str]:
    used = {*chain.from_iterable(rows), *NOT_FILES, "t2w", "segmentation"}
    return [column for column in _ORDER if column in used] + sorted(used - set(_ORDER))
