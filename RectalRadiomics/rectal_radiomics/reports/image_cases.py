"""A model applied to a cohort's images: through the gate, computing only what the model or the page needs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.passing import work_on_patients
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


def image_cases(cohort: Cohort, model: Model, options: Options, jobs: int | None, progress: Progress) -> list[Case]:
    scope = Scope(only=(), cohort=cohort.ids)
    if model.signatures:
        if model.extraction is None:
            cause = f"'{model.name}' was trained on features made elsewhere, so it cannot read images"
            raise InputError(cause, "give a table with those features.")
        check_engine(model.extraction, options.engine)
        scope = Scope(model.extraction, model.feature_columns, cohort.ids)
    work = partial(_case, model=model, options=options)
    cases = []
    for each in work_on_patients(work, cohort.patients, scope, jobs, "Predicting", progress):
        if each.made is None or stops(each.findings):
            cases.append(stopped_case(each.inspection.patient, each.findings))
        else:
            cases.append(replace(each.made, gate=tuple(each.findings)))
    return cases


def _case(patient: Patient, scans: Mapping[str, Scan], _: Inspection, model: Model, options: Options) -> Case:
    synthetic = all(scan.synthetic for scan in {**patient.scans(), **scans}.values())
    refusal = status_finding(model, synthetic=synthetic)
    if refusal and model.status == "demonstration":
        raise InputError(refusal.cause, refusal.remedy, kind=refusal.kind)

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
