"""What a model is trained, tuned or validated on: the tables, the outcome, the clinical columns and the other flags."""

from collections.abc import Callable
from pathlib import Path

import qt

from rectal_radiomics.names import VISITS
from rectal_radiomics.tables.site_columns import describes_acquisition
from RectalRadiomicsLib.gui.common.choices import TABLES
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.dialogs import askFile
from RectalRadiomicsLib.gui.models.columnsBox import ColumnsBox
from RectalRadiomicsLib.gui.models.flagForm import FlagForm
from RectalRadiomicsLib.gui.widgets import (
    Form,
    Message,
    Widget,
    button,
    column,
    editableChoice,
    lineEdit,
    row,
    shorten,
    tip,
)
from RectalRadiomicsLib.scene.prediction.clinicalColumns import clinicalColumns

VERBS = ("train", "tune", "validate")
_MAX_COLUMNS = 300


class StudyForm:
    def __init__(self, runner: Runner, model: Widget, spreadsheetChosen: Callable[[Path | None], object]) -> None:
        self._runner, self._model, self._spreadsheetChosen = runner, model, spreadsheetChosen
        self.features: Path | None = None
        self._spreadsheet: Path | None = None
        guarded = runner.guarded
        self._table = button("", guarded(self._browseFeatures), "featuresTable")
        hint = "Your own table of outcomes and clinical values. Its rows are matched to the features by patient ID."
        self._join = button("", guarded(self._browseSpreadsheet), "spreadsheet", hint)
        self._drop = button("None", guarded(lambda: self._useSpreadsheet(None)), "noSpreadsheet")
        self._outcome = tip(editableChoice([""]), "The column to predict. For survival, the one that says who died.")
        self._outcome.objectName = "outcome"
        self._outcome.connect("editTextChanged(QString)", lambda text: self._outcomeChanged())
        self._clinical = tip(qt.QListWidget(), "Tick only what is known when the prediction is made.")
        self._clinical.objectName = "clinicalColumns"
        self._clinical.setFixedHeight(130)
        self.name = lineEdit("modelName", placeholder="optional")
        self._form = Form(
            ("Features", self._table),
            ("Spreadsheet", row(self._join, self._drop, wide=self._join)),
            ("Model", model),
            ("Outcome", self._outcome),
            ("Clinical", self._clinical),
            ("Name", self.name),
        )
        self._chosen = Message("studyChosen")
        self.widget = column(self._form.widget, self._chosen.widget)
        self._verb = VERBS[0]
        self.flags = FlagForm(VERBS, ("out", "outcome", "clinical", "name", "protocol", "join"), self._sayChosen)
        self._clinical.connect("itemChanged(QListWidgetItem*)", lambda item: self._sayChosen())
        self.columns = ColumnsBox(runner, self._offerColumns)

    @property
    def outcome(self) -> str:
        return self._outcome.currentText.strip()

    def _outcomeChanged(self) -> None:
        self._runner.questions.ask(())  # Answering would run the last outcome again.
        self._runner.session.refresh()

    def _browseFeatures(self) -> None:
        path = askFile("Open the table of features", TABLES)
        if path and path != self.features:
            self.useFeatures(path)

    def _browseSpreadsheet(self) -> None:
        path = askFile("Open the table of outcomes and clinical values", TABLES)
        if path:
            self._useSpreadsheet(path)

    def useFeatures(self, path: Path | None, spreadsheet: Path | None = None) -> None:
        """The last spreadsheet goes, since it holds another cohort's outcomes."""
        self.features, self._spreadsheet = path, spreadsheet
        self._runner.attempt(self._offerColumns)

    def _useSpreadsheet(self, path: Path | None) -> None:
        self._spreadsheet = path
        self._spreadsheetChosen(path)
        self._runner.attempt(self._offerColumns)

    def _offerColumns(self) -> None:
        tables: dict[str, Path] = {}
        for path in filter(None, [self.features, self._spreadsheet]):
            tables |= dict.fromkeys(clinicalColumns(path).headers, path)
        columns = sorted(tables, key=_rank)[:_MAX_COLUMNS]
        outcome, ticked = self.outcome, self._ticked()
        self.flags.offerColumns(columns)
        self.columns.offer({name: tables[name] for name in columns})
        self._outcome.clear()
        self._outcome.addItems(["", *columns])
        if outcome in columns:
            self._outcome.setEditText(outcome)
        self._clinical.clear()
        self._clinical.addItems(columns)
        self._clinical.blockSignals(True)
        for line, name in enumerate(columns):
            self._clinical.item(line).setCheckState(qt.Qt.Checked if name in ticked else qt.Qt.Unchecked)
        self._clinical.blockSignals(False)

    def _ticked(self) -> list[str]:
        items = map(self._clinical.item, range(self._clinical.count))
        return [item.text() for item in items if item.checkState() == qt.Qt.Checked]

    def _sayChosen(self) -> None:
        """A tick may be scrolled out of sight, and a flag folded away."""
        parts = self.flags.inWords(self._verb)
        if self._verb == "train" and self._ticked():
            parts.insert(0, f"Clinical: {', '.join(self._ticked())}")
        self._chosen.tell("\n".join(parts))

    def options(self, verb: str) -> list[str]:
        given = {"join": self._spreadsheet, "outcome": self.outcome}
        if verb != "validate":
            given["name"] = self.name.text.strip()
        if verb == "train":
            given["clinical"] = ",".join(self._ticked())
        return [*self.flags.arguments(verb), *(f"--{flag}={value}" for flag, value in given.items() if value)]

    def refresh(self, verb: str) -> None:
        shorten(self._table, self.features.name if self.features else "Choose a table…")
        shorten(self._join, self._spreadsheet.name if self._spreadsheet else "If the outcomes are elsewhere…")
        self._drop.visible = self._spreadsheet is not None
        self._form.showRow(self._model, verb != "train")
        self._form.showRow(self._clinical, verb == "train")
        self._form.showRow(self.name, verb != "validate")
        self.flags.showFor(verb)
        self._verb = verb
        self._sayChosen()


def _rank(header: str) -> tuple[bool, bool]:
    """The user's own columns first, then the measurements, then the scanner's settings."""
    return describes_acquisition(header), header.partition("_")[0] in VISITS
