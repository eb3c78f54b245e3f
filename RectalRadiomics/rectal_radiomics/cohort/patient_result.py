"""Everything that one patient's images give: features, contour sizes, and what could not be computed."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.names import REGIONS, length_column, reduction_column, volume_column

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan


@dataclass(frozen=True)
class PatientResult:
    measurements: dict[str, float]
    features: dict[str, float]
    """NaN where a feature could not be computed; no key where the image or region is absent."""
    empty: dict[str, list[str]]
    """Each reason for a NaN, with its columns."""
    notes: list[str]
    synthetic: bool

    @property
    def values(self) -> dict[str, float]:
        return self.measurements | self.features


def measure_patient(
    scans: Mapping[str, Scan], extraction: Extraction | None, engine: str, only: Collection[str] | None = None
) -> PatientResult:
    """``only`` limits the features to the columns that a model names."""
    from threadpoolctl import threadpool_limits

    measurements = _contour_sizes(scans)
    features: dict[str, float] = {}
    empty = defaultdict(list)
    if extraction is not None and (only is None or only):
        from rectal_radiomics.features.extraction import extract_patient

        # One thread here as in a worker, so that sums are taken in the same order everywhere.
        with threadpool_limits(1):
            extracted = extract_patient(scans, extraction, engine=engine, only=only)
        features = extracted.values
        for column, reason in extracted.reasons.items():
            empty[reason].append(column)
    notes = [f"{visit}: {note}" for visit, scan in scans.items() for note in scan.notes]
    return PatientResult(measurements, features, dict(empty), notes, all(scan.synthetic for scan in scans.values()))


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
    if before == 0:
        # Only treatment makes a tumour vanish; this one has not been drawn.
        raise InputError("The pre-treatment tumour contour is empty; draw it, or check the label that names it.")
    for visit in scans.keys() - {"pre"}:
        if before and (after := sizes.get(volume_column(visit, "tumour"))) is not None:
            sizes[reduction_column(visit)] = 100 * (before - after) / before
    return dict(sorted(sizes.items()))


def varied(scans: Mapping[str, Scan], seeds: Iterable[int]) -> Iterator[dict[str, Scan]]:
    """For each seed, the same images with every contour as a second reader might have drawn it."""
    from rectal_radiomics.imaging.scan import DRAWN_ON
    from rectal_radiomics.segmentation.variation import contour_varier

    varier = cache(contour_varier)

    def vary(visit: str, scan: Scan, seed: int) -> Scan:
        return scan.map_regions(
            lambda name, mask: varier(mask, images[visit])(zlib.crc32(f"{seed} {visit} {name}".encode()))
        )

    images = {visit: next(map(scan.image, filter(scan.has_image, DRAWN_ON)), None) for visit, scan in scans.items()}
    for seed in seeds:
        yield {visit: vary(visit, scan, seed) for visit, scan in scans.items()}
