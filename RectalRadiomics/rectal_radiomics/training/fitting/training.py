"""The rows that one fit may learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rectal_radiomics.training.data.roster import Sample
from rectal_radiomics.training.statistics.arrays import Flags, Floats


@dataclass(frozen=True)
class Training:
    """Arrays have an entry for every row of the sample."""

    y: Floats
    weights: Floats
    """Nil for the rows held out."""

    @classmethod
    def of(cls, sample: Sample, rows: Flags) -> Self:
        """The outcomes of the other rows are not merely unused but gone."""
        return cls(np.where(rows, sample.y, np.nan), sample.weights(rows))

    @property
    def rows(self) -> Flags:
        return self.weights > 0
