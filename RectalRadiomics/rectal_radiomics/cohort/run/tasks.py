"""The resumable run: each patient's result is stored as it finishes, and computed again only if its inputs change."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rectal_radiomics.cohort.patient_result import PatientResult, measure_patient, varied
from rectal_radiomics.cohort.run.input_files import content_digest, quick_stamp
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.files import safe_name, write_text
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress


@dataclass(frozen=True)
class Task:
    patient: Patient
    extraction: Extraction
    engine: str
    retest: bool = False
    """Use varied contours, as a second reading."""
    known_digest: str | None = None


@dataclass(frozen=True)
class ResultStore:
    """A file per task: a line that says what it was computed from, then a line with the result."""

    folder: Path
    method: str
    """Names the protocol, the engine and the software; results of any other are stale."""

    def _path(self, task: Task) -> Path:
        return self.folder / f"{safe_name(task.patient.id)}{'.retest' * task.retest}.jsonl"

    def inputs(self, task: Task) -> dict[str, str]:
        try:
            with self._path(task).open("rb") as file:
                inputs: dict[str, Any] = json.loads(file.readline())
                whole = zlib.crc32(file.readline().strip()) == inputs["checksum"]  # A power cut can leave half a file.
        except (OSError, ValueError, KeyError):
            return {}
        return inputs if whole and inputs["method"] == self.method else {}

    def load(self, task: Task) -> PatientResult:
        return PatientResult(**json.loads(self._path(task).read_bytes().splitlines()[1]))

    def save(self, task: Task, stamp: str, digest: str, result: PatientResult) -> None:
        body = json.dumps(vars(result))
        inputs = {"method": self.method, "stamp": stamp, "digest": digest, "checksum": zlib.crc32(body.encode())}
        write_text(self._path(task), f"{json.dumps(inputs)}\n{body}\n")


@dataclass(frozen=True)
class RunOutcome:
    failures: dict[int, InputError]
    """By the task's position."""
    computed: frozenset[int]


def run_tasks(
    tasks: Sequence[Task], store: ResultStore, jobs: int | None, scheduler: str | None, progress: Progress
) -> RunOutcome:
    """Afterwards the store holds a current result for every task that did not fail."""
    stamps = [quick_stamp(task.patient) for task in tasks]
    stored = [store.inputs(task) for task in tasks]
    stale = [index for index in range(len(tasks)) if stored[index].get("stamp") != stamps[index]]
    pending = [replace(tasks[index], known_digest=stored[index].get("digest")) for index in stale]
    failures, computed = {}, set()
    progress("Extracting features", len(tasks) - len(stale), len(tasks))
    # On a rerun, the one patient left may be the one whose file crashes its reader.
    outcomes = run_jobs(_compute, pending, jobs, scheduler, isolate=len(tasks) > 1)
    for done, (position, outcome) in enumerate(outcomes, 1):
        index = stale[position]
        if isinstance(outcome, InputError):
            failures[index] = outcome
        else:
            digest, result = outcome
            computed |= {index} if result else set()
            store.save(tasks[index], stamps[index], digest, result or store.load(tasks[index]))
        progress("Extracting features", len(tasks) - len(stale) + done, len(tasks))
    return RunOutcome(dict(sorted(failures.items())), frozenset(computed))


def _compute(task: Task) -> tuple[str, PatientResult | None]:
    """The inputs' digest, and the result unless that digest is the known one."""
    digest = content_digest(task.patient)
    if digest == task.known_digest:
        return digest, None
    scans = task.patient.scans()
    if task.retest:
        (scans,) = varied(scans, [zlib.crc32(task.patient.id.encode())])
    result = measure_patient(scans, task.extraction, task.engine)
    if not result.measurements:
        raise InputError("There is no contour; add a segmentation or a tumour mask to the cohort table.")
    if not result.features:
        raise InputError(_nothing_to_extract(task))
    return digest, result


def _nothing_to_extract(task: Task) -> str:
    extraction = task.extraction
    sequences = dict.fromkeys(name for each in extraction.sets for name in each.sequences or ("any image",))
    has = "; ".join(f"{visit}: {', '.join([*f.images, *f.regions])}" for visit, f in task.patient.visits.items())
    return (
        f"The protocol needs the {' or '.join(extraction.regions)} on {' or '.join(sequences)} at the visit "
        f"{' or '.join(extraction.visits)}, and this patient has none of those ({has}); "
        "add one, or change the protocol."
    )
