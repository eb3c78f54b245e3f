"""Many patients: importing them or opening their table, and working through the list."""

from functools import partial
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.wording import counted
from RectalRadiomicsLib.gui.cohort.exchangeBoxes import ExchangeBoxes
from RectalRadiomicsLib.gui.cohort.runsBox import RunsBox
from RectalRadiomicsLib.gui.cohort.secondReader import SecondReaderBox
from RectalRadiomicsLib.gui.cohort.worklistView import WorklistView
from RectalRadiomicsLib.gui.common.choices import TABLES
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.dialogs import askFile, askFolder
from RectalRadiomicsLib.gui.widgets import Form, button, column, label, lineEdit, row, setting, shorten, store, tip
from RectalRadiomicsLib.scene.cohort.files import firstReading
from RectalRadiomicsLib.scene.cohort.worklist import UNFINISHED, Entry
from RectalRadiomicsLib.scene.work.jobs import command


class CohortPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.logic, self.desk = session, session.logic, session.logic.desk
        self.runner = Runner(session, "cohort")
        guarded = self.runner.guarded
        self.view = WorklistView(self.desk, guarded(self._openEntry))
        self._about = label(name="cohortAbout")
        self._reader = tip(lineEdit("reader", self._setReader, "your initials"), "It is saved with your contours.")
        self._reader.text = self.desk.reader = setting("Reader")
        self.runs = RunsBox(self.runner)
        self._sources = row(
            button("Import DICOM…", guarded(self._import), "import", "Sort a PACS export into patients and visits."),
            button("Open a table…", guarded(self._browse), "openTable", "A row for each patient and visit."),
        )
        self._again = button("", guarded(lambda: self._openAfresh(Path(setting("Cohort")))), "openAgain", primary=True)
        hint = "In the order of the list. A double click there opens any visit."
        self._next = button("Contour the next visit", guarded(self._openNext), "nextVisit", hint, primary=True)
        self._second = SecondReaderBox(self.runner, self.runs.extract)
        self._exchange = ExchangeBoxes(self.runner)
        self._naming = Form(("Reader", self._reader)).widget
        self._work = column(self._naming, self._next, self.runs.widget)
        self._boxes = column(self._second.widget, self._exchange.widget)
        self.widget = column(self._sources, self._about, self._again, self._work, self.runner.widget, self._boxes)

    def _setReader(self, name: str) -> None:
        self.desk.reader = name.strip()
        store("Reader", self.desk.reader)

    def open(self, table: Path) -> None:
        opened = self.logic.openCohort(table).table
        store("Cohort", str(opened))
        if opened.name != table.name:
            self.runner.message.tell(f"Opened {opened.name}, the copy of that table that has your contours.")

    def _browse(self) -> None:
        path = askFile("Open a cohort table", TABLES)
        if path:
            self._openAfresh(path)

    def _openAfresh(self, table: Path) -> None:
        self.runner.reset()
        self.runner.attempt(partial(self.open, table))

    def _import(self) -> None:
        source = askFolder("Choose the folder with the DICOM files")
        out = source and askFolder("Choose a folder for the cohort table and its images")
        if out is None:
            return

        def imported(done: Done) -> None:
            self.runner.report(done, out)
            self.runner.offer("Open the record of the import", done.value("record", Path))
            if done.value("patients", list):
                self.runner.attempt(partial(self.open, done.value("cohort", Path)))

        self.runner.start("Importing", command("import", source, "--out", out), imported)

    def _openEntry(self, entry: Entry) -> None:
        self.logic.openVisit(entry.patient, entry.visit)
        self.session.goTo("segment")

    def _openNext(self) -> None:
        if self.logic.openNext() or self.logic.state.cohort:
            self.session.goTo("segment")

    def refresh(self) -> None:
        if self.logic.state.cohort:
            self.runner.attempt(self.desk.requireWorklist)
        worklist = self.desk.worklist
        self._work.visible = self._boxes.visible = worklist is not None
        self._sources.enabled = not self.runner.job
        self.runs.refresh()
        last = Path(setting("Cohort"))
        self._again.visible = worklist is None and not self.runner.job and last.is_file()
        if worklist is None:
            shorten(tip(self._again, str(last)), f"Go on with {last.parent.name}/{last.name}")
            self._about.text = "Import a hospital's DICOM folders, or open a table with a row for each visit."
            return
        self.runner.attempt(worklist.refresh)  # The table may have been edited in another program.
        self.view.refresh()
        self._second.refresh()
        self._exchange.refresh()
        for widget in (self._naming, self.runs.widget, self._exchange.widget):
            widget.visible = firstReading(worklist.table) == worklist.table
        approved = worklist.count(lambda entry: entry.state == "approved")
        self._next.enabled = worklist.count(lambda entry: entry.state in UNFINISHED) > 0
        tip(self._about, str(worklist.table))
        self._about.text = f"{worklist.table.name}: {approved} of {counted(len(worklist.entries), 'visit')} approved."
