"""Subgroups of patients who get a cut-off of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rectal_radiomics.models.terms import CategoryTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.statistics.arrays import Flags


@dataclass(frozen=True)
class Stratum:
    """The levels of one term that share a cut-off."""

    term: str
    levels: tuple[str, ...]
    members: Flags

    @classmethod
    def of(cls, predictor: Predictor, levels: Sequence[str]) -> Self:
        positions = [index for index, name in enumerate(predictor.variable.levels) if name in levels]
        return cls(predictor.term.name, tuple(levels), np.isin(predictor.values, positions))


def strata_of(predictor: Predictor) -> list[Stratum]:
    """T0-2 and T3-4, N0 and N+, or else each level."""
    term = predictor.term
    if not isinstance(term, CategoryTerm):
        return []
    if (upper_from := {"T": "T3", "N": "N1"}.get(term.stage or "")) is None:
        return [Stratum.of(predictor, [level.name]) for level in term.levels]
    lower = [level.name for level in term.levels if max(level.includes, default=level.name) < upper_from]
    upper = [level.name for level in term.levels if min(level.includes, default=level.name) >= upper_from]
    return [Stratum.of(predictor, lower), Stratum.of(predictor, upper)] if lower and upper else []
