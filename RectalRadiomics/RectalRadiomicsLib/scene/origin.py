"""Where an image came from: whose it is, when it was made, and whether it is synthetic."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.reading import is_synthetic, read_frames
from rectal_radiomics.imaging.volume import Volume
from RectalRadiomicsLib.scene.frames import framesOf, holder, imageStamp
from RectalRadiomicsLib.scene.volumes import Node, remembered, voxelDigest

PATIENT = "RectalRadiomics.Patient"
VISIT = "RectalRadiomics.Visit"
_SYNTHETIC = "RectalRadiomics.SyntheticVoxels"


def patientOf(node: Node) -> str:
    """The ID from a cohort table or from DICOM; empty for a plain file."""
    return holder(node).GetAttribute(PATIENT) or _dicomAttribute(node, "Patient", "DICOM.PatientID")


def dateOf(node: Node) -> str:
    """The study date as YYYYMMDD, where DICOM gave one."""
    return _dicomAttribute(node, "Study", "DICOM.StudyDate").replace("-", "")


def _dicomAttribute(node: Node, level: str, name: str) -> str:
    tree = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(node.GetScene())
    item = tree.GetItemByDataNode(node)
    ancestor = item and tree.GetItemAncestorAtLevel(item, level)
    return tree.GetItemAttribute(ancestor, name) if ancestor else ""


def fileOf(node: Node) -> Path | None:
    storage = holder(node).GetStorageNode()
    return Path(storage.GetFullNameFromFileName()) if storage and storage.GetFileName() else None


def markSynthetic(node: Node, volumes: Sequence[Volume]) -> None:
    """Slicer drops the header's mark. Ours names the voxels, so that it cannot pass to others put in the same node."""
    holder(node).SetAttribute(_SYNTHETIC, " ".join(map(voxelDigest, volumes)))


def isSynthetic(node: Node) -> bool:
    return remembered(("synthetic", imageStamp(node)), lambda: _isSynthetic(node))


def _isSynthetic(node: Node) -> bool:
    if not holder(node).GetAttribute(_SYNTHETIC) and (path := fileOf(node)):
        with suppress(InputError):  # The file has gone, or only Slicer can read it.
            if is_synthetic(path):
                markSynthetic(node, read_frames(path).volumes)
    marked = (holder(node).GetAttribute(_SYNTHETIC) or "").split()
    return bool(marked) and all(voxelDigest(volume) in marked for volume in framesOf(node).volumes)
