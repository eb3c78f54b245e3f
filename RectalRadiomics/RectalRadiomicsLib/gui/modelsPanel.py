"""Training, tuning and validating on a features table."""

from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import qt
import slicer

from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import shipped_protocols
from rectal_radiomics.models.store import save_model
from RectalRadiomicsLib.gui.choices import modelTitles
from RectalRadiomicsLib.gui.cohortPanel import TABLES
from RectalRadiomicsLib.gui.runner import Runner
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import (
    Choice,
    Form,
    askFile,
    button,
    column,
    folded,
    label,
    lineEdit,
    openFile,
    row,
    tip,
)
from RectalRadiomicsLib.scene.clinical import chooseModel
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.worker import Outcome

_VERBS = (("Train a new model", "train"), ("Tune a model to this cohort", "tune"), ("Validate a model", "validate"))
_MAX_COLUMNS = 300


class ModelsPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.runner = session, Runner(session, "models")
        self._tables: dict[str, Path] = {}
        self._columns: dict[str, list[str]] = {}
        self._report: Path | None = None
        guarded, changed = self.runner.guarded, lambda value: session.refresh()
        self._verb = Choice("verb", changed)
        self._verb.offer(_VERBS)
        self._table = button("", guarded(partial(self._browse, "features")), "featuresTable")
        hint = "Only if the outcomes are not in the features table. Rows are matched by patient ID."
        self._join = button("", guarded(partial(self._browse, "outcomes")), "outcomesTable", hint)
        self._model = Choice("studiedModel", changed)
        self._outcome = Choice("outcome", changed, "The column to predict. For survival, the one that says who died.")
        self._time = Choice("time", changed, "For survival only.")
        self._unit = Choice("timeUnit")
        self._unit.offer([("as its name says", None), *((unit, unit) for unit in ("days", "weeks", "months", "years"))])
        self._recipe = Choice("recipe", hint="Whose way of selecting features to follow.")
        self._recipe.offer([("As the features' protocol", None), *((name, name) for name in shipped_protocols())])
        self._clinical = tip(qt.QListWidget(), "Tick only what is known when the prediction is made.")
        self._clinical.objectName = "clinicalColumns"
        self._clinical.setFixedHeight(96)
        self._event = lineEdit("event", placeholder="if unclear, such as 2")
        self._name = lineEdit("modelName", placeholder="optional")
        self._pattern = lineEdit("featurePattern", placeholder="all; or such as pre_tumour_*")
        self._form = Form(
            ("Features", self._table),
            ("Model", self._model.widget),
            ("Outcome", self._outcome.widget),
            ("Clinical", self._clinical),
            ("Name", self._name),
        )
        self._more = Form(
            ("Outcomes file", self._join),
            ("Event value", self._event),
            ("Follow-up", row(self._time.widget, self._unit.widget)),
            ("Recipe", self._recipe.widget),
            ("Features used", self._pattern),
        )
        self._advice = label()
        self._run = button("", guarded(self._start), "runStudy", primary=True)
        self._remove = button("Remove this model from the list", guarded(self._removeModel), "removeModel")
        self._open = button("Open the report", lambda: openFile(self._report), "openReport")
        more = folded("Survival, a separate outcomes file, and more", "moreStudy", self._more.widget, self._remove)
        parts = self._verb.widget, self._form.widget, more, self._advice, self._run, self._open, self.runner.widget
        self.widget = column(*parts)

    def _browse(self, which: str) -> None:
        if path := askFile(f"Open the table of {which}", TABLES):
            self._use(which, path)

    def _use(self, which: str, path: Path) -> None:
        table = read_feature_table(path)
        if which == "features":  # The outcomes of the last cohort are not this one's.
            self._tables, self._columns = {}, {}
        others = {*table.radiomic_columns, *table.bookkeeping_columns}
        self._tables[which], self._columns[which] = path, [name for name in table.columns if name not in others]
        names = list(dict.fromkeys(name for found in self._columns.values() for name in found))
        self._outcome.offer([("", None), *((name, name) for name in names)], self._outcome.value)
        self._time.offer([("None", None), *((name, name) for name in names)], self._time.value)
        self._clinical.clear()
        self._clinical.addItems(names[:_MAX_COLUMNS])
        for line in range(self._clinical.count):
            self._clinical.item(line).setCheckState(qt.Qt.Unchecked)

    def _removeModel(self) -> None:
        question = "Remove this model from the list? The folder that it was written to stays."
        if slicer.util.confirmYesNoDisplay(question, "Rectal Radiomics"):
            self.session.library.remove(self._model.value)

    def _options(self, verb: str) -> list[str]:
        items = map(self._clinical.item, range(self._clinical.count))
        options = {"outcome": self._outcome.value, "event": self._event.text, "join": self._tables.get("outcomes")}
        options |= {"time": self._time.value, "time-unit": self._time.value and self._unit.value}
        options |= {"name": self._name.text} if verb != "validate" else {}
        if verb == "train":
            options |= {"clinical": ",".join(item.text() for item in items if item.checkState() == qt.Qt.Checked)}
            options |= {"protocol": self._recipe.value, "features": self._pattern.text}
        return [f"--{flag}={str(value).strip()}" for flag, value in options.items() if value and str(value).strip()]

    def _start(self) -> None:
        verb, model, table = self._verb.value, self._model.value, self._tables["features"]
        options = self._options(verb)
        out = next(path for n in count(1) if not (path := table.with_name(f"{table.stem}-{verb}-{n}")).exists())

        def task(folder: Path) -> Steps:
            stored = [] if verb == "train" else [folder / "model.json"]
            for path in stored:
                save_model(model, path)
            return (yield [verb, *stored, table, *options, "--out", out])

        def finished(outcome: Outcome) -> None:
            self._report = out / "report.html"
            if (out / "model.json").is_file():
                chooseModel(self.session.state, made := self.session.library.add(out))
                outcome = replace(outcome, summary=f"'{made.title}' is now chosen under Predict.\n{outcome.summary}")
            self.runner.report(outcome, table.parent)

        self._report = None
        self.runner.start({"train": "Training", "tune": "Tuning", "validate": "Validating"}[verb], task, finished)

    def refresh(self) -> None:
        extracted, self.session.featureTable = self.session.featureTable, None
        if extracted:
            try:
                self._use("features", extracted)
            except InputError as error:
                self.runner.message.warn(str(error))
        verb, library = self._verb.value, self.session.library
        self._model.offer(modelTitles(library.models), self._model.value)
        for which, widget in {"features": self._table, "outcomes": self._join}.items():
            name = self._tables[which].name if which in self._tables else "Choose a table…"
            widget.text = widget.fontMetrics().elidedText(name, qt.Qt.ElideMiddle, 220).replace("&", "&&")
        self._form.showRow(self._model.widget, verb != "train")
        self._form.showRow(self._clinical, verb == "train")
        self._form.showRow(self._name, verb != "validate")
        for field in (self._recipe.widget, self._pattern):
            self._more.showRow(field, verb == "train")
        self._remove.visible = verb != "train" and self._model.value in library.own
        lacking = "" if self._outcome.value else "Choose the outcome."
        self._advice.text = lacking if "features" in self._tables else "Extract a cohort first, or choose its features."
        self._advice.visible = bool(self._advice.text)
        self._run.text, self._run.enabled = verb.capitalize(), not self._advice.text and not self.runner.job
        self._open.visible = self._report is not None
