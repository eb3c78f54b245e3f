"""The completed contours, which stay apart from the marks until they are applied."""

from collections.abc import Callable

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Place
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGION_COLOURS
from RectalRadiomicsLib.scene.contours.approval import contourState
from RectalRadiomicsLib.scene.contours.marks import isWhole, marksDigest, marksOf, removeStrokes, strokesOf
from RectalRadiomicsLib.scene.contours.regions import DRAWING_ORDER, readySegment, skippedSlices
from RectalRadiomicsLib.scene.nodes.segments import maskOf, newSegmentation, segmentsOf, setMask
from RectalRadiomicsLib.scene.nodes.transforms import inWorld
from RectalRadiomicsLib.scene.nodes.volumes import FLIP, Node, removeNode
from RectalRadiomicsLib.scene.state.patient import PREVIEW, State, Visit

_MADE_FROM = "RectalRadiomics.MadeFrom."
"""Before a region's name: the preview's attribute with the digest of the marks that it was completed from."""


_NEXT_OUTLINE = "RectalRadiomics.NextOutline"


def previewOf(visit: Visit) -> Node | None:
    node = visit.state.preview
    if node and node.GetAttribute(PREVIEW) == visit.name:
        return node
    return None


def previewedRegions(visit: Visit) -> dict[str, Volume]:
    node = previewOf(visit)
    if node is None:
        return {}
    masks = {region: maskOf(node, region, visit.drawnOn) for region in segmentsOf(node)}
    return {region: mask for region, mask in masks.items() if mask}


def staleRegions(visit: Visit) -> list[str]:
    """Those whose preview is older than their last mark."""
    node = previewOf(visit)
    if node is None:
        return []
    return [
        region for region in segmentsOf(node) if node.GetAttribute(_MADE_FROM + region) != marksDigest(visit, region)
    ]


def unfinishedRegions(visit: Visit) -> list[str]:
    """Those that are not in the preview yet, and have strokes, or outlines with slices left out between them."""
    settled = visit.drafted or contourState(visit) == "approved"
    found = []
    for region in DRAWING_ORDER:
        marks = marksOf(visit, region)
        gapped = region in marks and skippedSlices(marks[region]) and not settled
        if region not in previewedRegions(visit) and (gapped or marks.keys() - {region}):
            found.append(region)
    return found


def nextOutline(visit: Visit) -> np.ndarray | None:
    """The place in the world (LPS) where one more outline of the tumour would help most."""
    node = previewOf(visit)
    text = node and "tumour" in segmentsOf(node) and node.GetAttribute(_NEXT_OUTLINE)
    if not text:
        return None
    return FLIP[:3, :3] @ inWorld(np.array(text.split(), float), visit.drawnOn)


def showInPreview(visit: Visit, region: str, mask: Volume, madeFrom: str, advised: Place | None) -> None:
    """``madeFrom`` is the digest of its marks, and ``advised`` the place for the tumour's next outline."""
    node = previewOf(visit) or _newPreview(visit)
    if region not in segmentsOf(node):
        node.GetSegmentation().AddEmptySegment(region, region, REGION_COLOURS[region])
    setMask(node, region, mask, visit.drawnOn)
    node.SetAttribute(_MADE_FROM + region, madeFrom)
    if region == "tumour":
        node.SetAttribute(_NEXT_OUTLINE, advised and " ".join(map(str, advised)))


def _newPreview(visit: Visit) -> Node:
    discardPreview(visit.state)
    node = newSegmentation(visit.drawnOn, "Preview")
    node.SetHideFromEditors(True)
    for each in (node, node.GetDisplayNode()):
        each.SetSaveWithScene(False)
    node.GetDisplayNode().SetOpacity2DFill(0.2)
    node.GetDisplayNode().SetSliceIntersectionThickness(1)
    node.SetAttribute(PREVIEW, visit.name)
    return node


def applyPreview(visit: Visit, saveForUndo: Callable[[], object] = lambda: None) -> None:
    """The strokes that corrected it have then done their work, and go."""
    if staleRegions(visit):
        raise InputError("The preview is older than your last mark", "wait for the new one, and look at it first.")
    masks = previewedRegions(visit)
    if not masks:
        return
    discardPreview(visit.state)
    saveForUndo()
    for region, mask in masks.items():
        setMask(visit.segmentation, readySegment(visit, region), mask, visit.drawnOn)
        removeStrokes(visit, region)


def dropUnmarked(visit: Visit) -> None:
    """A region leaves the preview when its marks or corrections were undone, or it was drawn on every slice."""
    node = previewOf(visit)
    if node is None:
        return
    stale = staleRegions(visit)
    whole = [region for region in segmentsOf(node) if isWhole(visit, region)]
    leaving = [region for region in stale if not marksOf(visit, region)]
    if set(whole) & set(stale) and not any(strokesOf(visit, region) for region in whole):
        leaving += whole
    for region in leaving:
        node.GetSegmentation().RemoveSegment(region)
    if not segmentsOf(node):
        removeNode(node)


def discardPreview(state: State) -> None:
    if state.preview:
        removeNode(state.preview)
