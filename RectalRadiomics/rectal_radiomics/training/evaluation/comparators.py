"""The models that a training run compares."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm
from rectal_radiomics.names import feature_column
from rectal_radiomics.training.data.candidates import matching
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.data.volumes import volume_predictors
from rectal_radiomics.training.evaluation.results import Role
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.steps import Step
from rectal_radiomics.wording import listed

SHORT = 10
"""The most features in a signature that is to be printed."""
_MOST_SETTINGS = 8
_MOST_LEVELS = 12


@dataclass(frozen=True)
class ComparatorPlan:
    name: str
    role: Role
    plan: ModelPlan


def plan_comparators(data: StudyData, recipe: Recipe, asked: Sequence[str] = ()) -> list[ComparatorPlan]:
    """The final model first. Each of ``asked`` is a column, or several joined by +, to be a rival on their own."""
    plans = [*_usual(data, recipe), *_of_recipe(data, recipe), *_asked_for(data, asked), *_acquisition(data)]
    plans = [replace(each, plan=replace(each.plan, most_features=recipe.most_features)) for each in plans]
    by_name: dict[str, ComparatorPlan] = {}
    for each in (*plans, *_variants(plans[0].plan, recipe)):
        while each.name in by_name:
            each = replace(each, name=f"{each.name} (2)")
        by_name[each.name] = each
    return list(by_name.values())


def _usual(data: StudyData, recipe: Recipe) -> Iterator[ComparatorPlan]:
    candidates = matching(data.columns, recipe.features or ["*"]) or data.columns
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
        stages = [each for each in data.clinical if _stage(each) in comparison.stages]
        if not comparison.features:
            if set(map(_stage, stages)) == set(comparison.stages):
                yield ComparatorPlan(comparison.name, "other", ModelPlan(fixed=stages))
            continue
        features = matching(data.columns, comparison.features)
        if features:
            signature = _signature(data, features, comparison.steps or recipe.steps)
            yield ComparatorPlan(comparison.name, "other", ModelPlan(signature, fixed=stages))


def _asked_for(data: StudyData, asked: Sequence[str]) -> Iterator[ComparatorPlan]:
    for rival in asked:
        variables = [data.sample.variable(column) for column in columns_of(rival, data.sample.table.columns)]
        for variable in variables:
            if not _can_predict(variable):
                raise InputError(
                    f"'{variable.name}' is mostly empty, the same for everyone, or has over {_MOST_LEVELS} categories",
                    "take it out of --compare.",
                )
        name = f"{listed(variable.name for variable in variables)} alone"
        yield ComparatorPlan(name, "other", ModelPlan(fixed=[_predictor(variable) for variable in variables]))


def columns_of(rival: str, headers: Sequence[str] = ()) -> list[str]:
    """A + joins columns, unless it ends a name, as in cN+, or the whole is one of the ``headers``."""
    if rival in headers:
        return [rival]
    return [column.strip() for column in re.split(r"\+(?=[^+])", rival)]


def _acquisition(data: StudyData) -> Iterator[ComparatorPlan]:
    """Each site's own rate of the outcome, and the settings of the scan."""
    if not (data.sample.sites and data.sample.sites.several):
        return
    distinct = {variable.values.tobytes(): variable for variable in data.sample.acquisition if _can_predict(variable)}
    settings = [_predictor(variable) for variable in distinct.values()][:_MOST_SETTINGS]
    yield ComparatorPlan("Site and acquisition", "acquisition", ModelPlan(fixed=settings))


def _variants(final: ModelPlan, recipe: Recipe) -> Iterator[ComparatorPlan]:
    """Those that share the final model's signature, and so cost little."""
    if final.signature is None:
        return
    if recipe.most_features:
        yield ComparatorPlan("With the full signature", "full", replace(final, most_features=None))
    else:
        yield ComparatorPlan("With the short signature", "short", replace(final, most_features=SHORT))
    if recipe.published:
        yield ComparatorPlan("The papers' way", "published", replace(final, as_published=True))


def _signature(data: StudyData, names: Sequence[str], steps: tuple[Step, ...]) -> SignaturePlan:
    position = {name: index for index, name in enumerate(data.columns)}
    return SignaturePlan(tuple(position[name] for name in names), steps)


def _is_t2w(name: str) -> bool:
    column = feature_column(name)
    return column is not None and column.sequence == "t2w"


def _stage(predictor: Predictor) -> str | None:
    return getattr(predictor.term, "stage", None)


def _can_predict(variable: Variable) -> bool:
    known = variable.values[~np.isnan(variable.values)]
    return 2 * len(known) >= len(variable.values) and len(set(known)) > 1 and len(variable.levels) <= _MOST_LEVELS


def _predictor(variable: Variable) -> Predictor:
    """For a rival, which is never stored, and so needs only its values."""
    name = variable.name
    if not variable.levels:
        return Predictor(NumberTerm(name=name, label=name, transform=variable.transform), variable.values)
    levels = tuple(Level(name=str(position)) for position in range(len(variable.levels)))
    return Predictor(CategoryTerm(name=name, label=name, levels=levels), variable.values)
