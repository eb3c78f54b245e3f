"""Completing a few marks into a region. The core does it, and what it gives is a preview or a draft."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Place, Refusal
from rectal_radiomics.imaging.grids import resample
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_frames, write_segmentation, write_volume
from RectalRadiomicsLib.scene.contours.findings import acceptedKeys, noteFindings
from RectalRadiomicsLib.scene.contours.marks import isWhole, marksDigest, marksOf, paintedRegions, strokesOf
from RectalRadiomicsLib.scene.contours.preview import previewedRegions, showInPreview
from RectalRadiomicsLib.scene.contours.regions import (
    DRAWING_ORDER,
    drawnRegions,
    readySegment,
    readySegmentation,
    setDrafted,
)
from RectalRadiomicsLib.scene.images.columns import columnsOf
from RectalRadiomicsLib.scene.nodes.frames import framesOf
from RectalRadiomicsLib.scene.nodes.segments import setMask
from RectalRadiomicsLib.scene.nodes.transforms import carried
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.state.patient import Visit, stemOf
from RectalRadiomicsLib.scene.work.jobs import Steps


@dataclass(frozen=True)
class _NextOutline:
    place: Place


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
    found, advised = read_regions(folder / "out.seg.nrrd"), done.value("next_outline", _NextOutline | None)
    for name in changing:
        showInPreview(visit, name, found[name], madeFrom[name], advised and advised.place)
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
