"""The panels under their tabs, kept in step with the scene."""

import time
from collections.abc import Hashable
from contextlib import suppress
from typing import Protocol

import qt
import slicer

from rectal_radiomics.errors import InputError
from RectalRadiomicsLib.gui.cohort.panel import CohortPanel
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.header import Header
from RectalRadiomicsLib.gui.imagesPanel import ImagesPanel
from RectalRadiomicsLib.gui.models.panel import ModelsPanel
from RectalRadiomicsLib.gui.models.studyView import StudyView
from RectalRadiomicsLib.gui.predict.panel import PredictPanel
from RectalRadiomicsLib.gui.predict.resultView import ResultView
from RectalRadiomicsLib.gui.segment.panel import SegmentPanel
from RectalRadiomicsLib.gui.viewer import layouts
from RectalRadiomicsLib.gui.viewer.views import Views
from RectalRadiomicsLib.gui.widgets import Widget, column, isDark
from RectalRadiomicsLib.scene.cohort.saving import isSuperseded
from RectalRadiomicsLib.scene.images import choosing, proposing
from RectalRadiomicsLib.scene.images.fingerprint import inputStamp
from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic
from RectalRadiomicsLib.scene.nodes.volumes import removeNode
from RectalRadiomicsLib.scene.prediction.table import labelTable

_TITLES = {"images": "1 Images", "segment": "2 Segment", "predict": "3 Predict", "cohort": "Cohort", "models": "Models"}
_POLL_MS = 50
_SAVE_AFTER_MS = 700
_WIDTH_IN_LETTERS = 56
"""The panel asks for this much under every tab, so that the views do not jump."""


class Panel(Protocol):
    widget: Widget
    runner: Runner

    def refresh(self) -> None: ...


