"""A cohort's visits, each with the state of its contours, its volumes and its findings."""

import logging
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from rectal_radiomics.cohort.states import visit_reader, visit_state
from rectal_radiomics.cohort.table import Patient, cohort_from, file_columns
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import write_text
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.names import VISITS
from rectal_radiomics.tables.answered import with_answers
from rectal_radiomics.tables.identity import id_header
from rectal_radiomics.tables.site_columns import describes_acquisition
from RectalRadiomicsLib.scene.cohort.files import contoursFolder, currentTable, readTable
from RectalRadiomicsLib.scene.contours.findings import holdsBack, judged

if TYPE_CHECKING:
    from rectal_radiomics.verbs.check import ContourVolume

FILE_MISSING = "file missing"
UNFINISHED = ("not started", "marks", "draft")

Stamps = dict[tuple[str, str], int]
"""Of the files and settings of each patient's visit."""


@dataclass
class Known:
    """What has been found out about a visit. It holds only while the visit's files and settings are as they were."""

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
    lacksT2w: bool = False

    @property
    def findings(self) -> list[Finding]:
        found = self.known.findings or ()
        if self.state == "not started":  # That there are no contours is no fault, and has a column of its own.
            found = tuple(finding for finding in found if finding.sequence or finding.file)
        return [judged(finding, self.accepted) for finding in found]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if holdsBack(finding)]

    @property
    def stopped(self) -> bool:
        return self.state == FILE_MISSING or bool(self.errors)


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
        self._spreadsheetNote = self._journal.with_name("spreadsheet.txt")
        self.refresh(everything=True)
        self._readJournal()

    def refresh(self, *, everything: bool = False) -> None:
        """Follow a change to the table; with ``everything``, also to the files that it names."""
        self.table = currentTable(self.table)
        stamp = _modified([self.table])
        if stamp == self._tableStamp and not everything:
            return
        before, self.patients = self.patients, _readPatients(self.table)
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

    def stamps(self) -> Stamps:
        self.refresh(everything=True)
        return {key: entry.known.stamp for key, entry in self.entries.items()}

    def noteRun(self, began: Stamps, findings: Iterable[Finding], volumes: Iterable["ContourVolume"] = ()) -> None:
        """Take in what a command found out about every patient. A finding about no visit goes to each.

        ``began`` has the stamps from before the command. What it says of a visit that has changed since is dropped.
        """
        unchanged = {key: self.entries[key].known for key, stamp in self.stamps().items() if began.get(key) == stamp}
        for known in unchanged.values():
            known.findings = ()
        for finding in findings:
            visits = [finding.visit] if (finding.patient, finding.visit) in self.entries else VISITS
            for visit in visits:
                if (finding.patient, visit) in unchanged:
                    known = unchanged[finding.patient, visit]
                    known.findings = (*(known.findings or ()), finding)
        for volume in volumes:
            if (volume.patient, volume.visit) in unchanged:
                unchanged[volume.patient, volume.visit].volumes[volume.region] = volume.ml
        self.keep()

    def lastChange(self) -> int:
        """The latest modification time of the table, and of the files that it names."""
        self.refresh()
        paths = {self.table}
        for patient in self.patients.values():
            for files in patient.visits.values():
                paths.update(files.images.values(), files.regions.values())
        return max(_modified([path]) for path in paths)

    def changedSince(self, output: Path) -> bool:
        return self.lastChange() > _modified([output])

    def nextUnfinished(
        self, patient: str, visit: str, order: list[Entry] | None = None, besides: Collection[str] = ()
    ) -> Entry | None:
        """The first after this one, in the table's order or in that given, going round to the start.

        ``besides`` names visits of this patient that are passed over.
        """
        keys = list(self.entries)
        if order is not None:
            keys = [(entry.patient, entry.visit) for entry in order]
        start = 0
        if (patient, visit) in keys:
            start = keys.index((patient, visit)) + 1
        # The patient on screen is finished first, however the list is sorted.
        own = [key for key in keys if key[0] == patient]
        passed = {(patient, name) for name in (visit, *besides)}
        for key in (*own, *keys[start:], *keys[:start]):
            entry = self.entries.get(key)
            if entry and key not in passed and entry.state in UNFINISHED:
                return entry
        return None

    def count(self, wanted: Callable[[Entry], object]) -> int:
        return sum(bool(wanted(entry)) for entry in self.entries.values())

    @property
    def spreadsheet(self) -> Path | None:
        """The table of outcomes and clinical values that was last chosen for this cohort, if it is still there."""
        with suppress(OSError):
            path = self.table.parent / self._spreadsheetNote.read_text(encoding="utf-8")
            if path.is_file():
                return path
        return None

    @spreadsheet.setter
    def spreadsheet(self, path: Path | None) -> None:
        if path is None:
            self._spreadsheetNote.unlink(missing_ok=True)
            return
        if path.is_relative_to(self.table.parent):  # So that the folder can be moved.
            path = path.relative_to(self.table.parent)
        write_text(self._spreadsheetNote, path.as_posix())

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


def _readPatients(table: Path) -> dict[str, Patient]:
    """With their sites, and without their other clinical values, which would be most of the work after each save."""
    sheet = with_answers(readTable(table))
    files = file_columns(sheet).values()
    wanted = {*files, id_header(sheet, besides=files)}
    headers = tuple(header for header in sheet.headers if header in wanted or describes_acquisition(header))
    return {patient.id: patient for patient in cohort_from(replace(sheet, headers=headers)).patients}


def _modified(paths: Iterable[Path]) -> int:
    """0 if a file is missing."""
    try:
        return sum(path.stat().st_mtime_ns for path in paths)
    except OSError:
        return 0


def filesStamp(files: ScanFiles) -> int:
    """0 if a file is missing."""
    modified = _modified([*files.images.values(), *files.regions.values()])
    settings = repr((dict(files.labels), files.b_values, files.dce_times, files.align))
    return modified and modified + zlib.crc32(settings.encode())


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
        lacksT2w=not files.images.keys() & {"t2w", "image"},
    )
