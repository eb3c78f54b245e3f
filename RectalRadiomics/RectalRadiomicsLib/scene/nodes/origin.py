"""Where an image came from: whose it is, which examination it is part of, and whether it is synthetic."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.reading import is_synthetic, read_frames
from rectal_radiomics.imaging.source import UNKNOWN
from rectal_radiomics.imaging.visits import is_visit_folder
from rectal_radiomics.imaging.volume import Volume
from RectalRadiomicsLib.scene.nodes.frames import framesOf, holder, imageStamp, recordedFor
from RectalRadiomicsLib.scene.nodes.headers import dicomFiles, fileOf
from RectalRadiomicsLib.scene.nodes.volumes import Node, remembered, voxelDigest

PATIENT = "RectalRadiomics.Patient"
VISIT = "RectalRadiomics.Visit"
STANDING = "RectalRadiomics.Standing"
_SYNTHETIC = "RectalRadiomics.SyntheticVoxels"
_CODE = re.compile(r"(?!(?:t|b|ep|dce|dwi|dyn|phase|adc)[-_ ]?\d)(?:[a-z]+[-_ ]?\d+|\d{3,})(?:-\d+)*", re.IGNORECASE)
"""Such as P1, case_007, SYN0-001 or 0042; not a sequence's name, nor the one or two digits of a series number."""


@dataclass(frozen=True)
class Examination:
    """Each part is empty where it is not known, as for a plain file."""

    patient: str = ""
    date: str = ""
    """YYYYMMDD."""
    study: str = ""
    """The study's UID."""
    person: str = ""
    """A digest of the patient's ID in the image's own header."""

    def differsFrom(self, other: "Examination") -> bool:
        """Whether what is known of both shows them to be two."""
        pairs = zip(astuple(self), astuple(other), strict=True)
        return any(mine and theirs and mine != theirs for mine, theirs in pairs)


def examinationOf(node: Node) -> Examination:
    """From a cohort table, the image's own header, and where the DICOM browser put it in the subject hierarchy."""
    tree = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(node.GetScene())
    item = tree.GetItemByDataNode(node)
    patient = holder(node).GetAttribute(PATIENT)
    if patient:  # The table has settled which images make a visit, and the gate judges it.
        return Examination(patient)
    source = UNKNOWN
    if node.IsA("vtkMRMLVolumeNode"):
        source = recordedFor(node).source
    date, uid = source.study_date, source.study_uid
    study = item and tree.GetItemAncestorAtLevel(item, "Study")
    if study:
        date = date or tree.GetItemAttribute(study, "DICOM.StudyDate")
        uid = uid or tree.GetItemUID(study, "DICOM")
        subject = tree.GetItemAncestorAtLevel(item, "Patient")
        patient = subject and tree.GetItemAttribute(subject, "DICOM.PatientID")
    return Examination(patient or "", date.replace("-", ""), uid, source.patient_id)


def patientOf(node: Node) -> str:
    return examinationOf(node).patient


def dicomFolder(nodes: Sequence[Node]) -> Path | None:
    """The folder that holds the files of all these images, if the DICOM browser loaded them."""
    folders = []
    for node in nodes:
        files = dicomFiles(holder(node))
        if not files:
            return None
        folders += [Path(file).parent for file in files]
    with suppress(ValueError):  # There are none, or they are on two drives.
        return Path(os.path.commonpath(folders))
    return None


def folderOf(node: Node) -> str:
    """The folder that a node was loaded from, without any part that only names a visit."""
    path = fileOf(holder(node))
    if path is None:
        return ""
    return "/".join(part for part in path.parent.parts if not is_visit_folder(part))


def codeOf(node: Node) -> str:
    """What may be a patient's code at the start of a plain file's name."""
    found = _CODE.match(holder(node).GetName())
    if found and not patientOf(node):
        return found[0].lower()
    return ""


def markSynthetic(node: Node, volumes: Sequence[Volume]) -> None:
    """Slicer drops the header's mark. Ours names the voxels, so that it cannot pass to others put in the same node."""
    holder(node).SetAttribute(_SYNTHETIC, " ".join(map(voxelDigest, volumes)))


def isSynthetic(node: Node) -> bool:
    return remembered(("synthetic", imageStamp(node)), lambda: _isSynthetic(node))


def _isSynthetic(node: Node) -> bool:
    path = fileOf(holder(node))
    if path and not holder(node).GetAttribute(_SYNTHETIC):
        with suppress(InputError):  # The file has gone, or only Slicer can read it.
            if is_synthetic(path):
                markSynthetic(node, read_frames(path).volumes)
    marked = (holder(node).GetAttribute(_SYNTHETIC) or "").split()
    return bool(marked) and all(voxelDigest(volume) in marked for volume in framesOf(node).volumes)
