"""The patients of a study, and what happened to them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.sites import Site, Sites
from rectal_radiomics.training.data.describing import (
    acquisition_variables,
    demographic_variables,
    read_variable,
    sites_of,
)
from rectal_radiomics.training.data.follow_up import FollowUp
from rectal_radiomics.training.data.outcome import Outcome
from rectal_radiomics.training.data.records import Exclusion, Variable
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class Sample:
    """The rows in a study. Arrays elsewhere that go with a sample have one entry for each of these rows."""

    table: FeatureTable
    rows: Indices
    outcome: Outcome
    follow_up: FollowUp | None
    exclusions: tuple[Exclusion, ...]
    notes: tuple[str, ...]
    unmatched: tuple[str, ...]
    declarations: tuple[Declaration, ...] = ()
    """How the columns in use were read."""
    seen_sites: tuple[Site, ...] = ()
    """A stored model's sites, whose patients keep those names."""

    @cached_property
    def patients(self) -> list[str]:
        return [self.table.patients[row] for row in self.rows]

    @cached_property
    def groups(self) -> Indices:
        """Numbered by sorted ID, so that the order of the table's rows does not change the folds."""
        return np.unique(self.patients, return_inverse=True)[1]

    @cached_property
    def first_rows(self) -> Indices:
        """One row for each patient."""
        return np.sort(np.unique(self.groups, return_index=True)[1])

    @cached_property
    def y(self) -> Floats:
        """NaN for a patient who was censored before the horizon."""
        return self.outcome.values[self.rows]

    @property
    def strata(self) -> Floats:
        return np.nan_to_num(self.y, nan=2)

    @property
    def synthetic(self) -> bool:
        return any(self.table.synthetic_rows[row] for row in self.rows)

    @property
    def fingerprint(self) -> str:
        pairs = sorted(set(zip(self.patients, self.strata.tolist(), strict=True)))
        return hashlib.sha256(repr(pairs).encode()).hexdigest()[:12]

    @cached_property
    def sites(self) -> Sites | None:
        """None where the table says nothing of centre, scanner or acquisition. There may be only one."""
        return sites_of(self.table, self.rows, self.seen_sites)

    @cached_property
    def acquisition(self) -> tuple[Variable, ...]:
        """Vendor, field strength, timing and voxel size, as far as the table records them."""
        return acquisition_variables(self.table.sheet, self.rows)

    @cached_property
    def demographics(self) -> tuple[Variable, ...]:
        """Sex and age, where the table has them, whether or not they are predictors."""
        return demographic_variables(self.table.sheet, self.rows)

    def variable(self, column: str) -> Variable:
        """Any column, to describe the patients by. Nothing checks that it could be a predictor."""
        return read_variable(self.table.sheet, self.table.column(column), self.rows)

    def text(self, column: str) -> list[str]:
        texts = self.table.text(column)
        return [texts[row] for row in self.rows]

    def weights(self, training: Flags) -> Floats:
        """Each row's weight in a fit on these rows: a patient's rows share one vote, and the censored have none."""
        votes = np.zeros(self.groups.max() + 1)
        first = self.first_rows[training[self.first_rows]]
        votes[self.groups[first]] = 1
        if self.follow_up:
            votes[self.groups[first]] = self.follow_up.of_rows(self.rows[first]).weights
        votes /= votes[votes > 0].mean()
        return (votes / np.bincount(self.groups))[self.groups]

    def counts(self, among: Flags | None = None) -> tuple[int, int]:
        """The patients without and with the outcome."""
        rows = self.first_rows
        if among is not None:
            rows = rows[among[rows]]
        y = self.y[rows]
        return int((y == 0).sum()), int((y == 1).sum())
