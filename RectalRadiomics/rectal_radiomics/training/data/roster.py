"""Who is in a study, what happened to them, and why the others are not."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.stats import fisher_exact

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import feature_column
from rectal_radiomics.training.data.follow_up import (
    FollowUp,
    censoring_notes,
    read_follow_up,
    refuse_ignored_censoring,
    survival_outcome,
)
from rectal_radiomics.training.data.joining import JoinedTable
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.data.outcome import Outcome, read_outcome
from rectal_radiomics.training.data.records import Exclusion
from rectal_radiomics.training.data.visits import follow_up_visits
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.wording import counted

FEWEST_OF_AN_OUTCOME = 5
_USUAL_HORIZON = 5.0


@dataclass(frozen=True)
class Endpoint:
    """The outcome, as the user names it."""

    column: str
    event: Sequence[str] = ()
    time: str | None = None
    time_unit: str | None = None
    horizon: float | None = None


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

    def text(self, column: str) -> list[str]:
        texts = self.table.text(column)
        return [texts[row] for row in self.rows]

    def weights(self, training: Flags) -> Floats:
        """Each row's weight in a fit on these rows: a patient's rows share one vote, and the censored have none."""
        votes = np.zeros(self.groups.max() + 1)
        first = self.first_rows[training[self.first_rows]]
        votes[self.groups[first]] = self.follow_up.of_rows(self.rows[first]).weights if self.follow_up else 1
        votes /= votes[votes > 0].mean()
        return (votes / np.bincount(self.groups))[self.groups]

    def counts(self, among: Flags | None = None) -> tuple[int, int]:
        """The patients without and with the outcome."""
        y = self.y[self.first_rows if among is None else self.first_rows[among[self.first_rows]]]
        return int((y == 0).sum()), int((y == 1).sum())


class Roster:
    """Starts with every row that has an outcome, and takes rows out by reason."""

    def __init__(self, joined: JoinedTable, endpoint: Endpoint) -> None:
        self.table = table = joined.table
        self.kept: Flags = np.ones(len(table.patients), dtype=bool)
        self._exclusions: list[Exclusion] = []
        self._follow_up, self._unmatched = None, joined.unmatched
        column = table.column(endpoint.column)
        self._outcome = read_outcome(column, table.text(column), endpoint.event, timed=endpoint.time is not None)
        self.notes = [*joined.notes, *self._outcome.notes]
        self.exclude(~joined.matched, "had no row in the joined table")
        self.exclude(np.isnan(self._outcome.values), "had no outcome")
        if endpoint.time is not None:
            horizon = _USUAL_HORIZON if endpoint.horizon is None else endpoint.horizon
            time = table.column(endpoint.time)
            self._follow_up = read_follow_up(table, self._outcome, time, endpoint.time_unit, horizon)
            self._outcome = survival_outcome(self._outcome, self._follow_up)
            self.exclude(np.isnan(self._follow_up.years), "had no follow-up time")
        elif endpoint.horizon is not None:
            refuse_ignored_censoring(table, column, event_named=bool(endpoint.event))
        else:
            self.notes += censoring_notes(table, column)

    def exclude(self, rows: Flags | np.bool_, reason: str) -> None:
        before = self._patients()
        self.kept = self.kept & ~rows
        after = self._patients()
        if gone := [patient for patient in before if patient not in after]:
            self._exclusions.append(Exclusion(reason, tuple(gone)))
        if not self.kept.any():
            raise InputError(
                f"No patient is left, because {counted(len(gone), 'patient')} {reason}; correct the table."
            )

    def exclude_unmeasured(self, columns: Sequence[str], missing: Flags) -> None:
        """Stand-ins are for the odd gap and for tumours that treatment has shrunk, not for a scan that gave nothing."""
        if self.table.stamp is None:  # a table made elsewhere does not say why a row is empty
            others = self.table.radiomic_columns if missing.all(axis=1).any() else ()
            self.exclude(missing.all(axis=1) & np.isnan(self.table.numbers(others)).all(axis=1), "had no features")
        expected = np.array([feature_column(name) is not None for name in columns]) & (missing.mean(axis=0) <= 0.5)
        for positions in follow_up_visits(columns).values():
            expected[positions] = False
        self.exclude(missing[:, expected].sum(axis=1) > len(columns) / 2, "had contours too small for most features")

    def sample(self) -> Sample:
        """Refuses a study that is too small to say anything."""
        sample = Sample(self.table, np.flatnonzero(self.kept), self._outcome, self._follow_up, (), (), self._unmatched)
        outcomes = Counter(patient for patient, _ in set(zip(sample.patients, sample.strata, strict=True)))
        if torn := sorted(patient for patient, count in outcomes.items() if count > 1):
            raise InputError(f"The rows of {listed(torn)} differ in '{self._outcome.column}'; keep one row for each.")
        if repeated := [patient for patient, count in Counter(sample.patients).items() if count > 1]:
            self.notes.append(
                f"{counted(len(repeated), 'patient')} had several rows ({listed(repeated)}). Each patient's rows "
                "stayed in one fold and shared one vote in every fit; results are for the first."
            )
        if min(counts := sample.counts()) < FEWEST_OF_AN_OUTCOME:
            lost = "".join(f", after {len(group.patients)} {group.reason}" for group in self._exclusions)
            raise InputError(
                f"Too few events: {counts[1]} patients are '{self._outcome.labels[1]}' and {counts[0]} are "
                f"'{self._outcome.labels[0]}'{lost}; add patients to reach {FEWEST_OF_AN_OUTCOME} of each."
            )
        self.notes += [note for group in self._exclusions for note in self._selection_bias(group, counts)]
        return replace(sample, exclusions=tuple(self._exclusions), notes=tuple(self.notes))

    def _selection_bias(self, group: Exclusion, kept: tuple[int, int]) -> list[str]:
        """Leaving out mostly one outcome moves every probability toward the other."""
        outcome_of = dict(zip(self.table.patients, self._outcome.values, strict=True))
        without, with_event = (sum(outcome_of[patient] == value for patient in group.patients) for value in (0, 1))
        if fisher_exact([kept, (without, with_event)]).pvalue >= 0.05:
            return []
        too = "low" if with_event * kept[0] > without * kept[1] else "high"
        remedy = "give a vanished tumour an empty contour" if "region" in group.reason else "complete their rows"
        return [
            f"Of the {len(group.patients)} who {group.reason}, {with_event} were '{self._outcome.labels[1]}', against "
            f"{kept[1]} of the {sum(kept)} analysed, so a model fitted here will run too {too}; {remedy}."
        ]

    def _patients(self) -> dict[str, None]:
        return dict.fromkeys(patient for patient, kept in zip(self.table.patients, self.kept, strict=True) if kept)
