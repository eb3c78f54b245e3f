"""The tumour, rectum and mesorectum among a segmentation's segments."""

from collections.abc import Hashable

import numpy as np
import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import bounding_box, carry_mask, crop, slice_axis, window
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGION_COLOURS
from RectalRadiomicsLib.scene.frames import framesOf
from RectalRadiomicsLib.scene.state import VISIT_WORDS, State
from RectalRadiomicsLib.scene.volumes import Node, carried, fromOriented, remembered, toOriented, transformStamp

DRAWING_ORDER = ("tumour", "rectum", "mesorectum")

_LABELMAP = "Binary labelmap"
_DICOM, _PLACES = "Segmentation category and type - DICOM master list", "Anatomic codes - DICOM master list"
_ANATOMY, _RECTUM = "SCT^123037004^Anatomical Structure", "SCT^34402009^Rectum"
_TERMINOLOGY = {
    "tumour": f"{_DICOM}~SCT^49755003^Morphologically Altered Structure~SCT^86049000^Neoplasm, Primary~^^"
    f"~{_PLACES}~{_RECTUM}~^^",
    "rectum": f"{_DICOM}~{_ANATOMY}~{_RECTUM}~^^~{_PLACES}~^^~^^",
    # Slicer's lists have no mesorectum, so this code is from Resources/terminology.json.
    "mesorectum": f"RectalRadiomics~{_ANATOMY}~99RECTALRAD^MESORECTUM^Mesorectum~^^~{_PLACES}~^^~^^",
}


def segmentsOf(node: Node) -> dict[str, Node]:
    return {id: node.GetSegmentation().GetSegment(id) for id in node.GetSegmentation().GetSegmentIDs()}


def drawnFrom(node: Node) -> Node | None:
    """The image that a segmentation was started on, if it was started in this scene."""
    return node.GetNodeReference(node.GetReferenceImageGeometryReferenceRole())


def segmentFor(state: State, visit: str, region: str) -> str | None:
    """The segment that the user chose, or else the one named as the region. An ambiguous name is refused."""
    node = state.segmentation(visit)
    if node is None:
        return None
    segments, chosen = segmentsOf(node), state.get(f"{visit}.segments", {})
    if region in chosen:
        return chosen[region] if chosen[region] in segments else None
    named = [id for id in segments if region_named(segments[id].GetName()) == region and id not in chosen.values()]
    if len(named) > 1:
        names = " and ".join(f"'{segments[id].GetName()}'" for id in named)
        raise InputError(f"{names} could each be the {region} {VISIT_WORDS[visit]}; choose one under Segment.")
    return named[0] if named else None


def chooseSegment(state: State, visit: str, region: str, segmentId: str | None) -> None:
    others = {name: id for name, id in state.get(f"{visit}.segments", {}).items() if id is None or id != segmentId}
    state.set(f"{visit}.segments", others | {region: segmentId})


def chooseSegmentation(state: State, visit: str, node: Node | None) -> None:
    if node is not state.segmentation(visit):
        state.set(f"{visit}.segments", None)
        state.set(f"{visit}.completeResponse", None)
        state.refer(f"{visit}.segmentation", node)
    if node and (image := state.drawnOn(visit)):
        if not node.GetSegmentation().GetConversionParameter("Reference image geometry"):
            node.SetReferenceImageGeometryParameterFromVolumeNode(image)
        node.CreateBinaryLabelmapRepresentation()


def isBlank(node: Node) -> bool:
    return not any(maskOf(node, id) for id in segmentsOf(node))


def _fitTo(image: Node, node: Node) -> None:
    node.SetAndObserveTransformNodeID(image.GetTransformNodeID())
    node.SetReferenceImageGeometryParameterFromVolumeNode(image)


def newSegmentation(image: Node, name: str) -> Node:
    node = image.GetScene().AddNewNodeByClass("vtkMRMLSegmentationNode", name)
    node.CreateDefaultDisplayNodes()
    _fitTo(image, node)
    node.GetDisplayNode().SetOpacity2DFill(0.15)
    node.GetDisplayNode().SetSliceIntersectionThickness(2)
    return node


def readySegmentation(state: State, visit: str) -> Node:
    """The visit's segmentation; a new one has the three regions ready to draw."""
    node, image = state.segmentation(visit), state.drawnOn(visit)
    if image is None:
        raise InputError(f"There is no image {VISIT_WORDS[visit]}; choose one under Images.")
    if node is None:
        node = newSegmentation(image, f"{image.GetName()} contours")
        chooseSegmentation(state, visit, node)
        for region in DRAWING_ORDER:
            readySegment(state, visit, region)
    elif drawnFrom(node) is not image and isBlank(node):  # It may have been started on a coarser image.
        _fitTo(image, node)
    return node


