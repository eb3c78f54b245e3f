"""Cut-offs for a target sensitivity or specificity."""

from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Cutoff
from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.classification import Measure, target_cutoff

_MEASURES: tuple[Measure, ...] = ("sensitivity", "specificity")


@dataclass(frozen=True)
class Target:
    measure: Measure
    share: float

    @classmethod
    def read(cls, text: str) -> "Target":
        """From "sensitivity=0.9" or "specificity=90%"."""
        name, _, number = text.lower().partition("=")
        try:
            share = float(number.strip().removesuffix("%"))
        except ValueError:
            share = 0
        if share > 1:
            share /= 100
        for measure in _MEASURES:
            if name.strip() == measure and 0.5 <= share < 1:
                return cls(measure, share)
        raise InputError(
            f"'{text}' is not a target", "give --cutoff as sensitivity=0.9 or specificity=0.9, from 0.5 to below 1."
        )


USUAL_TARGETS = (
    *(Target("sensitivity", share) for share in (0.95, 0.9, 0.8)),
    *(Target("specificity", share) for share in (0.8, 0.9, 0.95)),
)


def cutoff_for(scored: Scored, target: Target) -> float:
    """From held-out probabilities, since those of a fit's own patients are further apart than new patients' will be."""
    probability = np.atleast_2d(scored.probability)
    outcome, weights = np.tile(scored.outcome, len(probability)), np.tile(scored.weights, len(probability))
    return target_cutoff(outcome, probability.ravel(), target.measure, target.share, weights)


def _fold_cutoffs(scored: Scored, target: Target, folds: Indices) -> Floats:
    """For patients in these ``folds``, the cut-off set on the ``scored`` patients of the other folds."""
    assert scored.folds is not None
    cutoff = np.empty(folds.shape)
    for repeat, theirs in enumerate(folds):
        for fold in np.unique(theirs):
            cutoff[repeat, theirs == fold] = cutoff_for(scored.among(scored.folds[repeat] != fold), target)
    return cutoff


def at_target(scored: Scored, target: Target) -> Scored:
    """With each fold's cut-off set on the patients of the other folds; without folds, on everyone."""
    if scored.folds is None:
        return replace(scored, cutoff=np.full(scored.probability.shape, cutoff_for(scored, target)))
    return replace(scored, cutoff=_fold_cutoffs(scored, target, scored.folds))


def _at(predictions: Predictions, cutoff: float | Floats) -> Predictions:
    return replace(predictions, cutoff=np.full(predictions.probability.shape, cutoff))


def with_target_cutoff(result: StudyResult, target: Target) -> StudyResult:
    """The study whose final model has this cut-off in place of Youden's."""
    final, survival, scored = result.final, result.survival, result.held_out(result.final)
    cutoff = cutoff_for(scored, target)
    final = replace(final, held_out=_at(final.held_out, at_target(scored, target).cutoff))
    if final.apparent:
        final = replace(final, apparent=_at(final.apparent, cutoff))
    if survival and survival.folds is not None:
        survival = replace(survival, held_out=_at(survival.held_out, _fold_cutoffs(scored, target, survival.folds)))
    if final.split and result.split:
        in_training = cutoff_for(result.of_one_fit(final.split).among(~result.split.test), target)
        final = replace(final, split=_at(final.split, in_training))
        if survival:
            split = {**survival.split, final.name: _at(survival.split[final.name], in_training)}
            survival = replace(survival, split=split)
    method = (
        f"The final model's cut-off was instead set for a {target.measure} of {target.share:.0%} among the "
        "cross-validated probabilities, and tested by setting it again without each fold."
    )
    return replace(
        result,
        model=result.model.model_copy(update={"cutoffs": (Cutoff(probability=cutoff),)}),
        survival=survival,
        comparators=(final, *result.comparators[1:]),
        settings=replace(result.settings, methods=(*result.settings.methods, method)),
    )
