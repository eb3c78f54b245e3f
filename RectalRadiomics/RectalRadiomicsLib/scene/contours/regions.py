"""The tumour, rectum and mesorectum among a segmentation's segments."""

from contextlib import suppress
from functools import lru_cache

import numpy as np
import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.contour_states import STATE_TAG
from rectal_radiomics.imaging.grids import slice_axis, window
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGION_COLOURS
from RectalRadiomicsLib.scene.nodes.frames import framesOf
from RectalRadiomicsLib.scene.nodes.segments import (
    FILL_OPACITY,
    drawnFrom,
    fitTo,
    isBlank,
    isTaggedDraft,
    maskOf,
    newSegmentation,
    segmentsOf,
)
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.state.patient import Visit

DRAWING_ORDER = ("tumour", "rectum", "mesorectum")

_DICOM, _PLACES = "Segmentation category and type - DICOM master list", "Anatomic codes - DICOM master list"
_ANATOMY, _RECTUM = "SCT^123037004^Anatomical Structure", "SCT^34402009^Rectum"
_TERMINOLOGY = {
    "tumour": f"{_DICOM}~SCT^49755003^Morphologically Altered Structure~SCT^86049000^Neoplasm, Primary~^^"
    f"~{_PLACES}~{_RECTUM}~^^",
    "rectum": f"{_DICOM}~{_ANATOMY}~{_RECTUM}~^^~{_PLACES}~^^~^^",
    # Slicer's lists have no mesorectum, so this code is from Resources/terminology.json.
    "mesorectum": f"RectalRadiomics~{_ANATOMY}~99RECTALRAD^MESORECTUM^Mesorectum~^^~{_PLACES}~^^~^^",
}
_regionNamed = lru_cache(256)(region_named)


def segmentFor(visit: Visit, region: str) -> str | None:
    """The segment that the user chose, or else the one named as the region. An ambiguous name is refused."""
    if visit.segmentation is None:
        return None
    segments, chosen = segmentsOf(visit.segmentation), visit.segments
    if region in chosen:
        return chosen[region] if chosen[region] in segments else None
    named = [id for id in segments if _regionNamed(segments[id].GetName()) == region and id not in chosen.values()]
    if len(named) > 1:
        names = " and ".join(f"'{segments[id].GetName()}'" for id in named)
        raise InputError(f"{names} could each be the {region} {visit.words}", "choose one under Segment.")
    return next(iter(named), None)


def chooseSegment(visit: Visit, region: str, segmentId: str | None) -> None:
    others = {name: id for name, id in visit.segments.items() if id is None or id != segmentId}
    visit.segments = others | {region: segmentId}
    _colourRegions(visit)


def chooseSegmentation(visit: Visit, node: Node | None) -> None:
    if node is not visit.segmentation:
        visit.segments = {}
        visit.completeResponse = False
        visit.drafted = node is not None and isTaggedDraft(node)
        visit.segmentation = node
        visit.savedAt = 0  # So that saving these keeps the contours that they replace.
        _colourRegions(visit)
    if node and visit.drawnOn:
        if not node.GetSegmentation().GetConversionParameter("Reference image geometry"):
            node.SetReferenceImageGeometryParameterFromVolumeNode(visit.drawnOn)
        node.CreateBinaryLabelmapRepresentation()


def _colourRegions(visit: Visit) -> None:
    """As the panel's buttons are, and faintly enough to see through. Only the display changes, not the segments."""
    display = visit.segmentation and visit.segmentation.GetDisplayNode()
    if not display:
        return
    with suppress(InputError), slicer.util.NodeModify(display):  # The panels say which segment is in doubt.
        regions = {segmentFor(visit, region): region for region in DRAWING_ORDER}
        for id, segment in segmentsOf(visit.segmentation).items():
            if id in regions and not np.allclose(segment.GetColor(), REGION_COLOURS[regions[id]], atol=0.01):
                display.SetSegmentOverrideColor(id, *REGION_COLOURS[regions[id]])
            elif id not in regions:
                display.UnsetSegmentOverrideColor(id)
        display.SetOpacity2DFill(min(display.GetOpacity2DFill(), FILL_OPACITY))


def setDrafted(visit: Visit, drafted: bool) -> None:
    """The segments say it too, so that a draft stays one in a file that Slicer itself saves."""
    visit.drafted = drafted
    for segment in segmentsOf(readySegmentation(visit)).values():
        if drafted:
            segment.SetTag(STATE_TAG, "draft")
        elif segment.HasTag(STATE_TAG):
            segment.RemoveTag(STATE_TAG)


def readySegmentation(visit: Visit) -> Node:
    """The visit's segmentation; a new one has the three regions ready to draw."""
    node, image = visit.segmentation, visit.drawnOn
    if image is None:
        raise InputError(f"There is no image {visit.words}", "choose one under Images.")
    if node is None:
        node = newSegmentation(image, f"{image.GetName()} contours", map(_emptySegment, DRAWING_ORDER))
        chooseSegmentation(visit, node)
    elif drawnFrom(node) is not image and isBlank(node):  # It may have been started on a coarser image.
        fitTo(image, node)
    return node


def _emptySegment(region: str) -> Node:
    segment = slicer.vtkSegment()
    segment.SetName(region.capitalize())
    segment.SetColor(REGION_COLOURS[region])
    segment.SetTerminology(_TERMINOLOGY[region])
    return segment


def readySegment(visit: Visit, region: str) -> str:
    """The region's segment, added if the segmentation lacks it."""
    segmentation = readySegmentation(visit).GetSegmentation()
    segmentId = segmentFor(visit, region)
    if segmentId is None:
        segment = _emptySegment(region)
        segmentation.AddSegment(segment)
        segmentId = segmentation.GetSegmentIdBySegment(segment)
        if region in visit.segments:
            chooseSegment(visit, region, segmentId)
    return segmentId


def drawnRegions(visit: Visit, target: Node | None = None) -> dict[str, Volume]:
    """An empty segment is not drawn yet, unless it is the tumour and the user has declared a complete response."""
    regions = {}
    for region in DRAWING_ORDER:
        segmentId = segmentFor(visit, region)
        mask = segmentId and maskOf(visit.segmentation, segmentId, target)
        if mask:
            regions[region] = mask
    if visit.completeResponse and visit.drawnOn:
        if "tumour" in regions:
            raise InputError(f"A tumour is drawn {visit.words}", "erase it, or untick 'No tumour is left'.")
        grid = next(iter(regions.values()), framesOf(visit.drawnOn).volumes[0]).grid
        regions["tumour"] = Volume(np.zeros((1, 1, 1), bool), window(grid, (slice(0, 1),) * 3))
    return regions


def regionVolumes(visit: Visit) -> dict[str, float]:
    return volumesOf(drawnRegions(visit))


def volumesOf(regions: dict[str, Volume]) -> dict[str, float]:
    """Millilitres, as the features see them: the mesorectum less the rectum and the tumour."""
    scan = Scan.of({}, regions)
    return {name: volume_ml(scan.region(name)) for name in regions}


def skippedSlices(mask: Volume) -> int:
    """The empty slices within a cropped contour, as between outlines that were never completed."""
    if not mask.array.any():
        return 0
    filled = np.moveaxis(mask.array, slice_axis(mask.grid), 0).any(axis=(1, 2))
    return int(np.count_nonzero(~filled))
