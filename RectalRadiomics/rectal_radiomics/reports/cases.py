"""A model's result for each patient, with all that the page shows: from images, or from a table of values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.cohort.patient_result import PatientResult
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row, status_obstacle
from rectal_radiomics.models.scoring import ContourRange, contour_range, measure_for, measure_variations
from rectal_radiomics.models.term_values import Row
from rectal_radiomics.names import feature_column
from rectal_radiomics.reports.overlay import scan_overlay
from rectal_radiomics.reports.prediction_text import VISIT_TITLES

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan

_PICTURED = {"t2w": "T2w", "image": "image", "adc": "ADC", "t1w": "T1w", "enhancement": "DCE enhancement"}


@dataclass(frozen=True)
class Case:
    patient: str
    row: Row
    prediction: Prediction
    synthetic: bool = False
    notes: tuple[str, ...] = ()
    pictures: tuple[tuple[str, str], ...] = ()
    """Captions with their SVG drawings."""
    result: PatientResult | None = None
    variations: tuple[PatientResult, ...] = ()
    contours: ContourRange | None = None
    error: InputError | None = None
    """Why the patient could not be measured."""

    @property
    def findings(self) -> list[Finding]:
        if self.error:
            return [Finding.from_error(self.error, self.patient)]
        return [Finding("no probability", "error", text, patient=self.patient) for text in self.prediction.obstacles]


def failed_case(patient: str, error: InputError) -> Case:
    return Case(patient, {}, Prediction((), (Finding.from_error(error),)), error=error)


def table_cases(model: Model, table: FeatureTable) -> Iterator[Case]:
    table.require_extraction(model.extraction)
    table = table.respelt(model.feature_columns)
    for index, (patient, synthetic) in enumerate(zip(table.patients, table.synthetic_rows, strict=True)):
        row = table.row(index)
        yield Case(patient, row, predict_row(model, row, synthetic=synthetic), synthetic)


def image_case(patient: Patient, model: Model, engine: str, variations: int, pictures: bool) -> Case:
    scans = patient.scans()
    synthetic = all(scan.synthetic for scan in scans.values())
    if model.status == "demonstration" and (refusal := status_obstacle(model, synthetic=synthetic)):
        raise InputError(refusal)
    result = measure_for(model, scans, engine)
    row: Row = {**patient.clinical, **result.values}
    prediction = predict_row(model, row, synthetic=synthetic)
    notes = (*result.notes, *(f"{len(columns)} features are empty: {why}" for why, columns in result.empty.items()))
    case = Case(patient.id, row, prediction, synthetic, notes, result=result)
    if variations:
        varied = measure_variations(model, scans, engine, variations)
        rows: list[Row] = [{**patient.clinical, **variation.values} for variation in varied]
        case = replace(
            case, variations=tuple(varied), contours=contour_range(model, prediction, rows, synthetic=synthetic)
        )
    return replace(case, pictures=tuple(_pictures(model, scans))) if pictures else case


def _pictures(model: Model, scans: Mapping[str, Scan]) -> Iterator[tuple[str, str]]:
    """Each visit's first image, and the others that the model reads."""
    used = {
        (visit, "enhancement" if column.sequence.startswith(("dce", "sub")) else column.sequence)
        for name in model.feature_columns
        if (column := feature_column(name))
        for visit in column.visits
    }
    for visit, scan in scans.items():
        for position, sequence in enumerate(filter(scan.has_image, _PICTURED)):
            with suppress(InputError):  # An image that the prediction needs has been read, and refused, before now.
                if (position == 0 or (visit, sequence) in used) and (picture := scan_overlay(scan, sequence)):
                    yield f"{VISIT_TITLES[visit]}, {_PICTURED[sequence]}", picture
