"""Completing a few marks into a region. The marks stay as drawn, and the preview stays apart, until it is applied."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Place, Refusal
from rectal_radiomics.imaging.grids import resample
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_frames, write_segmentation, write_volume
from rectal_radiomics.names import REGION_COLOURS
from RectalRadiomicsLib.scene.approval import contourState
from RectalRadiomicsLib.scene.contours import (
    DRAWING_ORDER,
    drawnRegions,
    readySegment,
    readySegmentation,
    setDrafted,
    skippedSlices,
)
from RectalRadiomicsLib.scene.export import columnsOf
from RectalRadiomicsLib.scene.findings import acceptedKeys, noteFindings
from RectalRadiomicsLib.scene.frames import framesOf
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.marks import isWhole, marksDigest, marksOf, paintedRegions, removeStrokes, strokesOf
from RectalRadiomicsLib.scene.segments import maskOf, newSegmentation, segmentsOf, setMask
from RectalRadiomicsLib.scene.state import PREVIEW, State, Visit, stemOf
from RectalRadiomicsLib.scene.transforms import carried, inWorld
from RectalRadiomicsLib.scene.volumes import FLIP, Node, removeNode

_MADE_FROM = "RectalRadiomics.MadeFrom."
"""Before a region's name: the preview's attribute with the digest of the marks that it was completed from."""
_NEXT_OUTLINE = "RectalRadiomics.NextOutline"


@dataclass(frozen=True)
class _NextOutline:
    place: Place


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


def _segmentCommand(visit: Visit, marks: dict[str, Volume], folder: Path) -> list[object]:
    image = framesOf(visit.drawnOn).volumes[0]
    write_volume(image, folder / "image.nrrd", compress=False, source=image.source)
    write_segmentation(marks, folder / "marks.seg.nrrd")
    files = [folder / "image.nrrd", "--marks", folder / "marks.seg.nrrd", "--out", folder / "out.seg.nrrd"]
    return ["segment", *files, *(f"--accept={key}" for key in acceptedKeys(visit))]


def _segmenting(visit: Visit, command: list[object]) -> Steps[Done]:
    """What stops it is listed with the visit's findings, where it can be accepted."""
    try:
        return (yield command)
    except Refusal as refusal:
        noteFindings(visit, [replace(finding, visit=visit.name) for finding in refusal.findings])
        raise


def _companionFlags(visit: Visit, folder: Path) -> list[object]:
    """The ADC map, and the first and last DCE phases, help to tell tumour from wall."""
    image, columns = visit.drawnOn, columnsOf(visit)
    flags: list[object] = []
    for stem in ("adc", "dce"):
        found = [column for name, column in columns.items() if stemOf(name) == stem and column.node is not image]
        ends = found[:1] + found[1:][-1:]
        volumes = [carried(column.volume, column.node, image) for column in ends]
        if volumes:
            path = folder / f"{stem}.nrrd"
            write_frames([resample(volume, volumes[0].grid) for volume in volumes], path, compress=False)
            flags += [f"--{stem}", path]
    return flags


def completing(visit: Visit, region: str, folder: Path) -> Steps[Done]:
    """Preview a region from its marks, or with its corrections."""
    readySegmentation(visit)
    image, painted = visit.drawnOn, paintedRegions(visit)
    madeFrom = {name: marksDigest(visit, name) for name in DRAWING_ORDER}
    if not madeFrom[region]:
        raise InputError(f"The {region} has no marks yet", "draw it on a few slices first.")
    changing = [region]
    if strokesOf(visit, region) and isWhole(visit, region):
        # What one region loses goes to the one beside it, so the whole ones are corrected together.
        changing = [name for name in painted if isWhole(visit, name)]
        command = _correctingCommand(visit, changing, folder)
    else:
        others = {name: mask for name, mask in (painted | previewedRegions(visit)).items() if name != region}
        command = [*_segmentCommand(visit, others | marksOf(visit, region), folder), "--regions", region]
    if "tumour" in changing:
        command += _companionFlags(visit, folder)
    done = yield from _segmenting(visit, command)
    _requireSameImage(visit, image)
    node, found = previewOf(visit) or _newPreview(visit), read_regions(folder / "out.seg.nrrd")
    for name in changing:
        if name not in segmentsOf(node):
            node.GetSegmentation().AddEmptySegment(name, name, REGION_COLOURS[name])
        setMask(node, name, found[name], image)
        node.SetAttribute(_MADE_FROM + name, madeFrom[name])
    if "tumour" in changing:
        advised = done.value("next_outline", _NextOutline | None)
        node.SetAttribute(_NEXT_OUTLINE, advised and " ".join(map(str, advised.place)))
    return done


def _correctingCommand(visit: Visit, regions: list[str], folder: Path) -> list[object]:
    painted = paintedRegions(visit)
    strokes: dict[str, Volume] = {}
    for region in regions:
        strokes |= strokesOf(visit, region)
    write_segmentation({region: painted[region] for region in regions}, folder / "draft.seg.nrrd")
    return [*_segmentCommand(visit, strokes, folder), "--draft", folder / "draft.seg.nrrd"]


def carrying(visit: Visit, folder: Path, saveForUndo: Callable[[], object] = lambda: None) -> Steps[Done]:
    """Draft the regions that are not drawn on a later scan from those before treatment."""
    readySegmentation(visit)
    image, before = visit.drawnOn, visit.state.pre
    earlier = drawnRegions(before, before.drawnOn)
    if not before.drawnOn or earlier.keys() <= drawnRegions(visit).keys():
        raise InputError(f"Nothing is drawn before treatment that is not drawn {visit.words} too.")
    write_volume(framesOf(before.drawnOn).volumes[0], folder / "earlier.nrrd", compress=False)
    command = [*_segmentCommand(visit, earlier, folder), "--from-image", folder / "earlier.nrrd"]
    done = yield from _segmenting(visit, command)
    takeDraft(visit, image, read_regions(folder / "out.seg.nrrd"), saveForUndo)
    return done


def takeDraft(visit: Visit, image: Node, regions: dict[str, Volume], saveForUndo: Callable[[], object]) -> None:
    """A draft fills only the regions that are not drawn."""
    _requireSameImage(visit, image)
    saveForUndo()
    drawn = drawnRegions(visit)
    for region in DRAWING_ORDER:
        if region in regions and region not in drawn:
            setMask(readySegmentation(visit), readySegment(visit, region), regions[region], image)
            setDrafted(visit, True)


def _requireSameImage(visit: Visit, image: Node) -> None:
    if image is not visit.drawnOn:
        raise InputError("The image was changed while this ran", "run it again.")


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
