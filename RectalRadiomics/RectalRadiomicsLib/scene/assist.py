"""Completing a few marks into a region. The marks stay as drawn, and the preview stays apart, until it is applied."""

from collections.abc import Callable
from pathlib import Path

from rectal_radiomics.errors import InputError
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
    segmentFor,
    skippedSlices,
)
from RectalRadiomicsLib.scene.export import columnsOf
from RectalRadiomicsLib.scene.frames import framesOf
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.segments import maskOf, newSegmentation, segmentsOf, setMask
from RectalRadiomicsLib.scene.state import PREVIEW, State, Visit, stemOf
from RectalRadiomicsLib.scene.transforms import carried
from RectalRadiomicsLib.scene.volumes import Node, digest, removeNode

_EXCLUDED_COLOUR = (0.7, 0.4, 0.95)
_MADE_FROM = "RectalRadiomics.MadeFrom."
"""Before a region's name: the preview's attribute with the digest of the marks that it was completed from."""


def _excludingName(region: str) -> str:
    return f"Not {region}"


def excludingSegment(visit: Visit, region: str) -> str:
    """The segment for strokes that say what is not the region."""
    segmentation = readySegmentation(visit).GetSegmentation()
    name = _excludingName(region)
    return segmentation.GetSegmentIdBySegmentName(name) or segmentation.AddEmptySegment("", name, _EXCLUDED_COLOUR)


def isOurs(segmentName: str) -> bool:
    return segmentName.lower().removeprefix("not ") in DRAWING_ORDER


def regionOf(visit: Visit, segmentId: str) -> str | None:
    """The region that a segment holds, or holds strokes for."""
    segmentation = readySegmentation(visit).GetSegmentation()
    for region in DRAWING_ORDER:
        excluding = segmentation.GetSegmentIdBySegmentName(_excludingName(region))
        if segmentId and segmentId in (segmentFor(visit, region), excluding):
            return region
    return None


def _marksOf(visit: Visit, region: str) -> dict[str, Volume]:
    """By segment name, and in the coordinates of the image, as all the work here is."""
    node, image = visit.segmentation, visit.drawnOn
    if node is None:
        return {}
    marks = {region: drawnRegions(visit, image).get(region)}
    segmentId = node.GetSegmentation().GetSegmentIdBySegmentName(_excludingName(region))
    if segmentId:
        marks[_excludingName(region)] = maskOf(node, segmentId, image)
    return {name: mask for name, mask in marks.items() if mask and mask.array.any()}


def marksDigest(visit: Visit, region: str) -> str:
    return " ".join(f"{name} {digest(mask)}" for name, mask in _marksOf(visit, region).items())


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
    """Those that are marked on some slices and not on those between, and are not in the preview yet."""
    if contourState(visit) == "approved" or visit.drafted:
        return []
    previewed = previewedRegions(visit)
    drawn = drawnRegions(visit, visit.drawnOn)
    return [region for region, mask in drawn.items() if region not in previewed and skippedSlices(mask)]


def _segmentCommand(visit: Visit, marks: dict[str, Volume], folder: Path) -> list[object]:
    write_volume(framesOf(visit.drawnOn).volumes[0], folder / "image.nrrd", compress=False)
    write_segmentation(marks, folder / "marks.seg.nrrd")
    return ["segment", folder / "image.nrrd", "--marks", folder / "marks.seg.nrrd", "--out", folder / "out.seg.nrrd"]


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


def completing(visit: Visit, region: str, folder: Path) -> Steps[str]:
    """Preview a region from its marks. Returns a line that describes it."""
    readySegmentation(visit)
    image, marks, madeFrom = visit.drawnOn, _marksOf(visit, region), marksDigest(visit, region)
    if region not in marks:
        raise InputError(f"The {region} has no marks yet", "draw it on a few slices first.")
    others = {name: mask for name, mask in drawnRegions(visit, image).items() if mask.array.any()}
    command = _segmentCommand(visit, others | previewedRegions(visit) | marks, folder)
    if region == "tumour":
        command += _companionFlags(visit, folder)
    done = yield [*command, "--regions", region]
    _requireSameImage(visit, image)
    node = previewOf(visit) or _newPreview(visit)
    if region not in segmentsOf(node):
        node.GetSegmentation().AddEmptySegment(region, region, REGION_COLOURS[region])
    setMask(node, region, read_regions(folder / "out.seg.nrrd")[region], image)
    node.SetAttribute(_MADE_FROM + region, madeFrom)
    return done.summary


def carrying(visit: Visit, folder: Path, saveForUndo: Callable[[], object] = lambda: None) -> Steps[str]:
    """Draft the regions that are not drawn on a later scan from those before treatment."""
    readySegmentation(visit)
    image, before = visit.drawnOn, visit.state.pre
    earlier = drawnRegions(before, before.drawnOn)
    if not before.drawnOn or earlier.keys() <= drawnRegions(visit).keys():
        raise InputError(f"Nothing is drawn before treatment that is not drawn {visit.words} too.")
    write_volume(framesOf(before.drawnOn).volumes[0], folder / "earlier.nrrd", compress=False)
    done = yield [*_segmentCommand(visit, earlier, folder), "--from-image", folder / "earlier.nrrd"]
    takeDraft(visit, image, read_regions(folder / "out.seg.nrrd"), saveForUndo)
    return done.summary


def takeDraft(visit: Visit, image: Node, regions: dict[str, Volume], saveForUndo: Callable[[], object]) -> None:
    """A draft fills only the regions that are not drawn."""
    _requireSameImage(visit, image)
    saveForUndo()
    drawn = drawnRegions(visit)
    for region in DRAWING_ORDER:
        if region in regions and region not in drawn:
            setMask(readySegmentation(visit), readySegment(visit, region), regions[region], image)
            visit.drafted = True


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
    """The strokes of what is not a region have then done their work, and go."""
    if staleRegions(visit):
        raise InputError("The preview is older than your last mark", "wait for the new one, and look at it first.")
    masks = previewedRegions(visit)
    if not masks:
        return
    discardPreview(visit.state)
    saveForUndo()
    segmentation = readySegmentation(visit).GetSegmentation()
    for region, mask in masks.items():
        setMask(visit.segmentation, readySegment(visit, region), mask, visit.drawnOn)
        excluding = segmentation.GetSegmentIdBySegmentName(_excludingName(region))
        if excluding:
            segmentation.RemoveSegment(excluding)


def dropUnmarked(visit: Visit) -> None:
    """A region whose marks were all undone or erased leaves the preview."""
    node = previewOf(visit)
    if node is None:
        return
    for region in segmentsOf(node):
        if region not in _marksOf(visit, region):
            node.GetSegmentation().RemoveSegment(region)
    if not segmentsOf(node):
        removeNode(node)


def discardPreview(state: State) -> None:
    if state.preview:
        removeNode(state.preview)
