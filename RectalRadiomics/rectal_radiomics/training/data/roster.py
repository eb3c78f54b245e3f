"""Who is in a study, and why the others are not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import feature_column
from rectal_radiomics.tables.answered import with_cells
from rectal_radiomics.tables.columns import Column
from rectal_radiomics.tables.namesakes import same_identifiers
from rectal_radiomics.tables.questions import Questionnaire
from rectal_radiomics.tables.values import plain
from rectal_radiomics.training.data.copies import same_people
from rectal_radiomics.training.data.describing import site_declarations
from rectal_radiomics.training.data.follow_up import (
    FollowUp,
    censoring_notes,
    read_follow_up,
    read_times,
    refuse_ignored_censoring,
    survival_outcome,
)
from rectal_radiomics.training.data.joining import JoinedTable
from rectal_radiomics.training.data.outcome import read_outcome
from rectal_radiomics.training.data.records import Exclusion
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.data.visits import follow_up_visits
from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.wording import counted, listed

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


class Roster:
    """Starts with every row that has an outcome, and takes rows out by reason."""

    def __init__(self, joined: JoinedTable, endpoint: Endpoint) -> None:
        self.table = joined.table
        self.kept: Flags = np.ones(len(self.table.patients), dtype=bool)
        self.notes = list(joined.notes)
        self._ids = pd.Series(self.table.patients, dtype=object)
        self._unmatched = joined.unmatched
        self._exclusions: list[Exclusion] = []
        self._follow_up: FollowUp | None = None

        sheet, times = self.table.sheet, None
        questionnaire = Questionnaire()
        with questionnaire.gathering():
            header = self.table.column(endpoint.column)
            self.event = read_outcome(sheet, header, endpoint.event, timed=endpoint.time is not None)
        with questionnaire.gathering():
            if endpoint.time is not None:
                times = read_times(sheet, self.table.column(endpoint.time), endpoint.time_unit)
        questionnaire.ask()
        self.outcome = self.event
        self._declarations = [*sheet.understood, *site_declarations(sheet), self.event.declaration]
        self.exclude(~joined.matched, "had no row in the joined table")
        self.exclude(np.isnan(self.event.values), "had no outcome")
        if times:
            self._follow(times, endpoint.horizon)
        elif endpoint.horizon is not None:
            refuse_ignored_censoring(sheet, self.event, event_named=bool(endpoint.event))
        else:
            self.notes += censoring_notes(sheet, self.event)
        self._exclude_repeats(same_identifiers(sheet, self.table.patients), "the same identifiers")

    def _follow(self, times: Column, horizon: float | None) -> None:
        if horizon is None:
            horizon = _USUAL_HORIZON
        self._follow_up = read_follow_up(times, self.event, horizon)
        self.outcome = survival_outcome(self.event, self._follow_up)
        self._declarations.append(times.declaration)
        self.exclude(np.isnan(self._follow_up.years), "had no follow-up time")

    def use(self, columns: Sequence[Column]) -> None:
        """Put these columns, as they were understood, in the place of what was typed."""
        cells = {column.name: column.texts for column in columns}
        self.table = replace(self.table, sheet=with_cells(self.table.sheet, cells))
        self._declarations += [column.declaration for column in columns]

    def exclude(self, rows: Flags | np.bool_, reason: str) -> None:
        before = self._ids[self.kept]
        self.kept = self.kept & ~rows
        gone = tuple(before[~before.isin(self._ids[self.kept])].unique())
        if gone:
            self._exclusions.append(Exclusion(reason, gone))
        if not self.kept.any():
            raise InputError(
                f"No patient is left, because {counted(len(gone), 'patient')} {reason}", "correct the table."
            )

    def exclude_patients(self, patients: Sequence[str], reason: str) -> None:
        self.exclude(self._ids.isin(patients).to_numpy(), reason)

    def exclude_unmeasured(self, columns: Sequence[str], missing: Flags) -> None:
        """Imputation is for the odd gap and for tumours that treatment has shrunk, not for a scan that gave nothing."""
        empty = missing.all(axis=1)
        if self.table.stamp is None and empty.any():  # a table made elsewhere does not say why a row is empty
            self.exclude(
                empty & np.isnan(self.table.numbers(self.table.radiomic_columns)).all(axis=1), "had no features"
            )
        expected = np.array([feature_column(name) is not None for name in columns]) & (missing.mean(axis=0) <= 0.5)
        for positions in follow_up_visits(columns).values():
            expected[positions] = False
        self.exclude(missing[:, expected].sum(axis=1) > len(columns) / 2, "had contours too small for most features")

    def exclude_copies(self, x: Floats) -> None:
        """One person under two IDs would be in the training and the test patients at once. ``x`` has every row."""
        self._exclude_repeats(same_people(self._ids[self.kept].tolist(), x[self.kept]), "the same features")

    def _exclude_repeats(self, people: Sequence[Sequence[str]], evidence: str) -> None:
        outcomes = self._outcomes()
        copies, torn, pairs = [], [], []
        for person in people:
            ids = [patient for patient in person if patient in outcomes.index]
            if len(ids) < 2:
                continue
            pairs.append(" = ".join(ids))
            if outcomes[ids].nunique() > 1:
                torn += ids
            else:
                copies += ids[1:]
        if pairs:
            self.notes.append(f"These IDs have {evidence}, and so are one person: {listed(pairs)}.")
        self.exclude_patients(copies, f"had {evidence} as a patient with another ID")
        self.exclude_patients(torn, f"had {evidence} as a patient with another ID and another outcome")

    def sample(self) -> Sample:
        """Refuses a study that is too small to say anything."""
        self._refuse_torn_patients()
        self._refuse_respelt_ids()
        ids = self._ids[self.kept]
        repeated = list(ids[ids.duplicated()].unique())
        if repeated:
            self.notes.append(
                f"{counted(len(repeated), 'patient')} had several rows ({listed(repeated)}). Each patient's rows "
                "stayed in one fold and shared one vote in every fit; results are for the first."
            )
        sample = Sample(self.table, np.flatnonzero(self.kept), self.outcome, self._follow_up, (), (), self._unmatched)
        without, with_event = sample.counts()
        if min(without, with_event) < FEWEST_OF_AN_OUTCOME:
            lost = "".join(f", after {len(group.patients)} {group.reason}" for group in self._exclusions)
            raise InputError(
                f"Too few events: {with_event} patients are '{self.outcome.labels[1]}' and {without} are "
                f"'{self.outcome.labels[0]}'{lost}",
                f"add patients to reach {FEWEST_OF_AN_OUTCOME} of each.",
            )
        for group in self._exclusions:
            self.notes += self._selection_bias(group, without, with_event)
        declarations = tuple(self._declarations)
        return replace(sample, exclusions=tuple(self._exclusions), notes=tuple(self.notes), declarations=declarations)

    def _outcomes(self) -> pd.Series:
        """By the ID of each row that is left, with 2 for the censored."""
        return pd.Series(self.outcome.values, index=self._ids)[self.kept].fillna(2)

    def _refuse_torn_patients(self) -> None:
        distinct = self._outcomes().groupby(level=0).nunique()
        torn = list(distinct.index[distinct > 1])
        if torn:
            raise InputError(f"The rows of {listed(torn)} differ in '{self.outcome.column}'", "keep one row for each.")

    def _refuse_respelt_ids(self) -> None:
        """RC1 and rc1 are two patients, unless their outcomes, and those of all such pairs, are alike."""
        outcomes = self._outcomes().groupby(level=0).first()
        alike = outcomes.groupby(plain).filter(lambda spellings: len(spellings) > 1)
        if len(alike) and (alike.groupby(plain).nunique() == 1).all():
            raise InputError(
                f"The IDs {listed(sorted(alike.index, key=plain), 6)} differ only in case, and may be the same people",
                "spell each patient's ID in one way, and give different patients plainly different IDs.",
            )

    def _selection_bias(self, group: Exclusion, kept_without: int, kept_with: int) -> list[str]:
        """Leaving out mostly one outcome moves every probability toward the other."""
        outcomes = pd.Series(self.outcome.values).groupby(self._ids).first()[list(group.patients)]
        without, with_event = int((outcomes == 0).sum()), int((outcomes == 1).sum())
        if fisher_exact([[kept_without, kept_with], [without, with_event]]).pvalue >= 0.05:
            return []
        too, remedy = "high", "complete their rows"
        if with_event * kept_without > without * kept_with:
            too = "low"
        if "region" in group.reason:
            remedy = "give a vanished tumour an empty contour"
        return [
            f"Of the {len(group.patients)} who {group.reason}, {with_event} were '{self.outcome.labels[1]}', against "
            f"{kept_with} of the {kept_with + kept_without} analysed, so the model will run too {too}; {remedy}."
        ]
