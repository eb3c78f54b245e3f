"""Completing the marks as they are drawn, and what can be done with the preview."""

from collections.abc import Callable
from functools import partial

from rectal_radiomics.cli.protocol import Done
from RectalRadiomicsLib.gui.common.findingText import findingText
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.segment.editor import Editor
from RectalRadiomicsLib.gui.widgets import button, checkBox, row
from RectalRadiomicsLib.scene.assistance import completion
from RectalRadiomicsLib.scene.contours import marks, preview, regions
from RectalRadiomicsLib.scene.contours.regions import DRAWING_ORDER


class PreviewBox:
    def __init__(self, runner: Runner, editor: Editor, select: Callable[[str], object]) -> None:
        self.runner, self.editor, self._select = runner, editor, select
        self.session, self.state = runner.session, runner.session.logic.state
        self._tried: dict[str, str] = {}
        """The marks of each region that were last completed, refused or discarded, and so are not tried again."""
        guarded = self.runner.guarded
        self._apply = button("Apply", guarded(self.apply), "apply", "To correct it by hand. Undo reverses it.")
        discard = button("Discard", guarded(self.discard), "discard", "Keep your marks as they are.")
        hint = "Go to the slice where one more outline of the tumour would help most."
        self._advised = button("Best next slice", guarded(self._goToAdvised), "nextOutline", hint)
        self.widget = row(self._advised, self._apply, discard)
        self.automatic = checkBox("Complete as I draw", lambda on: self.session.refresh(), "automatic")
        self.automatic.checked = True

    def complete(self, region: str) -> None:
        visit = self.state.shown
        self._tried[region] = marks.marksDigest(visit, region)
        self.runner.start(f"Completing the {region}", partial(completion.completing, visit, region), self._completed)

    def _completed(self, done: Done) -> None:
        """The gate's doubts can wait until the contours are approved."""
        doubts = [findingText(finding) for finding in done.findings if finding.kind in ("strokes", "hollow")]
        self.runner.message.warn("\n".join(doubts))

    def _goToAdvised(self) -> None:
        place = preview.nextOutline(self.state.shown)
        if place is not None:
            self.session.views.jumpTo(place)
            self._select("tumour")

    def apply(self) -> None:
        visit = self.state.shown
        inHand = marks.regionOf(visit, self.editor.widget.currentSegmentID())
        self.editor.widget.setCurrentSegmentID(regions.readySegment(visit, inHand or "tumour"))
        preview.applyPreview(visit, self.editor.widget.saveStateForUndo)

    def discard(self) -> None:
        self.runner.reset()
        preview.discardPreview(self.state)
        self._tried = {region: marks.marksDigest(self.state.shown, region) for region in DRAWING_ORDER}

    def _regionToComplete(self) -> str | None:
        visit = self.state.shown
        wanting = preview.staleRegions(visit)
        if self.automatic.checked:
            wanting += preview.unfinishedRegions(visit)
        return next((each for each in wanting if marks.marksDigest(visit, each) != self._tried.get(each)), None)

    @property
    def busy(self) -> bool:
        return bool(self.runner.job or self._regionToComplete())

    def arrive(self) -> None:
        """At another visit or segmentation, where the last preview and the last message do not belong."""
        self._tried = {}
        if self.state.preview and not preview.previewOf(self.state.shown):
            self.runner.reset()
            preview.discardPreview(self.state)
        if not self.runner.job:
            self.runner.reset()

    def refresh(self) -> None:
        visit = self.state.shown
        preview.dropUnmarked(visit)
        waiting = self._regionToComplete()
        if waiting and not self.runner.job:
            self.complete(waiting)
        self.widget.visible = bool(preview.previewedRegions(visit))
        self._advised.enabled = preview.nextOutline(visit) is not None
        self._apply.enabled = not preview.staleRegions(visit)
