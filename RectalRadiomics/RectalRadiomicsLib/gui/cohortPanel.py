"""Many patients: importing them, contouring one after another, and extracting their features."""

from pathlib import Path

import qt

from rectal_radiomics.cohort.table import Cohort, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import VISITS
from rectal_radiomics.wording import counted, patient_problem
from RectalRadiomicsLib.gui.choices import ExtractionForm
from RectalRadiomicsLib.gui.runner import Runner
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import askFile, askFolder, button, column, label, openFile, row, tip
from RectalRadiomicsLib.scene import cohort
from RectalRadiomicsLib.scene.jobs import command
from RectalRadiomicsLib.scene.worker import Outcome

TABLES = "Tables (*.csv *.xlsx *.tsv)"
_HEADINGS = {"pre": "Before", "mid": "During", "post": "After"}


class CohortPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.state, self.runner = session, session.state, Runner(session, "cohort")
        self.cohort: Cohort | None = None
        self._states: list[dict[str, str]] = []
        self._notes: dict[str, str] = {}
        self._page: Path | None = None
        guarded, session.nextPatient = self.runner.guarded, self.next
        self._about = label(name="cohortAbout")
        patients = self._list = qt.QTableWidget()
        patients.objectName, patients.editTriggers = "patients", qt.QAbstractItemView.NoEditTriggers
        patients.selectionBehavior = qt.QAbstractItemView.SelectRows
        patients.selectionMode, patients.wordWrap = qt.QAbstractItemView.SingleSelection, False
        patients.verticalHeader().hide()
        patients.verticalHeader().defaultSectionSize = 22
        patients.horizontalHeader().stretchLastSection = True
        patients.setFixedHeight(160)
        patients.connect("cellDoubleClicked(int,int)", guarded(lambda line, _: self._openPatient(line)))
        self._save = button("Save contours", guarded(self.save), "saveContours")
        self._extraction = ExtractionForm(self.runner, "cohort")
        self._sources = row(
            button("Import DICOM…", guarded(self._import), "import", "Sort a PACS export into patients and visits."),
            button("Open a table…", guarded(self._browse), "openTable", "A row for each patient and visit."),
        )
        self._runs = row(
            button("Check", guarded(self._check), "check", "Find what is missing or misaligned before a long run."),
            button("Extract all", guarded(self._extract), "extractCohort", "Only what has changed.", primary=True),
        )
        self._work = column(
            patients,
            row(
                button("Open patient", guarded(lambda: self._openPatient(patients.currentRow())), "openPatient"),
                self._save,
                button("Next to contour", guarded(self.next), "nextPatient", "Saves this patient's contours first."),
            ),
            self._extraction.widget,
            self._runs,
        )
        self._view = button("", lambda: openFile(self._page), "cohortPage")
        self.widget = column(self._sources, self._about, self._work, self.runner.widget, self._view)

    def open(self, table: Path) -> None:
        copy = cohort.writableTable(table)
        if copy != table and copy.exists():
            self.runner.message.tell(f"Opened {copy.name}, the copy of that table that has your contours.")
        self.cohort = read_cohort(copy if copy.exists() else table)
        self._states = [{v: cohort.visitState(files) for v, files in p.visits.items()} for p in self.cohort.patients]
        self._fillList()

    def _fillList(self) -> None:
        assert self.cohort
        visits = [visit for visit in VISITS if any(visit in states for states in self._states)]
        self._list.rowCount, self._list.columnCount = len(self._states), len(visits) + 2
        self._list.setHorizontalHeaderLabels(["Patient", *map(_HEADINGS.get, visits), "Last run"])
        for line, (patient, states) in enumerate(zip(self.cohort.patients, self._states, strict=True)):
            cells = [patient.id, *(states.get(visit, "") for visit in visits), self._notes.get(patient.id, "")]
            for position, text in enumerate(cells):
                item = qt.QTableWidgetItem(text)
                item.setToolTip(qt.Qt.convertFromPlainText(text) if text else "")
                self._list.setItem(line, position, item)
        for position in range(len(visits) + 1):
            self._list.resizeColumnToContents(position)

    def _browse(self) -> None:
        if path := askFile("Open a cohort table", TABLES):
            self._notes, self._page = {}, None
            self.open(path)

    def _import(self) -> None:
        source = askFolder("Choose the folder with the DICOM files")
        if not (source and (out := askFolder("Choose a folder for the cohort table and its images"))):
            return

        def imported(outcome: Outcome) -> None:
            self.runner.report(outcome, out)
            self._notes = {}
            self._offer("Open the record of the import", out / "import.txt")
            if tables := sorted(out.glob("cohort*.csv"), key=lambda path: path.stat().st_mtime):
                self.open(tables[-1])

        self.runner.start("Importing", command("import", source, "--out", out), imported)

    def _offer(self, title: str, page: Path) -> None:
        self._view.text, self._page = title, page

    def _current(self) -> Cohort:
        """The table as it is on disk, with the contours on screen saved in it."""
        if saved := cohort.saveContours(self.state):
            self._notes.pop(self.state.get("patient"), None)
        if self.cohort is None and not self.state.get("cohort"):
            raise InputError("No cohort is open; open a table first.")
        self.open(self.cohort.path if self.cohort else Path(self.state.get("cohort")["table"]))
        assert self.cohort
        self.runner.message.tell(f"Saved the contours of {self.state.get('patient')}." if saved else "")
        return self.cohort

    def save(self) -> None:
        self._current()

    def _openPatient(self, line: int) -> None:
        if self.cohort is None or line < 0:
            raise InputError("No patient is selected; click one in the list.")
        self._show(self.cohort.patients[line].id)

    def _show(self, id: str) -> None:
        table = self._current()
        line = next((n for n, patient in enumerate(table.patients) if patient.id == id), None)
        if line is None:
            raise InputError(f"{table.path.name} no longer has {id}; choose another patient.")
        cohort.openPatient(self.state, table.path, table.patients[line])
        self._list.selectRow(line)
        self.session.goTo("segment")
        self.session.refresh()

    def next(self) -> None:
        table = self._current()
        ids, shown = [patient.id for patient in table.patients], self.state.get("patient")
        start = ids.index(shown) + 1 if self.state.get("cohort") and shown in ids else 0
        waiting = [n for n in (*range(start, len(ids)), *range(start)) if cohort.TO_CONTOUR in self._states[n].values()]
        if not waiting:
            self.session.goTo("cohort")
            self.runner.message.tell("No patient is left to contour.")
            return
        self._show(ids[waiting[0]])
        self.session.visit = next(v for v, state in self._states[waiting[0]].items() if state == cohort.TO_CONTOUR)

    def _finished(self, good: str, outcome: Outcome) -> None:
        assert self.cohort
        self.runner.report(outcome, self.cohort.path.parent)
        for patient in self.cohort.patients:
            starts = patient_problem(patient.id, ""), f"{patient.id}, "
            found = (line.removeprefix(s) for line in outcome.problems for s in starts if line.startswith(s))
            self._notes[patient.id] = next(found, good)
        self._fillList()

    def _check(self) -> None:
        table = self._current().path

        def checked(outcome: Outcome) -> None:
            self._finished("No errors", outcome)
            self._offer("Open the findings and contact sheet", table.parent / "check" / "check.html")

        self.runner.start("Checking", command("check", table, "--protocol", self._extraction.protocol), checked)

    def _extract(self) -> None:
        table, protocol = self._current().path, self._extraction.protocol
        out = table.with_name(f"{table.stem}-features-{Path(protocol).stem}.csv")

        def extracted(outcome: Outcome) -> None:
            self._finished("Extracted", outcome)
            self.session.featureTable = out
            self._offer("Open the folder", out.parent)

        options = ["--protocol", protocol, "--engine", self._extraction.engine, "--out", out]
        self.runner.start("Extracting", command("extract", table, *options), extracted)

    def refresh(self) -> None:
        self._work.visible, self._view.visible = self.cohort is not None, self._page is not None
        self._sources.enabled = self._runs.enabled = not self.runner.job
        self._save.enabled = bool(self.state.get("cohort"))
        self._extraction.refresh()
        if self.cohort is None:
            self._about.text = (
                "Import a hospital's DICOM folders, or open a table with a row for each patient and visit."
            )
            return
        done = sum(set(states.values()) == {cohort.CONTOURED} for states in self._states)
        tip(self._about, str(self.cohort.path))
        self._about.text = f"{self.cohort.path.name}: {done} of {counted(len(self._states), 'patient')} contoured."
