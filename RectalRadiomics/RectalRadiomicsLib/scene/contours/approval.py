"""How far a visit's contours are: not started, marks, draft or approved."""

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.contour_states import ContourState
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.volume import Volume
from RectalRadiomicsLib.scene.contours.regions import DRAWING_ORDER, drawnRegions, segmentFor, setDrafted, skippedSlices
from RectalRadiomicsLib.scene.nodes.segments import maskDigest, maskOf, segmentsOf
from RectalRadiomicsLib.scene.state.patient import Digests, Visit


def allContours(visit: Visit) -> dict[str, Volume]:
    """Every segment with voxels, by name, in the coordinates of the image's file."""
    node, image = visit.segmentation, visit.drawnOn
    if node is None or image is None:
        return {}
    contours = drawnRegions(visit, image)
    regions = [segmentFor(visit, region) for region in DRAWING_ORDER]
    for id, segment in segmentsOf(node).items():
        mask = id not in regions and maskOf(node, id, image)
        if not mask:
            continue
        name = segment.GetName()
        if region_named(name):
            name += " (not used)"
        if name in contours:
            name += f" ({id})"
        contours[name] = mask
    return contours


def digestsOf(contours: dict[str, Volume]) -> Digests:
    digests = dict.fromkeys(contours, "")
    return digests | {name: maskDigest(mask) for name, mask in contours.items() if mask.array.any()}


def regionDigests(visit: Visit) -> Digests:
    return digestsOf(drawnRegions(visit, visit.drawnOn))


def contourState(visit: Visit) -> ContourState:
    """Approval is of the regions' voxels, so that a stroke takes it away and Undo brings it back."""
    regions = drawnRegions(visit, visit.drawnOn)
    if not regions:
        return "not started"
    approved = {name: text for name, text in visit.approved.items() if name in DRAWING_ORDER}
    if "tumour" in regions and digestsOf(regions) == approved:
        return "approved"
    if "tumour" not in regions or any(map(skippedSlices, regions.values())):
        return "marks"
    return "draft"


def requireTumour(visit: Visit) -> None:
    if "tumour" not in drawnRegions(visit):
        remedy = "draw it first." if visit.name == "pre" else "draw it, or tick 'No tumour is left'."
        raise InputError(f"There is no tumour {visit.words} to approve", remedy)


def approve(visit: Visit) -> None:
    requireTumour(visit)
    visit.approved = regionDigests(visit)
    setDrafted(visit, False)
