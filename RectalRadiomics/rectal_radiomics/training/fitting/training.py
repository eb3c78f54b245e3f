"""The rows that one fit may learn from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rectal_radiomics.training.data.follow_up import FollowUp
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.statistics.arrays import Flags, Floats


@dataclass(frozen=True)
class Target:
    """What a regression is fitted to. Arrays have an entry for every row of the sample."""

    y: Floats
    weights: Floats
    years: Floats | None = None
    """For a Cox model, the follow-up; ``y`` is then 1 where it ended in the event."""

    @property
    def rows(self) -> Flags:
        return self.weights > 0


@dataclass(frozen=True)
class Training:
    """Arrays have an entry for every row of the sample."""

    y: Floats
    weights: Floats
    """Nil for the rows held out, and for patients censored before the horizon."""
    follow_up: FollowUp | None = None
    votes: Floats | None = None
    """With ``follow_up``, the weights without regard to censoring."""
    cox: bool = False
    """Equations are fitted to the times of the events, and not to the outcome at the horizon."""

    @classmethod
    def of(cls, sample: Sample, rows: Flags) -> Self:
        """The outcomes of the other rows are not merely unused but gone."""
        training = cls(np.where(rows, sample.y, np.nan), sample.weights(rows))
        if sample.follow_up is None:
            return training
        follow_up = sample.follow_up.of_rows(sample.rows)
        by_patient = np.bincount(sample.groups, training.weights)
        return replace(
            training,
            # Down to Kish's effective number of patients: one who stands for several is still one observation.
            weights=training.weights * by_patient.sum() / (by_patient @ by_patient),
            follow_up=replace(follow_up, years=np.where(rows, follow_up.years, np.nan), died=follow_up.died & rows),
            votes=rows / np.bincount(sample.groups)[sample.groups],
        )

    @property
    def rows(self) -> Flags:
        return self.weights > 0

    @property
    def included(self) -> Flags:
        """Also the censored, who serve wherever the outcome is not needed."""
        if self.votes is None:
            return self.rows
        return self.votes > 0

    @property
    def target(self) -> Target:
        if not self.cox:
            return Target(self.y, self.weights)
        assert self.follow_up is not None and self.votes is not None
        return Target(self.follow_up.died.astype(float), self.votes, self.follow_up.years)
