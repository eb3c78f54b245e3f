"""The models that a training run compares, and fitting them all on one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.names import feature_column
from rectal_radiomics.training.data.candidates import matching
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.data.volumes import tumour_volumes, volume_predictors
from rectal_radiomics.training.evaluation.results import Role
from rectal_radiomics.training.fitting.combining import combine, screen
from rectal_radiomics.training.fitting.equation import Equation, Training
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.signature import FittedSignature, fit_signature
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.steps.base import Context, Step
from rectal_radiomics.training.steps.imputation import fill_values, remnants_of


@dataclass(frozen=True)
class SignaturePlan:
    columns: tuple[int, ...]
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Contender:
    name: str
    role: Role
    signature: SignaturePlan | None = None
    screened: bool = False
    """Takes the clinical columns that pass the recipe's screen. A rival takes them all, so as not to be a straw man."""
    fixed: Sequence[Predictor] = ()


Signatures = dict[SignaturePlan, tuple[FittedSignature, Floats]]
"""Each signature with its score for every row."""


def choose_contenders(data: StudyData, recipe: Recipe) -> list[Contender]:
    """The final model first."""
    position = {name: index for index, name in enumerate(data.columns)}

    def plan(names: Sequence[str], steps: tuple[Step, ...] | None = None) -> SignaturePlan:
        return SignaturePlan(tuple(position[name] for name in names), steps or recipe.steps)

    names = (recipe.features and matching(data.columns, recipe.features)) or data.columns
    t2w = [name for name in names if (column := feature_column(name)) and column.sequence == "t2w"]
    volumes = volume_predictors(data.sample, names)
    offered = [
        (names and data.clinical, Contender("Combined", "combined", plan(names), screened=True)),
        (names, Contender("Signature", "signature", plan(names))),
        (data.clinical or not names, Contender("Clinical", "clinical", fixed=data.clinical)),
        (volumes, Contender("Tumour volume", "volume", fixed=volumes)),
        (volumes and data.clinical, Contender("Clinical and volume", "clinical+volume", fixed=data.clinical + volumes)),
        (0 < len(t2w) < len(names), Contender("T2w signature", "t2w", plan(t2w))),
    ]
    for other in recipe.comparisons:
        found = matching(data.columns, other.features)
        stages = [predictor for predictor in data.clinical if getattr(predictor.term, "stage", None) in other.stages]
        offered.append((found, Contender(other.name, "other", plan(found, other.steps), fixed=stages)))
    return [contender for possible, contender in offered if possible]


class Contest:
    """Called with training rows, learns every contender from them."""

    def __init__(self, data: StudyData, recipe: Recipe, seed: int) -> None:
        self.contenders = choose_contenders(data, recipe)
        self._data, self._rules, self._seed = data, recipe.combination, seed
        self._remnants = remnants_of(data.columns, tumour_volumes(data.sample, data.columns))

    def __call__(self, training: Training) -> tuple[list[Equation], Signatures]:
        data, rules = self._data, self._rules
        signatures = self._fit_signatures(training)
        passed = screen(data.clinical, training, rules.clinical_p, {stratum.term for stratum in data.strata})
        equations = []
        for contender in self.contenders:
            signature = signatures[contender.signature] if contender.signature else None
            predictors = [*(passed if contender.screened else ()), *contender.fixed]
            equations.append(combine(signature, predictors, training, rules, data.strata))
        return equations, signatures

    def _fit_signatures(self, training: Training) -> Signatures:
        data, rows = self._data, training.rows
        x = data.x[rows]
        fills = fill_values(x, [(volume[rows], columns) for volume, columns in self._remnants])
        readings = tuple(np.stack([data.x[read], again])[:, rows[read]] for read, again in data.retests)
        context = Context(training.weights[rows], data.sample.groups[rows], self._seed, readings)
        signatures: Signatures = {}
        for plan in dict.fromkeys(contender.signature for contender in self.contenders):
            if plan is not None:
                columns = np.array(plan.columns)
                fitted = fit_signature(
                    plan.steps,
                    x[:, columns],
                    training.y[rows],
                    fills[columns],
                    context.of_columns(columns),
                    hold_out=self._rules.scores == "out_of_fold",
                ).among(columns)
                signatures[plan] = fitted, fitted.score(data.x)
        return signatures
