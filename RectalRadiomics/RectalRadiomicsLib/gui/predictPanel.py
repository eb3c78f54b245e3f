"""Step 3: a model, its clinical values, what is still missing, and the result."""

from functools import partial

import qt
import slicer

from rectal_radiomics.files import safe_name
from rectal_radiomics.wording import counted
from RectalRadiomicsLib.gui import layouts
from RectalRadiomicsLib.gui.choices import ExtractionForm, modelTitles
from RectalRadiomicsLib.gui.clinicalForm import ClinicalForm
from RectalRadiomicsLib.gui.nomogramView import saveNomogram
from RectalRadiomicsLib.gui.runner import Runner
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import (
    Choice,
    Message,
    askFile,
    askNewFile,
    button,
    checkBox,
    column,
    folded,
    label,
    row,
    tip,
)
from RectalRadiomicsLib.scene import results
from RectalRadiomicsLib.scene.clinical import chooseModel, chosenModel
from RectalRadiomicsLib.scene.export import patientName
from RectalRadiomicsLib.scene.needs import cautions, obstacles

_VARIATIONS = 20


class PredictPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.state, self.runner = session, session.state, Runner(session, "predict")
        guarded = self.runner.guarded
        self._model = Choice("model", guarded(partial(chooseModel, self.state)))
        self._about, self._needs = label(name="modelAbout"), Message("needs")
        self._clinical = ClinicalForm(self.state, guarded)
        hint = f"Repeat the prediction over {_VARIATIONS} plausible redrawings of the contours. It takes longer."
        self._vary = checkBox("Show contour uncertainty", guarded(self._setVariations), "uncertainty", hint)
        self._predict = button("Predict", guarded(self._startPrediction), "predict", primary=True)
        self._picture = button("Save nomogram…", guarded(self._saveNomogram), "saveNomogram", "As SVG or PNG.")
        self._exports = row(
            button("Save page…", guarded(self._savePage), "savePage", "One HTML file with the result and contours."),
            self._picture,
        )
        self._extraction = ExtractionForm(self.runner, "patient")
        self._extract = button("Extract features", guarded(self._startExtraction), "extract")
        self._table = button("Show table", self._showTable, "showTable", "File > Save writes it, to six digits.")
        self.widget = column(
            row(self._model.widget, button("Open…", guarded(self._open), "openModel"), wide=self._model.widget),
            self._about,
            self._clinical.widget,
            self._vary,
            self._needs.widget,
            self._predict,
            self.runner.widget,
            self._exports,
            folded(
                "Features, with or without a model",
                "features",
                self._extraction.widget,
                row(self._extract, self._table),
            ),
        )

    def _open(self) -> None:
        if path := askFile("Open a model", "Models (*.json)"):
            chooseModel(self.state, self.session.library.add(path))

    def _setVariations(self, wanted: bool) -> None:
        self.state.set("variations", _VARIATIONS if wanted else 0)
        if results.currentResult(self.state):
            self._startPrediction()

    def _startPrediction(self) -> None:
        layouts.showLayout(layouts.RESULT_LAYOUT)
        self.runner.start("Computing features", partial(results.predicting, self.state), lambda result: None)

    def _startExtraction(self) -> None:
        def extracted(found: tuple[dict[str, float], list[str]]) -> None:
            values, notes = found
            self.runner.message.tell("\n".join([f"{counted(len(values), 'value')} are in the table.", *notes[:4]]))
            self._showTable()

        task = partial(results.extracting, self.state, self._extraction.protocol)
        self.runner.start("Extracting features", task, extracted)

    def _showTable(self) -> None:
        layouts.showLayout(layouts.TABLE_LAYOUT)
        slicer.app.applicationLogic().GetSelectionNode().SetActiveTableID(self.state.node.GetNodeReferenceID("table"))
        slicer.app.applicationLogic().PropagateTableSelection()
        if manager := slicer.app.layoutManager():  # The longest name would push the values out of sight.
            view = manager.tableWidget(0).tableView()
            qt.QTimer.singleShot(0, lambda: view.setColumnWidth(0, max(view.width - 180, 100)))

    def _savePage(self) -> None:
        if path := askNewFile("Save the patient's page", f"{safe_name(patientName(self.state))}.html", "Page (*.html)"):
            task = partial(results.exportingPage, self.state, path if path.suffix else path.with_suffix(".html"))
            self.runner.start("Writing the page", task, lambda saved: self.runner.message.tell(f"Saved {saved}"))

    def _saveNomogram(self) -> None:
        path = askNewFile("Save the nomogram", f"{safe_name(patientName(self.state))}.svg", "Pictures (*.svg *.png)")
        if path and (result := results.currentResult(self.state)):
            self.runner.message.tell(f"Saved {saveNomogram(result.model, result.prediction, path)}")

    def refresh(self) -> None:
        state, offered = self.state, self.session.library.models
        if (model := chosenModel(state)) is None:
            chooseModel(state, model := offered[0])
        self._model.offer(modelTitles(offered if model in offered else [model, *offered]), model)
        tip(self._model.widget, model.origin.summary)
        self._about.text = (
            f"Probability of {model.outcome}."
            + {
                "ready": "",
                "demonstration": " Fitted on synthetic patients, for demonstration only.",
                "needs tuning": " Not published in full: it gives its features, but no probability until it is tuned.",
            }[model.status]
        )
        blocking = ["Say whose the new images are."] if self.session.strangers else obstacles(state, model)
        missing = [*blocking, *self._clinical.refresh(model), *([] if blocking else cautions(state))]
        self._needs.warn("\n".join(missing))
        idle, result = not self.runner.job, None if blocking else results.currentResult(state)
        self._predict.enabled = idle and not blocking
        self._predict.text = "Compute its features" if model.status == "needs tuning" else "Predict"
        self._vary.visible, self._vary.checked = model.status != "needs tuning", bool(state.get("variations"))
        self._picture.visible = model.status != "needs tuning"
        self._exports.enabled = idle and result is not None
        self._extraction.refresh()
        lacking = obstacles(state, None)
        tip(self._extract, " ".join(lacking)).enabled = idle and not lacking and not self.session.strangers
        self._table.enabled = results.labelTable(state)
