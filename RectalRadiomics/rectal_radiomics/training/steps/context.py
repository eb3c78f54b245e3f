"""What a step may need to know beyond the features and the outcome."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.folds import draw_folds, usable_folds


@dataclass(frozen=True)
class Context:
    weights: Floats
    """How much each row counts. A patient's rows share one vote, and the followed stand for the censored."""
    groups: Indices
    """The patient that each row belongs to."""
    seed: int = 0
    readings: tuple[Floats, ...] = ()
    """For each other reading of the contours: both readings, by the patients who have it, by features."""
    years: Floats | None = None
    """For a Cox model, each row's follow-up; the outcome is then 1 where it ended in the event."""
    inner: bool = False
    """The fit only serves to score rows that it leaves out, and may be rougher."""

    @classmethod
    def plain(cls, rows: int) -> Self:
        return cls(np.ones(rows), np.arange(rows))

    def of_rows(self, rows: Flags | Indices) -> Self:
        context = replace(self, weights=self.weights[rows], groups=self.groups[rows])
        if self.years is None:
            return context
        return replace(context, years=self.years[rows])

    def of_columns(self, columns: Flags | Indices) -> Self:
        return replace(self, readings=tuple(pair[..., columns] for pair in self.readings))

    def folds(self, y: Floats, wanted: int, repeats: int = 1) -> Indices:
        return draw_folds(y, self.groups, usable_folds(wanted, y, self.groups), repeats, self.seed)
