"""Choosing a patient's images, so that nothing of one patient stays selected with another's."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.names import VISITS
from RectalRadiomicsLib.scene.contours import chooseSegmentation, drawnFrom, isBlank, segmentsOf
from RectalRadiomicsLib.scene.frames import holder
from RectalRadiomicsLib.scene.guesses import folderOf, kindOf, visitsOf
from RectalRadiomicsLib.scene.origin import dateOf, patientOf
from RectalRadiomicsLib.scene.state import State, naturalOrder, stemOf
from RectalRadiomicsLib.scene.volumes import Node, nodesOf

IMAGE_CLASSES = ("vtkMRMLScalarVolumeNode", "vtkMRMLMultiVolumeNode")

_STANDING = "RectalRadiomics.Standing"
_SEEN, _USED = "seen", "used"
"""A node that has been used is never proposed again, since it may be an earlier patient's."""


def chooseImage(state: State, visit: str, column: str, node: Node | None) -> bool:
    """Another T2w image starts afresh, unless it is known to be the same patient's. Returns whether it did."""
    afresh = False
    if node and column == "t2w":
        earlier, examination = state.get(f"{visit}.examination"), [patientOf(node), dateOf(node)]
        if earlier and node is not state.reference(f"{visit}.anchor"):
            samePatient = examination[0] and examination[0] == earlier[0]
            afresh = visit == "pre" and not samePatient
            if afresh:
                state.clear()
            elif not (samePatient and examination == earlier):
                state.clear(f"{visit}.")
        state.set(f"{visit}.examination", examination)
        state.refer(f"{visit}.anchor", node)
    if stemOf(column) != column and node is not (replaced := state.reference(f"{visit}.{column}")) and replaced:
        state.set(f"{visit}.{'dce_times' if stemOf(column) == 'dce' else 'b_values'}", None)
    for other in VISITS:  # An image has one place, so choosing it again moves it.
        for name in [name for name, chosen in state.images(other).items() if chosen is node]:
            state.refer(f"{other}.{name}", None)
            if name == column == "t2w" and other != visit:
                _moveContours(state, other, visit)
    state.refer(f"{visit}.{column}", node)
    if node:
        markUsed(node)
        if not state.get("patient") and patientOf(node):
            state.set("patient", patientOf(node))
        if not state.get("label") or (visit, column) == ("pre", "t2w"):
            state.set("label", " ".join([*folderOf(node).split("/")[-1:], node.GetName()]).strip())
    return afresh


def _moveContours(state: State, source: str, target: str) -> None:
    """They follow their image to its new visit."""
    chooseSegmentation(state, target, state.segmentation(source))
    chooseSegmentation(state, source, None)
    state.set(f"{source}.examination", None)


def markUsed(node: Node) -> None:
    holder(node).SetAttribute(_STANDING, _USED)


def wasUsed(node: Node) -> bool:
    return holder(node).GetAttribute(_STANDING) == _USED


def _images(state: State, *standings: str | None) -> list[Node]:
    return [
        node
        for node in nodesOf(state.scene, IMAGE_CLASSES[0])
        if node.GetClassName() in IMAGE_CLASSES and not node.GetHideFromEditors() and node.GetImageData()
        if holder(node).GetAttribute(_STANDING) in standings
    ]


def _owner(node: Node) -> str:
    return patientOf(node) or folderOf(node)


def welcomeImages(state: State) -> list[Node]:
    """Place newly loaded images where that is safe. Returns those that may or may not be this patient's."""
    arrived, chosen = _images(state, None), state.allImages()
    if arrived:
        known, theirs = state.get("patient"), patientOf(arrived[-1])
        # A cohort's patient may have contours to save first.
        if not chosen or (known and theirs and theirs != known and not state.get("cohort")):
            startPatient(state)
        elif all(_surelyBelongs(state, node) for node in arrived):
            acceptImages(state)
        else:
            return arrived
    _proposeContours(state)
    return []


