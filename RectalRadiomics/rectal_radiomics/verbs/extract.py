"""``extract``: a cohort's images and contours to one features table."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.clinical import passed_on
from rectal_radiomics.cohort.patient_result import PatientResult
from rectal_radiomics.cohort.record import Record, beside, protocol_stamp, read_record, software_versions, write_record
from rectal_radiomics.cohort.run.feature_writing import carried_columns, write_feature_table, write_notes
from rectal_radiomics.cohort.run.tasks import ResultStore, Task, run_tasks
from rectal_radiomics.cohort.table import Cohort, Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import check_engine
from rectal_radiomics.files import StrPath, file_sha256
from rectal_radiomics.findings import Finding, errors_by_patient, refuse_everyone
from rectal_radiomics.models.store import protocol_of
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Extracted(Result):
    """What ``extract`` wrote.

    Attributes:
        path: The features table.
        patients: The IDs of those who have a row in it.
        computed: How many of them were computed in this run; the others' stored results were still current.
        features: How many feature columns the table has.
        protocol: The protocol's name.
        kept: Where an earlier table that had been edited is kept.
    """

    path: Path
    patients: tuple[str, ...]
    computed: int
    features: int
    protocol: str
    kept: Path | None

    @property
    def frame(self) -> pd.DataFrame:
        """The features table."""
        from rectal_radiomics.tables.frames import read_frame

        return read_frame(self.path)

    @property
    def summary(self) -> str:
        written = len(self.patients)
        size = f"{counted(written, 'patient')}, {counted(self.features, 'feature')}"
        lines = [f"Wrote {self.path}: {size} (protocol {self.protocol})."]
        if self.computed < written:
            lines.append(f"Computed {self.computed}; the other {written - self.computed} had not changed.")
        if self.failed:
            lines.append(f"{counted(len(self.failed), 'patient')} failed; see {beside(self.path, 'notes.csv')}.")
        if self.kept:
            lines.append(f"The earlier table had been edited, and is kept as {self.kept}.")
        return "\n".join(lines)


def extract(
    cohort: TableSource,
    out: StrPath,
    *,
    protocol: StrPath = "standard",
    engine: str = "builtin",
    jobs: int | None = None,
    scheduler: str | None = None,
    retest: int | None = None,
    progress: Progress = silent,
) -> Extracted:
    """Write a features table, with its record and notes beside it. A rerun computes only what changed.

    Args:
        cohort: The cohort table, as a file or a DataFrame.
        out: The features table, ending in .csv or .xlsx.
        protocol: A shipped protocol's name, a protocol file, a pyradiomics parameter file or a model.
        engine: What computes the features: ``builtin`` or ``pyradiomics``.
        jobs: How many patients to compute at once; by default one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the computing.
        retest: How many patients to extract again with varied contours; by default as the protocol says.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The table's path, and the findings that stopped any patient.
    """
    table, out, chosen = read_cohort(cohort), Path(out), protocol_of(protocol)
    if out.suffix.lower() not in (".csv", ".xlsx") or out.is_dir():
        raise InputError(f"The features table cannot be written to {out}; give a file name that ends in .csv or .xlsx.")
    if out.resolve() == table.path.resolve():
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
    findings = tuple(_failure(tasks[index], error) for index, error in outcome.failures.items())
    failed = errors_by_patient(findings)
    if len(failed) == len(table.patients):
        refuse_everyone(findings)

    def results(retest: bool) -> Iterator[tuple[Patient, PatientResult]]:
        for index, task in enumerate(tasks):
            if task.retest == retest and index not in outcome.failures:
                yield task.patient, store.load(task)

    kept = _keep_if_edited(out)
    features = write_feature_table(out, partial(results, False), clinical, stamp)
    columns = passed_on(table.clinical)
    write_record(
        out, Record(protocol=chosen, engine=engine, versions=versions, sha256=file_sha256(out), columns=columns)
    )
    beside(out, "retest.csv").unlink(missing_ok=True)
    if retested:
        write_feature_table(beside(out, "retest.csv"), partial(results, True), [], stamp)
    write_notes(beside(out, "notes.csv"), findings, results(False))

    written = tuple(patient.id for patient in table.patients if patient.id not in failed)
    computed = sum(not tasks[index].retest for index in outcome.computed)
    return Extracted(out, written, computed, features, chosen.name, kept, findings=findings)


def _failure(task: Task, error: InputError) -> Finding:
    """A retest that fails does not cost the patient."""
    finding = Finding.from_error(error, task.patient.id)
    return replace(finding, severity="warning") if task.retest else finding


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
