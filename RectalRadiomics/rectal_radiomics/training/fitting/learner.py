"""Fitting a study's models on one set of training rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.data.volumes import tumour_volumes
from rectal_radiomics.training.fitting.clinical_imputation import impute
from rectal_radiomics.training.fitting.combining import SCORE, Combined, Score, combine, screen
from rectal_radiomics.training.fitting.fitted import FittedModel
from rectal_radiomics.training.fitting.inputs import Inputs, learn_harmonisation, site_names
from rectal_radiomics.training.fitting.joint import candidate_columns, separate
from rectal_radiomics.training.fitting.plans import ModelPlan, SignaturePlan
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.shortening import shortened
from rectal_radiomics.training.fitting.signature import FittedSignature, fit_signature
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.steps.imputation import remnants_of

__all__ = ["FittedModel", "Learner"]


class Learner:
    """Learns everything that depends on the patients, so that a fold's models know nothing of the other rows."""

    def __init__(self, data: StudyData, recipe: Recipe, seed: int) -> None:
        self._data = data
        self._recipe = recipe
        self._seed = seed
        self._remnants = remnants_of(data.columns, tumour_volumes(data.sample, data.columns))
        if recipe.combination.model == "cox" and data.sample.follow_up is None:
            raise InputError(f"The recipe '{recipe.name}' fits a Cox model", "give each patient's follow-up as --time.")

    def fit(self, plans: Sequence[ModelPlan], training: Training) -> list[FittedModel]:
        """One model for each plan. A signature that several share is fitted once."""
        training = replace(training, cox=self._recipe.combination.model == "cox")
        fit = _Fit(self._data, self._recipe, training, self._remnants, self._seed)
        return [fit.model(plan) for plan in plans]


class _Fit:
    """What the models of one set of training rows share."""

    def __init__(
        self, data: StudyData, recipe: Recipe, training: Training, remnants: list[tuple[Floats, Indices]], seed: int
    ) -> None:
        self._data, self._recipe, self._training = data, recipe, training
        self._sites = site_names(data)
        self._combat = learn_harmonisation(data, training, recipe.harmonisation)
        self._inputs = Inputs.of(data, training, self._combat, remnants, seed)
        self._clinical = impute(data.clinical, training.included)
        always = {stratum.term for stratum in data.strata}
        self._passed = screen(self._clinical, training, recipe.combination.clinical_p, always)
        self._signatures: dict[tuple[SignaturePlan, bool], FittedSignature] = {}

    def model(self, plan: ModelPlan) -> FittedModel:
        predictors = self._imputed(plan.fixed)
        if plan.signature is None:
            combined = self._combine(plan, None, [*self._screened(plan), *predictors])
            return self._fitted(plan, combined)
        if plan.screened and self._recipe.combination.clinical == "with_features":
            return self._joint_model(plan, plan.signature, predictors)
        signature = self._signature(plan, plan.signature, self._inputs, joint=False).harmonised_by(self._combat)
        scores = signature.score(self._data.x, self._sites)
        combined = self._combine(plan, self._score(plan, signature, scores), [*self._screened(plan), *predictors])
        return replace(self._fitted(plan, combined), signature=signature, scores=scores)

    def _joint_model(self, plan: ModelPlan, signature_plan: SignaturePlan, fixed: list[Predictor]) -> FittedModel:
        """The steps weigh features and clinical columns together, and one slope calibrates them all."""
        data = self._data
        clinical = candidate_columns(self._passed, len(data.x))
        inputs = self._inputs.with_columns(clinical[self._training.target.rows])
        joint = self._signature(plan, signature_plan, inputs, joint=True)
        parts = separate(joint, len(data.columns), self._passed)
        signature = parts.signature.harmonised_by(self._combat)
        scores = signature.score(data.x, self._sites)
        total = joint.score(np.hstack([self._combat.transform(data.x, self._sites), clinical]))
        combined = self._combine(plan, self._score(plan, joint, total), fixed)
        fitted = replace(self._fitted(plan, combined), signature=signature, scores=scores)
        if not fitted.uses_signature:
            return fitted
        if signature.columns.size:
            predictors = [Predictor(SCORE, scores), *parts.predictors]
            equation = combined.equation.spread(predictors, np.r_[1, parts.weights], parts.constant)
        else:
            equation = combined.equation.spread(parts.predictors, parts.weights, parts.constant + signature.intercept)
        return replace(fitted, equation=equation)

    def _signature(self, plan: ModelPlan, made: SignaturePlan, inputs: Inputs, *, joint: bool) -> FittedSignature:
        if (made, joint) not in self._signatures:
            columns = np.r_[made.columns, np.arange(len(self._data.columns), inputs.x.shape[1])]
            own = inputs.of_columns(columns)
            hold_out = self._recipe.combination.scores == "out_of_fold"
            signature = fit_signature(made.steps, own.x, own.y, own.fills, own.context, hold_out=hold_out)
            self._signatures[made, joint] = signature.among(columns)
        most = plan.most_features or self._recipe.most_features
        if most is None or plan.as_published:
            return self._signatures[made, joint]
        return shortened(self._signatures[made, joint], inputs.x, inputs.fills, most, len(self._data.columns))

    def _score(self, plan: ModelPlan, signature: FittedSignature, scores: Floats) -> Score | None:
        if not signature.columns.size:
            return None
        if plan.as_published or not signature.inner:
            return Score(scores, gives_logits=signature.gives_logits)
        rows, held_out = self._training.target.rows, scores.copy()
        held_out[rows] = signature.held_out_scores(scores[rows], self._inputs.context.weights)
        return Score(scores, held_out, hopeful=not signature.nested)

    def _combine(self, plan: ModelPlan, score: Score | None, predictors: list[Predictor]) -> Combined:
        rules, sites = self._recipe.combination, self._sites
        if plan.as_published:
            rules = rules.model_copy(update={"shrink_clinical": False})
            sites = None
        return combine(score, predictors, self._training, rules, self._data.strata, sites)

    def _screened(self, plan: ModelPlan) -> list[Predictor]:
        if plan.screened:
            return self._passed
        return []

    def _imputed(self, predictors: Sequence[Predictor]) -> list[Predictor]:
        """The study's clinical predictors were imputed from one another; any other is imputed from its company."""
        done = {id(given): imputed for given, imputed in zip(self._data.clinical, self._clinical, strict=True)}
        return impute([done.get(id(predictor), predictor) for predictor in predictors], self._training.included)

    def _fitted(self, plan: ModelPlan, combined: Combined) -> FittedModel:
        return FittedModel(self._data, plan, self._training, self._combat, combined.equation, combined.fitted_linear)
