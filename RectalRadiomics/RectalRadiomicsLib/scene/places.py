"""The visit and the sequence that a loaded volume fits, by the rules that ``import`` follows."""

from collections.abc import Sequence

from rectal_radiomics.imaging.series_kinds import Traits, kind_of, sequence_of
from rectal_radiomics.imaging.visits import visit_named, visits_by_date
from RectalRadiomicsLib.scene.frames import frameCount, holder
from RectalRadiomicsLib.scene.origin import VISIT, examinationOf, fileOf
from RectalRadiomicsLib.scene.volumes import Node

SAGITTAL = "sagittal"


def traitsOf(node: Node) -> Traits:
    return Traits(holder(node).GetName(), volumes=frameCount(node))


def kindOf(node: Node) -> str:
    """t2w, t1w, adc, dwi, dce, or sagittal for a sagittal T2w; empty for anything else."""
    traits = traitsOf(node)
    if traits.plane == "sagittal" and kind_of(traits, any_plane=True).name == "t2w":
        return sequence_of(traits) or SAGITTAL
    return sequence_of(traits)


def visitsOf(nodes: Sequence[Node]) -> list[str]:
    """By the examinations' dates, or else by a word in the name or the folder. Empty where the dates leave it open."""
    examinations = [examinationOf(node) for node in nodes]
    dated = sorted({each for each in examinations if each.date}, key=lambda each: each.date)
    byDate = dict(zip(dated, visits_by_date([each.date for each in dated]).names, strict=False))
    visits = []
    for node, examination in zip(nodes, examinations, strict=True):
        if holder(node).GetAttribute(VISIT):
            visits.append(holder(node).GetAttribute(VISIT))
        elif examination.date:
            visits.append(byDate.get(examination, ""))
        else:
            visits.append(_namedVisit(node) or "pre")
    return visits


def _namedVisit(node: Node) -> str:
    path = fileOf(node)
    folder = path.parent.name if path else ""
    sequence = kindOf(node) if node.IsA("vtkMRMLVolumeNode") else ""
    return visit_named(holder(node).GetName(), folder, sequence)
