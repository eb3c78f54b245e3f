"""Placing newly loaded images and contours where that is safe. The user sees every proposal, and can change it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.regions import region_named
from RectalRadiomicsLib.scene.contours.regions import chooseSegmentation
from RectalRadiomicsLib.scene.images.choosing import NEW, SEEN, USED, chooseImage, setStanding, standingOf
from RectalRadiomicsLib.scene.images.places import HIGH_B, SAGITTAL, kindOf, visitsOf
from RectalRadiomicsLib.scene.nodes.frames import framesOf, holder, keepNumbers, recordedFor
from RectalRadiomicsLib.scene.nodes.origin import codeOf, examinationOf, folderOf, patientOf
from RectalRadiomicsLib.scene.nodes.segments import drawnFrom, isBlank, segmentsOf
from RectalRadiomicsLib.scene.nodes.volumes import Node, nodesOf
from RectalRadiomicsLib.scene.state.patient import State, Visit, naturalOrder, stemOf

IMAGE_CLASSES = ("vtkMRMLScalarVolumeNode", "vtkMRMLMultiVolumeNode")


def welcomeImages(state: State) -> list[Node]:
    """Place what has been loaded. Returns the images that may or may not be this patient's."""
    arrived = _images(state, NEW)
    if not state.images and all(kindOf(node) in (SAGITTAL, HIGH_B) for node in arrived):
        arrived = []  # They wait for the images that they go with.
    if arrived:
        someoneElse = _isSomeoneElse(state, arrived[-1])
        # A cohort's patient may have contours to save first.
        if not state.images or (someoneElse and not state.cohort):
            startPatient(state)
        elif all(_surelyBelongs(state, node) for node in arrived):
            acceptImages(state)
        else:
            return arrived
    _proposeContours(state)
    return []


def startPatient(state: State) -> None:
    """Forget the patient on screen, and take up the images that were loaded since."""
    state.clear()
    arrived = _markSeen(state)
    _propose(state, _ofOnePatient(_ofLastOwner(arrived), []))
    if state.imaged:
        state.shownVisit = state.imaged[0].name


def acceptImages(state: State) -> None:
    """Take the newly loaded images as this patient's; of several patients' images, the last loaded."""
    arrived = _markSeen(state)
    mine = [node for node in arrived if state.patient and patientOf(node) == state.patient]
    _propose(state, _ofOnePatient(mine or _ofLastOwner(arrived), []))


def proposeCompanions(visit: Visit) -> None:
    """Fill the other places from the unused images that came with a T2w image that the user chose."""
    image = visit.images["t2w"]
    others = [node for node in _images(visit.state, NEW, SEEN) if _owner(node) == _owner(image)]
    others = _ofOnePatient(others, [image])
    if not patientOf(image):
        for node, name in zip(others, visitsOf(others), strict=True):
            if name == visit.name and kindOf(node) == "t2w":
                return  # One folder may hold many patients.
    _propose(visit.state, others)


def _images(state: State, *standings: str | None) -> list[Node]:
    found = []
    for node in nodesOf(state.scene, IMAGE_CLASSES[0]):
        usable = node.GetClassName() in IMAGE_CLASSES and not node.GetHideFromEditors() and node.GetImageData()
        if usable and standingOf(node) in standings:
            found.append(node)
    return found


def _markSeen(state: State) -> list[Node]:
    arrived = _images(state, NEW)
    for node in arrived:
        setStanding(node, SEEN)
        if holder(node) is not node:
            with suppress(InputError):  # Choosing it says why.
                keepNumbers(node, framesOf(node))
    return arrived


def _owner(node: Node) -> str:
    return patientOf(node) or folderOf(node)


def _ofLastOwner(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if _owner(node) == _owner(nodes[-1])]


def _ofOnePatient(nodes: list[Node], chosen: list[Node]) -> list[Node]:
    """Of files such as P1_t2 and P2_adc in one folder, those that go with the T2w image."""
    if len({codeOf(node) for node in [*nodes, *chosen]} - {""}) < 2:
        return nodes
    codes = {codeOf(node) for node in chosen or nodes if kindOf(node) == "t2w" or chosen}
    if len(codes) != 1:
        return []
    return [node for node in nodes if codeOf(node) in codes]


def _isSomeoneElse(state: State, node: Node) -> bool:
    theirs = examinationOf(node)
    people = {examinationOf(image).person for image in state.images} - {""}
    if theirs.person and people and theirs.person not in people:
        return True
    return bool(state.patient and theirs.patient and theirs.patient != state.patient)


