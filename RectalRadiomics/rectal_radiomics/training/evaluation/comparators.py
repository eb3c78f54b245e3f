"""The models that a training run compares."""

from collections.abc import Sequence
from dataclasses import dataclass

from rectal_radiomics.names import feature_column
from rectal_radiomics.training.data.candidates import matching
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.data.volumes import volume_predictors
from rectal_radiomics.training.evaluation.results import Role
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.steps.base import Step


@dataclass(frozen=True)
class Contender:
    name: str
    role: Role
    plan: ModelPlan


def choose_contenders(data: StudyData, recipe: Recipe) -> list[Contender]:
    """The final model first."""
    position = {name: index for index, name in enumerate(data.columns)}

    def plan(names: Sequence[str], steps: tuple[Step, ...] | None = None) -> SignaturePlan:
        return SignaturePlan(tuple(position[name] for name in names), steps or recipe.steps)

    names = (recipe.features and matching(data.columns, recipe.features)) or data.columns
    t2w = [name for name in names if (column := feature_column(name)) and column.sequence == "t2w"]
    volumes = volume_predictors(data.sample, names)
    offered = [
        (names and data.clinical, Contender("Combined", "combined", ModelPlan(plan(names), screened=True))),
        (names, Contender("Signature", "signature", ModelPlan(plan(names)))),
        # A rival takes all the clinical columns, so as not to be a straw man.
        (data.clinical or not names, Contender("Clinical", "clinical", ModelPlan(fixed=data.clinical))),
        (volumes, Contender("Tumour volume", "volume", ModelPlan(fixed=volumes))),
        (
            volumes and data.clinical,
            Contender("Clinical and volume", "clinical+volume", ModelPlan(fixed=data.clinical + volumes)),
        ),
        (0 < len(t2w) < len(names), Contender("T2w signature", "t2w", ModelPlan(plan(t2w)))),
    ]
    for other in recipe.comparisons:
        found = matching(data.columns, other.features)
        stages = [predictor for predictor in data.clinical if getattr(predictor.term, "stage", None) in other.stages]
        offered.append((found, Contender(other.name, "other", ModelPlan(plan(found, other.steps), fixed=stages))))
    return [contender for possible, contender in offered if possible]
