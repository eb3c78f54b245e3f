"""Everything that one patient's images give: features, contour sizes, acquisition, and what could not be computed."""

from __future__ import annotations

import os
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN
from rectal_radiomics.measurements.measurement import LABELS, Measurement
from rectal_radiomics.names import REGIONS, VISITS, feature_column, length_column, reduction_column, volume_column

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan
    from rectal_radiomics.imaging.volume import Volume

Staging = dict[str, tuple[Measurement, ...]]
"""The radiologist's measurements, by visit."""


@dataclass(frozen=True)
class PatientResult:
    """One patient's row of a features table, less the clinical values.

    Attributes:
        measurements: The contours' sizes, and the radiologist's measurements.
        features: NaN where a feature could not be computed; no key where the image or region is absent.
        empty: Each reason for a NaN, with its columns.
        notes: What is worth knowing of how the images were used.
        synthetic: Whether every image is synthetic.
        acquisition: The scanner, and how each image that was used was acquired.
    """

    measurements: dict[str, float]
    features: dict[str, float]
    empty: dict[str, list[str]]
    notes: list[str]
    synthetic: bool
    acquisition: dict[str, str] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, float]:
        return self.measurements | self.features


def staging_columns(visit: str) -> list[str]:
    columns: list[str] = []
    for name in LABELS:
        columns += [f"{visit}_{key}" for key in Measurement(name, None).predictors]
    return columns


def measurement_columns() -> list[str]:
    """All that can be measured from contours, in a features table's order."""
    columns = []
    for visit in VISITS:
        columns += [volume_column(visit, region) for region in REGIONS]
        columns += [length_column(visit), reduction_column(visit), *staging_columns(visit)]
    return columns


def measure_patient(
    scans: Mapping[str, Scan],
    extraction: Extraction | None,
    engine: str,
    only: Collection[str] | None = None,
    staging: Staging | None = None,
) -> PatientResult:
    """Measure scans that have passed the gate. ``only`` limits the features to the columns that a model names."""
    measurements = _contour_sizes(scans)
    features: dict[str, float] = {}
    empty: dict[str, list[str]] = defaultdict(list)
    for visit, found in (staging or {}).items():
        for measurement in found:
            columns = {f"{visit}_{key}": value for key, value in measurement.predictors.items()}
            measurements |= columns
            if measurement.value is None:
                empty[measurement.reason].extend(columns)
    if extraction is not None and (only is None or only):
        from rectal_radiomics.features.extraction import extract_patient

        with _one_thread():
            extracted = extract_patient(scans, extraction, engine=engine, only=only)
        features = extracted.values
        for column, reason in extracted.reasons.items():
            empty[reason].append(column)
    notes: list[str] = []
    for visit, scan in scans.items():
        notes.extend(f"{visit}: {note}" for note in scan.notes)
    synthetic = all(scan.synthetic for scan in scans.values())
    return PatientResult(measurements, features, dict(empty), notes, synthetic, _acquisition(scans, features))


def _one_thread() -> AbstractContextManager[object]:
    """As in a worker, so that sums are taken in the same order everywhere."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == os.environ.get("OMP_NUM_THREADS") == "1":
        return nullcontext()
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def staging_of(scans: Mapping[str, Scan]) -> Staging:
    """For each visit that has a tumour and the mesorectum or the rectum to measure it against."""
    staging = {}
    for visit, scan in scans.items():
        drawn = {
            region: scan.contours[region] for region in filter(scan.has_region, REGIONS) if region in scan.contours
        }
        if "tumour" in drawn and len(drawn) > 1:
            from rectal_radiomics.measurements.staging import measure_contours

            staging[visit] = measure_contours(drawn)
    return staging


def _contour_sizes(scans: Mapping[str, Scan]) -> dict[str, float]:
    from rectal_radiomics.imaging.measures import length_cm, volume_ml

    sizes = {}
    for visit, scan in scans.items():
        for region in filter(scan.has_region, REGIONS):
            mask = scan.region(region)
            sizes[volume_column(visit, region)] = volume_ml(mask)
            if region == "tumour":
                sizes[length_column(visit)] = length_cm(mask)
    before = sizes.get(volume_column("pre", "tumour"))
    for visit in scans.keys() - {"pre"}:
        after = sizes.get(volume_column(visit, "tumour"))
        if before and after is not None:
            sizes[reduction_column(visit)] = 100 * (before - after) / before
    return dict(sorted(sizes.items()))


def _acquisition(scans: Mapping[str, Scan], features: Iterable[str]) -> dict[str, str]:
    """Of each image that features were computed from. Visits on another scanner than the first name their own."""
    from rectal_radiomics.cohort.gate.contents import image_name

    cells: dict[str, str] = {}
    scanners: dict[str, str] = {}
    one_of_each_block = {tuple(name.split("_", 3)[:3]): name for name in features}
    for column in filter(None, map(feature_column, one_of_each_block.values())):
        for visit in column.visits:
            acquisition = scans[visit].acquisition(column.sequence)
            cells |= acquisition.columns(visit, image_name(column.sequence))
            if acquisition.scanner:
                scanners.setdefault(visit, acquisition.scanner)
    for visit in filter(scanners.__contains__, VISITS):
        if cells.setdefault(SCANNER_COLUMN, scanners[visit]) != scanners[visit]:
            cells[f"{visit}_{SCANNER_COLUMN}"] = scanners[visit]
    return cells


def varied(scans: Mapping[str, Scan], seeds: Iterable[int]) -> Iterator[dict[str, Scan]]:
    """For each seed, the same images with every contour as a second reader might have drawn it."""
    from rectal_radiomics.imaging.scan import DRAWN_ON
    from rectal_radiomics.segmentation.variation import contour_varier

    varier = cache(contour_varier)
    images = {visit: next(map(scan.image, filter(scan.has_image, DRAWN_ON)), None) for visit, scan in scans.items()}

    def vary(seed: int, visit: str, region: str, mask: Volume) -> Volume:
        return varier(mask, images[visit])(zlib.crc32(f"{seed} {visit} {region}".encode()))

    for seed in seeds:
        yield {visit: scan.map_regions(partial(vary, seed, visit)) for visit, scan in scans.items()}
