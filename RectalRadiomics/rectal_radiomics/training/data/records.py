"""What a study knows of its patients before anything is fitted."""

from dataclasses import dataclass
from typing import Literal

from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.wording import counted, listed


@dataclass(frozen=True)
class Exclusion:
    """Patients who left the study for one reason."""

    reason: str
    """Completes "3 patients ...", such as "had no outcome"."""
    patients: tuple[str, ...]

    @property
    def heading(self) -> str:
        return f"{counted(len(self.patients), 'patient')} {self.reason}"

    @property
    def sentence(self) -> str:
        return f"{self.heading}: {listed(self.patients)}."


@dataclass(frozen=True)
class Variable:
    """A clinical value or a score: numbers, or with ``levels`` each patient's index into them. NaN is blank."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    unit: str = ""
    transform: Literal["none", "log", "log1p"] = "none"
    """How the model takes a number; ``values`` stay as typed."""


@dataclass(frozen=True)
class Split:
    """A single division into training and test patients, as the papers make."""

    description: str
    """Such as "at random, 70% for training"."""
    test: Flags
