"""``extract``: a cohort's images and contours to one features table."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from rectal_radiomics.cohort.feature_writing import carried_columns, write_feature_table, write_notes
from rectal_radiomics.cohort.patient_result import PatientResult
from rectal_radiomics.cohort.record import Record, beside, protocol_stamp, read_record, software_versions, write_record
from rectal_radiomics.cohort.run import ResultStore, Task, run_tasks
from rectal_radiomics.cohort.table import Cohort, Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import check_engine
from rectal_radiomics.files import StrPath, file_sha256
from rectal_radiomics.models.store import protocol_of
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.wording import counted, patient_problem, refuse_all


@dataclass(frozen=True)
class Extracted:
    summary: str
    problems: tuple[str, ...]
    path: Path
    computed: int
    """How many patients were computed in this run; the others' stored results were still current."""


def extract(
    cohort: StrPath,
    out: StrPath,
    *,
    protocol: StrPath = "standard",
    engine: str = "builtin",
    jobs: int | None = None,
    scheduler: str | None = None,
    retest: int | None = None,
    progress: Progress = silent,
) -> Extracted:
    """Write a features table (CSV or xlsx), with its record and notes beside it. A rerun computes only what changed."""
    table, out, chosen = read_cohort(cohort), Path(out), protocol_of(protocol)
    if out.suffix.lower() not in (".csv", ".xlsx") or out.is_dir():
        raise InputError(f"The features table cannot be written to {out}; give a file name that ends in .csv or .xlsx.")
    if out.exists() and out.samefile(table.path):
        raise InputError(f"{out} is the cohort table itself; give another name, such as features.csv.")
    check_engine(chosen.extraction, engine)
    clinical, versions = carried_columns(table), software_versions(engine)
    stamp = protocol_stamp(chosen.name, chosen.extraction)
    store = ResultStore(beside(out, "parts"), json.dumps([chosen.extraction.fingerprint, engine, versions]))
    store.folder.mkdir(parents=True, exist_ok=True)
    tasks = [Task(patient, chosen.extraction, engine) for patient in table.patients]
    retested = _retest_sample(table, chosen.retest_patients if retest is None else retest)
    tasks += [Task(patient, chosen.extraction, engine, retest=True) for patient in retested]

    outcome = run_tasks(tasks, store, jobs, scheduler, progress)
    failed = {tasks[index].patient.id: error for index, error in outcome.failures.items() if not tasks[index].retest}
    problems = tuple(patient_problem(patient, error) for patient, error in failed.items())
    if len(failed) == len(table.patients):
        refuse_all(failed)

    def results(retest: bool) -> Iterator[tuple[Patient, PatientResult]]:
        for index, task in enumerate(tasks):
            if task.retest == retest and index not in outcome.failures:
                yield task.patient, store.load(task)

    kept = _keep_if_edited(out)
    features = write_feature_table(out, partial(results, False), clinical, stamp)
    write_record(out, Record(protocol=chosen, engine=engine, versions=versions, sha256=file_sha256(out)))
    beside(out, "retest.csv").unlink(missing_ok=True)
    if retested:
        write_feature_table(beside(out, "retest.csv"), partial(results, True), [], stamp)
    failures = (
        (tasks[index].patient.id, "no retest" if tasks[index].retest else "failed", error)
        for index, error in outcome.failures.items()
    )
    write_notes(beside(out, "notes.csv"), failures, results(False))

    written, computed = len(table.patients) - len(failed), sum(not tasks[index].retest for index in outcome.computed)
    lines = [f"Wrote {out}: {counted(written, 'patient')}, {counted(features, 'feature')} (protocol {chosen.name})."]
    lines += [f"Computed {computed}; the other {written - computed} had not changed."] * (computed < written)
    lines += [f"{counted(len(failed), 'patient')} failed; see {beside(out, 'notes.csv')}."] * bool(failed)
    lines += [f"The earlier table had been edited, and is kept as {kept}."] * bool(kept)
    return Extracted("\n".join(lines), problems, out, computed)


def _retest_sample(cohort: Cohort, size: int) -> list[Patient]:
    """As good as random, and mostly the same patients when the cohort grows."""
    if size < 0:
        raise InputError(f"The number of patients to retest cannot be {size}; give 0 or more.")
    return sorted(cohort.patients, key=lambda patient: hashlib.sha256(patient.id.encode()).digest())[:size]


def _keep_if_edited(table: Path) -> Path | None:
    """People type outcomes into the features table, and a rerun must not cost them that work."""
    if not table.exists() or ((record := read_record(table)) and record.sha256 == file_sha256(table)):
        return None
    names = (beside(table, f"edited-{number}{table.suffix}") for number in count(1))
    return Path(shutil.copy2(table, next(name for name in names if not name.exists())))
