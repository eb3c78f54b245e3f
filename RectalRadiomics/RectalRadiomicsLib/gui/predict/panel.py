"""Step 3: a model, its clinical values, what is still missing, and the result."""

from functools import partial

import qt
import slicer

from rectal_radiomics.files import safe_name
from rectal_radiomics.models.model import Model
from rectal_radiomics.reports.prediction_text import moment_text
from rectal_radiomics.wording import counted
from RectalRadiomicsLib.gui.common.choices import ExtractionForm, modelTitles
from RectalRadiomicsLib.gui.common.findingsList import FindingsList
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.dialogs import askFile, askFolder, askNewFile
from RectalRadiomicsLib.gui.predict.clinicalForm import ClinicalForm
from RectalRadiomicsLib.gui.predict.mapsBox import MapsBox
from RectalRadiomicsLib.gui.predict.nomogramView import saveNomogram
from RectalRadiomicsLib.gui.widgets import Choice, Message, button, checkBox, column, folded, label, row, tip
from RectalRadiomicsLib.scene.nodes.origin import dicomFolder
from RectalRadiomicsLib.scene.prediction import exporting, features, results
from RectalRadiomicsLib.scene.prediction.clinical import chooseModel, chosenModel, readTableValues, switchModel
from RectalRadiomicsLib.scene.prediction.needs import obstacles
from RectalRadiomicsLib.scene.prediction.table import labelTable

_VARIATIONS = 20
_STATUSES = {
    "demonstration": "Fitted on synthetic patients, for demonstration only.",
    "unproven": "Unproven: it did not beat chance in validation.",
    "needs tuning": "Not published in full: it gives its features, but no probability until it is tuned.",
}


class PredictPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.logic, self.state = session, session.logic, session.logic.state
        self.runner = Runner(session, "predict")
        guarded = self.runner.guarded
        self._model = Choice("model", guarded(partial(switchModel, self.state)))
        self._about, self._needs = label(name="modelAbout"), Message("needs")
        self._clinical = ClinicalForm(self.state, guarded)
        hint = f"Repeat the prediction over {_VARIATIONS} plausible redrawings of the contours. It takes longer."
        self._vary = checkBox("Show contour uncertainty", guarded(self._setVariations), "uncertainty", hint)
        self._findings = FindingsList(self.runner, "finding")
        self._reading = Runner(session, "clinical")
        hint = "It may mean nothing, and is marked so wherever it is shown."
        ask = guarded(partial(setattr, self.state, "unproven"))
        self._unproven = checkBox("Give its probability all the same", ask, "unproven", hint)
        self._predict = button("Predict", guarded(self._startPrediction), "predict", primary=True)
        self._picture = button("Save nomogram…", guarded(self._saveNomogram), "saveNomogram", "As SVG or PNG.")
        self._exports = row(
            button("Save page…", guarded(self._savePage), "savePage", "One HTML file with the result and contours."),
            self._picture,
        )
        hint = "The approved contours as DICOM SEG, and their measurements and the probability as a structured report."
        self._dicom = button("Save DICOM…", guarded(self._saveDicom), "saveDicom", hint)
        self._extraction = ExtractionForm(self.runner, "patient")
        self._extract = button("Extract features", guarded(self._startExtraction), "extract")
        self._table = button("Show table", self._showTable, "showTable", "File > Save writes it, to six digits.")
        self.maps = MapsBox(self.runner)
        self.widget = column(
            row(self._model.widget, button("Open…", guarded(self._open), "openModel"), wide=self._model.widget),
            self._about,
            self._clinical.widget,
            self._reading.widget,
            self._unproven,
            self._vary,
            self._needs.widget,
            self._findings.widget,
            self._predict,
            self.runner.widget,
            row(self._exports, self._dicom, wide=self._exports),
            self.maps.widget,
            folded(
                "Features, with or without a model",
                "features",
                self._extraction.widget,
                row(self._extract, self._table),
            ),
        )

    def _open(self) -> None:
        path = askFile("Open a model", "Models (*.json)")
        if path:
            switchModel(self.state, self.logic.library.add(path))

    def _setVariations(self, wanted: bool) -> None:
        self.state.variations = _VARIATIONS if wanted else 0
        if results.currentResult(self.state):
            self._startPrediction()

    def _startPrediction(self) -> None:
        def predicted(result: results.Result) -> None:
            self.session.showsTable = False
            self.session.views.insist()

        self.runner.start("Computing features", partial(results.predicting, self.state), predicted)

    def _startExtraction(self) -> None:
        def extracted(found: features.Features) -> None:
            count = f"{counted(len(found.values), 'value')} are in the table."
            self.runner.message.tell("\n".join([count, *found.notes[:4]]))
            self._showTable()

        task = partial(features.extracting, self.state, self.state.protocol)
        self.runner.start("Extracting features", task, extracted)

    def _showTable(self) -> None:
        self.session.showsTable = True
        self.session.views.insist()
        self.session.refresh()
        slicer.app.applicationLogic().GetSelectionNode().SetActiveTableID(self.state.table and self.state.table.GetID())
        slicer.app.applicationLogic().PropagateTableSelection()
        manager = slicer.app.layoutManager()
        if manager and manager.tableViewCount:  # The longest name would push the values out of sight.
            view = manager.tableWidget(0).tableView()
            qt.QTimer.singleShot(0, lambda: view.setColumnWidth(0, max(view.width - 180, 100)))

    def _savePage(self) -> None:
        path = askNewFile("Save the patient's page", f"{safe_name(self.state.patientName)}.html", "Page (*.html)")
        if path:
            task = partial(exporting.exportingPage, self.state, path.with_suffix(path.suffix or ".html"))
            self.runner.start("Writing the page", task, lambda saved: self.runner.message.tell(f"Saved {saved}"))

    def _saveDicom(self) -> None:
        source = dicomFolder([visit.drawnOn for visit in self.state.imaged])
        source = source or askFolder("Choose the folder with the DICOM files of these images")
        folder = source and askFolder("Choose a folder for the new DICOM files")
        if source and folder:
            # A rerun replaces all that the last one wrote, so each patient has a folder.
            task = partial(exporting.exportingDicom, self.state, source, folder / safe_name(self.state.patientName))
            self.runner.start("Exporting", task, lambda done: self.runner.report(done, folder))

    def _saveNomogram(self) -> None:
        path = askNewFile("Save the nomogram", f"{safe_name(self.state.patientName)}.svg", "Pictures (*.svg *.png)")
        result = results.currentResult(self.state)
        if path and result:
            self.runner.message.tell(f"Saved {saveNomogram(result.model, result.prediction, path)}")

    def _refreshModel(self) -> Model:
        if not self.state.model:
            chooseModel(self.state, self.logic.library.models[0])
        model = chosenModel(self.state)
        assert model
        self._model.offer(modelTitles(self.logic.library, model), model)
        tip(self._model.widget, model.origin.summary)
        about = f"Probability of {model.outcome}", moment_text(model), _STATUSES.get(model.status, "").rstrip(".")
        self._about.text = ". ".join(filter(None, about)) + "."
        self._unproven.visible = model.status == "unproven"
        self._unproven.checked = self.state.unproven
        scores = model.status != "needs tuning"
        self._predict.text = "Predict" if scores else "Compute its features"
        self._vary.visible = self._picture.visible = scores
        return model

    def _readTable(self) -> None:
        readTableValues(self.state)
        self._reading.questions.ask(())

    def refresh(self) -> None:
        state, model, idle = self.state, self._refreshModel(), not self.runner.job
        blocking = obstacles(state, model)
        if self.session.strangers:
            blocking = ["Say whose the new images are."]
        self._reading.message.tell()
        self._reading.attempt(self._readTable)
        missing = [*blocking, *self._clinical.refresh(model)]
        self._findings.show([] if blocking else self.logic.findings)
        self._needs.warn("\n".join(missing))
        self._predict.enabled = idle and not blocking
        self._vary.checked = bool(state.variations)
        self._exports.enabled = idle and not blocking and results.currentResult(state) is not None
        self.maps.widget.visible = bool(model.signatures)
        self.maps.refresh(possible=not blocking)
        self._extraction.refresh()
        lacking = obstacles(state, None)
        for widget in (tip(self._extract, " ".join(lacking)), self._dicom):
            widget.enabled = idle and not lacking and not self.session.strangers
        self._table.enabled = labelTable(state)
