"""Writing one visit's segmentations and report."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rectal_radiomics.dicom_export.report import Probability, Region, report
from rectal_radiomics.dicom_export.seg import segmentation
from rectal_radiomics.dicom_export.sources import column_drawn_on, source_series
from rectal_radiomics.imaging.dicom.stacks import Stack
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.measurements.staging import measure_contours
from rectal_radiomics.names import REGIONS


def export_visit(
    scan: Scan, stacks: Sequence[Stack], probability: Probability | None, remarks: Sequence[str], stem: Path
) -> list[Path]:
    """Write a SEG for each image that was drawn on, and one report. Return the files, whose names start with ``stem``.

    Args:
        scan: The visit, which has passed the gate.
        stacks: DICOM series that its images may have been converted from.
        probability: What to state of a model's prediction, if anything.
        remarks: What else the report must say.
        stem: The folder and the start of the name.
    """
    general = {region: scan.contour_key(region) for region in REGIONS if scan.has_region(region)}
    objects: dict[str, Any] = {}
    regions: dict[str, Region] = {}
    evidence = []
    with warnings.catch_warnings(action="ignore"):  # pydicom's warnings quote header values, which may be names
        for column, keys in _by_image(scan, general).items():
            source = source_series(scan, column, stacks)
            seg = segmentation({region: scan.contours[key] for region, key in keys.items()}, source)
            objects[f"{column}-seg"] = seg
            evidence += [*source.headers, seg]
            for number, (region, key) in enumerate(keys.items(), start=1):
                if key == general[region]:
                    regions[region] = Region(seg, number, volume_ml(scan.region(region)))
        measurements = measure_contours({region: scan.contours[key] for region, key in general.items()})
        objects["report"] = report(regions, measurements, probability, remarks, evidence)
        stem.parent.mkdir(parents=True, exist_ok=True)
        paths = []
        for name, dataset in objects.items():
            paths.append(stem.with_name(f"{stem.name}-{name}.dcm"))
            dataset.save_as(paths[-1])
    return paths


def _by_image(scan: Scan, general: dict[str, str]) -> dict[str, dict[str, str]]:
    """For each image that was drawn on, the key of each region's contour there."""
    by_image: dict[str, dict[str, str]] = defaultdict(dict)
    for key in (*general.values(), *scan.contours):
        region = key.partition("_")[0]
        if region in general:
            by_image[column_drawn_on(scan, key)].setdefault(region, key)
    return by_image
