"""From the model fitted on everyone to its file."""

import re
from dataclasses import replace

from rectal_radiomics.features.protocol import Protocol
from rectal_radiomics.models.model import Model, Origin
from rectal_radiomics.models.terms import SignatureTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.learner import FittedModel
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.signature import LABEL
from rectal_radiomics.wording import counted

_SCORE_NAMES = ("rad_score", "radiomic_score", "signature_score")


def stored_model(
    data: StudyData, recipe: Recipe, fitted: FittedModel, *, name: str | None, protocol: Protocol | None
) -> Model:
    """The model file's content, before validation adds what it found."""
    sample = data.sample
    status, patient = "ready", "patient"
    if sample.synthetic:
        status, patient = "demonstration", "synthetic patient"
    fields = _with_named_signature(fitted).model_fields(fitted.training)
    fields["status"] = status
    if protocol and fitted.uses_signature:
        fields |= {"protocol": protocol.name, "extraction": protocol.extraction}
    if sample.follow_up:
        fields["horizon_years"] = sample.follow_up.horizon
    return Model(
        name=name or re.sub(r"\W+", "-", f"{sample.outcome.column}-{recipe.name}").strip("-").lower(),
        title=f"Model of {sample.outcome.title}",
        outcome=sample.outcome.title,
        origin=Origin(summary=f"Trained on {counted(sum(sample.counts()), patient)} with the {recipe.name} recipe."),
        **fields,
    )


def _with_named_signature(fitted: FittedModel) -> Equation:
    if fitted.signature is None or not fitted.uses_signature:
        return fitted.equation
    data = fitted.data
    taken = {predictor.term.name.casefold() for predictor in data.clinical}
    term = SignatureTerm(
        name=next(name for name in _SCORE_NAMES if name not in taken),
        label=LABEL,
        intercept=fitted.signature.intercept,
        features=fitted.signature.features(data.columns, data.x[fitted.training.rows]),
    )
    score, *clinical = fitted.equation.predictors
    return replace(fitted.equation, predictors=(Predictor(term, score.values), *clinical))
