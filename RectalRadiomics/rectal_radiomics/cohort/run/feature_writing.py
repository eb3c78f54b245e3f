"""Laying patients' results out as a features table, with its notes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.cohort.feature_table import BOOKKEEPING, IMAGE_DIGESTS, INPUTS, PROTOCOL, SYNTHETIC
from rectal_radiomics.cohort.gate.acceptance import ACCEPTED, accepted_text
from rectal_radiomics.cohort.gate.evidence import VisitEvidence
from rectal_radiomics.cohort.patient_result import PatientResult, measurement_columns
from rectal_radiomics.cohort.table import Cohort, Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.names import CHANGES, FEATURE_REGIONS, VISITS, FeatureColumn, feature_column
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.tables.site_columns import site_kind
from rectal_radiomics.tables.values import header_key

READING = "reading"

_VISIT_ORDER = (*VISITS, *CHANGES)
_NOTE_COLUMNS = ("patient", "kind", "cells", "columns", "note")
_MOST_COLUMNS_NAMED = 12


@dataclass(frozen=True)
class PatientRow:
    """A patient who passed the gate, with what was measured, what was found and what the gate saw."""

    patient: Patient
    result: PatientResult
    findings: Sequence[Finding] = ()
    visits: Sequence[VisitEvidence] = ()


def described(patient: Patient, result: PatientResult) -> dict[str, str]:
    """The clinical values and the acquisition. What the table says of the scanner counts before the headers."""
    cells = dict(patient.clinical)
    scanner_named = any(text and site_kind(name) == SCANNER_COLUMN for name, text in cells.items())
    for name, text in result.acquisition.items():
        if not (scanner_named and site_kind(name)):
            cells[name] = cells.get(name) or text
    return cells


def carried_columns(cohort: Cohort) -> list[str]:
    """The cohort's own columns that go into the features table."""
    computed = set(measurement_columns())
    for name in cohort.clinical_columns:
        if feature_column(name) or name in computed:
            raise InputError(f"The column '{name}' in {cohort.path} has the name of a computed one", "rename it.")
    return [name for name in cohort.clinical_columns if header_key(name) not in BOOKKEEPING]


def write_feature_table(
    path: Path, patients: Callable[[], Iterable[PatientRow]], clinical: Sequence[str], stamp: str, reading: str = ""
) -> int:
    """Goes through the patients twice, so as never to hold them all. Returns the number of features."""
    computed: dict[str, object] = {}
    acquisition: dict[str, object] = {}
    bookkeeping = {SYNTHETIC, PROTOCOL, INPUTS, ACCEPTED}
    for each in map(_without_withheld, patients()):
        if each.visits:
            bookkeeping.add(IMAGE_DIGESTS)
        computed |= each.result.values
        acquisition |= {
            name: text
            for name, text in described(each.patient, each.result).items()
            if name not in each.patient.clinical
        }
    features: dict[str, FeatureColumn] = {}
    for name in computed:
        column = feature_column(name)
        if column:
            features[name] = column
    blocks = {name: column.block for name, column in features.items()}

    def rows() -> Iterator[dict[str, object]]:
        for each in map(_without_withheld, patients()):
            yield {
                **described(each.patient, each.result),
                **each.result.values,
                "patient": each.patient.id,
                SYNTHETIC: yes_or_no(each.result.synthetic),
                PROTOCOL: stamp,
                INPUTS: " ".join(sorted({blocks[name] for name in each.result.features})),
                IMAGE_DIGESTS: " ".join(_image_digests(each.visits)),
                ACCEPTED: accepted_text(each.findings),
                READING: reading,
            }

    headers = ["patient", *clinical, *filter(computed.__contains__, measurement_columns())]
    headers += [*filter(bookkeeping.__contains__, BOOKKEEPING), *sorted(acquisition, key=_acquisition_order)]
    if reading:
        headers.append(READING)
    write_sheet(path, [*headers, *sorted(features, key=lambda name: _block_order(features[name]))], rows())
    return len(features)


def _without_withheld(row: PatientRow) -> PatientRow:
    """As if the image were absent, so that no model imputes its features."""
    withheld = {(each.visit, family(each.sequence)) for each in row.findings if each.withholds and not each.accepted}
    if not withheld:
        return row
    features = {}
    for name, value in row.result.features.items():
        column = feature_column(name)
        if column and withheld.isdisjoint((visit, family(column.sequence)) for visit in column.visits):
            features[name] = value
    return replace(row, result=replace(row.result, features=features))


def _image_digests(visits: Sequence[VisitEvidence]) -> Iterator[str]:
    """Each after a letter, so that no spreadsheet takes it for a number."""
    for visit in visits:
        yield from (f"i{image.digest}" for image in visit.images)


def yes_or_no(answer: bool) -> str:
    return ("no", "yes")[answer]


def _acquisition_order(name: str) -> int:
    return (SCANNER_COLUMN, *VISITS).index(name.partition("_")[0])


def _block_order(column: FeatureColumn) -> tuple[object, ...]:
    return _VISIT_ORDER.index(column.visit), FEATURE_REGIONS.index(column.region), column.sequence


def write_notes(path: Path, findings: Iterable[Finding], patients: Iterable[PatientRow]) -> None:
    """Why a patient has no row and why a cell is empty, what was accepted, and what else is worth knowing."""

    def rows() -> Iterator[Mapping[str, object]]:
        for finding in findings:
            kind = _note_kind(finding)
            if kind:
                note = ": ".join(filter(None, (finding.visit, finding.message)))
                yield {"patient": finding.patient, "kind": kind, "note": note}
        for each in patients:
            yield from _result_notes(each.patient.id, each.result)

    write_sheet(path, _NOTE_COLUMNS, rows())


def _note_kind(finding: Finding) -> str:
    if finding.accepted:
        return "accepted"
    if finding.kind == "no retest":
        return finding.kind
    return {"error": "failed", "warning": "warning", "note": ""}[finding.severity]


def _result_notes(patient: str, result: PatientResult) -> Iterator[dict[str, object]]:
    for reason, columns in result.empty.items():
        named = columns
        if len(columns) > _MOST_COLUMNS_NAMED:
            named = list(dict.fromkeys(column.block for column in map(feature_column, columns) if column))
        yield {"patient": patient, "kind": "empty", "cells": len(columns), "columns": " ".join(named), "note": reason}
    for note in result.notes:
        yield {"patient": patient, "kind": "note", "note": note}
