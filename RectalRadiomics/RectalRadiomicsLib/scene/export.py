"""The patient on screen as a cohort table with its files, which is what the core's commands read."""

import hashlib
import json
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.source import UNKNOWN
from rectal_radiomics.imaging.volume import Frames, Volume
from rectal_radiomics.imaging.writing import write_frames, write_volume
from rectal_radiomics.tables.sheet import write_sheet
from RectalRadiomicsLib.scene.approval import regionDigests
from RectalRadiomicsLib.scene.contours import drawnRegions
from RectalRadiomicsLib.scene.findings import acceptedKeys
from RectalRadiomicsLib.scene.frames import framesOf, imageStamp
from RectalRadiomicsLib.scene.origin import isSynthetic
from RectalRadiomicsLib.scene.segments import maskOf, padded, segmentationStamp, segmentsOf
from RectalRadiomicsLib.scene.state import IMAGE_TITLES, State, Visit, stemOf
from RectalRadiomicsLib.scene.transforms import carried
from RectalRadiomicsLib.scene.volumes import Node, digest, remembered

_ROOM_TO_VARY_MM = 10
_DAY = 86400


@dataclass(frozen=True)
class Column:
    """One volume of a visit, before any parent transform, with its b-value or its time where that is known."""

    node: Node
    volume: Volume
    bValues: tuple[float, ...]
    times: tuple[float, ...]

    @property
    def inWorld(self) -> Volume:
        return replace(carried(self.volume, self.node), synthetic=isSynthetic(self.node))


def columnsOf(visit: Visit) -> dict[str, Column]:
    """A visit's images with one frame in each column, so that a sequence fills dce1 to dceN."""
    images, columns = visit.images, {}
    for name, node in images.items():
        frames, stem = _framesAs(name, node), stemOf(name)
        count, place = len(frames.volumes), f"{IMAGE_TITLES[stem]} {visit.words}"
        if count == 1:
            columns[name] = Column(node, frames.volumes[0], frames.b_values, frames.times)
        elif stem == name:
            raise InputError(
                f"'{node.GetName()}' is a sequence of {count} frames", f"choose one volume as the {place}."
            )
        elif sum(stemOf(other) == stem for other in images) > 1:
            raise InputError(f"'{node.GetName()}' holds {count} frames", f"choose it alone as the {place}.")
        else:
            for n, volume in enumerate(frames.volumes):
                columns[f"{stem}{n + 1}"] = Column(node, volume, frames.b_values[n : n + 1], frames.times[n : n + 1])
    return _fromFirstPhase(columns)


def _framesAs(column: str, node: Node) -> Frames:
    """Every DICOM image has a time, and an ADC map may name a b-value; they matter only to DCE and to DWI."""
    frames = framesOf(node)
    if stemOf(column) != "dwi":
        frames = replace(frames, b_values=())
    if stemOf(column) != "dce":
        frames = replace(frames, times=())
    return frames


def _fromFirstPhase(columns: dict[str, Column]) -> dict[str, Column]:
    """Times of day as seconds from the first phase, also over midnight."""
    times = {name: column.times[0] for name, column in columns.items() if column.times}
    if max(times.values(), default=0) - min(times.values(), default=0) > _DAY / 2:
        times = {name: (time + _DAY / 2) % _DAY for name, time in times.items()}
    start = min(times.values(), default=0)
    return columns | {name: replace(columns[name], times=(time - start,)) for name, time in times.items()}


def contoursOf(visit: Visit) -> dict[str, Volume]:
    """In the world, by column. A cohort table may add a contour for one image, such as tumour_adc."""
    contours = drawnRegions(visit)
    for column, node in visit.imageContours.items():
        segmentId = next(iter(segmentsOf(node)), None)
        mask = segmentId and maskOf(node, segmentId)
        if mask:
            contours[column] = mask
    return contours


def exportedContours(visit: Visit) -> dict[str, Volume]:
    """With room around them, and with what their files said of them."""
    sources, digests = visit.contourSources, regionDigests(visit)
    contours = {}
    for name, mask in contoursOf(visit).items():
        contours[name] = replace(padded(mask, _ROOM_TO_VARY_MM), source=sources.get(digests.get(name, ""), UNKNOWN))
    return contours


def readyVisits(state: State) -> list[Visit]:
    """Those with an image and a settled tumour. Without that, the mesorectum would take in the tumour."""
    return [visit for visit in state.imaged if "tumour" in drawnRegions(visit)]


def exportPatient(
    state: State,
    folder: Path,
    sequences: Mapping[str, Collection[str]] | None = None,
    clinical: Mapping[str, str] | None = None,
) -> Path:
    """Write the table and uncompressed files. ``sequences`` limits each visit to the images that a model reads."""
    rows: list[dict[str, str]] = []
    headers: dict[str, str] = {}
    for visit in readyVisits(state):
        columns = columnsOf(visit)
        if sequences is not None:
            wanted = {family(sequence) for sequence in sequences.get(visit.name, ())}
            columns = {n: c for n, c in columns.items() if family(n) in wanted or c.node is visit.drawnOn}
        rows.append({**(clinical or {}), **_writeVisit(visit, columns, exportedContours(visit), folder)})
        headers |= rows[-1]
    write_sheet(folder / "patient.csv", list(headers), rows)
    return folder / "patient.csv"


def exportImages(visit: Visit, folder: Path) -> Path:
    """A table of one visit, without its contours."""
    row = _writeVisit(visit, columnsOf(visit), {}, folder)
    write_sheet(folder / "patient.csv", list(row), [row])
    return folder / "patient.csv"


def _writeVisit(visit: Visit, columns: dict[str, Column], contours: dict[str, Volume], folder: Path) -> dict[str, str]:
    """Returns its row."""
    files = {name: f"{visit.name}-{name}.nrrd" for name in (*columns, *contours)}
    for name, column in columns.items():
        volume = column.inWorld
        write_frames(
            [volume],
            folder / files[name],
            b_values=column.bValues,
            times=column.times,
            compress=False,
            source=volume.source,
        )
    for name, mask in contours.items():
        write_volume(mask, folder / files[name], compress=False, source=mask.source)
    accepted = " ".join(acceptedKeys(visit))
    return {"patient": visit.state.patientName, "visit": visit.name, "accept": accepted, **visit.typedCells, **files}


def inputStamp(state: State) -> Hashable:
    """Cheap enough to poll. It changes whenever the fingerprint may have."""
    stamps: list[Hashable] = [state.node.GetMTime()]
    for visit in state.visits.values():
        for node in visit.nodes:
            stamp = segmentationStamp if node.IsA("vtkMRMLSegmentationNode") else imageStamp
            stamps += [node.GetName(), stamp(node)]
    return tuple(stamps)


def fingerprint(state: State) -> str:
    """Of all that the features depend on. It goes by content, so it survives saving and comes back with Undo.

    Saved scenes hold it, so a change here would put their results out of date.
    """
    content = {name: _visitContent(visit) for name, visit in state.visits.items()}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _visitContent(visit: Visit) -> list[object]:
    images = {}
    for column, node in visit.images.items():
        images[column] = remembered(("digest", column, imageStamp(node)), partial(_imageDigest, column, node))
    contours = {column: digest(mask) for column, mask in contoursOf(visit).items()}
    return [images, contours, [visit.bValues, visit.dceTimes, visit.align]]


def _imageDigest(column: str, node: Node) -> list[object]:
    frames = _framesAs(column, node)
    return [[digest(carried(volume, node)) for volume in frames.volumes], frames.b_values, frames.times]
