"""The gate for one patient: each visit, and then the visits against each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from rectal_radiomics.cohort.gate.evidence import Inspection, VisitEvidence, evidence_of
from rectal_radiomics.cohort.gate.identity import differ, reference_column, source_of
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.gate.visit import VisitGate
from rectal_radiomics.cohort.states import drawn_state
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding, stops
from rectal_radiomics.imaging.scan import Scan

GROWTH = 1.5
"""A tumour that is this many times larger after treatment is rarer than two swapped rows."""

_LEAST_GROWTH_ML = 1.0
_ONE_IMAGE_IN_TWO_ROLES = ({"t1w", "dce"}, {"t2w", "image"}, {"t1w", "image"}, {"adc", "image"})
_CHECK_PATHS = "check the paths in the table."


def approved_scans(patient: Patient) -> dict[str, Scan]:
    """The visits whose contours may be measured."""
    return {visit: scan for visit, scan in patient.scans().items() if drawn_state(patient, visit) == "approved"}


def inspect_patient(patient: Patient, scans: Mapping[str, Scan], scope: Scope) -> Inspection:
    """Judge ``approved_scans``. What is read stays in them, so measuring afterwards reads nothing again."""
    findings = list(_unapproved(patient, scope))
    visits = []
    for visit, files in patient.visits.items():
        if visit in scans:
            gate = VisitGate(scans[visit], visit, patient.id, scope)
        elif scope.unused_too:
            gate = VisitGate(Scan(replace(files, regions={})), visit, patient.id, scope)
        else:
            continue
        gate.judge_all()
        findings.extend(gate.findings)
        visits.append(evidence_of(gate))
    findings.extend(_other_people(patient, scans, scope))
    findings.extend(_copies(visits))
    findings.extend(_visit_order(scans, visits))
    if scope.only is None and not stops(findings):
        findings.extend(_nothing_to_measure(patient, visits, scope))
    stamped = tuple(replace(finding, patient=patient.id) for finding in findings)
    return Inspection(patient.id, tuple(visits), stamped)


def failed_inspection(patient: str, error: InputError) -> Inspection:
    """For a patient whose judging or measuring ended in an error or a crash."""
    return Inspection(patient, (), (Finding.from_error(error, patient),))


def _unapproved(patient: Patient, scope: Scope) -> Iterator[Finding]:
    for visit, files in patient.visits.items():
        state = drawn_state(patient, visit)
        if state not in ("marks", "draft"):
            continue
        cause = {"marks": "The contours are only marks", "draft": "The contours are a draft"}[state]
        remedy = "finish and approve them in Slicer, or write approved in the column contour_state."
        finding = Finding("unapproved", "error", cause, remedy, visit=visit, file=next(iter(files.regions.values())))
        if visit not in scope.visits:
            finding = replace(finding, severity="warning", cause=f"{cause}, so this visit is left out")
        yield finding


def _other_people(patient: Patient, scans: Mapping[str, Scan], scope: Scope) -> Iterator[Finding]:
    first_visit, first_id = "", ""
    for visit, scan in scans.items():
        column = reference_column(scan)
        recorded, file = source_of(scan, column).patient_id, scan.files.images.get(column)
        if recorded in scope.cohort and recorded != patient.id:
            cause = f"By its header, the {column} image is that of patient {recorded}"
        elif differ(recorded, first_id):
            cause = f"The images have another patient ID than those of the {first_visit} visit"
        else:
            if recorded:
                first_visit, first_id = visit, recorded
            continue
        yield replace(doubt("other-patient", cause, _CHECK_PATHS, file=file), visit=visit)


def _copies(visits: Sequence[VisitEvidence]) -> Iterator[Finding]:
    first: dict[str, tuple[str, str]] = {}
    for each in visits:
        for item in (*each.images, *each.contours):
            visit, name = first.setdefault(item.digest, (each.visit, item.name))
            same_region = name.partition("_")[0] == item.name.partition("_")[0]
            if visit == each.visit and (same_region or {name, item.name} in _ONE_IMAGE_IN_TWO_ROLES):
                continue
            cause = f"The {item.name} is identical to the {name}"
            if visit != each.visit:
                cause += f" of the {visit} visit"
            finding = replace(doubt("duplicated", cause, _CHECK_PATHS, file=item.file), visit=each.visit)
            if item in each.images:
                yield replace(finding, sequence=item.name)
            else:
                yield replace(finding, region=item.name, place=each.tumour_centre)


def _visit_order(scans: Mapping[str, Scan], visits: Sequence[VisitEvidence]) -> Iterator[Finding]:
    """By the dates; and where they do not settle it, by the tumour's size."""
    sources = {visit: source_of(scan, reference_column(scan)) for visit, scan in scans.items()}
    for earlier, later in combinations([each for each in visits if each.visit in scans], 2):
        first, second = sources[earlier.visit], sources[later.visit]
        before, after = earlier.tumour_ml, later.tumour_ml
        if first.study_uid and first.study_uid == second.study_uid:
            cause = f"The {earlier.visit} and {later.visit} visits are one examination"
        elif second.study_date and second.study_date < first.study_date:
            cause = f"The {later.visit} visit is dated before the {earlier.visit} visit"
        elif first.study_date and first.study_date < second.study_date:
            continue
        elif earlier.visit == "pre" and before and after and after > max(GROWTH * before, before + _LEAST_GROWTH_ML):
            cause = f"The tumour grew from {before:.1f} to {after:.1f} mL"
        else:
            continue
        finding = doubt("visit-order", cause, "check that the visits are not swapped.", place=later.tumour_centre)
        yield replace(finding, visit=later.visit)


def _nothing_to_measure(patient: Patient, visits: Sequence[VisitEvidence], scope: Scope) -> Iterator[Finding]:
    extraction, visit = scope.extraction, next(iter(patient.visits))
    if not any(each.volumes_ml for each in visits):
        remedy = "add a segmentation or a tumour mask to the cohort table."
        yield Finding("missing", "error", "There is no contour", remedy, visit=visit)
    elif extraction is not None and not any(each.measurable for each in visits):
        sequences: dict[str, None] = {}
        for feature_set in extraction.sets:
            sequences |= dict.fromkeys(feature_set.sequences or ("any image",))
        has = "; ".join(f"{each.visit}: {', '.join(each.given)}" for each in visits)
        cause = (
            f"The protocol needs the {' or '.join(extraction.regions)} on {' or '.join(sequences)} at the visit "
            f"{' or '.join(extraction.visits)}, and this patient has none of those ({has})"
        )
        yield Finding("missing", "error", cause, "add one, or change the protocol.", visit=visit)