def _surelyBelongs(state: State, node: Node) -> bool:
    if _isSomeoneElse(state, node):
        return False
    if patientOf(node):
        return patientOf(node) == state.patient
    # Files that are loaded together arrive one by one, before any work has been done on them.
    if state.clinical or state.clinicalTable or state.result or state.cohort:
        return False
    if kindOf(node) in state.visits[visitsOf([node])[0] or "pre"].images:
        return False
    codes = {codeOf(image) for image in [node, *state.images]} - {""}
    return len(codes) < 2 and _owner(node) in map(_owner, state.images)


def _propose(state: State, nodes: list[Node]) -> None:
    """A place is filled only where it is empty, and one image alone fits it."""
    if len(nodes) == 1 and not state.images and not kindOf(nodes[0]) and visitsOf(nodes) == ["pre"]:
        chooseImage(state.pre, "t2w", nodes[0])
        return
    _makeRoom(state, nodes)
    places: dict[tuple[Visit, str], list[Node]] = defaultdict(list)
    for node, name in zip(nodes, visitsOf([*nodes, *state.images]), strict=False):
        visit = _visitFor(state, node, name)
        if visit:
            places[visit, kindOf(node)].append(node)
    for (_, kind), found in places.items():
        if kind == "t2w" and len(found) > 1 and not patientOf(found[0]):
            return  # One folder may hold many patients.
    for (visit, kind), found in places.items():
        _fill(visit, kind, found)


def _makeRoom(state: State, nodes: list[Node]) -> None:
    """An examination that stood before treatment while it was the only one moves on when an earlier one is loaded."""
    for visit in reversed(state.imaged):
        if state.cohort or not examinationOf(visit.drawnOn).date:
            continue
        name = visitsOf([visit.drawnOn, *nodes, *state.images])[0]
        later = name in list(state.visits)[list(state.visits).index(visit.name) + 1 :]
        if later and not state.visits[name].images:
            visit.moveTo(state.visits[name])


def _visitFor(state: State, node: Node, name: str) -> Visit | None:
    """The visit that holds its examination already; or else the named one, unless that holds another."""
    examination = examinationOf(node)
    for visit in state.imaged:
        if (
            examination.date
            and examinationOf(visit.drawnOn).date
            and not examination.differsFrom(examinationOf(visit.drawnOn))
        ):
            return visit
    named = state.visits.get(name)
    if named and named.images and examination.differsFrom(examinationOf(named.drawnOn)):
        return None
    return named


def _fill(visit: Visit, kind: str, found: list[Node]) -> None:
    taken = [node for column, node in visit.images.items() if stemOf(column) == kind]
    if kind in (SAGITTAL, HIGH_B):
        setattr(visit, kind, getattr(visit, kind) or found[-1])
        setStanding(getattr(visit, kind), USED)
    elif kind in ("dce", "dwi"):
        series = sorted([*taken, *found], key=_frameOrder)
        if not visit.state.result and (len(series) == 1 or _areOneSeries(series)):
            for number, node in enumerate(series, 1):
                chooseImage(visit, f"{kind}{number}", node)
    elif kind and len(found) == 1 and not taken:
        chooseImage(visit, kind, found[0])


def _frameOrder(node: Node) -> tuple[tuple[float, ...], str]:
    recorded = recordedFor(node)
    return recorded.bValues or recorded.times, naturalOrder(node.GetName())


def _areOneSeries(nodes: Sequence[Node]) -> bool:
    """Separate volumes whose names differ only in their numbers."""
    names = {re.sub(r"\d+", "", node.GetName()) for node in nodes}
    return len(names) == 1 and all(holder(node) is node for node in nodes)


def looseContours(state: State) -> list[Node]:
    """The segmentations with a named region that have been loaded, and have never been a visit's."""
    chosen = [visit.segmentation for visit in state.visits.values()]
    loose = []
    for node in nodesOf(state.scene, "vtkMRMLSegmentationNode"):
        if node in chosen or node.GetHideFromEditors() or standingOf(node) is not NEW:
            continue
        if any(region_named(segment.GetName()) for segment in segmentsOf(node).values()):
            loose.append(node)
    return loose


def _proposeContours(state: State) -> None:
    """A new segmentation goes to the visit that it came with, if nothing is drawn there."""
    loose = looseContours(state)
    for visit in state.visits.values():
        found = [node for node in loose if _cameWith(node, visit)]
        if len(found) == 1 and (visit.segmentation is None or isBlank(visit.segmentation)):
            chooseSegmentation(visit, found[0])
        if visit.segmentation:
            setStanding(visit.segmentation, USED)


def _cameWith(segmentation: Node, visit: Visit) -> bool:
    images = list(visit.images.values())
    if drawnFrom(segmentation):
        return drawnFrom(segmentation) in images
    if not _owner(segmentation) or _owner(segmentation) not in map(_owner, images):
        return False
    if len({codeOf(node) for node in [segmentation, *images]} - {""}) > 1:
        return False
    return _visitFor(visit.state, segmentation, visitsOf([segmentation])[0]) is visit
