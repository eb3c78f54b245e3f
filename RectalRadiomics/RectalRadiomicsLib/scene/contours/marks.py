"""What a region is completed from: its own outlines, and strokes that say what else is, or is not, part of it."""

from rectal_radiomics.imaging.grids import slice_axis
from rectal_radiomics.imaging.volume import Volume
from RectalRadiomicsLib.scene.contours.regions import (
    DRAWING_ORDER,
    drawnRegions,
    readySegmentation,
    segmentFor,
    skippedSlices,
)
from RectalRadiomicsLib.scene.nodes.segments import maskDigest, maskOf
from RectalRadiomicsLib.scene.state.patient import Visit

SEEDS = "Tumour seed"
_SEED_COLOUR, _EXCLUDED_COLOUR = (1.0, 0.6, 0.1), (0.7, 0.4, 0.95)
_FEWEST_SLICES = 4
"""Three outlines on neighbouring slices may still be marks."""


def excluding(region: str) -> str:
    return f"Not {region}"


def _strokeNames(region: str) -> list[str]:
    if region == "tumour":
        return [excluding(region), SEEDS]
    return [excluding(region)]


def _segmentNamed(visit: Visit, name: str) -> str:
    """Empty if there is none."""
    if visit.segmentation is None:
        return ""
    return visit.segmentation.GetSegmentation().GetSegmentIdBySegmentName(name)


def strokeSegment(visit: Visit, name: str) -> str:
    """The segment for seeds, or for what is not a region; added if need be."""
    colour = _SEED_COLOUR if name == SEEDS else _EXCLUDED_COLOUR
    return _segmentNamed(visit, name) or readySegmentation(visit).GetSegmentation().AddEmptySegment("", name, colour)


def isOurs(segmentName: str) -> bool:
    return segmentName == SEEDS or segmentName.lower().removeprefix("not ") in DRAWING_ORDER


def regionOf(visit: Visit, segmentId: str) -> str | None:
    """The region that a segment holds, or holds strokes for."""
    for region in DRAWING_ORDER:
        strokes = [_segmentNamed(visit, name) for name in _strokeNames(region)]
        if segmentId and segmentId in (segmentFor(visit, region), *strokes):
            return region
    return None


def strokesOf(visit: Visit, region: str) -> dict[str, Volume]:
    """By segment name, and in the coordinates of the image, as all marks are."""
    strokes = {}
    for name in _strokeNames(region):
        mask = _segmentNamed(visit, name) and maskOf(visit.segmentation, _segmentNamed(visit, name), visit.drawnOn)
        if mask:
            strokes[name] = mask
    return strokes


def paintedRegions(visit: Visit) -> dict[str, Volume]:
    """Without the empty tumour of a complete response."""
    return {name: mask for name, mask in drawnRegions(visit, visit.drawnOn).items() if mask.array.any()}


def marksOf(visit: Visit, region: str) -> dict[str, Volume]:
    """Empty unless something says where the region is."""
    marks = {name: mask for name, mask in paintedRegions(visit).items() if name == region} | strokesOf(visit, region)
    if region in marks or SEEDS in marks:
        return marks
    return {}


def marksDigest(visit: Visit, region: str) -> str:
    return " ".join(f"{name} {maskDigest(mask)}" for name, mask in marksOf(visit, region).items())


def isWhole(visit: Visit, region: str) -> bool:
    """Whether the region is a contour, which strokes correct, and not outlines that are yet to be completed."""
    mask = paintedRegions(visit).get(region)
    if mask is None:
        return False
    return visit.drafted or (not skippedSlices(mask) and mask.grid.shape[slice_axis(mask.grid)] >= _FEWEST_SLICES)


def removeStrokes(visit: Visit, region: str) -> None:
    for name in _strokeNames(region):
        if _segmentNamed(visit, name):
            readySegmentation(visit).GetSegmentation().RemoveSegment(_segmentNamed(visit, name))