class Steps:
    """The scene is polled, not observed: Undo, transforms and scripts change it in ways that send no one event."""

    def __init__(self, logic: RectalRadiomicsLogic) -> None:
        self.logic, self.state = logic, logic.state
        logic.desk.tidiesLater = True
        self.views = Views(self.state)
        self.session = Session(logic, self.views, self.refresh, self.goTo)
        self._entered = False
        self._refreshing = False
        self._stamp: Hashable = None
        self._patient = ""
        self._quietUntil = 0.0
        """So that a new patient is drawn before the last one's nodes are removed."""
        self.header = Header(self.session)
        self.segment = SegmentPanel(self.session)
        self.predict = PredictPanel(self.session)
        self.cohort = CohortPanel(self.session)
        self.models = ModelsPanel(self.session, self._extractAgain)
        self.panels: dict[str, Panel] = {
            "images": ImagesPanel(self.session),
            "segment": self.segment,
            "predict": self.predict,
            "cohort": self.cohort,
            "models": self.models,
        }
        self.result = ResultView(self.session)
        self.study = StudyView()
        self.runners = [self.header.runner, *(panel.runner for panel in self.panels.values())]
        self._tabs = qt.QTabBar()
        self._tabs.objectName = "steps"
        for title in _TITLES.values():
            self._tabs.addTab(title)
        self._tabs.connect("currentChanged(int)", lambda index: self._showTab())
        panels = [panel.widget for panel in self.panels.values()]
        self.widget = column(self.header.widget, self._tabs, *panels, stretch=True)
        self.widget.layout().setContentsMargins(4, 0, 4, 0)
        self.widget.setSizePolicy(qt.QSizePolicy.Ignored, qt.QSizePolicy.Preferred)
        self.widget.setMinimumWidth(self.widget.fontMetrics().averageCharWidth() * _WIDTH_IN_LETTERS)
        self._observers = [
            slicer.mrmlScene.AddObserver(slicer.mrmlScene.StartCloseEvent, lambda *_: self._sceneCloses()),
            slicer.mrmlScene.AddObserver(slicer.mrmlScene.EndImportEvent, lambda *_: self._sceneOpened()),
        ]
        self._timer = qt.QTimer(self.widget)
        self._timer.connect("timeout()", self._poll)
        self._timer.start(_POLL_MS)
        self._saving = qt.QTimer(self.widget)
        self._saving.setSingleShot(True)
        self._saving.connect("timeout()", self._save)
        self._showTab()

    def _extractAgain(self) -> None:
        self.goTo("cohort")
        self.cohort.runner.guarded(self.cohort.runs.extract)()

    @property
    def tab(self) -> str:
        return list(_TITLES)[self._tabs.currentIndex]

    def goTo(self, tab: str) -> None:
        self._tabs.currentIndex = list(_TITLES).index(tab)

    def _showTab(self) -> None:
        for name, panel in self.panels.items():
            panel.widget.visible = name == self.tab
        self.predict.maps.hide()
        self.views.showDrawnOn()
        self.refresh()

    def enter(self) -> None:
        self._entered = True
        self.logic.standby.turnOn()
        self.refresh()

    def exit(self) -> None:
        self._entered = False
        self._save()
        self.segment.setActive(False)
        self.predict.maps.hide()
        self.views.release()
        self.logic.standby.turnOff()

    def close(self) -> None:
        self._timer.stop()
        for observer in self._observers:
            slicer.mrmlScene.RemoveObserver(observer)
        self.exit()
        for runner in self.runners:
            runner.stop()
        self.segment.close()
        layouts.emptyHosts()

    def _sceneCloses(self) -> None:
        self._save()
        self.logic.desk.tidy()
        self._leavePatient()
        self.views.release()
        # Slicer 5.12 logs errors when it closes a scene that still has two segmentations.
        for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode"):
            if choosing.standingOf(node) == choosing.USED:
                removeNode(node)
        if self.tab in ("segment", "predict"):
            self.goTo("images")

    def _sceneOpened(self) -> None:
        with suppress(InputError):  # The next refresh says why.
            if self.state.result:
                self.goTo("predict")

    def _save(self) -> None:
        """A cohort's contours are saved whenever the reader pauses."""
        self._saving.stop()
        try:
            self.logic.desk.save()
            self.logic.desk.readAhead()
            self.header.unsaved.tell()
            if any(map(isSuperseded, self.state.imaged)):
                self.header.unsaved.warn("The cohort has newer contours than these. Open the patient from its list.")
        except (InputError, OSError) as error:
            self.header.unsaved.warn(f"The contours are not saved. {error}")

    def _leavePatient(self) -> None:
        self.segment.setActive(False)
        self.session.showsTable = False
        self.predict.maps.hide()
        for name in ("images", "segment", "predict"):
            self.panels[name].runner.reset()

    def _currentStamp(self) -> Hashable:
        """With whether Slicer is in front, since the user may come back from editing a table."""
        window = layouts.currentLayout(), isDark(), slicer.app.activeWindow() is None
        try:
            return inputStamp(self.state), slicer.mrmlScene.GetNodes().GetMTime(), window
        except InputError as error:
            return str(error)

    def _poll(self) -> None:
        desk = self.logic.desk
        desk.ahead.giveTime()
        self._timer.interval = 5 if desk.ahead.busy else _POLL_MS
        watched = self._entered or desk.worklist or layouts.currentLayout() in layouts.OURS
        if not watched or self._refreshing or slicer.mrmlScene.IsBatchProcessing():
            return
        if self._currentStamp() != self._stamp:
            self.refresh()
        elif time.monotonic() > self._quietUntil:
            desk.tidy(most=1)

    def refresh(self) -> None:
        if self._refreshing or slicer.mrmlScene.IsBatchProcessing():
            return
        self._refreshing = True
        loading = _isLoading()
        try:
            if not loading:  # Wait until a dialog has loaded all its files.
                self.session.strangers = proposing.welcomeImages(self.state)
            self._refreshAll()
        except InputError as error:  # The scene is of a newer format, or holds a model that cannot be read.
            self.header.runner.message.warn(str(error))
            self.result.clear()
        finally:
            self._refreshing = False
            self._stamp = None if loading else self._currentStamp()

    def _refreshAll(self) -> None:
        if self.state.serial != self._patient:
            self._takeUpPatient()
        if not (self.session.strangers or _isLoading()):
            self.session.loose = proposing.looseContours(self.state) if self.state.images else []
        if self.tab == "models":
            self.models.followCohort()
        if not labelTable(self.state) or self.session.strangers:
            self.session.showsTable = False
        if self._entered:
            self.views.follow(self._layoutWanted(), contours=not self.session.strangers)
        elif layouts.currentLayout() == layouts.TABLE and not self.session.showsTable:
            layouts.showLayout(layouts.RESULT)
        self.header.refresh()
        self.segment.setActive(self._entered and self.tab == "segment")
        self.panels[self.tab].refresh()
        if layouts.currentLayout() == layouts.WORKLIST:
            self.cohort.view.refresh()
        if layouts.currentLayout() == layouts.STUDY:
            self.study.show(self.models.finished)
        if layouts.currentLayout() == layouts.RESULT:
            self.result.refresh()
        else:
            self.result.clear()
        if self.state.cohort:
            self._saving.start(_SAVE_AFTER_MS)
        else:
            self.header.unsaved.tell()

    def _takeUpPatient(self) -> None:
        self._patient = self.state.serial
        self._quietUntil = time.monotonic() + 0.5
        self._leavePatient()
        for node in proposing.looseContours(self.state):
            if node in self.session.loose:  # It was loaded for the last patient, and would lie over this one.
                choosing.setStanding(node, choosing.USED)

    def _layoutWanted(self) -> int | None:
        if self.tab == "models" and self.models.finished:
            return layouts.STUDY
        if self.tab in ("cohort", "models") and self.logic.desk.worklist:
            return layouts.WORKLIST
        if self.tab == "predict" and self.session.showsTable:
            return layouts.TABLE
        if self.tab == "predict" and self.state.result:
            return layouts.RESULT
        if self.state.images or layouts.currentLayout() in layouts.OURS:
            return self.views.readingLayout()
        return None


def _isLoading() -> bool:
    """The DICOM browser's progress dialog is not modal."""
    progressing = any(each.visible and each.inherits("QProgressDialog") for each in slicer.app.topLevelWidgets())
    return progressing or bool(slicer.app.activeModalWidget())
