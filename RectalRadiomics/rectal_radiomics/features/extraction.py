"""A patient's features under a protocol: which blocks there are, their columns, and their values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, product, takewhile
from math import nan
from typing import TYPE_CHECKING, Self

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.engines.choice import engine_for
from rectal_radiomics.features.measurement import Outcome, measure
from rectal_radiomics.features.plan import narrowed, plan
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.features.ring import peritumoral_ring
from rectal_radiomics.names import CHANGES, RING, VISITS, FeatureColumn, contours_behind
from rectal_radiomics.wording import lower_first

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan
    from rectal_radiomics.imaging.volume import Volume


@dataclass(frozen=True)
class PatientFeatures:
    values: dict[str, float]
    """NaN where a value cannot be computed. A block whose image or region is absent has no keys."""
    reasons: dict[str, str]
    """Why, for each NaN."""

    @classmethod
    def of(cls, outcomes: Mapping[str, Outcome]) -> Self:
        features = cls({}, {})
        for name, outcome in outcomes.items():
            if isinstance(outcome, str):
                features.values[name] = nan
                features.reasons[name] = outcome
            else:
                features.values[name] = outcome
        return features


def blocks(extraction: Extraction, scans: Mapping[str, Scan]) -> list[str]:
    """Each ``<visit>_<region>_<sequence>`` that a patient has the inputs for, rates of change last."""
    found: dict[str, list[str]] = {}
    for visit in VISITS:
        if visit in extraction.visits and visit in scans:
            regions = [region for region in dict.fromkeys(extraction.regions) if _is_drawn(scans[visit], region)]
            pairs = product(regions, _sequences(extraction, scans[visit]))
            found[visit] = [f"{region}_{sequence}" for region, sequence in pairs]
    if extraction.changes:
        for change, later in CHANGES.items():
            found[change] = [block for block in found.get("pre", ()) if block in found.get(later, ())]
    names = []
    for visit, own in found.items():
        names += [f"{visit}_{block}" for block in own]
    return names


def block_columns(extraction: Extraction, block: str) -> list[str]:
    return [f"{block}_{name}" for name in extraction.feature_names(block.rpartition("_")[2])]


def check_engine(extraction: Extraction, engine: str) -> None:
    """Refuse, before a run starts, what the engine cannot compute here."""
    for feature_set in extraction.sets:
        for request in plan(feature_set):
            engine_for(request, engine)


def extract_patient(
    scans: Mapping[str, Scan], extraction: Extraction, *, engine: str = "builtin", only: Collection[str] | None = None
) -> PatientFeatures:
    """Every column of the patient's blocks. With ``only``, no other image is read and no other class computed."""
    wanted = _wanted(extraction, scans, only)
    needed: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for block, names in wanted.items():
        for visit in block.visits:
            needed[visit, block.sequence][block.region].update(names)

    measured = {}
    for (visit, sequence), regions in needed.items():
        source = Source(scans[visit].image(sequence, extraction.phase_times), extraction.axes == "patient")
        for region, own in regions.items():
            mask = region_mask(scans[visit], extraction, region, sequence)
            with refusing_for(f"the {region} on {sequence} at the {visit} visit"):
                measured[visit, region, sequence] = measure_region(source, mask, sequence, extraction, own, engine)

    columns: dict[str, Outcome] = {}
    for block, names in wanted.items():
        outcomes = [measured[visit, block.region, block.sequence] for visit in block.visits]
        prefix = str(block)
        for name in names:
            if block.visit in CHANGES:
                columns[prefix + name] = rate_of_change(outcomes[0][name], outcomes[1][name], CHANGES[block.visit])
            else:
                columns[prefix + name] = outcomes[0][name]
    return PatientFeatures.of(columns)


def region_mask(scan: Scan, extraction: Extraction, region: str, sequence: str) -> Volume:
    """Any region that a protocol can name, on an image's grid."""
    masks = [scan.mask(contour, sequence, extraction.phase_times) for contour in contours_behind(region)]
    if region == RING:
        tumour, mesorectum = masks
        return peritumoral_ring(tumour, mesorectum, extraction.ring_mm)
    return masks[0]


def measure_region(
    source: Source, mask: Volume, sequence: str, extraction: Extraction, names: Collection[str], engine: str
) -> dict[str, Outcome]:
    """The named features of one region on one image, whichever of the protocol's sets they belong to."""
    outcomes: dict[str, Outcome] = {}
    for feature_set in extraction.sets_for(sequence):
        requests = narrowed(plan(feature_set), names)
        if requests:
            outcomes |= measure(source, source.region(mask, feature_set.setting), feature_set, requests, engine)
    return outcomes


def rate_of_change(before: Outcome, after: Outcome, later_visit: str) -> Outcome:
    """(after - before) / |before|, so that a rise is positive from a negative baseline too."""
    if isinstance(before, str):
        return f"at the pre visit, {before}"
    if isinstance(after, str):
        return f"at the {later_visit} visit, {after}"
    if before == after == 0:
        return 0.0
    if abs(before) <= 1e-12 * abs(after):  # 0 but for rounding
        return "the value at the pre visit is 0, so it has no rate of change"
    return (after - before) / abs(before)


@contextmanager
def refusing_for(place: str) -> Iterator[None]:
    """Add to a refusal which image and region it is about."""
    try:
        yield
    except InputError as error:
        cause = f"For {place}, {lower_first(error.cause)}"
        raise InputError(cause, error.remedy, kind=error.kind, file=error.file) from None


def _wanted(
    extraction: Extraction, scans: Mapping[str, Scan], only: Collection[str] | None
) -> dict[FeatureColumn, list[str]]:
    """The features of each block that has any to give. A block is a column without its feature."""
    chosen = set(only or ())
    wanted = {}
    for block in blocks(extraction, scans):
        visit, region, sequence = block.split("_")
        names = extraction.feature_names(sequence)
        if only is not None:
            names = [name for name in names if f"{block}_{name}" in chosen]
        if names:
            wanted[FeatureColumn(visit, region, sequence, "")] = names
    return wanted


def _is_drawn(scan: Scan, region: str) -> bool:
    return all(map(scan.has_region, contours_behind(region)))


def _sequences(extraction: Extraction, scan: Scan) -> list[str]:
    named: list[str] = []
    for feature_set in extraction.sets:
        named += feature_set.sequences or ("t2w", "image", "t1w", "adc", "dwi", *_phases(extraction, scan))
    return [sequence for sequence in dict.fromkeys(named) if scan.has_image(sequence)]


def _phases(extraction: Extraction, scan: Scan) -> list[str]:
    phases = list(takewhile(scan.has_image, (f"dce{n}" for n in count(1))))
    if extraction.phase_times:
        return phases[: len(extraction.phase_times) + 1]
    return phases
