"""A cohort's contours to and from a network, and back to the hospital."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.wording import counted
from RectalRadiomicsLib.gui.common.networkForm import NetworkForm
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.dialogs import askFolder
from RectalRadiomicsLib.gui.widgets import Widget, button, checkBox, column, folded
from RectalRadiomicsLib.scene.assistance.drafting import Network
from RectalRadiomicsLib.scene.cohort.drafts import draftingCohort
from RectalRadiomicsLib.scene.prediction.clinical import chosenModel, hasValuesFor
from RectalRadiomicsLib.scene.work.jobs import Steps, command, modelFile

if TYPE_CHECKING:
    pass


class ExchangeBoxes:
    def __init__(self, runner: Runner) -> None:
        self.runner, self.logic, self.desk = runner, runner.session.logic, runner.session.logic.desk
        self.widget = column(self._networkBox(), self._exportBox())

    def refresh(self) -> None:
        self.widget.enabled = not self.runner.job
        self._network.refresh()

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

    def _draft(self, network: Network) -> None:
        def drafted(done: Done) -> None:
            count = counted(len(done.value("drafts", list)), "visit")
            self.runner.report(done, network.folder.parent, f"Drafted {count}. Correct and approve each.")

        self.runner.start("Drafting contours", partial(draftingCohort, self.desk, network), drafted)

    def _writeTrainingSet(self) -> None:
        out = askFolder("Choose a folder for the data set")
        if out:
            task = command("nnunet-dataset", self.desk.savedTable(), "--out", out)
            self.runner.start("Writing the data set", task, partial(self._wrote, out))

    def _export(self) -> None:
        source = askFolder("Choose the folder with the DICOM files that were imported")
        out = source and askFolder("Choose a folder for the new DICOM files")
        if out is None:
            return
        arguments = ["export", self.desk.savedTable(), "--dicom", source, "--out", out]
        model, spreadsheet = chosenModel(self.logic.state), self.desk.requireWorklist().spreadsheet

        def task(folder: Path) -> Steps[Done]:
            if not (model and self._withModel.checked):
                return (yield arguments)
            if spreadsheet and hasValuesFor(model, spreadsheet):
                arguments.append(f"--join={spreadsheet}")
            return (yield [*arguments, "--model", modelFile(model, folder)])

        self.runner.start("Exporting", task, partial(self._wrote, out))

    def _wrote(self, out: Path, done: Done) -> None:
        self.runner.report(done, out.parent)
        self.runner.offer("Open the folder", out)
