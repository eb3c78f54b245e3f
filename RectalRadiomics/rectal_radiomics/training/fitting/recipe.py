"""The recipe file: how a signature is built, combined with clinical data and validated."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from rectal_radiomics.documents import Document
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.names import Moment
from rectal_radiomics.training.fitting.harmonisation import When
from rectal_radiomics.training.steps.base import Regression, Step
from rectal_radiomics.training.steps.registry import parse_step
from rectal_radiomics.training.steps.scaling import Scale
from rectal_radiomics.training.steps.screens import Reliability, Share
from rectal_radiomics.yaml_files import read_yaml

_SHIPPED = Path(__file__).with_name("recipes")

AnyStep = Annotated[Step, PlainValidator(parse_step)]


class Combination(Document):
    """The model that joins the signature and the clinical columns."""

    model: Literal["logistic", "cox"] = "logistic"
    clinical: Literal["after_steps", "with_features"] = "after_steps"
    """Whether clinical columns join the finished signature, or pass through the steps beside the features."""
    scores: Literal["out_of_fold", "training"] = "out_of_fold"
    """The signature scores that it is fitted on. Those of the signature's own training rows flatter it."""
    shrink_clinical: bool = True
    clinical_p: Share | None = None
    """Keep only the clinical columns whose univariate p is below this."""
    subgroup_stage: Literal["T", "N"] | None = None
    """The first clinical column with this stage divides patients into two groups, each with its cut-off."""


class Validation(Document):
    folds: int = Field(default=10, ge=2, le=20)
    repeats: int = Field(default=3, ge=1, le=100)
    split: Literal["none", "random", "date"] = "none"
    training_share: Share = 0.7
    bootstrap_samples: int = Field(default=0, ge=0, le=10_000)
    """For intervals of the single split's AUCs; 0 for none."""


class Comparison(Document):
    """Another model to report, made from some of the features; left out where the table has none of them."""

    name: str
    features: tuple[str, ...] = ()
    """Without any, the model has its stages alone."""
    steps: tuple[AnyStep, ...] | None = None
    stages: tuple[Literal["T", "N"], ...] = ()
    """The clinical stage columns that join it."""

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        if not self.features and not self.stages:
            raise ValueError("a comparison needs features or stages")
        if self.steps is not None:
            _check_order(self.steps)
        return self


class Recipe(Document):
    name: str = "custom"
    moment: Moment | None = None
    """When the model is meant to be used, unless the user names another moment."""
    features: tuple[str, ...] | None = None
    """Patterns for the final signature's candidates, where the table has any that match; otherwise all are used."""
    harmonisation: When = "auto"
    steps: tuple[AnyStep, ...]
    most_features: int | None = Field(default=None, ge=1)
    """Shortens the signature to a plain weighted sum of this many features."""
    published: bool = False
    """It follows a paper, whose fit on training scores is reported as a comparison."""
    combination: Combination = Combination()
    validation: Validation = Validation()
    horizon_years: float | None = Field(default=None, gt=0)
    comparisons: tuple[Comparison, ...] = ()

    def shortened_to(self, most_features: int) -> Self:
        if most_features < 1:
            raise InputError(f"A signature cannot have {most_features} features", "give --most-features 1 or more.")
        return self.model_copy(update={"most_features": most_features})

    @property
    def uses_retests(self) -> bool:
        return any(isinstance(step, Reliability) for step in self.steps)

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        _check_order(self.steps)
        model = self.combination.model
        for step in sum((other.steps or () for other in self.comparisons), self.steps):
            if not step.suits(cox=model == "cox"):
                raise ValueError(f"the step '{step.step}', with these keys, cannot serve a {model} model")
        if model == "cox" and self.horizon_years is None:
            raise ValueError("a Cox model needs horizon_years, the time that its cut-offs are for")
        return self


def _check_order(steps: tuple[AnyStep, ...]) -> None:
    if not steps or not isinstance(steps[-1], Regression):
        raise ValueError("the last step must be lasso, logistic or blend")
    if sum(isinstance(step, Scale) for step in steps) > 1:
        raise ValueError("features can be scaled only once")


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


def load_recipe(recipe: StrPath | dict[str, Any]) -> Recipe:
    """A shipped recipe's name, a recipe file, or the recipe written inside a protocol."""
    if isinstance(recipe, dict):
        return Recipe.parse(recipe, "The protocol's modelling recipe")
    path = Path(recipe)
    if recipe in shipped_recipes():
        path = _SHIPPED / f"{recipe}.yaml"
    if not path.is_file():
        raise InputError(f"There is no recipe '{recipe}'", f"give a file or one of {', '.join(shipped_recipes())}.")
    return Recipe.parse(read_yaml(path), str(path))
