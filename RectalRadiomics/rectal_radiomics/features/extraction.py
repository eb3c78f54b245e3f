"""A patient's features under a protocol: which blocks there are, their columns, and their values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, product, takewhile
from math import nan
from typing import TYPE_CHECKING

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.engines.choice import engine_for
from rectal_radiomics.features.measurement import Outcome, measure
from rectal_radiomics.features.plan import narrowed, plan
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.names import CHANGES, VISITS

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan


@dataclass(frozen=True)
class PatientFeatures:
    values: dict[str, float]
    """NaN where a value cannot be computed. A block whose image or region is absent has no keys."""
    reasons: dict[str, str]
    """Why, for each NaN."""


def blocks(extraction: Extraction, scans: Mapping[str, Scan]) -> list[str]:
    """Each ``<visit>_<region>_<sequence>`` that a patient has the inputs for, rates of change last."""
    found: dict[str, list[str]] = {
        visit: [
            f"{region}_{sequence}"
            for region, sequence in product(dict.fromkeys(extraction.regions), _sequences(extraction, scans[visit]))
            if scans[visit].has_region(region)
        ]
        for visit in VISITS
        if visit in extraction.visits and visit in scans
    }
    for change, later in CHANGES.items() if extraction.changes else ():
        found[change] = [block for block in found.get("pre", ()) if block in found.get(later, ())]
    return [f"{visit}_{block}" for visit, own in found.items() for block in own]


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
    only = None if only is None else set(only)
    names: dict[str, list[str]] = {}
    wanted: dict[tuple[str, str, str], list[str]] = {}
    for block in blocks(extraction, scans):
        visit, region, sequence = block.split("_")
        if sequence not in names:
            names[sequence] = extraction.feature_names(sequence)
        wanted[visit, region, sequence] = [n for n in names[sequence] if only is None or f"{block}_{n}" in only]

    needed: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for (visit, region, sequence), own in wanted.items():
        for real in (("pre", CHANGES[visit]) if visit in CHANGES else (visit,)) if own else ():
            needed[real, sequence][region].update(own)
    measured = {
        (visit, region, sequence): outcomes
        for (visit, sequence), regions in needed.items()
        for region, outcomes in _measure_image(scans[visit], visit, sequence, regions, extraction, engine)
    }

    columns: dict[str, Outcome] = {}
    for (visit, region, sequence), own in wanted.items():
        for name in own:
            if visit in CHANGES:
                before, after = (measured[real, region, sequence][name] for real in ("pre", CHANGES[visit]))
                outcome = rate_of_change(before, after, CHANGES[visit])
            else:
                outcome = measured[visit, region, sequence][name]
            columns[f"{visit}_{region}_{sequence}_{name}"] = outcome
    return PatientFeatures(
        {column: nan if isinstance(outcome, str) else outcome for column, outcome in columns.items()},
        {column: outcome for column, outcome in columns.items() if isinstance(outcome, str)},
    )


def rate_of_change(before: Outcome, after: Outcome, later_visit: str) -> Outcome:
    """(after - before) / |before|, so that a rise is positive from a negative baseline too."""
    if isinstance(before, str):
        return f"at the pre visit, {before}"
    if isinstance(after, str):
        return f"at the {later_visit} visit, {after}"
    if abs(before) <= 1e-12 * abs(after):  # 0 but for rounding
        return 0.0 if after == 0 else "the value at the pre visit is 0, so it has no rate of change"
    return (after - before) / abs(before)


@contextmanager
def refusing_for(place: str) -> Iterator[None]:
    """Add to a refusal which image and region it is about."""
    try:
        yield
    except InputError as error:
        message = str(error)
        raise InputError(f"For {place}, {message[0].lower()}{message[1:]}") from None


def _sequences(extraction: Extraction, scan: Scan) -> list[str]:
    named: list[str] = []
    for feature_set in extraction.sets:
        named += feature_set.sequences or ("t2w", "image", "t1w", "adc", "dwi", *_phases(extraction, scan))
    return [sequence for sequence in dict.fromkeys(named) if scan.has_image(sequence)]


def _phases(extraction: Extraction, scan: Scan) -> list[str]:
    phases = list(takewhile(scan.has_image, (f"dce{n}" for n in count(1))))
    return phases[: len(extraction.phase_times) + 1] if extraction.phase_times else phases


def _measure_image(
    scan: Scan, visit: str, sequence: str, regions: Mapping[str, set[str]], extraction: Extraction, engine: str
) -> Iterator[tuple[str, dict[str, Outcome]]]:
    source = Source(scan.image(sequence, extraction.phase_times), extraction.axes == "patient")
    plans = [(feature_set, plan(feature_set)) for feature_set in extraction.sets_for(sequence)]
    for region, names in regions.items():
        mask = scan.mask(region, sequence, extraction.phase_times)
        outcomes: dict[str, Outcome] = {}
        for feature_set, everything in plans:
            if requests := narrowed(everything, names):
                with refusing_for(f"the {region} on {sequence} at the {visit} visit"):
                    outcomes |= measure(source, source.region(mask, feature_set.setting), feature_set, requests, engine)
        yield region, outcomes
