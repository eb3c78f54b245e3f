"""Many patients: importing them, the worklist, and extracting their features."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.findings import Refusal, errors_by_patient
from rectal_radiomics.wording import counted, listed
from RectalRadiomicsLib.gui.cohort.secondReader import SecondReaderBox
from RectalRadiomicsLib.gui.cohort.worklistView import WorklistView
from RectalRadiomicsLib.gui.common.choices import TABLES, ExtractionForm
from RectalRadiomicsLib.gui.common.findingText import findingText
from RectalRadiomicsLib.gui.common.networkForm import NetworkForm
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.dialogs import askFile, askFolder
from RectalRadiomicsLib.gui.widgets import (
    Form,
    Widget,
    button,
    checkBox,
    column,
    folded,
    label,
    lineEdit,
    row,
    setting,
    store,
    tip,
)
from RectalRadiomicsLib.scene.assistance.drafting import Network
from RectalRadiomicsLib.scene.cohort.drafts import draftingCohort
from RectalRadiomicsLib.scene.cohort.files import featuresFile, firstReading
from RectalRadiomicsLib.scene.cohort.worklist import UNFINISHED, Entry
from RectalRadiomicsLib.scene.prediction.clinical import chosenModel
from RectalRadiomicsLib.scene.work.jobs import Steps, command, modelFile

if TYPE_CHECKING:
    from rectal_radiomics.verbs.check import ContourVolume

_NAMED = 4
"""Patients in a line of the panel."""


class CohortPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.logic, self.desk = session, session.logic, session.logic.desk
        self.runner = Runner(session, "cohort")
        self._page: Path | None = None
        guarded = self.runner.guarded
        self.view = WorklistView(self.desk, guarded(self._openEntry))
        self._about = label(name="cohortAbout")
        self._reader = tip(lineEdit("reader", self._setReader, "your initials"), "It is saved with your contours.")
        self._reader.text = self.desk.reader = setting("Reader")
        self._extraction = ExtractionForm(self.runner, "cohort")
        self._sources = row(
            button("Import DICOM…", guarded(self._import), "import", "Sort a PACS export into patients and visits."),
            button("Open a table…", guarded(self._browse), "openTable", "A row for each patient and visit."),
        )
        hint = "In the order of the list. A double click there opens any visit."
        self._next = button("Contour the next visit", guarded(self._openNext), "nextVisit", hint, primary=True)
        self._runs = row(
            button("Check", guarded(self._check), "check", "Find what is missing or misaligned before a long run."),
            button("Extract all", guarded(self.extract), "extractCohort", "Only what has changed.", primary=True),
        )
        self._second = SecondReaderBox(self.runner, self.extract)
        self._firstReading = column(self._extraction.widget, self._runs)
        self._cohortBoxes = column(self._networkBox(), self._exportBox())
        self._naming = Form(("Reader", self._reader)).widget
        self._work = column(self._naming, self._next, self._firstReading)
        self._boxes = column(self._second.widget, self._cohortBoxes)
        self._view = button("", lambda: self.runner.openFile(self._page), "cohortPage")
        self.widget = column(self._sources, self._about, self._work, self.runner.widget, self._view, self._boxes)

    def _networkBox(self) -> Widget:
        self._network = NetworkForm(self.runner, "cohort", "Draft the visits that are not started", self._draft)
        hint = "The approved contours, as a data set to train nnU-Net v2 on."
        write = button("Write a training set…", self.runner.guarded(self._writeTrainingSet), "trainingSet", hint)
        return folded("Drafts from a network", "networkBox", self._network.widget, write)

    def _exportBox(self) -> Widget:
        self._withModel = checkBox("With the probability of the model under Predict", id, "exportModel")
        hint = "Approved contours as DICOM SEG, and measurements as a structured report."
        export = button("Export DICOM…", self.runner.guarded(self._export), "exportCohort", hint)
        return folded("Back to the hospital", "exportBox", self._withModel, export)

    def _setReader(self, name: str) -> None:
        self.desk.reader = name.strip()
        store("Reader", self.desk.reader)

    def open(self, table: Path) -> None:
        opened = self.logic.openCohort(table).table
        if opened.name != table.name:
            self.runner.message.tell(f"Opened {opened.name}, the copy of that table that has your contours.")

    def _browse(self) -> None:
        path = askFile("Open a cohort table", TABLES)
        if path:
            self._page = None
            self.runner.attempt(partial(self.open, path))

    def _import(self) -> None:
        source = askFolder("Choose the folder with the DICOM files")
        out = source and askFolder("Choose a folder for the cohort table and its images")
        if out is None:
            return

        def imported(done: Done) -> None:
            self.runner.report(done, out)
            self._offer("Open the record of the import", done.value("record", Path))
            if done.value("patients", list):
                self.runner.attempt(partial(self.open, done.value("cohort", Path)))

        self.runner.start("Importing", command("import", source, "--out", out), imported)

    def _offer(self, title: str, page: Path) -> None:
        self._view.text = title
        self._page = page

    def _openEntry(self, entry: Entry) -> None:
        self.logic.openVisit(entry.patient, entry.visit)
        self.session.goTo("segment")

    def _openNext(self) -> None:
        if self.logic.openNext() or self.logic.state.cohort:
            self.session.goTo("segment")

    def _savedTable(self) -> Path:
        self.desk.save()
        worklist = self.desk.requireWorklist()
        worklist.refresh()
        return worklist.table

    def _judge(self, title: str, verb: str, options: list[object], finished: Callable[[Done], object]) -> None:
        """Run a command that puts every patient through the gate, and list what it finds."""
        table = self._savedTable()
        began = self.desk.requireWorklist().stamps()

        def task(folder: Path) -> Steps[Done]:
            try:
                done = yield [verb, table, *options]
            except Refusal as refusal:
                self.desk.noteRun(began, refusal.findings)
                raise
            self.desk.noteRun(began, done.findings, _volumesOf(done) if verb == "check" else ())
            return done

        self.runner.start(title, task, finished)

    def _report(self, done: Done, what: str, *more: str) -> None:
        """The list has each patient's findings, so the panel only counts them."""
        worklist = self.desk.requireWorklist()
        failed = set(done.failed)
        stopped = failed & {entry.patient for entry in worklist.entries.values() if entry.stopped}
        lines = [f"{len(worklist.patients) - len(failed)} of {counted(len(worklist.patients), 'patient')} {what}."]
        if failed - stopped:
            lines.append(f"Waiting for approved contours: {listed(sorted(failed - stopped), _NAMED)}.")
        problems = []
        partly = {entry.patient for entry in worklist.entries.values() if entry.stopped} - failed
        if partly:
            problems.append(f"Without one image's features until you have looked: {listed(sorted(partly), _NAMED)}.")
        if stopped:
            problems.append(f"Stopped by a finding: {listed(sorted(stopped), _NAMED)}. The list says why.")
        problems += map(findingText, errors_by_patient(done.findings).get("", ()))
        self.runner.report(done, worklist.table.parent, "\n".join([*lines, *more]), problems)

    def _check(self) -> None:
        def checked(done: Done) -> None:
            self._report(done, "can be extracted")
            self._offer("Open the findings and contact sheet", done.value("page", Path))

        self._judge("Checking", "check", ["--protocol", self.logic.state.protocol], checked)

    def extract(self) -> None:
        from rectal_radiomics.verbs.extract import Extracted

        table = self._savedTable()
        if firstReading(table) != table:  # A second reader's contours are extracted with the cohort's.
            self.logic.openCohort(firstReading(table))
        state, worklist = self.logic.state, self.desk.requireWorklist()
        out, before = featuresFile(worklist.table, state.protocol), worklist.lastChange()

        def extracted(done: Done) -> None:
            if worklist.lastChange() != before:  # While it ran, so the features must count as the older.
                worklist.table.touch()
            agreements = [agreement.sentence for agreement in done.result(Extracted).agreement]
            self._report(done, f"are in {out.name}", *agreements)
            self._offer("Open the folder", out.parent)

        options = ["--protocol", state.protocol, "--engine", state.engine, "--out", out]
        self._judge("Extracting", "extract", options, extracted)

    def _draft(self, network: Network) -> None:
        def drafted(done: Done) -> None:
            count = counted(len(done.value("drafts", list)), "visit")
            self.runner.report(done, network.folder.parent, f"Drafted {count}. Correct and approve each.")

        self.runner.start("Drafting contours", partial(draftingCohort, self.desk, network), drafted)

    def _writeTrainingSet(self) -> None:
        out = askFolder("Choose a folder for the data set")
        if out:
            task = command("nnunet-dataset", self._savedTable(), "--out", out)
            self.runner.start("Writing the data set", task, partial(self._wrote, out))

    def _export(self) -> None:
        source = askFolder("Choose the folder with the DICOM files that were imported")
        out = source and askFolder("Choose a folder for the new DICOM files")
        if out is None:
            return
        arguments = ["export", self._savedTable(), "--dicom", source, "--out", out]
        model, spreadsheet = chosenModel(self.logic.state), self.desk.requireWorklist().spreadsheet

        def task(folder: Path) -> Steps[Done]:
            if not (model and self._withModel.checked):
                return (yield arguments)
            if spreadsheet:
                arguments.append(f"--join={spreadsheet}")
            return (yield [*arguments, "--model", modelFile(model, folder)])

        self.runner.start("Exporting", task, partial(self._wrote, out))

    def _wrote(self, out: Path, done: Done) -> None:
        self.runner.report(done, out.parent)
        self._offer("Open the folder", out)

    def refresh(self) -> None:
        if self.logic.state.cohort:
            self.runner.attempt(self.desk.requireWorklist)
        worklist = self.desk.worklist
        self._work.visible = self._boxes.visible = worklist is not None
        self._view.visible = self._page is not None
        self._sources.enabled = self._runs.enabled = not self.runner.job
        self._extraction.refresh()
        if worklist is None:
            self._about.text = "Import a hospital's DICOM folders, or open a table with a row for each visit."
            return
        self.runner.attempt(worklist.refresh)  # The table may have been edited in another program.
        self.view.refresh()
        self._second.refresh()
        self._network.refresh()
        for widget in (self._naming, self._firstReading, self._cohortBoxes):
            widget.visible = firstReading(worklist.table) == worklist.table
        approved = worklist.count(lambda entry: entry.state == "approved")
        self._next.enabled = worklist.count(lambda entry: entry.state in UNFINISHED) > 0
        tip(self._about, str(worklist.table))
        self._about.text = f"{worklist.table.name}: {approved} of {counted(len(worklist.entries), 'visit')} approved."


def _volumesOf(done: Done) -> Sequence["ContourVolume"]:
    from rectal_radiomics.verbs.check import Checked

    return done.result(Checked).volumes
