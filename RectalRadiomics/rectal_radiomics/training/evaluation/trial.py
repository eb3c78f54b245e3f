"""Cross-validating the models of a training run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rectal_radiomics.progress import Progress
from rectal_radiomics.training.data.records import Split
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.evaluation.comparators import ComparatorPlan
from rectal_radiomics.training.evaluation.cross_validation import Validated, cross_validate
from rectal_radiomics.training.evaluation.results import Comparator
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.learner import FittedModel, Learner
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Flags

Trial = Validated[list[FittedModel]]
"""A training run's fits. The first model of each is the final one."""


@dataclass(frozen=True)
class Trainer:
    data: StudyData
    recipe: Recipe
    seed: int
    progress: Progress

    def learner(self) -> Learner:
        """Each plan says for itself whether its signature is shortened, so that the full one can be compared too."""
        return Learner(self.data, self.recipe.model_copy(update={"most_features": None}), self.seed)

    def trial(
        self, plans: Sequence[ComparatorPlan], split: Split | None = None, eligible: Flags | None = None
    ) -> Trial:
        """With ``eligible``, only those rows are learned from. The folds are the same in any case."""
        learner, sample = self.learner(), self.data.sample

        def fit_all(training: Training) -> tuple[list[Equation], list[FittedModel]]:
            if eligible is not None:
                training = Training.of(sample, training.included & eligible)
            models = learner.fit([comparator.plan for comparator in plans], training)
            return [model.equation for model in models], models

        return cross_validate(fit_all, sample, self.recipe.validation, split, self.seed, self.progress)

    def variant(self, plan: ComparatorPlan, members: Flags) -> Comparator:
        """A model that is trained and judged on some of the patients only."""
        renamed = replace(self, progress=lambda _, done, total: self.progress(f"Comparing: {plan.name}", done, total))
        (comparator,) = comparators_of([plan], renamed.trial([plan], eligible=members))
        return replace(comparator, apparent=None, members=members)


def comparators_of(plans: Sequence[ComparatorPlan], trial: Trial) -> list[Comparator]:
    comparators = []
    for index, planned in enumerate(plans):
        comparator = trial.comparator(index, planned.name, planned.role)
        term = trial.whole.detail[index].signature_term()
        if term:
            columns = tuple(feature.column for feature in term.features)
            comparator = replace(comparator, columns=columns, weights=tuple(each.weight for each in term.features))
        comparators.append(comparator)
    return comparators
