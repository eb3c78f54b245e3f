"""predictions.csv, and the tables of what was computed for it."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from rectal_radiomics.cohort.feature_table import SYNTHETIC
from rectal_radiomics.cohort.gate.acceptance import ACCEPTED
from rectal_radiomics.cohort.record import beside, protocol_stamp
from rectal_radiomics.cohort.run.feature_writing import (
    PatientRow,
    carried_columns,
    write_feature_table,
    write_notes,
    yes_or_no,
)
from rectal_radiomics.cohort.table import Cohort
from rectal_radiomics.models.model import Model
from rectal_radiomics.reports.cases import Case
from rectal_radiomics.tables.sheet import write_sheet


def write_predictions(path: Path, model: Model, cases: Sequence[Case], pages: dict[str, str]) -> None:
    """``pages`` has each patient's page, relative to the table."""
    rows = [_row(model, case, pages.get(case.patient)) for case in cases]
    write_sheet(path, list(rows[0]), rows)


def _row(model: Model, case: Case, page: str | None) -> dict[str, object]:
    prediction = case.prediction
    row: dict[str, object] = {"patient": case.patient}
    row |= _estimate(prediction.probability, prediction.interval)
    row["risk_group"] = prediction.group
    for name in ("lowest", "highest", "group_changes"):
        row[f"contours_{name}"] = getattr(case.contours, name, None)
    for hazard in model.hazards_shown:
        row |= _estimate(None, None, hazard.years)
    for horizon in prediction.horizons:
        row |= _estimate(horizon.probability, horizon.interval, horizon.years)

    synthetic = None
    if case.row:
        synthetic = yes_or_no(case.synthetic)
    worth_telling = [finding for finding in case.gate if finding.severity == "warning" or finding.accepted]
    notes = [*prediction.obstacles, *prediction.notes, *(finding.message for finding in worth_telling)]
    last = {
        "model": model.name,
        "model_status": model.status,
        "model_moment": model.moment,
        SYNTHETIC: synthetic,
        ACCEPTED: case.accepted,
        "note": " ".join(notes),
        "page": page,
    }
    values = {value.term.name: value.value for value in prediction.terms}
    row |= {term.name: values.get(term.name) for term in model.terms if term.name not in row}
    return row | last


def _estimate(probability: float | None, interval: tuple[float, float] | None, years: float = 0) -> dict[str, object]:
    suffix = ""
    if years:
        suffix = f"_{years:g}y"
    lower, upper = interval or (None, None)
    return {f"probability{suffix}": probability, f"lower_95{suffix}": lower, f"upper_95{suffix}": upper}


def write_computed(path: Path, cohort: Cohort, model: Model, cases: Sequence[Case]) -> None:
    """Beside the predictions at ``path``: the features, the notes on them, and any variations."""
    stamp = ""
    if model.extraction:
        stamp = protocol_stamp(model.protocol or model.name, model.extraction)
    drawn: list[PatientRow] = []
    varied: list[PatientRow] = []
    for patient, case in zip(cohort.patients, cases, strict=True):
        if case.result:
            drawn.append(PatientRow(patient, case.result, case.gate))
        varied.extend(PatientRow(patient, result, case.gate) for result in case.variations)
    clinical = carried_columns(cohort)
    write_feature_table(beside(path, "features.csv"), lambda: drawn, clinical, stamp)
    write_notes(beside(path, "notes.csv"), chain.from_iterable(case.gate for case in cases), drawn)
    if varied:
        write_feature_table(beside(path, "variations.csv"), lambda: varied, clinical, stamp)