def readySegment(state: State, visit: str, region: str) -> str:
    """The region's segment, added if the segmentation lacks it."""
    node = readySegmentation(state, visit)
    if (segmentId := segmentFor(state, visit, region)) is None:
        segmentId = node.GetSegmentation().AddEmptySegment("", region.capitalize(), REGION_COLOURS[region])
        node.GetSegmentation().GetSegment(segmentId).SetTerminology(_TERMINOLOGY[region])
        if region in state.get(f"{visit}.segments", {}):
            chooseSegment(state, visit, region, segmentId)
    return segmentId


def _segmentStamp(segment: Node) -> Hashable:
    labelmap = segment.GetRepresentation(_LABELMAP)
    return segment.GetName(), segment.GetLabelValue(), labelmap and labelmap.GetMTime()


def segmentationStamp(node: Node) -> Hashable:
    return node.GetID(), transformStamp(node), tuple((id, _segmentStamp(s)) for id, s in segmentsOf(node).items())


def maskOf(node: Node, segmentId: str, target: Node | None = None) -> Volume | None:
    """A segment's own voxels, whatever shares its layer, cropped and in a node's coordinates; None if it is empty."""
    segment = node.GetSegmentation().GetSegment(segmentId)
    if segment.GetRepresentation(_LABELMAP) is None:
        node.CreateBinaryLabelmapRepresentation()

    def read() -> Volume | None:
        labelmap = segment.GetRepresentation(_LABELMAP)
        if labelmap is None or labelmap.IsEmpty() or labelmap.GetPointData().GetScalars() is None:
            return None
        layer = fromOriented(labelmap)
        mask = _cropped(layer.with_array(layer.array == segment.GetLabelValue()))
        return mask and _cropped(carried(padded(mask, 0), node, target))

    stamp = node.GetID(), segmentId, _segmentStamp(segment), transformStamp(node), target and transformStamp(target)
    return remembered(stamp, read)


def _cropped(mask: Volume) -> Volume | None:
    box = bounding_box(mask.array)
    return crop(mask, box).with_array(mask.array[box].copy()) if box else None


def padded(mask: Volume, millimetres: float) -> Volume:
    """With at least one empty voxel on each side."""
    margins = (millimetres // mask.grid.spacing).astype(int) + 1
    box = tuple(slice(-int(m), size + int(m)) for m, size in zip(margins, mask.grid.shape, strict=True))
    return carry_mask(mask, window(mask.grid, box))


def setMask(node: Node, segmentId: str, mask: Volume, source: Node | None = None) -> None:
    """Replace one segment with a mask in a node's coordinates. The others keep their voxels, also under it."""
    node.GetSegmentation().SeparateSegmentLabelmap(segmentId)
    if drawn := _cropped(mask):
        labelmap = toOriented(carried(padded(drawn, 0), source, node))
        slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(labelmap, node, segmentId)
    else:
        node.GetSegmentation().ClearSegment(segmentId)


def drawnRegions(state: State, visit: str, target: Node | None = None) -> dict[str, Volume]:
    """An empty segment is not drawn yet, unless it is the tumour and the user has declared a complete response."""
    regions = {}
    for region in DRAWING_ORDER:
        if (id := segmentFor(state, visit, region)) and (mask := maskOf(state.segmentation(visit), id, target)):
            regions[region] = mask
    if state.get(f"{visit}.completeResponse") and (image := state.drawnOn(visit)):
        if "tumour" in regions:
            raise InputError(f"A tumour is drawn {VISIT_WORDS[visit]}; erase it, or untick 'No tumour is left'.")
        grid = next(iter(regions.values()), framesOf(image).volumes[0]).grid
        regions["tumour"] = Volume(np.zeros((1, 1, 1), bool), window(grid, (slice(0, 1),) * 3))
    return regions


def regionVolumes(state: State, visit: str) -> dict[str, float]:
    """Millilitres, as the features see them: the mesorectum less the rectum and the tumour."""
    regions = drawnRegions(state, visit)
    scan = Scan.of({}, regions)
    return {name: volume_ml(scan.region(name)) for name in regions}


def skippedSlices(mask: Volume) -> int:
    """The empty slices within a cropped contour; many mean that its outlines were never completed."""
    if not mask.array.any():
        return 0
    filled = np.moveaxis(mask.array, slice_axis(mask.grid), 0).any(axis=(1, 2))
    return int(np.count_nonzero(~filled))
