"""The core's gate and measurements, on the visit on screen. Both are quick enough to need no worker."""

from dataclasses import replace

from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.measurements.measurement import Measurement
from RectalRadiomicsLib.scene.contours.approval import regionDigests
from RectalRadiomicsLib.scene.contours.findings import acceptedKeys
from RectalRadiomicsLib.scene.contours.regions import drawnRegions
from RectalRadiomicsLib.scene.images.columns import columnsOf
from RectalRadiomicsLib.scene.images.export import exportedContours
from RectalRadiomicsLib.scene.nodes.transforms import transformStamp
from RectalRadiomicsLib.scene.nodes.volumes import remembered
from RectalRadiomicsLib.scene.state.patient import Visit


def judgeContours(visit: Visit) -> list[Finding]:
    """Of the contours and the image that they are drawn on. The other images are judged when they are measured."""
    from rectal_radiomics.cohort.gate.visit import judge_scan

    images = {name: column.inWorld for name, column in columnsOf(visit).items() if column.node is visit.drawnOn}
    regions = {name: mask for name, mask in exportedContours(visit).items() if "_" not in name}
    findings = judge_scan(Scan.of(images, regions), visit.name, visit.state.patientName, acceptedKeys(visit))
    return [replace(finding, file=None) for finding in findings]


def measurementsOf(visit: Visit) -> tuple[Measurement, ...]:
    """Their lines are in the world (LPS)."""
    from rectal_radiomics.measurements.staging import measure_contours

    stamp = "measurements", tuple(regionDigests(visit).items()), visit.drawnOn and transformStamp(visit.drawnOn)
    return remembered(stamp, lambda: measure_contours(drawnRegions(visit)))
