"""The second readings of an ``extract`` run: a reader's own contours where there are any, or else varied ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.record import beside
from rectal_radiomics.cohort.run.feature_writing import PatientRow, write_feature_table
from rectal_radiomics.cohort.run.store import ResultStore
from rectal_radiomics.cohort.run.tasks import Done, Task
from rectal_radiomics.cohort.second_reading import FEWEST_PATIENTS, SIMULATED, SecondReading, seeded_subset
from rectal_radiomics.cohort.table import Cohort
from rectal_radiomics.findings import Finding
from rectal_radiomics.reports.agreement import Agreement, Pair, agreement_of, write_dice, write_iccs


@dataclass(frozen=True)
class Readings:
    """What came of the second readings."""

    agreements: list[Agreement] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def reading_tasks(cohort: Cohort, readings: Sequence[SecondReading], simulated: int) -> list[Task]:
    own = {patient.id: patient for patient in cohort.patients}
    tasks: list[Task] = []
    for reading in readings:
        tasks.extend(Task(patient, reading.reader, own[patient.id]) for patient in reading.finished)
    if all(len(reading.finished) < FEWEST_PATIENTS for reading in readings):
        tasks.extend(Task(patient, SIMULATED) for patient in seeded_subset(cohort.patients, simulated))
    return tasks


def write_readings(
    table: Path,
    done: Sequence[Done],
    written: Mapping[str, Done],
    readings: Sequence[SecondReading],
    store: ResultStore,
    stamp: str,
) -> Readings:
    """Write the retest tables, Dice and ICCs beside the features table, for the patients who are ``written`` in it."""
    outcome = Readings()
    usable: dict[str, list[Done]] = {reading.reader: [] for reading in readings} | {SIMULATED: []}
    for each in done:
        if each.task.reading and each.task.patient.id in written:
            obstacles = list(_obstacles(each))
            outcome.findings.extend(obstacles)
            if not obstacles:
                usable[each.task.reading].append(each)

    pairs = {}
    for reading in readings:
        pairs[reading.reader] = [_pair(written[each.task.patient.id], each, store) for each in usable[reading.reader]]
        outcome.agreements.append(agreement_of(reading.reader, pairs[reading.reader], reading.waiting))
    if any(pairs.values()):
        write_dice(beside(table, "dice.csv"), pairs)
    if any(agreement.icc for agreement in outcome.agreements):
        write_iccs(beside(table, "icc.csv"), outcome.agreements)

    retested = [reader for reader in pairs if len(usable[reader]) >= FEWEST_PATIENTS]
    if usable[SIMULATED]:
        retested.append(SIMULATED)
    for number, reader in enumerate(retested, 1):
        name = "retest.csv"
        if number > 1:
            name = f"retest-{number}.csv"
        write_feature_table(beside(table, name), partial(_measured, usable[reader], store), [], stamp, reader)
    return outcome


def _obstacles(done: Done) -> Iterator[Finding]:
    """Why a second reading is left out. That does not cost the patient."""
    patient, whose = done.task.patient, f"In the reading by {done.task.reading}"
    if done.task.reading == SIMULATED:
        whose = "With varied contours"
    for finding in apply_acceptance(done.entry.inspection.findings, patient.accepted):
        if finding.severity == "error":
            yield Finding(
                "no retest", "warning", f"{whose}: {finding.message}", patient=patient.id, visit=finding.visit
            )
    copied = done.entry.dice.get("pre_tumour") == 1 and set(done.entry.dice.values()) == {1}
    if copied:
        cause = f"{whose} the contours are copies of the first reading, and would inflate every ICC"
        yield Finding("no retest", "warning", cause, "have them drawn afresh.", patient=patient.id)


def _pair(first: Done, second: Done, store: ResultStore) -> Pair:
    features = store.result(first.task.name).features, store.result(second.task.name).features
    return Pair(first.task.patient.id, *features, second.entry.dice)


def _measured(done: Sequence[Done], store: ResultStore) -> Iterator[PatientRow]:
    for each in done:
        findings = apply_acceptance(each.entry.inspection.findings, each.task.patient.accepted)
        yield PatientRow(replace(each.task.patient, clinical={}), store.result(each.task.name), findings)
