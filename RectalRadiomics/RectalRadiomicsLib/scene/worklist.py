"""A cohort's visits, each with the state of its contours, its volumes and its findings."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from rectal_radiomics.cohort.states import visit_reader, visit_state
from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import write_text
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.scan_files import ScanFiles
from RectalRadiomicsLib.scene.findings import judged
from RectalRadiomicsLib.scene.saving import contoursFolder, currentTable

FILE_MISSING = "file missing"
UNFINISHED = ("not started", "marks", "draft")


@dataclass
class Known:
    """What has been found out about a visit. It holds only while the visit's files are as they were."""

    stamp: int
    volumes: dict[str, float] = field(default_factory=dict)
    """Millilitres, by region."""
    findings: tuple[Finding, ...] | None = None
    """None until the visit has been checked."""


@dataclass(eq=False)
class Entry:
    """One line of the worklist."""

    patient: str
    visit: str
    state: str
    """A contour state, or FILE_MISSING."""
    reader: str
    known: Known
    accepted: tuple[str, ...]

    @property
    def findings(self) -> list[Finding]:
        found = self.known.findings or ()
        if self.state == "not started":  # That there are no contours is no fault, and has a column of its own.
            found = tuple(finding for finding in found if finding.sequence or finding.file)
        return [judged(finding, self.accepted) for finding in found]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


_JOURNAL = TypeAdapter(dict[str, Known])


class Worklist:
    """It reads the files' headers at most, so that a long table opens at once."""

    def __init__(self, table: Path) -> None:
        self.table = currentTable(table)
        self.patients: dict[str, Patient] = {}
        self.entries: dict[tuple[str, str], Entry] = {}
        self.revision = 0
        """It goes up whenever an entry changes."""
        self._tableStamp = 0
        self._journal = contoursFolder(self.table) / "worklist.json"
        self.refresh(everything=True)
        self._readJournal()

    def refresh(self, *, everything: bool = False) -> None:
        """Follow a change to the table; with ``everything``, also to the files that it names."""
        self.table = currentTable(self.table)
        stamp = _modified([self.table])
        if stamp == self._tableStamp and not everything:
            return
        before, self.patients = self.patients, {patient.id: patient for patient in read_cohort(self.table).patients}
        earlier, self.entries = self.entries, {}
        for patient in self.patients.values():
            for visit in patient.visits:
                entry = earlier.get((patient.id, visit))
                if everything or entry is None or _cells(patient, visit) != _cells(before[patient.id], visit):
                    entry = _entry(patient, visit, entry)
                self.entries[patient.id, visit] = entry
        self._tableStamp = stamp
        self.revision += 1

    def patient(self, id: str) -> Patient:
        self.refresh()
        if id not in self.patients:
            raise InputError(f"{self.table.name} has no patient '{id}'", "give an ID from its patient column.")
        return self.patients[id]

    def noteVisit(
        self, patient: str, visit: str, volumes: dict[str, float], findings: Iterable[Finding] | None = None
    ) -> None:
        """Take in what the scene knows of a visit that has just been opened or saved."""
        self.refresh()
        earlier = self.entries[patient, visit]
        entry = self.entries[patient, visit] = _entry(self.patients[patient], visit, earlier)
        entry.known.volumes = volumes
        if findings is not None:
            entry.known.findings = tuple(findings)
        self.revision += 1

    def noteRun(self, findings: Iterable[Finding]) -> None:
        """Take in the findings of a command that looked at every patient. One about no visit goes to each."""
        self.refresh(everything=True)
        for entry in self.entries.values():
            entry.known.findings = ()
        for finding in findings:
            patient = self.patients.get(finding.patient)
            if patient is None:
                continue
            for visit in patient.visits.keys() & {finding.visit} or patient.visits:
                known = self.entries[patient.id, visit].known
                known.findings = (*(known.findings or ()), finding)

    def noteVolume(self, patient: str, visit: str, region: str, millilitres: float) -> None:
        if (patient, visit) in self.entries:
            self.entries[patient, visit].known.volumes[region] = millilitres

    def nextUnfinished(self, patient: str, visit: str, order: list[Entry] | None = None) -> Entry | None:
        """The first after this one, in the table's order or in that given, going round to the start."""
        keys = list(self.entries)
        if order is not None:
            keys = [(entry.patient, entry.visit) for entry in order]
        start = 0
        if (patient, visit) in keys:
            start = keys.index((patient, visit)) + 1
        # The patient on screen is finished first, however the list is sorted.
        own = [key for key in keys if key[0] == patient]
        for key in (*own, *keys[start:], *keys[:start]):
            entry = self.entries.get(key)
            if entry and key != (patient, visit) and entry.state in UNFINISHED:
                return entry
        return None

    def count(self, wanted: Callable[[Entry], object]) -> int:
        return sum(bool(wanted(entry)) for entry in self.entries.values())

    def keep(self) -> None:
        """Write down the volumes and findings, which take long to find out again."""
        known = {}
        for entry in self.entries.values():
            if entry.known.volumes or entry.known.findings is not None:
                known[f"{entry.visit} {entry.patient}"] = entry.known
        try:
            write_text(self._journal, _JOURNAL.dump_json(known, exclude_defaults=True).decode())
        except OSError as error:  # A cohort in a read-only folder can still be looked at.
            logging.info("RectalRadiomics could not keep the worklist: %s", error)

    def _readJournal(self) -> None:
        try:
            journal = _JOURNAL.validate_json(self._journal.read_bytes())
        except (OSError, ValidationError):  # Check finds it all again.
            return
        for entry in self.entries.values():
            known = journal.get(f"{entry.visit} {entry.patient}")
            if known and known.stamp == entry.known.stamp:
                entry.known = known


def _modified(paths: Iterable[Path]) -> int:
    """0 if a file is missing."""
    try:
        return sum(path.stat().st_mtime_ns for path in paths)
    except OSError:
        return 0


def filesStamp(files: ScanFiles) -> int:
    return _modified([*files.images.values(), *files.regions.values()])


def _cells(patient: Patient, visit: str) -> object:
    return patient.visits[visit], patient.states.get(visit), patient.readers.get(visit), patient.accepted


def _entry(patient: Patient, visit: str, earlier: Entry | None) -> Entry:
    files = patient.visits[visit]
    known = Known(filesStamp(files))
    if earlier and earlier.known.stamp == known.stamp:
        known = earlier.known
    if not files.images or not known.stamp:
        return Entry(patient.id, visit, FILE_MISSING, "", known, ())
    return Entry(
        patient.id,
        visit,
        visit_state(patient, visit),
        visit_reader(patient, visit),
        known,
        patient.accepted.get(visit, ()),
    )
