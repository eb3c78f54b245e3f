"""Cut-offs for a target sensitivity or specificity."""

from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Cutoff
from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.scored import Scored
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


def at_target(scored: Scored, target: Target) -> Scored:
    """With each fold's cut-off set on the patients of the other folds; without folds, on everyone."""
    cutoff = np.full(scored.probability.shape, cutoff_for(scored, target))
    if scored.folds is not None:
        for repeat, folds in enumerate(scored.folds):
            for fold in np.unique(folds):
                cutoff[repeat, folds == fold] = cutoff_for(scored.among(folds != fold), target)
    return replace(scored, cutoff=cutoff)


def with_target_cutoff(result: StudyResult, target: Target) -> StudyResult:
    """The study whose final model has this cut-off in place of Youden's."""
    final, scored = result.final, result.held_out(result.final)
    cutoff = cutoff_for(scored, target)
    final = replace(final, held_out=Predictions(scored.probability, at_target(scored, target).cutoff))
    if final.apparent:
        final = replace(final, apparent=replace(final.apparent, cutoff=np.full(scored.patients, cutoff)))
    if final.split and result.split:
        in_training = cutoff_for(result.of_one_fit(final.split).among(~result.split.test), target)
        final = replace(final, split=replace(final.split, cutoff=np.full(scored.patients, in_training)))
    method = (
        f"The final model's cut-off was instead set for a {target.measure} of {target.share:.0%} among the "
        "cross-validated probabilities, and tested by setting it again without each fold."
    )
    return replace(
        result,
        model=result.model.model_copy(update={"cutoffs": (Cutoff(probability=cutoff),)}),
        comparators=(final, *result.comparators[1:]),
        settings=replace(result.settings, methods=(*result.settings.methods, method)),
    )
