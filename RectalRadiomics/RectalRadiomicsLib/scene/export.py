"""The patient on screen as a cohort table with its files, which is what the core's commands read."""

import hashlib
import json
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.volume import Frames, Volume
from rectal_radiomics.imaging.writing import write_frames, write_volume
from rectal_radiomics.names import VISITS
from rectal_radiomics.tables.sheet import write_sheet
from RectalRadiomicsLib.scene.contours import drawnRegions, maskOf, padded, segmentationStamp, segmentsOf
from RectalRadiomicsLib.scene.frames import framesOf, imageStamp
from RectalRadiomicsLib.scene.origin import isSynthetic
from RectalRadiomicsLib.scene.state import IMAGE_TITLES, VISIT_WORDS, State, stemOf
from RectalRadiomicsLib.scene.volumes import Node, carried, digest, remembered

TYPED = ("b_values", "dce_times", "align")
"""The cells of a visit that the user sets."""

_ROOM_TO_VARY_MM = 10


def patientName(state: State) -> str:
    """The patient's ID, or failing that the first image's folder and name."""
    return state.get("patient") or state.get("label", "Patient")


def columnFrames(state: State, visit: str) -> dict[str, tuple[Node, Frames]]:
    """A visit's images with one frame in each column, so that a sequence fills dce1 to dceN."""
    images, columns = state.images(visit), {}
    for column, node in images.items():
        frames, stem = framesOf(node), stemOf(column)
        count, place = len(frames.volumes), f"{IMAGE_TITLES[stem]} {VISIT_WORDS[visit]}"
        if count == 1:
            columns[column] = node, frames
        elif stem == column:
            raise InputError(f"'{node.GetName()}' is a sequence of {count} frames; choose one volume as the {place}.")
        elif sum(stemOf(other) == stem for other in images) > 1:
            raise InputError(f"'{node.GetName()}' holds {count} frames; choose it alone as the {place}.")
        else:
            for n, volume in enumerate(frames.volumes):
                columns[f"{stem}{n + 1}"] = node, Frames((volume,), frames.b_values[n : n + 1], frames.times[n : n + 1])
    return columns


def contoursOf(state: State, visit: str) -> dict[str, Volume]:
    """In the world, by column. A cohort table may add a contour for one image, such as tumour_adc."""
    own = state.nodes(f"{visit}.own.")
    masks = {column: maskOf(node, id) for column, node in own.items() for id in list(segmentsOf(node))[:1]}
    return drawnRegions(state, visit) | {column: mask for column, mask in masks.items() if mask}


def readyVisits(state: State) -> list[str]:
    """Those with an image and a settled tumour. Without that, the mesorectum would take in the tumour."""
    return [visit for visit in VISITS if state.images(visit) and "tumour" in drawnRegions(state, visit)]


def exportPatient(
    state: State,
    folder: Path,
    sequences: Mapping[str, Collection[str]] | None = None,
    clinical: Mapping[str, str] | None = None,
) -> Path:
    """Write the table and uncompressed files. ``sequences`` limits each visit to the images that a model reads."""
    rows = []
    for visit in readyVisits(state):
        row = {**(clinical or {}), "patient": patientName(state), "visit": visit}
        row |= {cell: state.get(f"{visit}.{cell}", "") for cell in TYPED}
        wanted = None if sequences is None else {family(sequence) for sequence in sequences.get(visit, ())}
        for column, (node, frames) in columnFrames(state, visit).items():
            if wanted is None or family(column) in wanted or node is state.drawnOn(visit):
                volume = replace(carried(frames.volumes[0], node), synthetic=isSynthetic(node))
                row[column] = f"{visit}-{column}.nrrd"
                write_frames(
                    [volume], folder / row[column], b_values=frames.b_values, times=frames.times, compress=False
                )
        for column, mask in contoursOf(state, visit).items():
            row[column] = f"{visit}-{column}.nrrd"
            write_volume(padded(mask, _ROOM_TO_VARY_MM), folder / row[column], compress=False)
        rows.append(row)
    write_sheet(folder / "patient.csv", list(dict.fromkeys(column for row in rows for column in row)), rows)
    return folder / "patient.csv"


def inputStamp(state: State) -> Hashable:
    """Cheap enough to poll. It changes whenever the fingerprint may have."""
    nodes = [node for visit in VISITS for node in state.nodes(f"{visit}.").values()]
    return state.node.GetMTime(), tuple(
        (node.GetName(), segmentationStamp(node) if node.IsA("vtkMRMLSegmentationNode") else imageStamp(node))
        for node in nodes
    )


def fingerprint(state: State) -> str:
    """Of all that the features depend on. It goes by content, so it survives saving and comes back with Undo."""
    content = {
        visit: [
            {
                column: remembered(("digest", imageStamp(node)), partial(_imageDigest, node))
                for column, node in state.images(visit).items()
            },
            {column: digest(mask) for column, mask in contoursOf(state, visit).items()},
            [state.get(f"{visit}.{cell}") or "" for cell in TYPED],
        ]
        for visit in VISITS
    }
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _imageDigest(node: Node) -> list[object]:
    frames = framesOf(node)
    return [[digest(carried(volume, node)) for volume in frames.volumes], frames.b_values, frames.times]
