"""Training, tuning and validating on a features table."""

from contextlib import suppress
from itertools import count
from pathlib import Path

import qt
import slicer

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.models.store import save_model
from RectalRadiomicsLib.gui.choices import TABLES, modelTitles
from RectalRadiomicsLib.gui.columnsBox import ColumnsBox
from RectalRadiomicsLib.gui.flagForm import FlagForm
from RectalRadiomicsLib.gui.runner import Runner
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import (
    Choice,
    Form,
    askFile,
    button,
    column,
    editableChoice,
    folded,
    label,
    lineEdit,
    openFile,
    row,
    shorten,
    tip,
)
from RectalRadiomicsLib.scene.clinical import chooseModel
from RectalRadiomicsLib.scene.jobs import Steps

_VERBS = {"train": "Train a new model", "tune": "Tune a model to this cohort", "validate": "Validate a model"}
_DOING = {"train": "Training", "tune": "Tuning", "validate": "Validating"}
_MAX_COLUMNS = 300


class ModelsPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.logic = session, session.logic
        self.runner = Runner(session, "models")
        self._features: Path | None = None
        self._report: Path | None = None
        self._manuscript: Path | None = None
        guarded, changed = self.runner.guarded, lambda value: session.refresh()
        self._verb = Choice("verb", changed)
        self._verb.offer((title, verb) for verb, title in _VERBS.items())
        self._table = button("", guarded(self._browse), "featuresTable")
        self._model = Choice("studiedModel", changed)
        self._outcome = tip(editableChoice([""]), "The column to predict. For survival, the one that says who died.")
        self._outcome.objectName = "outcome"
        self._outcome.connect("editTextChanged(QString)", changed)
        self._clinical = tip(qt.QListWidget(), "Tick only what is known when the prediction is made.")
        self._clinical.objectName = "clinicalColumns"
        self._clinical.setFixedHeight(96)
        self._name = lineEdit("modelName", placeholder="optional")
        self._form = Form(
            ("Features", self._table),
            ("Model", self._model.widget),
            ("Outcome", self._outcome),
            ("Clinical", self._clinical),
            ("Name", self._name),
        )
        self._flags = FlagForm(list(_VERBS), leftOut=("out", "outcome", "clinical", "name", "protocol"))
        self._flags.fields["join"].connect("editingFinished()", guarded(self._offerColumns))
        self._columns = ColumnsBox(self.runner, self._offerColumns)
        self._advice = label()
        self._run = button("", guarded(self._start), "runStudy", primary=True)
        self._remove = button("Remove this model from the list", guarded(self._removeModel), "removeModel")
        self._open = button("Open the report", lambda: openFile(self._report), "openReport")
        hint = "The folder with the Word file, the figures, the tables and the checklists."
        self._openPack = button("Open the manuscript pack", lambda: openFile(self._manuscript), "openManuscript", hint)
        more = folded("Survival, a separate outcomes file, and more", "moreStudy", self._flags.widget, self._remove)
        parts = (
            self._verb.widget,
            self._form.widget,
            self._advice,
            self._run,
            row(self._open, self._openPack),
            self.runner.widget,
        )
        self.widget = column(*parts, more, self._columns.widget)

    def _browse(self) -> None:
        path = askFile("Open the table of features", TABLES)
        if path:
            self.runner.attempt(lambda: self._use(path))

    def _use(self, path: Path) -> None:
        if path != self._features:  # The outcomes of the last cohort are not this one's.
            self._flags.fields["join"].text = ""
        self._features = path
        self._offerColumns()

    def _offerColumns(self) -> None:
        names: dict[str, Path] = {}
        for path in filter(None, [self._features, self._flags.text("join")]):
            table = read_feature_table(path)
            others = {*table.radiomic_columns, *table.bookkeeping_columns}
            names |= {name: Path(path) for name in table.columns if name not in others}
        columns, outcome, ticked = list(names)[:_MAX_COLUMNS], self._outcome.currentText, self._ticked()
        self._flags.offerColumns(columns)
        self._columns.offer({name: names[name] for name in columns})
        self._outcome.clear()
        self._outcome.addItems(["", *columns])
        if outcome in columns:
            self._outcome.setEditText(outcome)
        self._clinical.clear()
        self._clinical.addItems(columns)
        for line, name in enumerate(columns):
            self._clinical.item(line).setCheckState(qt.Qt.Checked if name in ticked else qt.Qt.Unchecked)

    def _ticked(self) -> list[str]:
        items = map(self._clinical.item, range(self._clinical.count))
        return [item.text() for item in items if item.checkState() == qt.Qt.Checked]

    def _removeModel(self) -> None:
        question = "Remove this model from the list? The folder that it was written to stays."
        if slicer.util.confirmYesNoDisplay(question, "Rectal Radiomics"):
            self.logic.library.remove(self._model.value)

    def options(self, verb: str) -> list[str]:
        options = self._flags.arguments(verb)
        if self._outcome.currentText.strip():
            options.append(f"--outcome={self._outcome.currentText.strip()}")
        if verb != "validate" and self._name.text.strip():
            options.append(f"--name={self._name.text.strip()}")
        if verb == "train" and self._ticked():
            options.append(f"--clinical={','.join(self._ticked())}")
        return options

    def _start(self) -> None:
        assert self._features
        verb, model, table = self._verb.value, self._model.value, self._features
        options = self.options(verb)
        folders = (table.with_name(f"{table.stem}-{verb}-{number}") for number in count(1))
        out = next(folder for folder in folders if not folder.exists())

        def task(folder: Path) -> Steps[Done]:
            if verb == "train":
                return (yield [verb, table, *options, "--out", out])
            save_model(model, folder / "model.json")
            return (yield [verb, folder / "model.json", table, *options, "--out", out])

        self._report = self._manuscript = None
        self.runner.start(_DOING[verb], task, lambda done: self._finished(done, out))

    def _finished(self, done: Done, out: Path) -> None:
        """Several outcomes have a folder each, and adapting writes no report; then the folder is what opens."""
        self._report = out / "report.html"
        if not self._report.exists():
            self._report = out
        self._manuscript = next((path.parent for path in out.glob("*/*.docx")), None)
        made = [self.logic.library.add(path) for path in (*out.glob("*/model.json"), *out.glob("model.json"))]
        lines = _verdictLines(done)
        if made:
            chooseModel(self.logic.state, made[-1])
            lines.append(f"'{made[-1].title}' ({made[-1].status}) is now chosen under Predict.")
        self.runner.report(done, out.parent, "\n".join(lines))

    def refresh(self) -> None:
        extracted, self.session.featureTable = self.session.featureTable, None
        if extracted:
            self.runner.attempt(lambda: self._use(extracted))
        verb, library = self._verb.value, self.logic.library
        self._model.offer(modelTitles(library.models), self._model.value)
        shorten(self._table, self._features.name if self._features else "Choose a table…")
        self._form.showRow(self._model.widget, verb != "train")
        self._form.showRow(self._clinical, verb == "train")
        self._form.showRow(self._name, verb != "validate")
        self._flags.showFor(verb)
        self._remove.visible = verb != "train" and self._model.value in library.own
        self._advice.text = self._lacking()
        self._advice.visible = bool(self._advice.text)
        self._run.text = verb.capitalize()
        if verb == "tune" and not self._outcome.currentText.strip():
            self._run.text = "Adapt to this scanner, without outcomes"
        self._run.enabled = not self._advice.text and not self.runner.job
        self._open.visible = self._report is not None
        self._openPack.visible = self._manuscript is not None

    def _lacking(self) -> str:
        if self._features is None:
            return "Extract a cohort first, or choose its features."
        if not self._outcome.currentText.strip() and self._verb.value != "tune":
            return "Choose the outcome."
        return ""


def _verdictLines(done: Done) -> list[str]:
    from rectal_radiomics.reports.study.verdicts import worded
    from rectal_radiomics.training.evaluation.verdicts import Verdict

    with suppress(KeyError):  # Adapting has none, and several outcomes have them each.
        return [f"{each.question} {each.answer}." for each in map(worded, done.value("verdicts", list[Verdict]))]
    return []
