"""Step 2: drawing the regions, and approving them."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from rectal_radiomics.errors import InputError
from RectalRadiomicsLib.gui.common.findingsList import FindingsList
from RectalRadiomicsLib.gui.common.networkForm import NetworkForm
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.segment.editor import Editor
from RectalRadiomicsLib.gui.segment.measurementsBox import MeasurementsBox
from RectalRadiomicsLib.gui.segment.previewBox import PreviewBox
from RectalRadiomicsLib.gui.segment.regionRows import RegionRows
from RectalRadiomicsLib.gui.viewer.views import companionsOf
from RectalRadiomicsLib.gui.widgets import (
    Choice,
    Form,
    Message,
    NodeChoice,
    bold,
    button,
    checkBox,
    column,
    folded,
    label,
    row,
    shortcut,
)
from RectalRadiomicsLib.scene.assistance import completion
from RectalRadiomicsLib.scene.assistance.drafting import Network, draftingVisit
from RectalRadiomicsLib.scene.contours import marks, preview, regions
from RectalRadiomicsLib.scene.contours.approval import contourState
from RectalRadiomicsLib.scene.contours.findings import currentFindings
from RectalRadiomicsLib.scene.contours.regions import DRAWING_ORDER
from RectalRadiomicsLib.scene.nodes.segments import segmentsOf
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.state.patient import IMAGE_TITLES

_TOOLS = {"tumour": "Draw", "rectum": "Paint", "mesorectum": "Draw"}
_ADVICE = {
    "tumour": "Outline the tumour on its first, middle and last slices. A right click ends each outline.",
    "rectum": "Click in the lumen on the first and last slices, and on a few between.",
    "mesorectum": "Outline the fascia on its first, middle and last slices. A right click ends each outline.",
}


class SegmentPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.logic, self.state = session, session.logic, session.logic.state
        self.runner = Runner(session, "segment")
        self.editor = Editor()
        self.editor.widget.connect("currentSegmentIDChanged(QString)", lambda id: session.refresh())
        self._opened: Hashable = None
        guarded = self.runner.guarded
        self._preview = PreviewBox(self.runner, self.editor, self._select)
        self._standing = bold(label(name="contourState"))
        self._companion = Choice("companion", guarded(self._showBeside), "The image beside the T2w.")
        self._regions = RegionRows(guarded(self._select), guarded(self._assign), guarded(self._preview.complete))
        hint = "Only this makes an empty tumour count as a complete response. Without it, it is not drawn yet."
        self._response = checkBox("No tumour is left", guarded(self._setResponse), "completeResponse", hint)
        hint = "Align the two scans, and draft the regions that are not drawn here yet."
        self._carry = button("Carry from before", guarded(self._carryOver), "carry", hint)
        self._later = row(self._response, self._carry)
        self._exclude = button("", guarded(self._markExcluded), "exclude", "Paint what the contour should leave out.")
        self._exclude.checkable = True
        hint = "Paint a stroke that is only part of the tumour on its slice, and should grow to its edges."
        self._seed = button(marks.SEEDS, guarded(self._markSeeds), "seed", hint)
        self._seed.checkable = True
        self._advice, self._problem = label(name="segmentAdvice"), Message("segmentProblem")
        hint = "Take the contours as you see them, and go on to the next unfinished visit. The key is N."
        self._approve = button("Approve, and next (N)", guarded(self._approveAndGoOn), "approve", hint, primary=True)
        self._skip = button("Skip", guarded(self._goOn), "skip", "Go on, and leave this visit unfinished.")
        self._source = NodeChoice("segmentation", ["vtkMRMLSegmentationNode"], guarded(self._use), "Start a new one")
        self._findings = FindingsList(self.runner, "found")
        self._measurements = MeasurementsBox(self.runner)
        self._network = NetworkForm(self.runner, "visit", "Draft the regions that are not drawn", self._draft)
        self._loose = Message("looseContours")
        self._takeLoose = button("Use them for this visit", guarded(self._useLoose), "useContours")
        self._tools = column(
            row(self._standing, self._companion.fitted(), wide=self._standing),
            self._loose.widget,
            self._takeLoose,
            self._regions.widget,
            row(self._seed, self._exclude),
            self._later,
            row(self._approve, self._skip, wide=self._approve),
            self._problem.widget,
            self._findings.widget,
            self._advice,
            self._preview.widget,
            self.runner.widget,
            self.editor.widget,
            self._measurements.widget,
            folded("Draft with a network", "visitNetworkBox", self._network.widget),
            folded("More", "moreContours", Form(("Contours", self._source.widget)).widget, self._preview.automatic),
        )
        self._empty = label("Choose this visit's images first, under Images.")
        self.widget = column(self._empty, self._tools)
        self._keys = [shortcut(region[0], guarded(partial(self._select, region))) for region in DRAWING_ORDER]
        self._keys.append(shortcut("N", guarded(self._approveAndGoOn)))

    def setActive(self, active: bool) -> None:
        self.editor.setActive(active)
        for key in self._keys:
            key.enabled = active
        if not active:
            self._opened = None
            self._measurements.removeLine()

    def close(self) -> None:
        self.editor.close()
        for key in self._keys:
            key.deleteLater()

    def _showBeside(self, sequence: str) -> None:
        self.session.views.companion = sequence

    def _use(self, node: Node | None) -> None:
        self._preview.discard()
        regions.chooseSegmentation(self.state.shown, node)

    def _useLoose(self) -> None:
        self._use(self.session.loose[-1])

    def _assign(self, region: str, segmentId: str | None) -> None:
        regions.chooseSegment(self.state.shown, region, segmentId)

    def _select(self, region: str) -> None:
        self.editor.select(regions.readySegment(self.state.shown, region), _TOOLS[region])

    def _setResponse(self, none: bool) -> None:
        self.state.shown.completeResponse = none

    def _carryOver(self) -> None:
        task = partial(completion.carrying, self.state.shown, saveForUndo=self.editor.widget.saveStateForUndo)
        self.runner.start("Aligning the two scans", task)

    def _draft(self, network: Network) -> None:
        task = partial(draftingVisit, self.state.shown, network, saveForUndo=self.editor.widget.saveStateForUndo)
        self.runner.start("Drafting contours", task)

    def _regionInHand(self) -> str | None:
        return marks.regionOf(self.state.shown, self.editor.widget.currentSegmentID())

    def _markExcluded(self) -> None:
        name = marks.excluding(self._regionInHand() or "tumour")
        self.editor.select(marks.strokeSegment(self.state.shown, name), "Paint")

    def _markSeeds(self) -> None:
        self.editor.select(marks.strokeSegment(self.state.shown, marks.SEEDS), "Paint")

    def _approveAndGoOn(self) -> None:
        if self._preview.busy:
            raise InputError("The contours are still being completed", "look at them first, and then approve.")
        self._preview.apply()
        self.logic.approve()
        self._goOn()

    def _goOn(self) -> None:
        state = self.state
        if state.cohort:
            if self.logic.openNext() is None:
                self.session.goTo("cohort")
            return
        later = state.imaged[state.imaged.index(state.shown) + 1 :]
        waiting = [visit for visit in later if contourState(visit) != "approved"]
        if waiting:
            state.shownVisit = waiting[0].name
        else:
            self.session.goTo("predict")

    def refresh(self) -> None:
        visit = self.state.shown
        self._tools.visible = bool(visit.drawnOn)
        self._empty.visible = not visit.drawnOn
        if visit.drawnOn is None or not self.editor.active:
            return
        node = regions.readySegmentation(visit)
        self._source.show(node)
        self.editor.edit(node, visit.drawnOn)
        offered = [(f"T2w with {IMAGE_TITLES[sequence]}", sequence) for sequence in companionsOf(visit)]
        self._companion.offer(offered, self.session.views.companionShown())
        self._companion.widget.visible = len(offered) > 1
        self._later.visible = visit.name != "pre"
        self._response.checked = visit.completeResponse
        self._carry.enabled = not self.runner.job and bool(self.state.pre.segmentation)
        self._network.refresh()
        self._skip.visible = bool(self.state.cohort)
        self._refreshLoose()
        try:
            self._problem.tell()
            if not visit.images.keys() & {"t2w", "image"}:
                self._problem.warn(f"There is no T2w image {visit.words}, so you draw on '{visit.drawnOn.GetName()}'.")
            self._refreshContours()
        except InputError as error:
            self._problem.warn(str(error))
            self._showNothing()

    def _showNothing(self) -> None:
        """While it is unclear which the contours are, what was shown of the last ones must go."""
        self._standing.text = self._advice.text = ""
        self._findings.show([])
        self._measurements.show(())

    def _refreshLoose(self) -> None:
        """The views show them, so they must not be taken for the visit's own."""
        self._loose.tell()
        self._takeLoose.visible = bool(self.session.loose)
        if self.session.loose:
            self._loose.warn(f"The contours in '{self.session.loose[-1].GetName()}' are loaded, but not in use.")

    def _refreshContours(self) -> None:
        visit = self.state.shown
        opened = self.state.serial, visit.name, visit.segmentation
        arrived, self._opened = opened != self._opened, opened
        self._regions.refresh(visit, self.editor.widget.currentSegmentID(), busy=bool(self.runner.job))
        if arrived:
            self._arrive()
        self._preview.refresh()
        self._refreshAdvice()
        self._measurements.refresh()
        previewed = preview.previewedRegions(visit)  # Those are judged afresh when they are approved.
        self._findings.show([each for each in currentFindings(self.state, [visit]) if each.region not in previewed])
        errors = [finding for finding in self._findings.findings if finding.severity == "error"]
        if arrived and errors and errors[0].place:
            self.session.views.jumpTo(np.array(errors[0].place))

    def _arrive(self) -> None:
        """The reader starts with the tumour's tool in hand, unless a stray click would undo an approval."""
        visit = self.state.shown
        self._preview.arrive()
        tool = None if contourState(visit) == "approved" else _TOOLS["tumour"]
        self.editor.select(regions.readySegment(visit, "tumour"), tool)
        self._regions.refresh(visit, self.editor.widget.currentSegmentID(), busy=bool(self.runner.job))

    def _refreshAdvice(self) -> None:
        visit, region = self.state.shown, self._regionInHand()
        previewed = preview.previewedRegions(visit)
        self._standing.text = f"Contours: {'preview' if previewed else contourState(visit)}"
        segment = segmentsOf(visit.segmentation).get(self.editor.widget.currentSegmentID())
        self._exclude.text = marks.excluding(region or "tumour")
        for each in (self._seed, self._exclude):
            each.checked = segment is not None and segment.GetName() == each.text
        if region in previewed:
            self._advice.text = f"Look at each slice. To correct it, draw more {region}, or paint with 'Not {region}'."
        elif contourState(visit) == "approved":
            self._advice.text = "Any change makes these contours a draft again."
        elif visit.drafted or (region and marks.isWhole(visit, region)):
            self._advice.text = "This is a draft. Correct it with a stroke of either kind, or by hand, and approve it."
        else:
            self._advice.text = _ADVICE.get(region or "", "Click a region to draw it.")
