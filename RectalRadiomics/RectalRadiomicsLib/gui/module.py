"""The module's widget. It opens without the extra packages, and builds the panels once they are there."""

import sys
from functools import cached_property
from subprocess import CalledProcessError
from typing import TYPE_CHECKING, Any

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget

from RectalRadiomicsLib import RESOURCES
from RectalRadiomicsLib.gui.viewer import layouts
from RectalRadiomicsLib.gui.widgets import Message, button, column, label
from RectalRadiomicsLib.packages import installPackages, missingPackages
from RectalRadiomicsLib.scene.work.scratch import removeAbandoned

if TYPE_CHECKING:
    from RectalRadiomicsLib.gui.steps import Steps
    from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic

NAME = "RectalRadiomics"


def register() -> None:
    """At start-up, since a saved scene may need the layout and the codes before the module is opened."""
    removeAbandoned()
    slicer.modules.terminologies.logic().LoadTerminologyFromFile(str(RESOURCES / "terminology.json"))
    layouts.registerLayouts(onShown=_fillViews)
    if hasattr(slicer.modules, "sampledata"):
        import SampleData

        SampleData.SampleDataLogic.registerCustomSampleDataSource(
            category=NAME,
            sampleName="SyntheticRectalPatient",
            uris="",  # It is made on this computer.
            thumbnailFileName=str(RESOURCES / "Icons" / f"{NAME}.png"),
            customDownloader=_openSample,
        )


def _fillViews() -> None:
    if NAME in slicer.app.moduleManager().modulesNames():  # Not while Slicer exits.
        slicer.util.getModuleWidget(NAME)


def _openSample(source: Any) -> None:
    slicer.util.selectModule(NAME)
    slicer.util.getModuleWidget(NAME).loadSample()


class RectalRadiomicsWidget(ScriptedLoadableModuleWidget):
    steps: "Steps | None" = None

    @cached_property
    def logic(self) -> "RectalRadiomicsLogic":
        """What the panels work through, and scripts may too. It needs the extra packages."""
        from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic

        return RectalRadiomicsLogic()

    def setup(self) -> None:
        super().setup()
        self.message = Message("installMessage")
        self.welcome = column(
            label("Rectal Radiomics needs a few Python packages that Slicer lacks. They are installed once."),
            label("Slicer's own packages stay as they are."),
            button("Install and try a synthetic patient", self.loadSample, "installAndTry", primary=True),
            button("Install only", self._install, "install"),
            self.message.widget,
            stretch=True,
        )
        self.layout.addWidget(self.welcome)
        if not missingPackages():
            self._buildSteps()

    def _install(self) -> None:
        try:
            installPackages()
        except RuntimeError:
            self.message.tell("Nothing was installed.")
        except CalledProcessError:
            self.message.warn("The packages could not be installed. Without internet, see docs/install.md.")
        if not missingPackages():
            self._buildSteps()

    def _buildSteps(self) -> None:
        from RectalRadiomicsLib.gui.steps import Steps

        self.welcome.hide()
        self.steps = Steps(self.logic)
        self.layout.addWidget(self.steps.widget)
        if self.parent.isEntered:
            self.steps.enter()

    def loadSample(self) -> None:
        if not self.steps:
            self._install()
        if self.steps:
            self.steps.header.loadSample()

    def enter(self) -> None:
        if self.steps:
            self.steps.enter()

    def exit(self) -> None:
        if self.steps:
            self.steps.exit()

    def cleanup(self) -> None:
        if self.steps:
            self.steps.close()

    def onReload(self) -> None:
        """Slicer reloads the entry file alone. The layouts stay, since the application holds their view."""
        for name in [name for name in sys.modules if name.startswith(("RectalRadiomicsLib.", "rectal_radiomics"))]:
            if name != layouts.__name__:
                del sys.modules[name]
        super().onReload()
