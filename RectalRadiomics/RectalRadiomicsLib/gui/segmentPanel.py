"""Step 2: drawing the regions, with their volumes, and completing a few marks into a whole contour."""

from dataclasses import dataclass
from functools import partial

import qt

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import REGION_COLOURS
from RectalRadiomicsLib.gui.editor import Editor
from RectalRadiomicsLib.gui.runner import Runner
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import (
    Choice,
    Form,
    Message,
    NodeChoice,
    Widget,
    button,
    checkBox,
    column,
    label,
    row,
)
from RectalRadiomicsLib.scene import assist, contours
from RectalRadiomicsLib.scene.contours import DRAWING_ORDER

_ADVICE = {
    "tumour": "Outline the tumour on its first, middle and last slices (a right click ends each), then Complete.",
    "rectum": "Click in the lumen on the first and last slices, and a few between. Then press Complete.",
    "mesorectum": "Outline the fascia on its first, middle and last slices (a right click ends each), then Complete.",
}


@dataclass(frozen=True)
class _Row:
    select: Widget
    segment: Choice
    volume: Widget
    complete: Widget


class SegmentPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.state, self.runner = session, session.state, Runner(session, "segment")
        self.editor, guarded = Editor(), self.runner.guarded
        self.editor.widget.connect("currentSegmentIDChanged(QString)", lambda id: session.refresh())
        self._attempted: list[str] | None = None
        self._source = NodeChoice("segmentation", ["vtkMRMLSegmentationNode"], guarded(self._use), "Start a new one")
        self._rows = {region: self._row(region) for region in DRAWING_ORDER}
        regions = qt.QWidget()
        grid = qt.QGridLayout(regions)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        for line, each in enumerate(self._rows.values()):
            for position, widget in enumerate((each.select, each.segment.widget, each.volume, each.complete)):
                grid.addWidget(widget, line, position)
        hint = "Only this makes an empty tumour count as a complete response. Without it, it is not drawn yet."
        self._response = checkBox("No tumour is left", guarded(self._setResponse), "completeResponse", hint)
        hint = "Align the two scans, and draft the regions that are not drawn here yet."
        self._carry = button("Carry contours from before", guarded(self._carryOver), "carry", hint)
        self._later = row(self._response, self._carry)
        self._exclude = button("", guarded(self._markExcluded), "exclude", "Paint what the preview should leave out.")
        self._exclude.checkable = True
        self._apply = button(
            "Apply", guarded(self._applyPreview), "apply", "Undo brings your marks back.", primary=True
        )
        self._previewing = row(self._apply, self._exclude, button("Discard", guarded(self._discard), "discard"))
        self._advice, self._problem = label(name="segmentAdvice"), Message("segmentProblem")
        self._tools = column(
            Form(("Contours", self._source.widget)).widget,
            regions,
            self._later,
            self._problem.widget,
        )
        self._next = button("Next: predict", partial(session.goTo, "predict"), "toPredict", primary=True)
        self._onward = button("Save, and next patient", guarded(lambda: session.nextPatient()), "saveAndNext")
        parts = self._tools, self._advice, self._previewing, self.runner.widget, self.editor.widget
        self.widget = column(*parts, row(self._onward, self._next))

    def _row(self, region: str) -> _Row:
        guarded, swatch = self.runner.guarded, qt.QPixmap(14, 14)
        swatch.fill(qt.QColor.fromRgbF(*REGION_COLOURS[region]))
        select = button(region.capitalize(), guarded(partial(self._select, region)), region, f"Draw the {region}.")
        select.checkable, select.icon = True, qt.QIcon(swatch)
        segment = Choice(f"{region}Segment", guarded(partial(self._assign, region)), f"The {region}'s segment.")
        complete = button("Complete", guarded(partial(self._complete, region)), f"{region}Complete", _ADVICE[region])
        volume = label(name=f"{region}Volume")
        volume.alignment, volume.wordWrap = qt.Qt.AlignRight | qt.Qt.AlignVCenter, False
        volume.setMinimumWidth(70)
        return _Row(select, segment, volume, complete)

    def setActive(self, active: bool) -> None:
        self.editor.setActive(active)

    def _use(self, node: object) -> None:
        self._discard()
        contours.chooseSegmentation(self.state, self.session.visit, node)
        contours.readySegmentation(self.state, self.session.visit)

    def _assign(self, region: str, segmentId: str | None) -> None:
        contours.chooseSegment(self.state, self.session.visit, region, segmentId)

    def _select(self, region: str) -> None:
        segmentId = contours.readySegment(self.state, self.session.visit, region)
        self.editor.select(segmentId, "Paint" if region == "rectum" else "Draw")

    def _setResponse(self, none: bool) -> None:
        self.state.set(f"{self.session.visit}.completeResponse", none)

    def _complete(self, region: str) -> None:
        visit = self.session.visit
        self._attempted = assist.marksDigest(self.state, visit)
        task = partial(assist.completing, self.state, visit, region)
        self.runner.start(f"Completing the {region}", task, self.runner.message.tell)

    def _carryOver(self) -> None:
        task = partial(assist.carrying, self.state, self.session.visit)
        self.runner.start("Aligning the two scans", task, self.runner.message.tell)

    def _markExcluded(self) -> None:
        made = self.state.get("previewOf")
        self.editor.widget.setCurrentSegmentID(assist.excludingSegment(self.state, made["visit"], made["region"]))
        self.editor.widget.setActiveEffectByName("Paint")

    def _applyPreview(self) -> None:
        region = self.state.get("previewOf")["region"] or "tumour"
        assist.applyPreview(self.state, self.editor.widget.saveStateForUndo)
        self.editor.widget.setCurrentSegmentID(contours.readySegment(self.state, self.session.visit, region))

    def _discard(self) -> None:
        self.runner.reset()
        assist.discardPreview(self.state)

    def refresh(self) -> None:
        state, made = self.state, self.state.get("previewOf") if self.state.preview else None
        if made and made["visit"] != self.session.visit:
            self._discard()
            made = None
        visit = self.session.visit
        image = state.drawnOn(visit)
        for widget in (self._tools, self.editor.widget, self._next):
            widget.visible = bool(image)
        self._previewing.visible, self._onward.visible = bool(made), bool(state.get("cohort"))
        if image is None or not self.editor.active:
            self._advice.text = "Choose this visit's images first, under Images."
            return
        node = contours.readySegmentation(state, visit)
        self._source.show(node)
        self.editor.edit(node, image)
        self._later.visible = visit != "pre"
        self._response.checked = bool(state.get(f"{visit}.completeResponse"))
        self._carry.enabled = not made and not self.runner.job and bool(state.segmentation("pre"))
        try:
            self._problem.tell()
            self._refreshRegions(made)
            if made:
                self._refreshPreview(made["region"])
        except InputError as error:
            self._problem.warn(str(error))

    def _refreshRegions(self, made: dict | None) -> None:
        state, visit = self.state, self.session.visit
        segments = {id: s.GetName() for id, s in contours.segmentsOf(state.segmentation(visit)).items()}
        foreign = any(name.lower().removeprefix("not ") not in DRAWING_ORDER for name in segments.values())
        choices = [("None", None), *((name, id) for id, name in segments.items())]
        for each in self._rows.values():
            each.segment.widget.visible = foreign or len(set(segments.values())) < len(segments)
            each.segment.offer(choices)
            each.volume.text = ""
        ids = {}
        for region, each in self._rows.items():
            ids[region] = contours.segmentFor(state, visit, region)
            each.segment.offer(choices, ids[region])
        volumes, current = contours.regionVolumes(state, visit), self.editor.widget.currentSegmentID()
        for region, each in self._rows.items():
            each.select.checked = ids[region] == current
            each.volume.text = f"{volumes[region]:.1f} mL" if region in volumes else "not drawn"
            each.complete.enabled = bool(volumes.get(region)) and not made and not self.runner.job
        self._exclude.checked = bool(current) and current not in ids.values()
        self._advice.text = next((_ADVICE[r] for r in ids if ids[r] == current), "Click a region to draw it.")

    def _refreshPreview(self, region: str | None) -> None:
        current = assist.previewIsCurrent(self.state)
        self._exclude.visible, self._exclude.text = bool(region), f"Not {region}"
        self._apply.enabled = current
        self._advice.text = (
            f"This is a preview. To correct it, draw more {region} or paint with 'Not {region}'."
            if region
            else "This is a draft. Apply it, and then correct it slice by slice."
        )
        # Once for each state of the marks, so that marks that are refused are not tried for ever.
        untried = assist.marksDigest(self.state, self.session.visit) != self._attempted
        if region and not current and untried and not self.runner.job:
            self._complete(region)
