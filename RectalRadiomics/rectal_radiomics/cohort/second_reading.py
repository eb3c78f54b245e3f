"""A second reader's contours: which patients they draw, where their table is, and how far they agree."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.states import visit_state
from rectal_radiomics.cohort.table import Cohort, Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import REGIONS

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan

SIMULATED = "simulated"
"""Stands for the reader where the contours were varied by the program."""

FEWEST_PATIENTS = 8
"""An ICC from fewer says too little to drop a feature by."""


@dataclass(frozen=True)
class SecondReading:
    """One reader's table.

    Attributes:
        reader: The reader's name, as the table's own name gives it.
        path: The table.
        finished: The patients of the cohort whose every visit this reader has approved.
        waiting: How many others the table has.
    """

    reader: str
    path: Path
    finished: tuple[Patient, ...]
    waiting: int


def reading_path(cohort: Path, reader: str) -> Path:
    """Beside the cohort table, so that the images' paths hold in both."""
    name = "_".join(re.findall(r"\w+", reader))[:40]
    if not name or name.casefold() == SIMULATED:
        raise InputError(f"'{reader}' cannot be a reader's name", "give a name or initials, such as AB.")
    return cohort.with_name(f"{cohort.stem}.reader-{name}.csv")


def second_readings(cohort: Cohort) -> list[SecondReading]:
    """Those whose tables lie beside the cohort's, in the order of the readers' names."""
    pattern = re.compile(rf"{re.escape(cohort.path.stem)}\.reader-(\w+)\.csv")
    known = {patient.id for patient in cohort.patients}
    readings = []
    for path in sorted(cohort.path.absolute().parent.glob("*.reader-*.csv")):
        named = pattern.fullmatch(path.name)
        if named:
            patients = [patient for patient in read_cohort(path).patients if patient.id in known]
            finished = tuple(filter(is_finished, patients))
            readings.append(SecondReading(named[1], path, finished, len(patients) - len(finished)))
    return readings


def is_finished(patient: Patient) -> bool:
    return all(visit_state(patient, visit) == "approved" for visit in patient.visits)


def seeded_subset(patients: Iterable[Patient], size: int, seed: int | None = None) -> list[Patient]:
    """As good as random, in an order that tells nothing, and mostly the same patients when the cohort grows."""
    salt = ""
    if seed is not None:
        salt = f"{seed} "
    return sorted(patients, key=lambda patient: hashlib.sha256(f"{salt}{patient.id}".encode()).digest())[:size]


def dice_between(first: Mapping[str, Scan], second: Mapping[str, Scan]) -> dict[str, float]:
    """For each contour that both readers drew, by names such as ``pre_tumour``. Two empty tumours agree wholly."""
    from rectal_radiomics.imaging.grids import carry_mask
    from rectal_radiomics.imaging.measures import volume_ml

    dice = {}
    for visit in filter(second.__contains__, first):
        for region in REGIONS:
            if not (first[visit].has_region(region) and second[visit].has_region(region)):
                continue
            one, other = first[visit].region(region), second[visit].region(region)
            shared = volume_ml(one.with_array(one.array & carry_mask(other, one.grid).array))
            total = volume_ml(one) + volume_ml(other)
            dice[f"{visit}_{region}"] = 1.0
            if total:
                dice[f"{visit}_{region}"] = min(2 * shared / total, 1.0)
    return dice
