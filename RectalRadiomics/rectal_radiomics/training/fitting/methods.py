"""How a model was fitted, for a methods paragraph."""

import numpy as np

from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.fitting.combining import CLINICAL_PRIOR
from rectal_radiomics.training.fitting.recipe import Combination, Recipe
from rectal_radiomics.training.steps import Reliability

CENSORING = (
    "Patients last seen alive before the horizon were counted neither as survivors nor as deaths; the others were "
    "weighted by the inverse of the Kaplan-Meier probability of still being followed."
)
_SCORES = {
    "out_of_fold": "out-of-fold scores, with its coefficient shrunk in line with its uncertainty",
    "training": "the scores of the patients that it was built on",
}


def describe_fitting(data: StudyData, recipe: Recipe) -> list[str]:
    """Whole sentences in the past tense, from missing values to cut-offs."""
    sentences = []
    if data.sample.follow_up:
        sentences.append(CENSORING)
    if data.columns:
        sentences += _signature(data, recipe)
    if data.clinical:
        sentences.append(_clinical(data, recipe.combination))
    if data.strata:
        return [*sentences, f"Cut-offs maximised Youden's index, overall and within groups of {data.strata[0].term}."]
    return [*sentences, "Cut-offs maximised Youden's index."]


def _signature(data: StudyData, recipe: Recipe) -> list[str]:
    sentences = []
    if np.isnan(data.x).any():
        sentences.append(
            "A feature that could not be computed took the training median or, for a tumour that had all but "
            "vanished, the median of the smallest tenth of residual tumours."
        )
    sentences.append("Constant features and those missing in over half of the patients were dropped.")
    for step in recipe.steps:
        if not isinstance(step, Reliability):
            sentences.append(step.describe())
        elif data.retests:
            sizes = " and ".join(str(len(rows)) for rows, _ in data.retests)
            sentences += [step.describe(), f"The ICC came from other contours of {sizes} patients."]
    scores = _SCORES[recipe.combination.scores]
    return [*sentences, f"Logistic regression turned the signature into a probability, using {scores}."]


def _clinical(data: StudyData, rules: Combination) -> str:
    screened = prior = ""
    if rules.clinical_p and data.columns:
        screened = f" with a univariate likelihood-ratio p below {rules.clinical_p:g}"
    if rules.shrink_clinical:
        prior = f", under a normal prior with SD {CLINICAL_PRIOR:g} on each log odds ratio"
    return f"Clinical predictors{screened} entered the logistic model{prior}."
