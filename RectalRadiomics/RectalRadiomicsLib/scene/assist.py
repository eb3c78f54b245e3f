"""Completing a few marks into a region. The marks stay as drawn, and the preview stays apart, until it is applied."""

from collections.abc import Callable
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import resample
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_frames, write_segmentation, write_volume
from rectal_radiomics.names import REGION_COLOURS
from RectalRadiomicsLib.scene.contours import (
    DRAWING_ORDER,
    drawnRegions,
    maskOf,
    newSegmentation,
    readySegment,
    readySegmentation,
    segmentsOf,
    setMask,
)
from RectalRadiomicsLib.scene.export import columnFrames
from RectalRadiomicsLib.scene.frames import framesOf
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.state import PREVIEW, VISIT_WORDS, State, stemOf
from RectalRadiomicsLib.scene.volumes import Node, carried, digest, removeNode

_EXCLUDED = "RectalRadiomics_excluded"
_EXCLUDED_COLOUR = (0.7, 0.4, 0.95)


def excludingSegment(state: State, visit: str, region: str) -> str:
    """The segment for strokes that say what is not the region."""
    segmentation = readySegmentation(state, visit).GetSegmentation()
    segment, name = segmentation.GetSegment(_EXCLUDED), f"Not {region}"
    if segment and segment.GetName() != name:
        segmentation.RemoveSegment(_EXCLUDED)
    if not segmentation.GetSegment(_EXCLUDED):
        segmentation.AddEmptySegment(_EXCLUDED, name, _EXCLUDED_COLOUR)
    return _EXCLUDED


def _marks(state: State, visit: str) -> dict[str, Volume]:
    """In the coordinates of the image, as all the work here is."""
    node, image = state.segmentation(visit), state.drawnOn(visit)
    marks = {name: mask for name, mask in drawnRegions(state, visit, image).items() if mask.array.any()}
    if node and _EXCLUDED in segmentsOf(node) and (excluded := maskOf(node, _EXCLUDED, image)):
        marks[segmentsOf(node)[_EXCLUDED].GetName()] = excluded
    return marks


def marksDigest(state: State, visit: str) -> list[str]:
    return [f"{name} {digest(mask)}" for name, mask in _marks(state, visit).items()]


def _segmentCommand(state: State, visit: str, marks: dict[str, Volume], folder: Path) -> list[object]:
    write_volume(framesOf(state.drawnOn(visit)).volumes[0], folder / "image.nrrd", compress=False)
    write_segmentation(marks, folder / "marks.seg.nrrd")
    return ["segment", folder / "image.nrrd", "--marks", folder / "marks.seg.nrrd", "--out", folder / "out.seg.nrrd"]


def _companions(state: State, visit: str, folder: Path) -> list[object]:
    """The ADC map, and the first and last DCE phases, help to tell tumour from wall."""
    image, columns, flags = state.drawnOn(visit), columnFrames(state, visit), list[object]()
    phases = [column for column in columns if stemOf(column) == "dce"]
    for flag, chosen in {"adc": ["adc"] if "adc" in columns else [], "dce": phases[:1] + phases[1:][-1:]}.items():
        volumes = [carried(frames.volumes[0], node, image) for node, frames in map(columns.__getitem__, chosen)]
        if volumes and columns[chosen[0]][0] is not image:
            path = folder / f"{flag}.nrrd"
            write_frames([resample(volume, volumes[0].grid) for volume in volumes], path, compress=False)
            flags += [f"--{flag}", path]
    return flags


def completing(state: State, visit: str, region: str, folder: Path) -> Steps:
    """Preview a region from its marks. Returns a line that describes it."""
    readySegmentation(state, visit)
    marks, image, made = _marks(state, visit), state.drawnOn(visit), marksDigest(state, visit)
    if region not in marks:
        raise InputError(f"The {region} has no marks yet; draw it on a few slices first.")
    helpers = _companions(state, visit, folder) if region == "tumour" else []
    outcome = yield [*_segmentCommand(state, visit, marks, folder), "--regions", region, *helpers]
    _preview(state, visit, image, {region: read_regions(folder / "out.seg.nrrd")[region]}, region, made)
    return outcome.summary


def carrying(state: State, visit: str, folder: Path) -> Steps:
    """Preview the pre-treatment contours on a later scan, for the regions that are not drawn there."""
    readySegmentation(state, visit)
    image, made = state.drawnOn(visit), marksDigest(state, visit)
    earlier = _marks(state, "pre") if state.drawnOn("pre") else {}
    wanted = [region for region in DRAWING_ORDER if region in earlier and region not in drawnRegions(state, visit)]
    if not wanted:
        raise InputError(f"Nothing is drawn before treatment that is not drawn {VISIT_WORDS[visit]} too.")
    write_volume(framesOf(state.drawnOn("pre")).volumes[0], folder / "earlier.nrrd", compress=False)
    outcome = yield [*_segmentCommand(state, visit, earlier, folder), "--from-image", folder / "earlier.nrrd"]
    found = read_regions(folder / "out.seg.nrrd")
    _preview(state, visit, image, {region: found[region] for region in wanted}, None, made)
    return outcome.summary


def _preview(
    state: State, visit: str, image: Node, regions: dict[str, Volume], region: str | None, marks: list[str]
) -> None:
    if image is not state.drawnOn(visit):
        raise InputError("The image was changed while this ran; run it again.")
    if earlier := state.preview:
        removeNode(earlier)
    node = newSegmentation(image, "Preview")
    node.SetHideFromEditors(True)
    for each in (node, node.GetDisplayNode()):
        each.SetSaveWithScene(False)
    node.GetDisplayNode().SetOpacity2DFill(0.35)
    node.GetDisplayNode().SetSliceIntersectionThickness(1)
    for name, mask in regions.items():
        setMask(node, node.GetSegmentation().AddEmptySegment(name, name, REGION_COLOURS[name]), mask, image)
    node.SetAttribute(PREVIEW, "yes")
    state.set("previewOf", {"visit": visit, "region": region, "marks": marks})


def previewIsCurrent(state: State) -> bool:
    made = state.get("previewOf")
    return bool(state.preview) and made["marks"] == marksDigest(state, made["visit"])


def applyPreview(state: State, saveForUndo: Callable[[], object] = lambda: None) -> None:
    if not previewIsCurrent(state):
        raise InputError("The preview is older than your last mark; make it again.")
    assert state.preview
    node, visit = state.preview, state.get("previewOf")["visit"]
    image = state.drawnOn(visit)
    masks = {region: mask for region in segmentsOf(node) if (mask := maskOf(node, region, image))}
    discardPreview(state)
    saveForUndo()
    for region, mask in masks.items():
        setMask(state.segmentation(visit), readySegment(state, visit, region), mask, image)


def discardPreview(state: State) -> None:
    """The strokes of what is not the region go with it."""
    if node := state.preview:
        removeNode(node)
    made = state.get("previewOf")
    if made and (segmentation := state.segmentation(made["visit"])) and _EXCLUDED in segmentsOf(segmentation):
        segmentation.GetSegmentation().RemoveSegment(_EXCLUDED)
    state.set("previewOf", None)
