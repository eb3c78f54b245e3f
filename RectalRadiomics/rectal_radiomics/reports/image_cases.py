"""A model applied to a cohort's images: through the gate, computing only what the model or the page needs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.gate.comparisons import cohort_findings
from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.patient import approved_scans, failed_inspection, inspect_patient
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.patient_result import (
    PatientResult,
    Staging,
    measure_patient,
    staging_columns,
    staging_of,
    varied,
)
from rectal_radiomics.cohort.run.feature_writing import described
from rectal_radiomics.cohort.table import Cohort, Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import check_engine
from rectal_radiomics.findings import stops
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.models.applicability import status_finding
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.scoring import contour_range
from rectal_radiomics.models.term_values import Row
from rectal_radiomics.names import VISITS, feature_column
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress
from rectal_radiomics.reports.cases import Case, Picture, stopped_case
from rectal_radiomics.reports.overlay import scan_overlay
from rectal_radiomics.reports.prediction_text import VISIT_TITLES

_PICTURED = {"t2w": "T2w", "image": "image", "adc": "ADC", "t1w": "T1w", "enhancement": "DCE enhancement"}


@dataclass(frozen=True)
class Options:
    """As ``predict`` documents them."""

    engine: str
    variations: int
    pictures: bool
    unproven: bool


@dataclass(frozen=True)
class _Seen:
    inspection: Inspection
    case: Case | None = None


def image_cases(cohort: Cohort, model: Model, options: Options, jobs: int | None, progress: Progress) -> list[Case]:
    scope = Scope(only=(), cohort=cohort.ids)
    if model.signatures:
        if model.extraction is None:
            cause = f"'{model.name}' was trained on features made elsewhere, so it cannot read images"
            raise InputError(cause, "give a table with those features.")
        check_engine(model.extraction, options.engine)
        scope = Scope(model.extraction, model.feature_columns, cohort.ids)
    seen: dict[str, _Seen] = {}
    progress("Predicting", 0, len(cohort.patients))
    for index, outcome in run_jobs(partial(_see, model=model, scope=scope, options=options), cohort.patients, jobs):
        patient = cohort.patients[index].id
        if isinstance(outcome, InputError):
            outcome = _Seen(failed_inspection(patient, outcome))
        seen[patient] = outcome
        progress("Predicting", len(seen), len(cohort.patients))

    cases = []
    inspections = [seen[patient.id].inspection for patient in cohort.patients]
    for patient, findings in cohort_findings(cohort.patients, inspections, scope).items():
        case = seen[patient].case
        if case is None or stops(findings):
            cases.append(stopped_case(patient, findings))
        else:
            cases.append(replace(case, gate=tuple(findings)))
    return cases


def _see(patient: Patient, model: Model, scope: Scope, options: Options) -> _Seen:
    if model.status == "demonstration":
        refusal = status_finding(model, synthetic=all(scan.synthetic for scan in patient.scans().values()))
        if refusal:
            raise InputError(refusal.cause, refusal.remedy, kind=refusal.kind)
    scans = approved_scans(patient)
    inspection = inspect_patient(patient, scans, scope)
    if stops(apply_acceptance(inspection.findings, patient.accepted)):
        return _Seen(inspection)
    return _Seen(inspection, _case(patient, scans, model, options))


def _case(patient: Patient, scans: Mapping[str, Scan], model: Model, options: Options) -> Case:
    def measured(of: Mapping[str, Scan], staging: Staging) -> PatientResult:
        return measure_patient(of, model.extraction, options.engine, model.feature_columns, staging)

    def row_of(result: PatientResult) -> Row:
        return {**described(patient, result), **result.values}

    def staging_for_model(of: Mapping[str, Scan]) -> Staging:
        if _reads_staging(model):
            return staging_of(of)
        return {}

    staging = staging_for_model(scans)
    if options.pictures and not staging:
        staging = staging_of(scans)
    result = measured(scans, staging)
    synthetic = all(scan.synthetic for scan in patient.scans().values())
    keys = list(chain.from_iterable(patient.accepted.values()))
    prediction = predict_row(model, row_of(result), synthetic=synthetic, unproven=options.unproven, accept=keys)
    case = Case(patient.id, row_of(result), prediction, synthetic, result=result, staging=staging)
    if options.variations:
        variations = [measured(each, staging_for_model(each)) for each in varied(scans, range(options.variations))]
        contours = contour_range(model, prediction, list(map(row_of, variations)), synthetic=synthetic)
        case = replace(case, variations=tuple(variations), contours=contours)
    if not options.pictures:
        return case
    lines = {visit: tuple(_staging_pictures(scans[visit], staging, visit)) for visit in staging}
    return replace(case, pictures=tuple(_pictures(model, scans)), staging_pictures=lines)


def _reads_staging(model: Model) -> bool:
    columns = set(chain.from_iterable(map(staging_columns, VISITS)))
    return any({term.name, getattr(term, "measured", None)} & columns for term in model.clinical_terms)


def _pictures(model: Model, scans: Mapping[str, Scan]) -> Iterator[Picture]:
    """Each visit's first image, and the others that the model reads."""
    used: set[tuple[str, str]] = set()
    for column in filter(None, map(feature_column, model.feature_columns)):
        sequence = column.sequence
        if sequence.startswith(("dce", "sub")):
            sequence = "enhancement"
        used.update((visit, sequence) for visit in column.visits)
    for visit, scan in scans.items():
        for position, sequence in enumerate(filter(scan.has_image, _PICTURED)):
            if position > 0 and (visit, sequence) not in used:
                continue
            with suppress(InputError):  # An image that the prediction needs has been read, and refused, before now.
                svg = scan_overlay(scan, sequence)
                if svg:
                    yield Picture(f"{VISIT_TITLES[visit]}, {_PICTURED[sequence]}", svg)


def _staging_pictures(scan: Scan, staging: Staging, visit: str) -> Iterator[Picture]:
    sequence = next(filter(scan.has_image, _PICTURED), None)
    for measurement in staging[visit]:
        if sequence and measurement.line:
            with suppress(InputError):
                svg = scan_overlay(scan, sequence, line=measurement.line)
                if svg:
                    yield Picture(measurement.label, svg)
