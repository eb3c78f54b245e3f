"""Choosing a patient's images, so that nothing of one patient stays selected with another's."""

from collections.abc import Iterable

from RectalRadiomicsLib.scene.contours.regions import chooseSegmentation
from RectalRadiomicsLib.scene.nodes.frames import browserOf
from RectalRadiomicsLib.scene.nodes.origin import STANDING, examinationOf, folderOf, patientOf
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.state.patient import Visit, stemOf

NEW, SEEN, USED = None, "seen", "used"
"""A node's standing. One that has been used is never proposed again, since it may be an earlier patient's."""


def standingOf(node: Node) -> str | None:
    """A sequence's is on its browser: its own attributes go into its file, and would come back with that."""
    return (browserOf(node) or node).GetAttribute(STANDING)


def setStanding(node: Node, standing: str) -> None:
    (browserOf(node) or node).SetAttribute(STANDING, standing)


def chooseImage(visit: Visit, column: str, node: Node | None) -> bool:
    """Another T2w image starts afresh, unless it is known to be the same patient's. Returns whether it did."""
    afresh = False
    if node and column == "t2w":
        afresh = _anchor(visit, node)
    replaced = visit.images.get(column)
    if replaced and replaced is not node:
        _forgetNumbers(visit, stemOf(column))
        visit.accepted = ""
    if replaced is not node:
        visit.findings = ()
    if node:
        _release(node, visit, column)
    visit.setImage(column, node)
    if node:
        setStanding(node, USED)
        _namePatient(visit, column, node)
    return afresh


def setAlign(visit: Visit, families: Iterable[str]) -> None:
    """What was found of the images as they lay before says nothing of them now."""
    visit.align = " ".join(dict.fromkeys(families))
    visit.findings = tuple(finding for finding in visit.findings if finding.kind != "misaligned")


def _anchor(visit: Visit, t2w: Node) -> bool:
    """Forget what belonged to another patient, or to another examination."""
    earlier, examination = visit.examination, examinationOf(t2w)
    afresh = False
    if earlier and t2w is not visit.anchor:
        samePatient = bool(examination.patient) and examination.patient == earlier.patient
        afresh = visit.name == "pre" and not samePatient
        if afresh:
            visit.state.clear()
        elif not samePatient or examination.differsFrom(earlier):
            visit.clear()
    visit.examination = examination
    visit.anchor = t2w
    return afresh


def _forgetNumbers(visit: Visit, stem: str) -> None:
    """They were typed for other volumes."""
    if stem == "dce":
        visit.dceTimes = ""
    elif stem == "dwi":
        visit.bValues = ""


def _release(node: Node, target: Visit, targetColumn: str) -> None:
    """An image has one place, so choosing it again moves it. A T2w image takes its contours along."""
    for visit in target.state.visits.values():
        for column, chosen in visit.images.items():
            if chosen is not node:
                continue
            visit.setImage(column, None)
            if column == targetColumn == "t2w" and visit is not target:
                chooseSegmentation(target, visit.segmentation)
                chooseSegmentation(visit, None)
                visit.examination = None


def _namePatient(visit: Visit, column: str, node: Node) -> None:
    state = visit.state
    state.patient = state.patient or patientOf(node)
    if not state.label or (visit.name == "pre" and column == "t2w"):
        folder = folderOf(node).rpartition("/")[2]
        state.label = f"{folder} {node.GetName()}".strip()
