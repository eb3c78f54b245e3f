"""Subgroups of patients who get a cut-off of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rectal_radiomics.errors import InputError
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
    upper_from = {"T": "T3", "N": "N1"}.get(term.stage or "")
    if upper_from is None:
        return [Stratum.of(predictor, [level.name]) for level in term.levels]
    lower = [level.name for level in term.levels if max(level.includes, default=level.name) < upper_from]
    upper = [level.name for level in term.levels if min(level.includes, default=level.name) >= upper_from]
    if not (lower and upper):
        return []
    return [Stratum.of(predictor, lower), Stratum.of(predictor, upper)]


def choose_strata(clinical: Sequence[Predictor], asked: str | None, stage: str | None) -> list[Stratum]:
    """By the column that was asked for, or else by the stage that the recipe names."""
    for predictor in clinical:
        if asked and predictor.term.name == asked and strata_of(predictor):
            return strata_of(predictor)
        if not asked and stage and getattr(predictor.term, "stage", None) == stage:
            return strata_of(predictor)
    if asked:
        cause = f"'{asked}' does not divide the patients"
        raise InputError(cause, "give --subgroups a category that is also in --clinical.")
    return []