def _surelyBelongs(state: State, node: Node) -> bool:
    if patientOf(node) and patientOf(node) == state.get("patient"):
        return True
    # Files that are loaded together arrive one by one, before any work has been done on them.
    begun = state.get("clinical") or state.get("result") or state.get("cohort")
    visit, kind = visitsOf([node])[0], kindOf(node)
    return not begun and kind not in state.images(visit) and _owner(node) in map(_owner, state.allImages())


def startPatient(state: State) -> None:
    """Forget the patient on screen, and take up the images that were loaded since."""
    state.clear()
    acceptImages(state)


def acceptImages(state: State) -> None:
    """Take the newly loaded images as this patient's; of several patients' images, the last loaded."""
    arrived = _images(state, None)
    for node in arrived:
        holder(node).SetAttribute(_STANDING, _SEEN)
    known = state.get("patient")
    mine = [node for node in arrived if known and patientOf(node) == known]
    _propose(state, mine or [node for node in arrived if _owner(node) == _owner(arrived[-1])])


def proposeCompanions(state: State, image: Node) -> None:
    """Fill the other places from the unused images that came with this one, if they hold no other T2w."""
    others = [node for node in _images(state, None, _SEEN) if _owner(node) == _owner(image)]
    rivals = [n for n, visit in zip(others, visitsOf(others), strict=True) if (visit, kindOf(n)) == ("pre", "t2w")]
    if patientOf(image) or not rivals:
        _propose(state, others)


def _propose(state: State, nodes: list[Node]) -> None:
    """A place is filled only where it is empty and one image alone fits it."""
    places = defaultdict(list)
    for node, visit in zip(nodes, visitsOf([*nodes, *state.allImages()]), strict=False):
        places[visit, kindOf(node)].append(node)
    if len(nodes) == 1 and not state.allImages() and ("pre", "") in places:
        places = defaultdict(list, {("pre", "t2w"): nodes})
    if any(len(found) > 1 and not patientOf(found[0]) for (_, kind), found in places.items() if kind == "t2w"):
        return  # One folder may hold many patients.
    for (visit, kind), found in places.items():
        taken = [node for column, node in state.images(visit).items() if stemOf(column) == kind]
        if kind in ("dce", "dwi"):
            series = sorted([*taken, *found], key=lambda node: naturalOrder(node.GetName()))
            if not state.get("result") and (len(series) == 1 or _areOneSeries(series)):
                for number, node in enumerate(series, 1):
                    chooseImage(state, visit, f"{kind}{number}", node)
        elif kind and len(found) == 1 and not taken:
            chooseImage(state, visit, kind, found[0])


def _areOneSeries(nodes: Iterable[Node]) -> bool:
    """Separate volumes whose names differ only in their numbers."""
    return all(holder(n) is n for n in nodes) and len({re.sub(r"\d+", "", n.GetName()) for n in nodes}) == 1


def _proposeContours(state: State) -> None:
    """A new segmentation with a named region goes to the visit that it came with, if nothing is drawn there."""
    chosen = [state.segmentation(visit) for visit in VISITS]
    places = defaultdict(list)
    for node in nodesOf(state.scene, "vtkMRMLSegmentationNode"):
        named = any(region_named(segment.GetName()) for segment in segmentsOf(node).values())
        if node in chosen:
            markUsed(node)
        elif named and not node.GetHideFromEditors() and not node.GetAttribute(_STANDING):
            source = drawnFrom(node)
            for visit in VISITS:
                images = list(state.images(visit).values())
                alongside = _owner(node) and _owner(node) in map(_owner, images) and visitsOf([node]) == [visit]
                if source in images or (source is None and alongside):
                    places[visit].append(node)
    for visit, found in places.items():
        present = state.segmentation(visit)
        if len(found) == 1 and (present is None or isBlank(present)):
            chooseSegmentation(state, visit, found[0])
            markUsed(found[0])
