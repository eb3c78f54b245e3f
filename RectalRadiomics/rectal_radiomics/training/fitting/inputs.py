"""A study's values as one fit sees them: harmonised and imputed by what its training rows teach."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rectal_radiomics.models.transforms import SiteNames
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.fitting.harmonisation import Combat, When
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.steps import Context
from rectal_radiomics.training.steps.imputation import fill_values


@dataclass(frozen=True)
class Inputs:
    """The rows that a signature is fitted on."""

    x: Floats
    """Harmonised, with NaN where the value in ``fills`` is imputed."""
    y: Floats
    fills: Floats
    context: Context

    @classmethod
    def of(
        cls, data: StudyData, training: Training, combat: Combat, remnants: list[tuple[Floats, Indices]], seed: int
    ) -> Self:
        target, included, sites = training.target, training.included, site_names(data)
        x = combat.transform(data.x, sites)
        fills = fill_values(x[included], [(volume[included], columns) for volume, columns in remnants])
        readings = []
        for read, again in data.retests:
            if sites is not None:
                again = combat.transform(again, sites[read])
            readings.append(np.stack([x[read], again])[:, included[read]])
        context = Context(target.weights, data.sample.groups, seed, tuple(readings), target.years)
        return cls(x[target.rows], target.y[target.rows], fills, context.of_rows(target.rows))

    def of_columns(self, columns: Indices) -> Self:
        return replace(self, x=self.x[:, columns], fills=self.fills[columns], context=self.context.of_columns(columns))

    def with_columns(self, more: Floats) -> Self:
        """Followed by columns that have no gaps, and are the same at every reading of the contours."""
        readings: list[Floats] = []
        for pair in self.context.readings:
            agreeing = np.broadcast_to(np.arange(pair.shape[1], dtype=float)[:, None], (*pair.shape[:2], more.shape[1]))
            readings.append(np.concatenate([pair, agreeing], axis=2))
        context = replace(self.context, readings=tuple(readings))
        return replace(self, x=np.hstack([self.x, more]), fills=np.r_[self.fills, more.mean(axis=0)], context=context)


def site_names(data: StudyData) -> SiteNames | None:
    """Each row's site, where there are several."""
    sites = data.sample.sites
    if sites is None or not sites.several:
        return None
    return sites.of_rows


def learn_harmonisation(data: StudyData, training: Training, when: When) -> Combat:
    rows, sites = training.included, site_names(data)
    if sites is None:
        return Combat.fit(data.x[rows], None)
    return Combat.fit(data.x[rows], sites[rows], when)
