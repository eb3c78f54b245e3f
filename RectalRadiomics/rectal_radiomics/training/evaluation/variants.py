"""The final model trained again on other data: with later scans, and on complete cases."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rectal_radiomics.training.data.roster import FEWEST_OF_AN_OUTCOME
from rectal_radiomics.training.evaluation.comparators import ComparatorPlan
from rectal_radiomics.training.evaluation.results import Comparator
from rectal_radiomics.training.evaluation.trial import Trainer
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.statistics.arrays import Flags

_FEWEST = 2 * FEWEST_OF_AN_OUTCOME
"""Of each outcome. The folds were not drawn for these patients, so one may hold out more than its share."""


def with_later_scans(trainer: Trainer, final: ModelPlan) -> Iterator[Comparator]:
    """Among the patients who had them, since having no later scan may itself tell the outcome."""
    data = trainer.data
    if not data.later_columns:
        return
    scanned = np.isfinite(data.later_x).sum(axis=1) > 0
    if not _enough(trainer, scanned):
        return
    wider = replace(
        data,
        columns=[*data.columns, *data.later_columns],
        x=np.hstack([data.x, data.later_x]),
        # Later features have no second reading, and so pass an ICC filter.
        retests=[(rows, np.hstack([again, data.later_x[rows]])) for rows, again in data.retests],
    )
    earlier = final.signature or SignaturePlan((), trainer.recipe.steps)
    columns = (*earlier.columns, *range(len(data.columns), len(wider.columns)))
    plan = replace(final, signature=replace(earlier, columns=columns))
    yield replace(trainer, data=wider).variant(ComparatorPlan("With later scans", "later", plan), scanned)


def on_complete_cases(trainer: Trainer, final: ModelPlan) -> Iterator[Comparator]:
    complete = np.ones(len(trainer.data.sample.rows), dtype=bool)
    for predictor in trainer.data.clinical:
        complete &= ~np.isnan(predictor.values)
    if not complete.all() and _enough(trainer, complete):
        yield trainer.variant(ComparatorPlan("Complete cases", "complete", final), complete)


def _enough(trainer: Trainer, rows: Flags) -> bool:
    return min(trainer.data.sample.counts(rows)) >= _FEWEST
