"""Fitting a study's models on one set of training rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.data.volumes import tumour_volumes
from rectal_radiomics.training.fitting.combining import SCORE, combine, screen
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.signature import FittedSignature, fit_signature
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.steps import Context
from rectal_radiomics.training.steps.imputation import fill_values, remnants_of


@dataclass(frozen=True)
class FittedModel:
    data: StudyData
    training: Training
    equation: Equation
    signature: FittedSignature | None = None
    """Also where it earned no place in the equation."""
    scores: Floats | None = None
    """The signature's, for every row."""

    @property
    def uses_signature(self) -> bool:
        return any(predictor.term is SCORE for predictor in self.equation.predictors)

    @property
    def feature_columns(self) -> tuple[str, ...]:
        if self.signature is None or not self.uses_signature:
            return ()
        return tuple(self.data.columns[column] for column in self.signature.columns)

    def predict(self) -> Predictions:
        """For every row of the study, held out or not."""
        return self.equation.predict(len(self.training.y))


class Learner:
    """Learns everything that depends on the patients, so that a fold's models know nothing of the other rows."""

    def __init__(self, data: StudyData, recipe: Recipe, seed: int) -> None:
        self._data = data
        self._rules = recipe.combination
        self._seed = seed
        self._remnants = remnants_of(data.columns, tumour_volumes(data.sample, data.columns))

    def fit(self, plans: Sequence[ModelPlan], training: Training) -> list[FittedModel]:
        """One model for each plan. A signature that several share is fitted once."""
        data, rules = self._data, self._rules
        signatures = self._fit_signatures([plan.signature for plan in plans if plan.signature], training)
        passed = screen(data.clinical, training, rules.clinical_p, {stratum.term for stratum in data.strata})
        models = []
        for plan in plans:
            predictors = list(plan.fixed)
            if plan.screened:
                predictors = [*passed, *predictors]
            if plan.signature is None:
                models.append(FittedModel(data, training, combine(None, predictors, training, rules, data.strata)))
                continue
            signature = signatures[plan.signature]
            scores = signature.score(data.x)
            equation = combine((signature, scores), predictors, training, rules, data.strata)
            models.append(FittedModel(data, training, equation, signature, scores))
        return models

    def _fit_signatures(self, plans: list[SignaturePlan], training: Training) -> dict[SignaturePlan, FittedSignature]:
        data, rows = self._data, training.rows
        x = data.x[rows]
        fills = fill_values(x, [(volume[rows], columns) for volume, columns in self._remnants])
        readings = tuple(np.stack([data.x[read], again])[:, rows[read]] for read, again in data.retests)
        context = Context(training.weights[rows], data.sample.groups[rows], self._seed, readings)
        signatures = {}
        for plan in dict.fromkeys(plans):
            columns = np.array(plan.columns)
            signature = fit_signature(
                plan.steps,
                x[:, columns],
                training.y[rows],
                fills[columns],
                context.of_columns(columns),
                hold_out=self._rules.scores == "out_of_fold",
            )
            signatures[plan] = signature.among(columns)
        return signatures
