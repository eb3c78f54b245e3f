"""``extract``: a cohort's images and contours to one features table."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.clinical import passed_on
from rectal_radiomics.cohort.gate.comparisons import cohort_findings
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.record import Record, beside, protocol_stamp, software_versions, write_record
from rectal_radiomics.cohort.run.feature_writing import PatientRow, carried_columns, write_feature_table, write_notes
from rectal_radiomics.cohort.run.store import ResultStore
from rectal_radiomics.cohort.run.tasks import Task, run_tasks
from rectal_radiomics.cohort.second_reading import second_readings
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import check_engine
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL
from rectal_radiomics.files import StrPath, file_sha256
from rectal_radiomics.findings import refuse_everyone, stops
from rectal_radiomics.models.store import protocol_of
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.agreement import Agreement
from rectal_radiomics.reports.finding_text import finding_lines, sheet_findings
from rectal_radiomics.tables.declaration import Declaration, understood_lines
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.verbs.extract_readings import reading_tasks, write_readings
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_SUFFIXES = (".csv", ".xlsx")


@dataclass(frozen=True)
class Extracted(Result):
    """What ``extract`` wrote.

    Attributes:
        path: The features table.
        patients: The IDs of those who have a row in it.
        computed: How many of them were computed in this run; the others' stored results were still current.
        features: How many feature columns the table has.
        protocol: The protocol's name.
        columns: How the cohort table's own columns were read.
        agreement: How far each second reader agrees with the cohort's contours.
    """

    path: Path
    patients: tuple[str, ...]
    computed: int
    features: int
    protocol: str
    columns: tuple[Declaration, ...] = ()
    agreement: tuple[Agreement, ...] = ()

    @property
    def frame(self) -> pd.DataFrame:
        """The features table."""
        from rectal_radiomics.tables.frames import read_frame

        return read_frame(self.path)

    @property
    def summary(self) -> str:
        written = len(self.patients)
        size = f"{counted(written, 'patient')}, {counted(self.features, 'feature')}"
        lines = [
            *understood_lines(self.columns, carried=True),
            f"Wrote {self.path}: {size} (protocol {self.protocol}).",
        ]
        if self.computed < written:
            lines.append(f"Computed {self.computed}; the other {written - self.computed} had not changed.")
        if self.failed:
            lines.append(f"{counted(len(self.failed), 'patient')} failed; see {beside(self.path, 'notes.csv')}.")
        lines += finding_lines(self.findings)
        lines += [agreement.sentence for agreement in self.agreement]
        return "\n".join(lines)


def extract(
    cohort: TableSource,
    out: StrPath,
    *,
    protocol: StrPath = DEFAULT_PROTOCOL,
    engine: str = "builtin",
    jobs: int | None = None,
    scheduler: str | None = None,
    retest: int | None = None,
    accept: str | Sequence[str] = (),
    id: str | None = None,
    progress: Progress = silent,
) -> Extracted:
    """Write a features table, with its record and notes beside it. A rerun computes only what changed.

    Every patient passes the gate first, as in ``check``. The tables that ``reread`` wrote beside the cohort's are
    extracted too, for each contour's Dice coefficient and each feature's ICC.

    Args:
        cohort: The cohort table, as a file or a DataFrame.
        out: The features table, ending in .csv or .xlsx.
        protocol: A shipped protocol's name, a protocol file, a pyradiomics parameter file or a model.
        engine: What computes the features: ``builtin`` or ``pyradiomics``.
        jobs: How many patients to compute at once; by default one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the computing.
        retest: How many patients to extract again with varied contours, for want of a second reader; by default as
            the protocol says.
        accept: Findings to accept besides those in the table, each as PATIENT=KEY, or as KEY for a lone patient.
        id: The patient column, where its name does not show it.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The table's path, and the findings, of which the errors stopped a patient.
    """
    table, out, chosen = read_cohort(cohort, id).accepting(accept), Path(out), protocol_of(protocol)
    _require_table_name(out, table.path)
    if retest is None:
        retest = chosen.retest_patients
    if retest < 0:
        raise InputError(f"The number of patients to retest cannot be {retest}", "give 0 or more.")
    check_engine(chosen.extraction, engine)
    clinical, versions, readings = carried_columns(table), software_versions(engine), second_readings(table)
    stamp = protocol_stamp(chosen.name, chosen.extraction)
    scope = Scope(chosen.extraction, cohort=table.ids, withholds=True)
    store = ResultStore(beside(out, "parts"), json.dumps([chosen.extraction.fingerprint, engine, versions]))

    names = [out.name, beside(out, "record.json").name, beside(out, "notes.csv").name]
    if store.has_unlisted_retest:
        names.append(beside(out, "retest.csv").name)
    inputs = [table.path, *(reading.path for reading in readings)]
    with Outputs(out.parent, f"extract {out.stem}", names=names, inputs=inputs) as outputs:
        for suffix in set(_SUFFIXES) - {out.suffix}:  # The same table in the other format shares these companions.
            outputs.retain(out.with_suffix(suffix).name)
        if not store.has_unlisted_retest and _keep_users_retest(out, outputs):
            retest = 0
        tasks = [*map(Task, table.patients), *reading_tasks(table, readings, retest)]
        done = run_tasks(tasks, scope, engine, store, jobs=jobs, scheduler=scheduler, progress=progress)
        first = done[: len(table.patients)]
        found = cohort_findings(table.patients, [each.entry.inspection for each in first], scope)
        findings = list(chain.from_iterable(found.values()))
        written = {each.task.patient.id: each for each in first if not stops(found[each.task.patient.id])}
        if not written:
            refuse_everyone(findings)

        def measured() -> Iterator[PatientRow]:
            for patient, each in written.items():
                yield PatientRow(
                    each.task.patient, store.result(each.task.name), found[patient], each.entry.inspection.visits
                )

        staged = outputs.staging / out.name
        features = write_feature_table(staged, measured, clinical, stamp)
        digest, columns = file_sha256(staged), passed_on(table.clinical)
        write_record(staged, Record(protocol=chosen, engine=engine, versions=versions, sha256=digest, columns=columns))
        second = write_readings(staged, done, written, readings, store, stamp)
        findings += second.findings
        write_notes(beside(staged, "notes.csv"), findings, measured())
        store.keep_only(task.name for task in tasks)

    return Extracted(
        path=out,
        patients=tuple(written),
        computed=sum(each.computed for each in written.values()),
        features=features,
        protocol=chosen.name,
        columns=table.declarations,
        agreement=tuple(second.agreements),
        findings=(*findings, *sheet_findings(table.clinical), *outputs.findings),
    )


def _require_table_name(out: Path, cohort: Path) -> None:
    if out.suffix.lower() not in _SUFFIXES or out.is_dir():
        raise InputError(f"The features table cannot be written to {out}", "give a name that ends in .csv or .xlsx.")
    if out.resolve() == cohort.resolve():
        raise InputError(f"{out} is the cohort table itself", "give another name, such as features.csv.")


def _keep_users_retest(out: Path, outputs: Outputs) -> bool:
    """A real second reading that someone has put beside the table is worth more than a simulated one."""
    retest = beside(out, "retest.csv")
    if not retest.exists() or outputs.untouched(retest.name):
        return False
    outputs.retain(retest.name)
    return True
