"""The patient on screen as a cohort table with its files, which is what the core's commands read."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.source import UNKNOWN
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_frames, write_volume
from rectal_radiomics.tables.sheet import write_sheet
from RectalRadiomicsLib.scene.contours.approval import regionDigests
from RectalRadiomicsLib.scene.contours.findings import acceptedKeys
from RectalRadiomicsLib.scene.contours.regions import drawnRegions
from RectalRadiomicsLib.scene.images.columns import Column, columnsOf
from RectalRadiomicsLib.scene.nodes.segments import maskOf, padded, segmentsOf
from RectalRadiomicsLib.scene.state.patient import State, Visit

_ROOM_TO_VARY_MM = 10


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
