"""Working through a cohort: opening a visit, saving as it goes, approving, and going on to the next."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from rectal_radiomics.names import VISITS
from RectalRadiomicsLib.scene.cohort.ahead import ReadAhead
from RectalRadiomicsLib.scene.cohort.files import currentTable
from RectalRadiomicsLib.scene.cohort.loading import showPatient
from RectalRadiomicsLib.scene.cohort.saving import isSuperseded, isUnsaved, markSaved, saveSettings, saveVisit
from RectalRadiomicsLib.scene.cohort.worklist import Entry, Stamps, Worklist
from RectalRadiomicsLib.scene.contours.findings import currentFindings, noteFindings
from RectalRadiomicsLib.scene.contours.regions import regionVolumes
from RectalRadiomicsLib.scene.nodes.frames import holder, removeImage
from RectalRadiomicsLib.scene.nodes.origin import PATIENT
from RectalRadiomicsLib.scene.nodes.segments import isBlank
from RectalRadiomicsLib.scene.nodes.volumes import Node, removeNode
from RectalRadiomicsLib.scene.state.patient import State

if TYPE_CHECKING:
    from rectal_radiomics.verbs.check import ContourVolume


class Desk:
    def __init__(self, state: State) -> None:
        self.state = state
        self.reader = ""
        """The name that saved contours carry."""
        self.worklist: Worklist | None = None
        self.order: list[Entry] | None = None
        """The worklist as the reader has sorted and filtered it."""
        self.ahead = ReadAhead()
        self.tidiesLater = False
        """Removing the last patient's nodes takes longer than adding the next one's, so a window does it when idle."""
        self._leaving: list[Node] = []
        self._passed: set[str] = set()
        """The visits of the patient on screen that the reader has gone on from, finished or not."""

    def open(self, table: Path) -> Worklist:
        """A patient of another table leaves the screen, so that a second reader never sees the first's contours."""
        self.save()
        self.worklist, self.order = Worklist(table.absolute()), None
        if self.state.cohort and not self._holdsPatient():
            self._leaving += self._tableNodes()
            self.state.clear()
        self.tidy()
        self.readAhead()
        return self.worklist

    def requireWorklist(self) -> Worklist:
        """The open one; or else that of the patient on screen, as after loading a scene."""
        if self.worklist is None and self.state.cohort:
            self.worklist = Worklist(Path(self.state.cohort))
        if self.worklist is None:
            raise InputError("No cohort is open", "open a table first.")
        return self.worklist

    def _holdsPatient(self) -> bool:
        if not (self.worklist and self.state.cohort):
            return False
        return currentTable(Path(self.state.cohort)) == currentTable(self.worklist.table)

    def save(self) -> list[str]:
        """Save the contours that have changed. Returns their visits."""
        changed = [visit for visit in self.state.visits.values() if isUnsaved(visit)]
        for visit in self.state.imaged:
            # First, so that a crash between the two cannot leave new contours under an old acceptance.
            settings = saveSettings(visit)
            if visit in changed:
                saveVisit(visit, self.reader)
            if (settings or visit in changed) and self.worklist and self._holdsPatient():
                findings = currentFindings(self.state, [visit]) or None
                self.worklist.noteVisit(self.state.patient, visit.name, regionVolumes(visit), findings)
                self.worklist.keep()
        return [visit.name for visit in changed]

    def savedTable(self) -> Path:
        """The worklist's table, with all that is on screen, for a command to read."""
        self.save()
        worklist = self.requireWorklist()
        worklist.refresh()
        return worklist.table

    def show(self, patient: str, visit: str | None = None) -> None:
        """Save the patient on screen, and put this one in their place."""
        worklist, state = self.requireWorklist(), self.state
        if visit and visit not in worklist.patient(patient).visits:
            raise InputError(f"{worklist.table.name} has no visit '{visit}' of {patient}", "give one that it lists.")
        self.save()
        onScreen = self._holdsPatient() and state.patient == patient and state.images
        if not onScreen or any(map(isSuperseded, state.imaged)):
            self._replacePatient(worklist, patient)
        if visit:
            state.shownVisit = visit

    def reload(self) -> None:
        """After contours were saved for the patient on screen, or for others, from elsewhere than the screen."""
        worklist, visit = self.requireWorklist(), self.state.shownVisit
        self.save()
        worklist.refresh()
        if self._holdsPatient():
            self._replacePatient(worklist, self.state.patient)
            self.state.shownVisit = visit

    def _replacePatient(self, worklist: Worklist, id: str) -> None:
        state, patient = self.state, worklist.patient(id)
        read = self.ahead.take(patient)
        self.tidy()  # A script may never let the window be idle.
        self._leaving += self._tableNodes()
        self._passed = set()
        showPatient(state, patient, read, worklist.table)
        if not self.tidiesLater:
            self.tidy()
        state.cohort = str(worklist.table)
        state.spreadsheet = str(worklist.spreadsheet or "")
        for visit in state.imaged:
            visit.loaded = visit.segmentation
            markSaved(visit)
            visit.savedAccepted = visit.accepted
            visit.savedTyped = visit.typedCells
            worklist.noteVisit(id, visit.name, regionVolumes(visit))
        self._takeFindings()

    def chooseSpreadsheet(self, path: Path | None) -> None:
        self.requireWorklist().spreadsheet = path
        if self._holdsPatient():
            self.state.spreadsheet = str(path or "")

    def noteRun(self, began: Stamps, findings: Iterable[Finding], volumes: Iterable["ContourVolume"] = ()) -> None:
        """List what a command found. Unfinished contours are no fault, and the list has a column for them."""
        self.save()
        faults = [finding for finding in findings if finding.kind != "unapproved"]
        self.requireWorklist().noteRun(began, faults, volumes)
        self._takeFindings()

    def _takeFindings(self) -> None:
        """Those that the worklist has of the patient on screen, so that they can be looked at and accepted."""
        if self.worklist and self._holdsPatient():
            for visit in self.state.imaged:
                entry = self.worklist.entries.get((self.state.patient, visit.name))
                if entry and not (isUnsaved(visit) or isSuperseded(visit)):
                    noteFindings(visit, entry.findings)

    def showNext(self) -> Entry | None:
        """Open the next unfinished visit, if one is left."""
        worklist = self.requireWorklist()
        self.save()
        worklist.refresh()
        patient, visit = self._place()
        self._passed.add(visit)
        entry = worklist.nextUnfinished(patient, visit, self.order, besides=self._passed)
        if entry:
            self.show(entry.patient, entry.visit)
        else:
            self._passed = set()
        return entry

    def _place(self) -> tuple[str, str]:
        if self._holdsPatient():
            return self.state.patient, self.state.shownVisit
        return "", ""

    def readAhead(self) -> None:
        """Begin to read the patient who comes after the one on screen."""
        if self.worklist is None:
            return
        entry = self.worklist.nextUnfinished(*self._place(), self.order, besides=VISITS)
        if entry:
            with suppress(InputError):  # Opening that patient says why.
                self.ahead.begin(self.worklist.patient(entry.patient))

    def _tableNodes(self) -> list[Node]:
        """What came from the table and is safe on disk. Whatever else the user has loaded or drawn stays."""
        if not self.state.cohort:
            return []
        nodes = []
        for visit in self.state.visits.values():
            images = filter(None, [*visit.images.values(), visit.sagittal, visit.highB])
            nodes += [node for node in images if holder(node).GetAttribute(PATIENT)]
            nodes += visit.imageContours.values()
            if visit.loaded and (visit.loaded is visit.segmentation or isBlank(visit.loaded)):
                nodes.append(visit.loaded)
        return nodes

    def tidy(self, most: int | None = None) -> None:
        """Remove the nodes of earlier patients, or so many of them."""
        for node in self._leaving[:most]:
            self._leaving.remove(node)
            if not self.state.scene.IsNodePresent(node):
                continue
            if node.IsA("vtkMRMLSegmentationNode"):
                removeNode(node)
            else:
                removeImage(node)
