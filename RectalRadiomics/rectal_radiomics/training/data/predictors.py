"""A model's term together with every row's value of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rectal_radiomics.models.scorer import design_columns
from rectal_radiomics.models.term_values import Row, read_term
from rectal_radiomics.models.terms import CategoryTerm, Term
from rectal_radiomics.tables.columns import Column
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.arrays import Flags, Floats


@dataclass(frozen=True)
class Predictor:
    term: Term
    values: Floats
    """Numbers, or positions among the term's levels; NaN where prediction would refuse the value."""

    @classmethod
    def read(cls, term: Term, rows: Sequence[Row], sites: Sequence[str | None] | None = None) -> Self:
        """Through prediction's own reader, so that training and prediction cannot disagree."""
        values = np.full(len(rows), np.nan)
        for position, (row, site) in enumerate(zip(rows, sites or [None] * len(rows), strict=True)):
            value = read_term(term, row, site).value
            if isinstance(term, CategoryTerm) and isinstance(value, str):
                values[position] = term.position(value)
            elif value is not None:
                values[position] = value
        return cls(term, values)

    @classmethod
    def of_column(cls, term: Term, column: Column) -> Self:
        return cls.read(term, [{term.name: text} for text in column.texts])

    @property
    def variable(self) -> Variable:
        term = self.term
        if isinstance(term, CategoryTerm):
            return Variable(term.label, self.values, tuple(level.name for level in term.levels))
        return Variable(term.label, self.values, (), getattr(term, "unit", ""), getattr(term, "transform", "none"))

    @property
    def columns(self) -> Floats:
        """What the coefficients multiply, in the order of a model's covariance."""
        return design_columns(self.term, self.values)

    @property
    def steps(self) -> Floats:
        """Turns what is fitted into coefficients. Stages are fitted as steps, so a prior makes neighbours alike."""
        if not isinstance(self.term, CategoryTerm):
            return np.ones((1, 1))
        if self.term.stage:
            return np.tri(len(self.term.levels) - 1)
        return np.eye(len(self.term.levels) - 1)

    @property
    def coefficients(self) -> tuple[float, Floats] | None:
        """The first level's share of the logit and the coefficients of ``columns``; None if any is unknown."""
        if isinstance(self.term, CategoryTerm):
            numbers = np.array([level.coefficient for level in self.term.levels], dtype=float)
        else:
            numbers = np.array([0, self.term.coefficient], dtype=float)
        if np.isnan(numbers).any():
            return None
        return numbers[0], numbers[1:] - numbers[0]

    def fitted(self, coefficients: Floats, rows: Flags) -> Term:
        """The term with these coefficients, and with the range and typical value of these rows."""
        values, term = self.values[rows], self.term.with_coefficients(coefficients.tolist())
        if isinstance(term, CategoryTerm):
            return term.model_copy(update={"typical": term.levels[np.bincount(values.astype(int)).argmax()].name})
        typical = np.median(values)
        if term.kind == "signature":
            typical = values.mean()
        return term.model_copy(update={"range": (float(values.min()), float(values.max())), "typical": float(typical)})

    def as_seen(self) -> Self | None:
        """Without the levels that nobody has, whose coefficients would be invented; None if all rows are alike."""
        known = ~np.isnan(self.values)
        seen = np.unique(self.values[known])
        if len(seen) < 2:
            return None
        if not isinstance(self.term, CategoryTerm):
            return self
        levels = tuple(self.term.levels[int(index)] for index in seen)
        positions = np.where(known, np.searchsorted(seen, self.values), np.nan)
        return replace(self, term=self.term.model_copy(update={"levels": levels}), values=positions)
