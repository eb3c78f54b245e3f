"""What the slice views show."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import slice_axis
from RectalRadiomicsLib.gui.viewer import layouts
from RectalRadiomicsLib.gui.viewer.linking import Link, place, poseOf, snap
from RectalRadiomicsLib.scene.contours.preview import previewOf
from RectalRadiomicsLib.scene.images.choosing import USED, standingOf
from RectalRadiomicsLib.scene.images.framing import rectumCentre, wallWindow
from RectalRadiomicsLib.scene.nodes.frames import framesOf, showFrame
from RectalRadiomicsLib.scene.nodes.transforms import fromWorld, inWorld
from RectalRadiomicsLib.scene.nodes.volumes import FLIP, Node, fromNode, nodesOf
from RectalRadiomicsLib.scene.state.patient import IMAGE_TITLES, State, Visit, stemOf

_SPAN_MM = 130
"""The mesorectum with a margin."""
_SAGITTAL_SPAN_MM = 160
_REFORMAT_SPAN_MM = 100
_WINDOWED = "RectalRadiomics.Windowed"
"""An image is given its window once, so that the reader's own then stays."""
_PLANES = ("Sagittal", "Coronal", "Axial")
"""By the patient axis that they lie across."""


def companionsOf(visit: Visit) -> dict[str, Node]:
    """The images that can stand beside the T2w, by sequence: of several volumes the last, and ADC first."""
    found = {stemOf(column): node for column, node in visit.images.items() if node is not visit.drawnOn}
    if visit.highB:
        found["dwi"] = visit.highB
    return {stem: found[stem] for stem in IMAGE_TITLES if stem in found}


class Views:
    def __init__(self, state: State) -> None:
        self.state = state
        self.companion = "adc"
        """The sequence that the reader likes beside the T2w."""
        self._links: list[Link] = []
        self._layout: int | None = None
        self._framed: Hashable = None
        self._filled: Hashable = None

    def readingLayout(self) -> int:
        visit = self.state.shown
        return layouts.reading(companion=bool(companionsOf(visit)), before=self._before() is not None)

    def _before(self) -> Visit | None:
        if self.state.shownVisit != "pre" and self.state.pre.drawnOn:
            return self.state.pre
        return None

    def companionShown(self) -> str:
        offered = companionsOf(self.state.shown)
        if self.companion in offered:
            return self.companion
        return next(iter(offered), "")

    def follow(self, layout: int | None, *, contours: bool) -> None:
        """Bring the views in line with the scene. What the user has done to them stays until there is a reason."""
        if slicer.app.layoutManager() is None:
            return
        if layout is not None and layout != self._layout:
            layouts.showLayout(layout)
        self._layout = layout
        visit = self.state.shown
        self._showContours(contours)
        image = visit.drawnOn
        if image is None or image.GetImageData() is None:
            self.release()
            return
        framed = self.state.serial, visit.name, image, visit.sagittal
        before = self._before()
        filled = framed, layouts.currentLayout(), companionsOf(visit).get(self.companionShown()), before
        if filled != self._filled:
            self._filled = filled
            self._unlink()
            if framed != self._framed:
                self._framed = framed
                self._frame(visit)
            self._fill(visit, before)

    def insist(self) -> None:
        """Show the job's layout at the next refresh, even if the user has chosen another or maximised a view."""
        self._layout = None

    def release(self) -> None:
        self._unlink()
        self._filled = None

    def _unlink(self) -> None:
        for link in self._links:
            link.close()
        self._links = []

    def _frame(self, visit: Visit) -> None:
        image = visit.drawnOn
        centre = inWorld(rectumCentre(visit), image)
        _open(layouts.MAIN, image, _acquiredPlane(image), centre, _SPAN_MM)
        if visit.sagittal:
            _open(layouts.SAGITTAL, visit.sagittal, "Sagittal", centre, _SAGITTAL_SPAN_MM)
        else:
            _open(layouts.SAGITTAL, image, "Sagittal", centre, _REFORMAT_SPAN_MM)
        _open("Green", image, "Coronal", centre, _REFORMAT_SPAN_MM)
        _logic(layouts.MAIN).GetSliceDisplayNode().SetIntersectingSlicesVisibility(True)

    def _fill(self, visit: Visit, before: Visit | None) -> None:
        if layouts.currentLayout() not in layouts.OURS:
            return
        main = _view(layouts.MAIN)
        beside = earlier = None
        companion = companionsOf(visit).get(self.companionShown())
        if companion and _view(layouts.COMPANION):
            beside = _view(layouts.COMPANION)
            _showHighestB(companion)
            _setImage(layouts.COMPANION, companion, poseOf(main)[:3, 3])
        if before and _view(layouts.BEFORE):
            earlier = _view(layouts.BEFORE)
            centre = inWorld(rectumCentre(before), before.drawnOn)
            _open(layouts.BEFORE, before.drawnOn, _acquiredPlane(before.drawnOn), centre, _SPAN_MM)
        self._links = [Link(main, beside, earlier), Link(_view(layouts.SAGITTAL))]

    def ofThisVisit(self) -> list[str]:
        """The IDs of all views but that of the earlier visit."""
        views = nodesOf(self.state.scene, "vtkMRMLAbstractViewNode")
        return [view.GetID() for view in views if view.GetLayoutName() != layouts.BEFORE]

    def mainViews(self) -> list[str]:
        """The ID of the large view, if there is a window."""
        return [view.GetID() for view in [_view(layouts.MAIN)] if view]

    def _showContours(self, wanted: bool) -> None:
        """Each visit's in its own views alone, since elsewhere they would look as if they were drawn there."""
        state, before, earlier = self.state, self._before(), _view(layouts.BEFORE)
        places = {}
        if wanted and before and earlier:
            places[before.segmentation] = [earlier.GetID()]
        if wanted:
            places |= dict.fromkeys([state.shown.segmentation, previewOf(state.shown)], self.ofThisVisit())
        for node in nodesOf(state.scene, "vtkMRMLSegmentationNode"):
            display = node.GetDisplayNode()
            if display and (node in places or node is state.preview or standingOf(node) == USED):
                showIn(display, places.get(node, []))

    def showImage(self, image: Node | None) -> None:
        if image and slicer.app.layoutManager():
            _setImage(layouts.MAIN, image, poseOf(_view(layouts.MAIN))[:3, 3])

    def showDrawnOn(self) -> None:
        """After another image has been looked at in the main view."""
        image = self.state.shown.drawnOn
        if image and slicer.app.layoutManager():
            _logic(layouts.MAIN).GetSliceCompositeNode().SetBackgroundVolumeID(image.GetID())

    def overlay(self, image: Node | None) -> None:
        if slicer.app.layoutManager():
            for name in (layouts.MAIN, layouts.SAGITTAL):
                layers = _logic(name).GetSliceCompositeNode()
                layers.SetForegroundVolumeID(image and image.GetID())
                layers.SetForegroundOpacity(0.75)

    def jumpTo(self, point: np.ndarray) -> None:
        """To the slice of a point in the world (LPS), which comes to the middle if it is out of sight."""
        target = FLIP[:3, :3] @ point
        for view in filter(None, map(_view, (layouts.MAIN, layouts.SAGITTAL))):
            across = (np.linalg.inv(poseOf(view)) @ [*target, 1])[:2]
            if np.all(np.abs(across) < 0.4 * np.array(view.GetFieldOfView()[:2])):
                view.JumpSliceByOffsetting(*target)
            else:
                view.JumpSliceByCentering(*target)
            snap(view)


