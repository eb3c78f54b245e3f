"""Work on many patients or visits at once, each of which passes the gate first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.gate.comparisons import cohort_findings
from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.patient import approved_scans, failed_inspection, inspect_patient
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.gate.visit import judge_scan
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding, stops
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.parallel import all_results
from rectal_radiomics.progress import Progress

Made = TypeVar("Made")


@dataclass(frozen=True)
class Judged(Generic[Made]):
    """One patient after the gate and the work.

    Attributes:
        inspection: What the gate saw.
        findings: With those from comparing the patients, and with acceptance applied.
        made: What the work gave; None where it failed, or the patient's own findings stopped it.
    """

    inspection: Inspection
    findings: list[Finding]
    made: Made | None = None


def work_on_patients(
    work: Callable[..., Made],
    patients: Sequence[Patient],
    scope: Scope,
    jobs: int | None,
    stage: str,
    progress: Progress,
    *,
    options: Callable[[Patient], dict[str, Any]] = lambda _: {},
    stopped_too: bool = False,
) -> list[Judged[Made]]:
    """Judge each patient, and do the work for those who pass.

    Args:
        work: Called with a patient, their approved scans as the gate has read them, and their ``Inspection``.
        patients: All who are to be compared with each other.
        scope: What will be measured.
        jobs: How many patients to do at once; None for one on each core.
        stage: What the work is called in ``progress``.
        progress: Called with the stage, the patients done and the patients in all.
        options: Gives the further keyword arguments of ``work`` that differ between patients.
        stopped_too: Whether to do the work for those who do not pass.
    """
    one = partial(_one_patient, work=work, scope=scope, stopped_too=stopped_too)
    inputs = [(patient, options(patient)) for patient in patients]
    outcomes = all_results(one, inputs, jobs, stage, progress, isolate=any(each.may_crash for each in patients))
    judged: list[Judged[Made]] = []
    for patient, outcome in zip(patients, outcomes, strict=True):
        if isinstance(outcome, InputError):
            outcome = Judged(failed_inspection(patient.id, outcome), [])
        judged.append(outcome)
    found = cohort_findings(patients, [each.inspection for each in judged], scope)
    return [replace(each, findings=found[each.inspection.patient]) for each in judged]


def _one_patient(
    job: tuple[Patient, dict[str, Any]], work: Callable[..., Made], scope: Scope, stopped_too: bool
) -> Judged[Made]:
    patient, options = job
    scans = approved_scans(patient)
    inspection = inspect_patient(patient, scans, scope)
    if stops(apply_acceptance(inspection.findings, patient.accepted)) and not stopped_too:
        return Judged(inspection, [])
    return Judged(inspection, [], work(patient, scans, inspection, **options))


@dataclass(frozen=True)
class NamedVisit:
    """A visit that is worked on by itself, with the name of what is made of it."""

    patient: Patient
    visit: str
    name: str


def work_on_visits(
    work: Callable[[Scan, str], Sequence[Finding]],
    visits: Sequence[NamedVisit],
    jobs: int | None,
    stage: str,
    progress: Progress,
) -> tuple[list[NamedVisit], list[Finding]]:
    """The visits that were done, and the findings of all. ``work`` gets a visit's scan and name."""
    outcomes = all_results(partial(_one_visit, work=work), visits, jobs, stage, progress, isolate=True)
    done: list[NamedVisit] = []
    findings: list[Finding] = []
    for each, found in zip(visits, outcomes, strict=True):
        if isinstance(found, InputError):
            found = [Finding.from_error(found)]
        findings.extend(replace(finding, patient=each.patient.id, visit=each.visit) for finding in found)
        if not stops(found):
            done.append(each)
    return done, findings


def _one_visit(each: NamedVisit, work: Callable[[Scan, str], Sequence[Finding]]) -> list[Finding]:
    scan = Scan(each.patient.visits[each.visit])
    findings = judge_scan(scan, each.visit, accepted=each.patient.accepted.get(each.visit, ()))
    if not stops(findings):
        findings += work(scan, each.name)
    return findings
