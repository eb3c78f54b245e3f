"""A model's term together with every row's value of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rectal_radiomics.models.scorer import design_columns
from rectal_radiomics.models.term_values import Row, read_term
from rectal_radiomics.models.terms import CategoryTerm, Term
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class Predictor:
    term: Term
    values: Floats
    """Numbers, or positions among the term's levels; NaN where prediction would refuse the value."""

    @classmethod
    def read(cls, term: Term, rows: Sequence[Row], sites: Sequence[str | None] | None = None) -> Self:
        """Through prediction's own reader, so that training and prediction cannot disagree."""
        positions = {level.name: i for i, level in enumerate(term.levels)} if isinstance(term, CategoryTerm) else {}
        values = (read_term(term, row, site).value for row, site in zip(rows, sites or [None] * len(rows), strict=True))
        return cls(term, np.array([positions[v] if isinstance(v, str) else v for v in values], dtype=float))

    def of_rows(self, rows: Flags | Indices) -> Self:
        return replace(self, values=self.values[rows])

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
        return (np.tri if self.term.stage else np.eye)(len(self.term.levels) - 1)

    @property
    def coefficients(self) -> tuple[float, Floats] | None:
        """The first level's share of the logit and the coefficients of ``columns``; None if any is unknown."""
        term = self.term
        given = (
            [level.coefficient for level in term.levels] if isinstance(term, CategoryTerm) else [0, term.coefficient]
        )
        numbers = np.array(given, dtype=float)
        return None if np.isnan(numbers).any() else (numbers[0], numbers[1:] - numbers[0])

    def fitted(self, coefficients: Floats, rows: Flags) -> Term:
        """The term with these coefficients, and with the range and typical value of these rows."""
        values = self.values[rows]
        if not isinstance(self.term, CategoryTerm):
            typical = values.mean() if self.term.kind == "signature" else np.median(values)
            span = (float(values.min()), float(values.max()))
            update = {"coefficient": float(coefficients[0]), "range": span, "typical": float(typical)}
            return self.term.model_copy(update=update)
        pairs = zip(self.term.levels, [0.0, *coefficients.tolist()], strict=True)
        levels = tuple(level.model_copy(update={"coefficient": coefficient}) for level, coefficient in pairs)
        commonest = levels[np.bincount(values.astype(int)).argmax()].name
        return self.term.model_copy(update={"levels": levels, "typical": commonest})

    def as_seen(self) -> Self | None:
        """Without the levels that nobody has, whose coefficients would be invented; None if all rows are alike."""
        seen, positions = np.unique(self.values, return_inverse=True)
        if len(seen) < 2:
            return None
        if not isinstance(self.term, CategoryTerm):
            return self
        levels = tuple(self.term.levels[int(index)] for index in seen)
        return replace(self, term=self.term.model_copy(update={"levels": levels}), values=positions.astype(float))
