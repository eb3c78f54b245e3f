"""How far second readers agree with the first: Dice for each contour, and the ICC of each feature."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import numpy as np

from rectal_radiomics.cohort.second_reading import FEWEST_PATIENTS
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.training.statistics.reliability import icc
from rectal_radiomics.wording import counted

RELIABLE_ICC = 0.75


@dataclass(frozen=True)
class Pair:
    """One patient's two readings."""

    patient: str
    first: Mapping[str, float]
    second: Mapping[str, float]
    dice: Mapping[str, float]


@dataclass(frozen=True)
class Agreement:
    """One second reader against the cohort's own contours.

    Attributes:
        reader: The second reader's name.
        patients: How many patients both have contoured.
        waiting: How many the second reader has yet to approve.
        dice: The mean Dice coefficient of each region, over patients and visits.
        icc: ICC(2,1) of each feature that varies; empty where there are too few patients.
    """

    reader: str
    patients: int
    waiting: int
    dice: dict[str, float]
    icc: dict[str, float]

    @property
    def features(self) -> int:
        """How many features have an ICC."""
        return len(self.icc)

    @property
    def reliable(self) -> int:
        """How many of them have one above 0.75."""
        return sum(value > RELIABLE_ICC for value in self.icc.values())

    @property
    def median_icc(self) -> float | None:
        if not self.icc:
            return None
        return median(self.icc.values())

    @property
    def sentence(self) -> str:
        text = f"Second reader {self.reader}: {counted(self.patients, 'patient')}"
        if self.waiting:
            text += f", with {self.waiting} to go"
        if self.dice:
            text += "; mean Dice " + ", ".join(f"{value:.2f} ({region})" for region, value in self.dice.items())
        if not self.icc:
            return f"{text}. An ICC needs {FEWEST_PATIENTS} patients."
        share = f"{self.reliable} of {counted(self.features, 'feature')}"
        return f"{text}; median ICC {self.median_icc:.2f}, and above {RELIABLE_ICC} for {share}."


def agreement_of(reader: str, pairs: Sequence[Pair], waiting: int) -> Agreement:
    overlaps = defaultdict(list)
    names: dict[str, float] = {}
    for pair in pairs:
        names |= pair.second
        for contour, dice in pair.dice.items():
            overlaps[contour.partition("_")[2]].append(dice)
    iccs = {}
    if len(pairs) >= FEWEST_PATIENTS:
        readings = np.empty((2, len(pairs), len(names)))
        for row, pair in enumerate(pairs):
            readings[0, row] = [pair.first.get(name, np.nan) for name in names]
            readings[1, row] = [pair.second.get(name, np.nan) for name in names]
        enough = np.isfinite(readings).all(axis=0).sum(axis=0) >= FEWEST_PATIENTS
        values = np.where(enough, icc(readings), np.nan).tolist()
        iccs = {name: value for name, value in zip(names, values, strict=True) if np.isfinite(value)}
    return Agreement(reader, len(pairs), waiting, {region: fmean(each) for region, each in overlaps.items()}, iccs)


def write_dice(path: Path, pairs: Mapping[str, Sequence[Pair]]) -> None:
    """A row for each reader, patient and contour."""
    rows = []
    for reader, own in pairs.items():
        for pair in own:
            for contour, dice in pair.dice.items():
                visit, _, region = contour.partition("_")
                rows.append({"reader": reader, "patient": pair.patient, "visit": visit, "region": region, "dice": dice})
    write_sheet(path, ("reader", "patient", "visit", "region", "dice"), rows)


def write_iccs(path: Path, agreements: Sequence[Agreement]) -> None:
    """A row for each reader and feature."""
    rows: list[dict[str, object]] = []
    for each in agreements:
        rows.extend({"reader": each.reader, "feature": name, "icc": value} for name, value in each.icc.items())
    write_sheet(path, ("reader", "feature", "icc"), rows)
