"""The resumable run: each patient is judged, measured and stored, and again only if their inputs change."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.patient import approved_scans, failed_inspection, inspect_patient
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.patient_result import PatientResult, measure_patient, staging_of, varied
from rectal_radiomics.cohort.run.input_files import content_digest, quick_stamp
from rectal_radiomics.cohort.run.store import Entry, ResultStore
from rectal_radiomics.cohort.second_reading import SIMULATED, dice_between
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import safe_name
from rectal_radiomics.findings import stops
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress

_STAGE = "Extracting features"


@dataclass(frozen=True)
class Task:
    """One reading of one patient.

    Attributes:
        patient: The images, and this reading's contours.
        reading: Empty for the cohort's own contours; ``SIMULATED`` to vary them; or a second reader's name.
        first: For a second reader's contours, the patient with the cohort's own.
        stored: The last run's outcome, if it still stands where the files' bytes are the same.
    """

    patient: Patient
    reading: str = ""
    first: Patient | None = None
    stored: Entry | None = None

    @property
    def name(self) -> str:
        if self.reading:
            return f"{safe_name(self.patient.id)}.{safe_name(self.reading)}"
        return safe_name(self.patient.id)

    @property
    def inputs(self) -> list[Patient]:
        return list(filter(None, (self.patient, self.first)))


@dataclass(frozen=True)
class Done:
    """A task after the run. Where its entry is ``measured``, the store holds a current result."""

    task: Task
    entry: Entry
    computed: bool = False


@dataclass(frozen=True)
class _Outcome:
    entry: Entry
    result: PatientResult | None = None


def run_tasks(
    tasks: Sequence[Task],
    scope: Scope,
    engine: str,
    store: ResultStore,
    *,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> list[Done]:
    done: dict[str, Done] = {}
    pending = []
    for task in tasks:
        stored = store.entry(task.name)
        if stored and not (stored.measured or _is_stopped(task, stored.inspection)):
            stored = None  # What stopped the patient has been accepted since.
        if stored and stored.stamp == quick_stamp(task.inputs):
            done[task.name] = Done(task, stored)
        else:
            pending.append(replace(task, stored=stored))
    progress(_STAGE, len(done), len(tasks))
    # On a rerun, the one patient left may be the one whose file crashes its reader.
    work = partial(_compute, scope=scope, engine=engine)
    isolate = len(tasks) > 1 or any(task.patient.may_crash for task in tasks)
    for index, outcome in run_jobs(work, pending, jobs, scheduler, isolate=isolate):
        task = pending[index]
        if isinstance(outcome, InputError):
            done[task.name] = Done(task, Entry("", "", failed_inspection(task.patient.id, outcome), False, {}))
        else:
            _store(task, outcome, store)
            done[task.name] = Done(task, outcome.entry, computed=outcome.result is not None)
        progress(_STAGE, len(done), len(tasks))
    return [done[task.name] for task in tasks]


def _store(task: Task, outcome: _Outcome, store: ResultStore) -> None:
    """A file that could not be read is tried again next time, since the fault may have been the disk's."""
    entry, result = outcome.entry, outcome.result
    if entry.measured:
        store.save(task.name, entry, result or store.result(task.name))
    elif all(finding.acceptable for finding in entry.inspection.findings if finding.severity == "error"):
        store.save(task.name, entry, None)


def _is_stopped(task: Task, inspection: Inspection) -> bool:
    return stops(apply_acceptance(inspection.findings, task.patient.accepted))


def _compute(task: Task, scope: Scope, engine: str) -> _Outcome:
    stamp, digest = quick_stamp(task.inputs), content_digest(task.inputs)
    if task.stored and task.stored.digest == digest and task.stored.measured:
        return _Outcome(replace(task.stored, stamp=stamp))
    scans = approved_scans(task.patient)
    inspection = inspect_patient(task.patient, scans, scope)
    if _is_stopped(task, inspection):
        return _Outcome(Entry(stamp, digest, inspection, False, {}))

    staging, dice = None, {}
    if task.first:
        dice = dice_between(approved_scans(task.first), scans)
    elif task.reading == SIMULATED:
        (scans,) = varied(scans, [zlib.crc32(task.patient.id.encode())])
    else:
        staging = staging_of(scans)
    result = measure_patient(scans, scope.extraction, engine, staging=staging)
    return _Outcome(Entry(stamp, digest, inspection, True, dice), result)
