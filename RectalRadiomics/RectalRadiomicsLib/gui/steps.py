"""The panels under their tabs, kept in step with the scene."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import qt
import slicer

from rectal_radiomics.names import VISITS
from rectal_radiomics.reports.prediction_text import VISIT_TITLES
from RectalRadiomicsLib.gui import layouts, views
from RectalRadiomicsLib.gui.cohortPanel import CohortPanel
from RectalRadiomicsLib.gui.imagesPanel import ImagesPanel
from RectalRadiomicsLib.gui.modelsPanel import ModelsPanel
from RectalRadiomicsLib.gui.predictPanel import PredictPanel
from RectalRadiomicsLib.gui.resultView import ResultView
from RectalRadiomicsLib.gui.runner import Runner
from RectalRadiomicsLib.gui.segmentPanel import SegmentPanel
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import Choice, Message, bold, button, column, isDark, label, row
from RectalRadiomicsLib.scene import choosing
from RectalRadiomicsLib.scene.cohort import saveContours
from RectalRadiomicsLib.scene.export import inputStamp, patientName
from RectalRadiomicsLib.scene.loading import loadingSample
from RectalRadiomicsLib.scene.results import labelTable
from RectalRadiomicsLib.scene.volumes import removeNode

_TITLES = {"images": "1 Images", "segment": "2 Segment", "predict": "3 Predict", "cohort": "Cohort", "models": "Models"}


class Steps:
    """The scene is polled, not observed: Undo, transforms and scripts change it in ways that send no one event."""

    def __init__(self) -> None:
        session = self.session = Session(self.refresh, self.goTo)
        self.state, self.runner = session.state, Runner(session, "sample")
        self._entered, self._refreshing = False, False
        self._stamp: Hashable = None
        self._shown: Hashable = None
        self._patient: Hashable = None
        self.segment = SegmentPanel(session)
        self.panels: dict[str, Any] = {
            "images": ImagesPanel(session),
            "segment": self.segment,
            "predict": PredictPanel(session),
            "cohort": CohortPanel(session),
            "models": ModelsPanel(session),
        }
        self.result = ResultView(session)
        self.widget = column(*self._header(), *(panel.widget for panel in self.panels.values()), stretch=True)
        self.widget.layout().setContentsMargins(4, 0, 4, 0)
        self._closing = slicer.mrmlScene.AddObserver(slicer.mrmlScene.StartCloseEvent, lambda *_: self._sceneCloses())
        self._timer = qt.QTimer(self.widget)
        self._timer.connect("timeout()", self._poll)
        self._timer.start(100)
        self._showTab()

    def _header(self) -> list[Any]:
        guarded = self.runner.guarded
        self._name = bold(label(name="patient"))
        hint = "Make up a patient with images, contours and clinical values. Nothing is downloaded."
        self._sample = button("Try a synthetic patient", self.loadSample, "sample", hint)
        self._question = Message("question")
        self._asking = column(
            self._question.widget,
            row(
                button("The same patient", guarded(partial(choosing.acceptImages, self.state)), "samePatient"),
                button("A new patient", guarded(self._startPatient), "newPatient"),
            ),
        )
        self._tabs = qt.QTabBar()
        self._tabs.objectName = "steps"
        for title in _TITLES.values():
            self._tabs.addTab(title)
        self._tabs.connect("currentChanged(int)", lambda index: self._showTab())
        self._visit = Choice("visit", guarded(partial(setattr, self.session, "visit")))
        top = row(self._name, self._sample, wide=self._name)
        return [top, self.runner.widget, self._asking, self._tabs, self._visit.widget]

    def _startPatient(self) -> None:
        saveContours(self.state)
        choosing.startPatient(self.state)

    @property
    def tab(self) -> str:
        return list(_TITLES)[self._tabs.currentIndex]

    def goTo(self, tab: str) -> None:
        self._tabs.currentIndex = list(_TITLES).index(tab)

    def _showTab(self) -> None:
        for name, panel in self.panels.items():
            panel.widget.visible = name == self.tab
        self._visit.widget.visible = self.tab in ("images", "segment")
        self.refresh()

    def loadSample(self) -> None:
        def loaded(_: None) -> None:
            self.goTo("predict")
            layouts.showLayout(layouts.RESULT_LAYOUT)

        def start() -> None:
            saveContours(self.state)
            self.runner.start("Making a synthetic patient", partial(loadingSample, self.state), loaded)

        self.runner.guarded(start)()

    def enter(self) -> None:
        self._entered = True
        self.session.warmUp()
        self.refresh()

    def exit(self) -> None:
        self._entered = False
        self.segment.setActive(False)
        self.session.coolDown()

    def close(self) -> None:
        self._timer.stop()
        slicer.mrmlScene.RemoveObserver(self._closing)
        for runner in (self.runner, *(panel.runner for panel in self.panels.values())):
            runner.stop()
        self.exit()
        self.segment.editor.close()
        self.result.close()

    def _sceneCloses(self) -> None:
        self._leavePatient()
        # Slicer 5.12 logs errors when it closes a scene that still has two segmentations.
        for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode"):
            if choosing.wasUsed(node):
                removeNode(node)

    def _leavePatient(self) -> None:
        self.session.visit = "pre"
        self.segment.setActive(False)
        for name in ("images", "segment", "predict"):
            self.panels[name].runner.reset()

    def _currentStamp(self) -> Hashable:
        return inputStamp(self.state), slicer.mrmlScene.GetNodes().GetMTime(), isDark()

    def _poll(self) -> None:
        watched = self._entered or layouts.currentLayout() in (layouts.RESULT_LAYOUT, layouts.TABLE_LAYOUT)
        if watched and not slicer.mrmlScene.IsBatchProcessing() and self._currentStamp() != self._stamp:
            self.refresh()

    def refresh(self) -> None:
        if self._refreshing or slicer.mrmlScene.IsBatchProcessing():
            return
        self._refreshing, loading = True, bool(slicer.app.activeModalWidget())
        try:
            if not loading:  # Wait until a dialog has loaded all its files.
                self.session.strangers = choosing.welcomeImages(self.state)
            self._followPatient()
            self._refreshHeader()
            self.segment.setActive(self._entered and self.tab == "segment")
            self.panels[self.tab].refresh()
            tableIsCurrent = labelTable(self.state) and not self.session.strangers
            if not tableIsCurrent and layouts.currentLayout() == layouts.TABLE_LAYOUT:
                layouts.showLayout(layouts.RESULT_LAYOUT)
            self.result.refresh()
        finally:
            self._refreshing, self._stamp = False, None if loading else self._currentStamp()

    def _followPatient(self) -> None:
        state, visits = self.state, [visit for visit in VISITS if self.state.images(visit)]
        if (patient := state.get("serial")) != self._patient:
            self._patient = patient
            self._leavePatient()
            self.session.visit = visits[0] if visits else "pre"
        shown = self.session.visit, state.drawnOn(self.session.visit)
        if shown != self._shown and self._entered:
            self._shown = shown
            views.showVisit(state, self.session.visit)
        elif self._entered:
            views.showContours(state, None if self.session.strangers else self.session.visit)

    def _refreshHeader(self) -> None:
        strangers, images = self.session.strangers, self.state.allImages()
        self._name.text = patientName(self.state) if images else "No patient yet"
        self._sample.visible, self._sample.enabled = not images, not self.runner.job
        self._asking.visible = bool(strangers)
        if strangers:
            others = f" and {len(strangers) - 1} more" if len(strangers) > 1 else ""
            self._question.warn(f"You loaded '{strangers[-1].GetName()}'{others}. Whose images are these?")
        titles = {visit: VISIT_TITLES[visit] + ("" if self.state.images(visit) else " (no images)") for visit in VISITS}
        self._visit.offer(((title, visit) for visit, title in titles.items()), self.session.visit)
