"""Telling whether the patient on screen is still the one that a result was computed from."""

import hashlib
import json
from collections.abc import Hashable
from functools import partial

from RectalRadiomicsLib.scene.images.columns import framesAs
from RectalRadiomicsLib.scene.images.export import contoursOf
from RectalRadiomicsLib.scene.nodes.frames import imageStamp
from RectalRadiomicsLib.scene.nodes.segments import segmentationStamp
from RectalRadiomicsLib.scene.nodes.transforms import carried
from RectalRadiomicsLib.scene.nodes.volumes import Node, digest, remembered
from RectalRadiomicsLib.scene.state.patient import State, Visit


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
    frames = framesAs(column, node)
    return [[digest(carried(volume, node)) for volume in frames.volumes], frames.b_values, frames.times]
