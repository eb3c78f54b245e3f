"""Laying patients' results out as a features table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from rectal_radiomics.cohort.feature_table import BOOKKEEPING, INPUTS, PROTOCOL, SYNTHETIC
from rectal_radiomics.cohort.patient_result import PatientResult
from rectal_radiomics.cohort.table import Cohort, Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from rectal_radiomics.names import (
    CHANGES,
    FEATURE_REGIONS,
    REGIONS,
    VISITS,
    feature_column,
    length_column,
    reduction_column,
    volume_column,
)
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.tables.values import header_key

_MEASUREMENTS = [
    column
    for visit in VISITS
    for column in (*(volume_column(visit, region) for region in REGIONS), length_column(visit), reduction_column(visit))
]
_VISIT_ORDER = (*VISITS, *CHANGES)


def carried_columns(cohort: Cohort) -> list[str]:
    """The cohort's own columns that go into the features table."""
    for name in cohort.clinical_columns:
        if feature_column(name) or name in _MEASUREMENTS:
            raise InputError(
                f"The column '{name}' in {cohort.path} has the name of a computed one; rename or remove it."
            )
    return [name for name in cohort.clinical_columns if header_key(name) not in BOOKKEEPING]


def write_feature_table(
    path: Path, results: Callable[[], Iterable[tuple[Patient, PatientResult]]], clinical: list[str], stamp: str
) -> int:
    """Goes through the results twice, so as never to hold them all. Returns the number of features."""
    seen: dict[str, object] = {}
    for _, result in results():
        seen |= result.values
    parsed = {name: column for name in seen if (column := feature_column(name))}
    features = sorted(
        parsed,
        key=lambda n: (
            _VISIT_ORDER.index(parsed[n].visit),
            FEATURE_REGIONS.index(parsed[n].region),
            parsed[n].sequence,
        ),
    )
    blocks = {name: column.block for name, column in parsed.items()}

    def rows() -> Iterator[dict[str, object]]:
        for patient, result in results():
            inputs = " ".join(sorted({blocks[name] for name in result.features}))
            bookkeeping = {SYNTHETIC: "yes" if result.synthetic else "no", PROTOCOL: stamp, INPUTS: inputs}
            yield {**patient.clinical, **result.values, **bookkeeping, "patient": patient.id}

    write_sheet(path, ["patient", *clinical, *(n for n in _MEASUREMENTS if n in seen), *BOOKKEEPING, *features], rows())
    return len(features)


def write_notes(path: Path, failures: Iterable[Finding], results: Iterable[tuple[Patient, PatientResult]]) -> None:
    kinds = {"error": "failed", "warning": "no retest"}
    failed = ({"patient": each.patient, "kind": kinds[each.severity], "note": each.message} for each in failures)
    notes = (row for patient, result in results for row in _note_rows(patient, result))
    write_sheet(path, ["patient", "kind", "cells", "columns", "note"], chain[Mapping[str, object]](failed, notes))


def _note_rows(patient: Patient, result: PatientResult) -> Iterator[dict[str, object]]:
    """Why each empty cell is empty, and what else is worth knowing about a patient's row."""
    for reason, columns in result.empty.items():
        blocks = dict.fromkeys(column.block for name in columns if (column := feature_column(name)))
        where = " ".join(columns if len(columns) <= 12 else blocks)
        yield {"patient": patient.id, "kind": "empty", "cells": len(columns), "columns": where, "note": reason}
    for note in result.notes:
        yield {"patient": patient.id, "kind": "note", "note": note}