def showIn(display: Node, views: list[str]) -> None:
    """With no views, hide it."""
    display.SetVisibility(bool(views))
    if views and list(display.GetViewNodeIDs()) != views:
        display.SetViewNodeIDs(views)


def _logic(name: str) -> Node:
    """None for a view that no layout has shown yet."""
    return slicer.app.applicationLogic().GetSliceLogicByLayoutName(name)


def _view(name: str) -> Node | None:
    logic = _logic(name)
    return logic and logic.GetSliceNode()


def _acquiredPlane(image: Node) -> str:
    grid = fromNode(image).grid
    step = grid.directions[:, slice_axis(grid)]
    centre = grid.to_patient(np.array(grid.shape) / 2)
    normal = inWorld(centre + step, image) - inWorld(centre, image)
    return _PLANES[int(np.abs(normal).argmax())]


def _open(name: str, image: Node, plane: str, centre: np.ndarray, span: float) -> None:
    """Show an image in its own plane that is nearest to the named one, around a point (RAS)."""
    view = _view(name)
    if view is None:
        return
    _setImage(name, image, centre)
    with slicer.util.NodeModify(view):
        view.SetOrientation(plane)
        view.RotateToVolumePlane(image)
        pose = poseOf(view)
        pose[:3, 3] = centre
        place(view, pose, span)
    snap(view)


def _setImage(name: str, image: Node, centre: np.ndarray) -> None:
    layers = _logic(name).GetSliceCompositeNode()
    with slicer.util.NodeModify(layers):
        layers.SetLinkedControl(False)
        layers.SetBackgroundVolumeID(image.GetID())
        layers.SetForegroundVolumeID(None)
        layers.SetLabelVolumeID(None)
    display = image.GetDisplayNode()
    if display is None or image.GetImageData() is None or display.GetAttribute(_WINDOWED):
        return
    display.SetAttribute(_WINDOWED, "yes")
    window = wallWindow(fromNode(image), fromWorld(centre, image))
    if window:
        with slicer.util.NodeModify(display):
            display.SetAutoWindowLevel(False)
            display.SetWindowLevelMinMax(*window)


def _showHighestB(node: Node) -> None:
    with suppress(InputError):  # The panels say why.
        bValues = framesOf(node).b_values
        if bValues:
            showFrame(node, int(np.argmax(bValues)))
