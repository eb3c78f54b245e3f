"""The models that a training run compares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rectal_radiomics.names import feature_column
from rectal_radiomics.training.data.candidates import matching
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.data.volumes import volume_predictors
from rectal_radiomics.training.evaluation.results import Role
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.steps import Step


@dataclass(frozen=True)
class ComparatorPlan:
    name: str
    role: Role
    plan: ModelPlan


def plan_comparators(data: StudyData, recipe: Recipe) -> list[ComparatorPlan]:
    """The final model first."""
    return [*_usual(data, recipe), *_of_recipe(data, recipe)]


def _usual(data: StudyData, recipe: Recipe) -> Iterator[ComparatorPlan]:
    candidates = matching(data.columns, recipe.features or ()) or data.columns
    signature = _signature(data, candidates, recipe.steps)
    if candidates and data.clinical:
        yield ComparatorPlan("Combined", "combined", ModelPlan(signature, screened=True))
    if candidates:
        yield ComparatorPlan("Signature", "signature", ModelPlan(signature))
    if data.clinical or not candidates:
        # A rival takes all the clinical columns, unscreened, so as not to be a straw man.
        yield ComparatorPlan("Clinical", "clinical", ModelPlan(fixed=data.clinical))

    volumes = volume_predictors(data.sample, candidates)
    if volumes:
        yield ComparatorPlan("Tumour volume", "volume", ModelPlan(fixed=volumes))
    if volumes and data.clinical:
        yield ComparatorPlan("Clinical and volume", "clinical+volume", ModelPlan(fixed=data.clinical + volumes))

    t2w = [name for name in candidates if _is_t2w(name)]
    if 0 < len(t2w) < len(candidates):
        yield ComparatorPlan("T2w signature", "t2w", ModelPlan(_signature(data, t2w, recipe.steps)))


def _of_recipe(data: StudyData, recipe: Recipe) -> Iterator[ComparatorPlan]:
    for comparison in recipe.comparisons:
        features = matching(data.columns, comparison.features)
        stages = [each for each in data.clinical if getattr(each.term, "stage", None) in comparison.stages]
        if features:
            signature = _signature(data, features, comparison.steps or recipe.steps)
            yield ComparatorPlan(comparison.name, "other", ModelPlan(signature, fixed=stages))


def _signature(data: StudyData, names: Sequence[str], steps: tuple[Step, ...]) -> SignaturePlan:
    position = {name: index for index, name in enumerate(data.columns)}
    return SignaturePlan(tuple(position[name] for name in names), steps)


def _is_t2w(name: str) -> bool:
    column = feature_column(name)
    return column is not None and column.sequence == "t2w"
