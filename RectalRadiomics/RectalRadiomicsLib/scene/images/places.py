"""The visit and the sequence that a loaded volume fits, by the rules that ``import`` follows."""

from collections.abc import Sequence

from rectal_radiomics.imaging.series_kinds import Kind, Traits, kind_of, sequence_of
from rectal_radiomics.imaging.visits import visit_named, visits_by_date
from RectalRadiomicsLib.scene.nodes.frames import frameCount, holder, recordedFor
from RectalRadiomicsLib.scene.nodes.headers import fileOf
from RectalRadiomicsLib.scene.nodes.origin import VISIT, Examination, examinationOf
from RectalRadiomicsLib.scene.nodes.volumes import Node

SAGITTAL, HIGH_B = "sagittal", "highB"


def traitsOf(node: Node) -> Traits:
    return recordedFor(node).traits or Traits(holder(node).GetName(), volumes=frameCount(node))


def kindOf(node: Node) -> str:
    """t2w, t1w, adc, dwi, dce, SAGITTAL for a sagittal T2w, or HIGH_B; empty for anything else."""
    traits = traitsOf(node)
    if traits.plane == "sagittal" and kind_of(traits, any_plane=True).name == "t2w":
        return sequence_of(traits) or SAGITTAL
    if kind_of(traits) == Kind(reason="a calculated b-value"):
        return HIGH_B
    return sequence_of(traits)


def visitsOf(nodes: Sequence[Node]) -> list[str]:
    """By the examinations' dates, or else by a word in the name or the folder. Empty where the dates leave it open."""
    examinations = [examinationOf(node) for node in nodes]
    dated: list[Examination] = []
    for examination in sorted(examinations, key=lambda each: each.date):
        if examination.date and all(map(examination.differsFrom, dated)):
            dated.append(examination)
    dates = [each.date for each in dated]
    byDate = dict(zip(dates, visits_by_date(dates).names, strict=False))
    visits = []
    for node, examination in zip(nodes, examinations, strict=True):
        if holder(node).GetAttribute(VISIT):
            visits.append(holder(node).GetAttribute(VISIT))
        elif examination.date:
            visits.append(byDate.get(examination.date, ""))
        else:
            visits.append(_namedVisit(node) or "pre")
    return visits


def _namedVisit(node: Node) -> str:
    path = fileOf(holder(node))
    folder = path.parent.name if path else ""
    sequence = kindOf(node) if node.IsA("vtkMRMLVolumeNode") else ""
    return visit_named(holder(node).GetName(), folder, sequence)
